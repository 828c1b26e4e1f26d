"""Zip archives, opened safely."""

import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath

from rearing.errors import RearingError

MAX_UNPACKED_BYTES = 20 * 2**30


@contextmanager
def open_archive(path: Path) -> Iterator[zipfile.ZipFile]:
    """Open a zip, unless a member leads outside or declares too much. zipfile reads no more than is declared."""
    try:
        with zipfile.ZipFile(path) as archive:
            for member in archive.namelist():
                inner = PurePosixPath(member.replace("\\", "/"))
                if inner.is_absolute() or ".." in inner.parts:
                    raise RearingError(f"{path} holds {member!r}, which leads outside the archive. It was not opened.")
            if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
                raise RearingError(f"{path} unpacks to more than the limit of {MAX_UNPACKED_BYTES // 2**30} GB.")
            yield archive
    except zipfile.BadZipFile as error:
        raise RearingError(f"{path} is damaged, or is not a zip archive: {error}") from error


def unpack(path: Path, folder: Path) -> None:
    with open_archive(path) as archive:
        archive.extractall(folder)
