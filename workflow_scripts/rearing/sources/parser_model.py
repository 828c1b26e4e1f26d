"""Get spaCy's pipeline: from conda-forge where a conda is at hand, and otherwise from spaCy's own release."""

import importlib.util
import shutil
import subprocess
import tempfile
from pathlib import Path

from filelock import FileLock

from rearing.errors import RearingError
from rearing.io.files import read_json, write_json, writing
from rearing.progress import log
from rearing.sources.archives import unpack
from rearing.sources.download import DOWNLOADS, fetch, is_at_hand
from rearing.sources.registry import all_sources

VERSION = "3.8.0"


def locate_pipeline(name: str) -> str:
    """Give what `spacy.load` needs for a pipeline's name, an installed package or a folder."""
    if Path(name).is_dir() or (name.isidentifier() and importlib.util.find_spec(name)):
        return name
    target = DOWNLOADS / "spacy" / f"{name}-{VERSION}"
    if not target.is_dir():
        DOWNLOADS.mkdir(exist_ok=True)
        # Otherwise a second job would replace the folder while the first is reading it.
        with FileLock(DOWNLOADS / "spacy.lock"):
            if not target.is_dir():
                _install(name, target)
    return str(target)


def pipeline_language(name: str) -> str:
    """Read the code of a pipeline's language from its description, which is far quicker than to load it."""
    place = locate_pipeline(name)
    package = None if Path(place).is_dir() else importlib.util.find_spec(place)
    folder = Path(package.origin).parent if package and package.origin else Path(place)
    return read_json(folder / "meta.json")["lang"]


def _install(name: str, target: Path) -> None:
    wheel = all_sources().get(f"spacy/{name}-{VERSION}-py3-none-any.whl")
    with tempfile.TemporaryDirectory() as scratch:
        prefix = Path(scratch) / "prefix"
        wheel_at_hand = wheel is not None and is_at_hand(wheel)
        if wheel_at_hand or not _from_conda_forge(name, prefix):
            if wheel is None:
                raise RearingError(
                    f"Could not get the spaCy pipeline {name!r}. Install it with `python -m spacy download {name}`, "
                    "or set `parser` to its folder."
                )
            unpack(fetch(wheel), prefix)
        with writing(target, folder=True) as draft:
            shutil.copytree(next(prefix.rglob(f"{target.name}/config.cfg")).parent, draft, dirs_exist_ok=True)


def _from_conda_forge(name: str, prefix: Path) -> bool:
    conda = next(filter(None, map(shutil.which, ("micromamba", "mamba", "conda"))), None)
    if conda is None:
        return False
    log.info("getting %s from conda-forge", name)
    options = ["--yes", "--quiet", "--no-deps", "--override-channels", "--channel", "conda-forge"]
    command = [conda, "create", *options, "--prefix", str(prefix), f"spacy-model-{name}={VERSION}"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode:
        log.info("conda-forge did not give it: %s", done.stderr.strip()[-300:])
    return done.returncode == 0


def retrieve_parser(name: str, out: Path) -> None:
    locate_pipeline(name)
    write_json(out, {"pipeline": name})
