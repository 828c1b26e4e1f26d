"""Text files in the encodings and line ends that people save them with."""

import codecs
import io
import unicodedata
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import IO

from rearing.errors import RearingError

MAX_TABLE_BYTES = 256 * 2**20
MAX_LINE_CHARACTERS = 50_000_000
WIDE_ENCODINGS = ["utf_16", "utf_16_le", "utf_16_be", "utf_32"]
SAMPLE_BYTES = 2**24
INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\u2060\x1a"))


def tidy(text: str) -> str:
    """Trim, turn each run of spaces of any kind into one plain space, and compose accents."""
    if not text.isascii() or "\x1a" in text:
        text = unicodedata.normalize("NFC", text.translate(INVISIBLE))
    return " ".join(text.split())


def tidy_lines(text: str) -> str:
    """As `tidy`, but a line break inside the text stays one."""
    return "\n".join(map(tidy, text.replace("\r\n", "\n").split("\n"))).strip("\n") if "\n" in text else tidy(text)


def _beyond_ascii(sample: bytes, errors: str) -> int:
    return len(text := sample.decode(errors=errors)) - len(text.encode("ascii", "ignore"))


def _encoding(sample: bytes) -> str | None:
    # charset_normalizer takes about one valid UTF-8 file in 200 for Windows-1252, so it is asked only about the rest.
    with suppress(UnicodeError):
        if "\0" not in codecs.utf_8_decode(sample, "strict", len(sample) < SAMPLE_BYTES)[0]:
            return "utf-8"
    from charset_normalizer import from_bytes

    # It would read a damaged or mixed UTF-8 file as Windows-1252, and so garble each accent that is whole.
    if b"\0" not in sample and 20 * _beyond_ascii(sample, "ignore") > _beyond_ascii(sample, "replace"):
        return "utf-8"
    candidates = WIDE_ENCODINGS if b"\0" in sample else [*WIDE_ENCODINGS, "cp1252"]
    found = from_bytes(sample, cp_isolation=candidates, preemptive_behaviour=False).best()
    return found.encoding if found else None


def stream_lines(file: IO[bytes], name: object, encoding: str | None = None) -> Iterator[str]:
    """Lines that end in a plain newline, however they ended in the file."""
    way_out = "Save it as UTF-8 text, or name its `encoding`, such as cp1251 or shift_jis."
    encoding = encoding or _encoding(file.read(SAMPLE_BYTES))
    if encoding is None:
        raise RearingError(f"{name} is not text in UTF-8, UTF-16 or Windows-1252. {way_out}")
    file.seek(0)
    try:
        with io.TextIOWrapper(file, encoding) as text:
            line = text.readline(MAX_LINE_CHARACTERS).removeprefix("\ufeff")
            while line:
                if len(line) == MAX_LINE_CHARACTERS:
                    raise RearingError(f"{name} has a line of over {MAX_LINE_CHARACTERS:,} characters. Split it.")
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
    """A whole suite, table or declaration."""
    require_file(path, MAX_TABLE_BYTES)
    return "".join(read_lines(path, encoding))
