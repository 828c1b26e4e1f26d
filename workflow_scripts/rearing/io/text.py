"""Text files in the encodings and line ends that people save them with."""

import io
import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import IO

import chardet
from chardet import EncodingEra

from rearing.errors import RearingError

MAX_TABLE_BYTES = 256 * 2**20
MAX_LINE_CHARACTERS = 50_000_000
UNNAMED_ENCODINGS = ("utf-16", "utf-16-le", "utf-16-be", "utf-32", "windows-1252")  # beside UTF-8
ERAS = EncodingEra.MODERN_WEB | EncodingEra.LEGACY_MAC  # Or else Mac Roman would pass for Windows-1252.
OTHER_MACS = ("mac-latin2", "mac-cyrillic", "mac-greek", "mac-iceland", "mac-turkish")  # They would claim short files.
GARBLED_UTF8 = re.compile("Ã[\xa0-\xbf]|â€|ï»¿")  # how Windows-1252 shows UTF-8's accents, quotes and byte-order mark
SAMPLE_BYTES = 2**24
INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\u2060\x1a"))


def tidy(text: str) -> str:
    """Trim, turn each run of spaces of any kind into one plain space, and compose accents."""
    if not text.isascii() or "\x1a" in text:
        text = unicodedata.normalize("NFC", text.translate(INVISIBLE))
    return " ".join(text.split())


def tidy_lines(text: str) -> str:
    """Trim a text and make its spaces and accents plain, but keep the line breaks inside it."""
    return "\n".join(map(tidy, text.replace("\r\n", "\n").split("\n"))).strip("\n") if "\n" in text else tidy(text)


def _reads_as_western(sample: bytes, encoding: str) -> bool:
    """Tell whether Windows-1252 gives the same letters. A short list with "café" may be taken for Windows-1250."""
    with suppress(LookupError, UnicodeError):
        return not sample.isascii() and sample.decode(encoding) == sample.decode("windows-1252")
    return False


def stream_lines(file: IO[bytes], name: object, encoding: str | None = None) -> Iterator[str]:
    """Give a file's lines, each with a plain newline. Only Unicode and Windows-1252 need no `encoding`."""
    way_out = "Save it as UTF-8 text, or name its `encoding`, such as cp1252 (Western European), mac_roman or cp1251."
    if encoding is None:
        sample = file.read(SAMPLE_BYTES).replace(b"\r", b"\n")  # Line ends are no evidence of a Mac's encoding.
        found = chardet.detect(sample, max_bytes=SAMPLE_BYTES, encoding_era=ERAS, exclude_encodings=OTHER_MACS)
        encoding = known if (known := str(found["encoding"]).lower()) in UNNAMED_ENCODINGS else "utf-8"
        if _reads_as_western(sample, known):
            encoding = "windows-1252"
        file.seek(0)
    try:
        with io.TextIOWrapper(file, encoding) as text:
            line = text.readline(MAX_LINE_CHARACTERS).removeprefix("\ufeff")
            while line:
                if len(line) == MAX_LINE_CHARACTERS:
                    raise RearingError(f"{name} has a line of over {MAX_LINE_CHARACTERS:,} characters. Split it.")
                if "\0" in line or (encoding == "windows-1252" and GARBLED_UTF8.search(line)):
                    raise RearingError(f"{name} is damaged, or mixes encodings, at {line.strip()[:60]!r}. {way_out}")
                yield line
                line = text.readline(MAX_LINE_CHARACTERS)
    except UnicodeError as error:
        raise RearingError(f"{name} is not valid {encoding} ({error}). {way_out}") from error


def require_file(path: Path, max_bytes: int | None = None) -> None:
    if not path.is_file():
        raise RearingError(f"{path} is a folder, not a file." if path.is_dir() else f"{path} does not exist.")
    if max_bytes is not None and path.stat().st_size > max_bytes:
        raise RearingError(f"{path} is larger than the limit of {max_bytes // 2**20} MB. Split it.")


def read_lines(path: Path, encoding: str | None = None) -> Iterator[str]:
    require_file(path)
    with path.open("rb") as file:
        yield from stream_lines(file, path, encoding)


def read_text(path: Path, encoding: str | None = None) -> str:
    """Read the whole of a small file, such as a suite, a table or a declaration."""
    require_file(path, MAX_TABLE_BYTES)
    return "".join(read_lines(path, encoding))
