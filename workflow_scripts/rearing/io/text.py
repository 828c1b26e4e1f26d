"""Text files in the encodings and line ends that people save them with."""

import codecs
import io
import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from rearing.errors import RearingError

MAX_TABLE_BYTES = 256 * 2**20
MAX_LINE_CHARACTERS = 50_000_000
# UTF-32's little-endian mark starts with UTF-16's, so it comes first.
MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
)
INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\u2060\x1a"))
UNDECODED = re.compile("[\udc80-\udcff]")
DECODED = re.compile("[^\x00-\x7f\udc80-\udcff]")


def tidy(text: str) -> str:
    """Trim, turn each run of spaces of any kind into one plain space, and compose accents."""
    if not text.isascii() or "\x1a" in text:
        text = unicodedata.normalize("NFC", text.translate(INVISIBLE))
    return " ".join(text.split())


def detect_encoding(file: IO[bytes], name: object) -> str:
    """UTF-8, -16 or -32 where the bytes say so, and otherwise Windows-1252."""
    head = file.read(4096)
    file.seek(0)
    for mark, encoding in MARKS:
        if head.startswith(mark):
            return encoding
    if b"\0" in head:
        even, odd = head[::2].count(0), head[1::2].count(0)
        if min(even, odd) > max(even, odd) / 10 or max(even, odd) < len(head) / 40:
            raise RearingError(f"{name} is not a text file. Save it as UTF-8 text.")
        return "utf-16-le" if odd > even else "utf-16-be"
    decoder = codecs.getincrementaldecoder("utf-8")("surrogateescape")
    valid = invalid = 0
    while True:
        chunk = file.read(2**20)
        text = decoder.decode(chunk, final=not chunk)
        if not text.isascii():
            valid, invalid = valid + len(DECODED.findall(text)), invalid + len(UNDECODED.findall(text))
        if not chunk:
            break
    file.seek(0)
    # Windows-1252 forms valid UTF-8 only by rare accident, as in É”. More than that is a mixture of the two.
    if invalid and valid > invalid / 20:
        raise RearingError(
            f"{name} mixes UTF-8 with another encoding ({invalid} bytes are not UTF-8). Save it again as UTF-8."
        )
    return "cp1252" if invalid else "utf-8"


def stream_lines(file: IO[bytes], name: object) -> Iterator[str]:
    """Lines that end in a plain newline, however they ended in the file."""
    encoding = detect_encoding(file, name)
    try:
        with io.TextIOWrapper(file, encoding) as text:
            while line := text.readline(MAX_LINE_CHARACTERS):
                if len(line) == MAX_LINE_CHARACTERS:
                    raise RearingError(f"{name} has a line of over {MAX_LINE_CHARACTERS:,} characters. Split it.")
                yield line
    except UnicodeError as error:
        raise RearingError(f"{name} is not valid {encoding} ({error}). Save it again as UTF-8.") from error


def require_file(path: Path, max_bytes: int | None = None) -> None:
    if not path.is_file():
        raise RearingError(f"{path} is a folder, not a file." if path.is_dir() else f"{path} does not exist.")
    if max_bytes is not None and path.stat().st_size > max_bytes:
        raise RearingError(f"{path} is larger than the limit of {max_bytes // 2**20} MB. Split it.")


def read_lines(path: Path) -> Iterator[str]:
    require_file(path)
    with path.open("rb") as file:
        yield from stream_lines(file, path)


def read_text(path: Path) -> str:
    """A whole suite, table or declaration."""
    require_file(path, MAX_TABLE_BYTES)
    return "".join(read_lines(path))
