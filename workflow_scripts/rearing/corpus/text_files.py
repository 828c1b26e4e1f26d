"""Which files of a folder are its text."""

import re
from pathlib import Path

from rearing.io.files import files_under

BESIDE_THE_TEXT = re.compile(
    r"(?:\d+_?)?(?:read_?me|licen[cs]e|copying|changelog|citation|0metadata)(?:[._-].*)?"
    r"|.*(?:~|\.(?:bak|backup|old|orig|swp|swo|tmp|save|autosave))|#.*#|~\$.*|thumbs\.db|desktop\.ini",
    re.IGNORECASE,
)


def is_beside_the_text(name: str) -> bool:
    """Tell whether a file is a README, a licence, an editor's backup or the like."""
    return bool(BESIDE_THE_TEXT.fullmatch(name))


def text_files(path: Path) -> list[Path]:
    """List the files that hold text. One that is named outright always counts."""
    return [file for file in files_under(path) if file == path or not is_beside_the_text(file.name)]
