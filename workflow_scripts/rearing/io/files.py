"""Checksums, and writes that leave either the old file or the whole new one."""

import errno
import hashlib
import json
import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from rearing.errors import RearingError

# Rust and C++ libraries report a full disk in their own exception types, so the text is all there is to go by.
FULL_DISK_SIGNS = (os.strerror(errno.ENOSPC), os.strerror(errno.EDQUOT), os.strerror(errno.EFBIG))


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def digest(*values: Any) -> str:
    """Give a short, stable name to anything that JSON can hold."""
    return hashlib.sha256(json.dumps(values, sort_keys=True).encode()).hexdigest()[:16]


def files_under(path: Path) -> list[Path]:
    """List a file itself, or a folder's files in a fixed order, without hidden ones such as Snakemake's stamps."""
    if not path.is_dir():
        return [path]
    found, seen = list[Path](), {path.resolve()}
    for parent, folders, names in os.walk(path, followlinks=True):
        unseen = {(Path(parent) / name).resolve(): name for name in sorted(folders, reverse=True) if name[0] != "."}
        folders[:] = sorted(name for place, name in unseen.items() if place not in seen)  # A link may lead back.
        seen.update(unseen)
        found += (Path(parent, name) for name in names if name[0] != ".")
    return sorted(found)


def checksum(path: Path) -> str:
    """Give the SHA-256 of a file, or a digest of a folder's files."""
    if not path.is_dir():
        return sha256(path)
    return digest({file.relative_to(path).as_posix(): sha256(file) for file in files_under(path)})


def link_file(origin: Path, target: Path) -> None:
    """Make a copy that takes no room, where the file system has hard links."""
    with writing(target) as draft:
        try:
            os.link(origin, draft)
        except OSError:
            shutil.copyfile(origin, draft)


def link_tree(origin: Path, target: Path) -> None:
    for file in files_under(origin):
        link_file(file, target / file.relative_to(origin))


def remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


@contextmanager
def writing(target: Path, *, folder: bool = False) -> Iterator[Path]:
    """Yield a draft path beside `target`, and rename it to `target` if the block succeeds."""
    draft = target.with_name(f".draft-{uuid.uuid4().hex[:12]}-{target.name}")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        if folder:
            draft.mkdir()
        yield draft
        if folder:
            remove(target)
        draft.replace(target)
    except Exception as error:
        if any(sign in str(error) for sign in FULL_DISK_SIGNS) and not isinstance(error, RearingError):
            raise RearingError(
                f"Cannot write {target}: the disk or your quota is full. Free some space and run again; "
                "what was finished is untouched."
            ) from error
        raise
    finally:
        if target.parent.is_dir():
            remove(draft)


def write_text(target: Path, text: str, encoding: str = "utf-8") -> None:
    with writing(target) as draft:
        draft.write_text(text, encoding=encoding, newline="")


def write_json(target: Path, value: Any) -> None:
    write_text(target, json.dumps(value, indent=1, ensure_ascii=False, allow_nan=False) + "\n")


def read_json(path: Path) -> Any:
    try:
        return json.loads(path.read_text(encoding="utf-8"))
    except ValueError as error:
        raise RearingError(f"{path} is damaged: it is not valid JSON ({error}).") from error
