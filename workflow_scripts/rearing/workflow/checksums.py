"""Digests of a user's files, which are read again only when they may have changed."""

import atexit
import os
import time
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path

from rearing.errors import RearingError
from rearing.io.files import digest, files_under, read_json, sha256, write_json
from rearing.io.python import without_comments
from rearing.workflow.jobs import SCRATCH

CACHE = SCRATCH / "checksums.json"
SETTLED_SECONDS = 3  # A file system's clock may be this coarse.


class Checksums:
    def __init__(self) -> None:
        self.known: dict[str, list] = {}
        with suppress(OSError, RearingError):
            self.known = read_json(CACHE)
        self.saved = dict(self.known)
        atexit.register(self.save, CACHE.absolute())

    def _of_file(self, path: Path) -> str | None:
        if not path.is_file():
            return None
        status = path.stat()
        # No program can set the time of the last change, as it can the time of the last write.
        state = [status.st_size, status.st_ino, status.st_mtime_ns, status.st_ctime_ns]
        if (known := self.known.get(str(path))) and known[:-1] == state:
            return str(known[-1])
        found = sha256(path)
        if time.time() - status.st_ctime > SETTLED_SECONDS:
            self.known[str(path)] = [*state, found]
        return found

    def of(self, path: Path, files: Iterable[Path] | None = None) -> str:
        """Digest a file, or a folder, or only some `files` of it."""
        if files is None:
            files = (file for file in files_under(path) if "__pycache__" not in file.parts)
        return digest({file.relative_to(path).as_posix(): self._of_file(file) for file in files})

    def of_sources(self, files: list[Path]) -> dict[str, str | None]:
        """Digest files by their names from the first one's folder. Python's comments and empty lines do not count."""
        return {
            Path(os.path.relpath(file, files[0].parent)).as_posix(): (
                digest(without_comments(file)) if file.suffix == ".py" and file.is_file() else self.of(file)
            )
            for file in files
        }

    def remembered(self, name: str, state: list[str], compute: Callable[[], str]) -> str:
        if self.known.get(name, [])[:-1] != state:
            self.known[name] = [*state, compute()]
        return str(self.known[name][-1])

    def save(self, target: Path) -> None:
        if self.known != self.saved and target.parent.is_dir():
            with suppress(OSError, RearingError):
                write_json(target, self.known)
