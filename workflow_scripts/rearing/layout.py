"""The workflow's own files: where they are, and how `rearing init` lays them out."""

import shutil
from pathlib import Path

from rearing.errors import RearingError

PACKAGE = Path(__file__).parent
PARTS = ("Snakefile", "config.yaml", "envs", "profiles", "resources", "rules")
IGNORED = "/.snakemake/\n/downloads/\n/results/*\n!/results/archive/\n"


def shipped() -> Path:
    """Package data in an installed wheel, and the checkout in an editable install."""
    return PACKAGE / "layout" if (PACKAGE / "layout" / "Snakefile").exists() else PACKAGE.parents[1]


def resource(name: str) -> Path:
    """A file of resources/: the working folder's own if it has one, and otherwise the one that was shipped."""
    local = Path("resources") / name
    return local if local.exists() else shipped() / "resources" / name


def lay_out(folder: Path) -> None:
    if taken := [part for part in (*PARTS, "slurm") if (folder / part).exists()]:
        raise RearingError(f"{folder} already has {', '.join(taken)}. Nothing was written; choose another folder.")
    folder.mkdir(parents=True, exist_ok=True)
    for part in PARTS:
        origin = shipped() / part
        if origin.is_dir():
            shutil.copytree(origin, folder / part, copy_function=shutil.copyfile)
        else:
            shutil.copyfile(origin, folder / part)
    (folder / "slurm").symlink_to("profiles/slurm")
    if not (folder / ".gitignore").exists():
        (folder / ".gitignore").write_text(IGNORED)
