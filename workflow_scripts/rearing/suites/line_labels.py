"""Tell lines that hold only a sentence from those that have labels too."""

import re
from collections.abc import Iterable
from itertools import islice
from pathlib import Path

from rearing.errors import RearingError
from rearing.io.tables import column_key
from rearing.suites.columns import HEADER_WORD, ITEM, mostly

SAMPLE = 200
# In prose a space or a closing quote follows a comma, except in a number such as 1,000 or in Chinese.
PUNCTUATION = re.compile(r"""(?<=\d),(?=\d{1,3}\s)|(?<=[\u3000-\u9fff]),(?=[\u3000-\u9fff])|[,;](?=["'”’]*(?:\s|$))""")
BETWEEN_QUOTED_CELLS = re.compile(r'^".*[^"]"[,;]"')
FIELD = re.compile(r"(?:^|[,;])\s*\d+\s*[,;]\s|[,;]\s*\d+$|[.!?][,;]$")
# 1. or (2b) or 3a or active:, before a sentence; or a number and a space, before one that opens with a capital.
LABEL = re.compile(
    r"(?:\(?\d+[a-z]?[.):]|\(?[a-z][.)]|\d+[a-z]|[A-Za-z]\d+|(?:[a-z]|[A-Z]\w\w)[\w-]*:|[a-z][\w-]*[,;](?=\s+[A-Z])|\w+_\w+)(?=\s)"
    r"|(?:[a-z]\w*\s+)?\d+(?=\s+(?:[a-z]\w*\s+)?[A-Z])"
)
NUMBER_AFTER = re.compile(r"(?<=[.!?])\s+-?[\d.]+$")  # such as a rating
MARK = re.compile(r"[*?#%]+(?=\s*\w)")  # of acceptability, or of a comment


def _filled(lines: Iterable[str]) -> list[str]:
    return list(islice(filter(None, map(str.strip, lines)), SAMPLE))


def are_rows(lines: Iterable[str]) -> bool:
    """Say whether lines are the rows of a table."""
    some = _filled(lines)
    return any("\t" in line or BETWEEN_QUOTED_CELLS.search(line) or _is_a_header(line) for line in some) or mostly(
        _has_fields, some
    )


def _is_a_header(line: str) -> bool:
    names = [column_key(cell.strip(' "')) for cell in re.split("[,;|]", line)]
    return len(names) > 1 and any(
        "_" not in name and (ITEM.fullmatch(name) or HEADER_WORD.fullmatch(name)) for name in names
    )


def _has_fields(line: str) -> bool:
    return bool(FIELD.search(line) or re.search("[,;|]", PUNCTUATION.sub("", line)))


def refuse_labels(path: Path, texts: Iterable[str], way_out: str) -> None:
    """Refuse a list in which a label opens or closes most lines, or a mark such as * opens any."""
    some = [text for text in texts if text]
    pattern = LABEL if mostly(LABEL.match, some) else MARK
    found = next(filter(None, map(pattern.match, some)), None)
    if not found and mostly(NUMBER_AFTER.search, some):
        found = next(filter(None, map(NUMBER_AFTER.search, some)))
    if found:
        raise RearingError(
            f"{path} has lines with a label or a mark such as {found[0].strip()!r}, which would be scored. Remove "
            f"those, or give each line's label a column of its own, with a tab after it. {way_out}"
        )
