"""`rearing init` and `rearing new`: lay out a project or a study, or bring an older project up to date."""

import shutil
from collections.abc import Iterator
from pathlib import Path

from rearing.errors import OutdatedError, RearingError
from rearing.experiment.checks import check_name
from rearing.io.files import files_under, read_json, sha256, write_json, write_text, writing
from rearing.layout import PARTS, shipped
from rearing.study.folder import STUDIES

IGNORED = "/.snakemake/\n/downloads/\n/results/*\n!/results/archive/\n"
LAID_OUT = ".laid-out.json"  # each file's checksum, which tells later what the user has changed
TEMPLATE = "resources/new_study"
READ_FROM_THE_PACKAGE = (TEMPLATE, "resources/constructions.py", "resources/captions")


def _checksum(path: Path) -> str:
    return sha256(path)[:16]


def _shipped_files() -> dict[str, str]:
    files = (file.relative_to(shipped()).as_posix() for part in PARTS for file in files_under(shipped() / part))
    wanted = (name for name in files if "__pycache__" not in name and not name.startswith(READ_FROM_THE_PACKAGE))
    return {name: _checksum(shipped() / name) for name in wanted}


def _copy(origin: Path, target: Path) -> None:
    with writing(target) as draft:
        shutil.copyfile(origin, draft)


def lay_out(folder: Path) -> None:
    if taken := [part for part in (*PARTS, "slurm") if (folder / part).exists()]:
        advice = "If it is an older project, add --upgrade" if "Snakefile" in taken else "Choose another folder"
        raise RearingError(f"{folder} already has {', '.join(taken)}. Nothing was written. {advice}.")
    for name in (files := _shipped_files()):
        _copy(shipped() / name, folder / name)
    write_json(folder / LAID_OUT, files)
    (folder / "slurm").symlink_to("profiles/slurm")
    if not (folder / ".gitignore").exists():
        (folder / ".gitignore").write_text(IGNORED)


def upgrade(folder: Path) -> Iterator[str]:
    """Replace each file that is as it was laid out, and say what became of the others."""
    if not (folder / "Snakefile").is_file() or "rearing" not in (folder / "Snakefile").read_text(errors="replace"):
        raise RearingError(f"{folder} has no Snakefile of rearing's, so there is nothing to upgrade.")
    if (folder / "workflow_scripts").exists():
        raise RearingError(f"{folder} is a checkout of rearing. Update it with git.")
    if not (folder / LAID_OUT).exists():
        raise OutdatedError(f"{folder} has no {LAID_OUT}, so an earlier release laid it out. Nothing was changed.")
    before, now = read_json(folder / LAID_OUT), _shipped_files()
    present = {name: _checksum(folder / name) for name in {*before, *now} if (folder / name).is_file()}
    changed = {name for name, found in present.items() if found not in (before.get(name), now.get(name))}
    for name in now:
        # The config is the user's, changed or not. A file that they have deleted stays deleted.
        if name != "config.yaml" and name not in changed and (name in present or name not in before):
            _copy(shipped() / name, folder / name)
    for name in sorted(changed - {"config.yaml"}):
        if now.get(name) != before.get(name):
            yield f"Your {name} is kept. " + (
                f"The new one is {shipped() / name}." if name in now else "It is no longer used."
            )
    # A suite of the user's may rest on a shipped word list, so those stay.
    for name in present.keys() - now.keys() - changed:
        if not name.startswith("resources/suites/"):
            (folder / name).unlink()
    for parent in sorted({(folder / name).parent for name in before}, reverse=True):
        if parent.is_dir() and not any(parent.iterdir()):
            parent.rmdir()
    write_json(folder / LAID_OUT, now)


def new_study(name: str) -> Path:
    check_name(name, "rearing new")
    if not Path("Snakefile").exists():
        raise RearingError("This folder has no Snakefile. Go to your project, or make one with `rearing init DIR`.")
    if (folder := STUDIES / name).exists():
        raise RearingError(f"{folder} already exists. Nothing was written.")
    with writing(folder, folder=True) as draft:
        for file in files_under(shipped() / TEMPLATE):
            text = file.read_text(encoding="utf-8").replace("NAME", name)
            write_text(draft / file.relative_to(shipped() / TEMPLATE), text)
    return folder
