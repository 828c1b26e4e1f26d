"""The file that a pack brings back. It holds JSON and arrays of numbers, and nothing that could be run.

done.json                 the pack's id, each run's spec and what was measured at its stages, and each file's checksum
KEY/STAGE/PROMPT.npy      surprisals
KEY/STAGE/weights.npz     if they were asked for
KEY/checkpoint.npz        of a run that is not finished
"""

import hashlib
import json
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from rearing.errors import RearingError
from rearing.runs.spec import RunSpec

FORMAT_VERSION = 1
PACK, DONE = "pack.json", "done.json"
UNREADABLE = (zipfile.BadZipFile, zlib.error, EOFError, OSError, NotImplementedError, RuntimeError)
MISSHAPEN = (AttributeError, KeyError, TypeError, ValueError)


def bits_file(key: str, at: int | str, prompt: str) -> str:
    return f"{key}/{at}/{prompt}.npy"


def weights_file(key: str, at: int | str) -> str:
    return f"{key}/{at}/weights.npz"


@contextmanager
def refusing_damage(path: Path) -> Iterator[None]:
    try:
        yield
    except (*UNREADABLE, *MISSHAPEN) as error:
        raise RearingError(f"{path} is damaged, or no pack wrote it: {error}. Copy it again.") from error


def read_done(path: Path) -> dict[str, Any]:
    """Give the file's list of contents, once each checksum and each run's key is seen to hold."""
    if not path.is_file():
        raise RearingError(f"There is no file {path}.")
    with refusing_damage(path), zipfile.ZipFile(path) as done:
        if PACK in done.namelist():
            raise RearingError(f"{path} is a pack, and not its results. Run it first: python {path} --out done.zip")
        contents: dict[str, Any] = json.loads(done.read(DONE))
        if contents["format_version"] > FORMAT_VERSION:
            raise RearingError(f"{path} has format version {contents['format_version']}. Upgrade rearing to read it.")
        if sorted(done.namelist()) != sorted([DONE, *contents["files"]]):
            raise ValueError("its files are not those that it lists")
        for name, checksum in contents["files"].items():
            if hashlib.sha256(done.read(name)).hexdigest() != checksum:
                raise ValueError(f"{name} has changed")
        if checksum_of(contents["runs"]) != contents["checksum"]:
            raise ValueError(f"{DONE} has changed")
        for key, run in contents["runs"].items():
            if RunSpec(**run["spec"]).key != key:
                raise ValueError(f"{run['name']} is not the run that its key says")
    return contents


def checksum_of(runs: dict[str, Any]) -> str:
    return hashlib.sha256(json.dumps(runs, sort_keys=True).encode()).hexdigest()
