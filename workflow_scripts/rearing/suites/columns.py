"""What a column of someone else's table seems to hold, by its name and its cells."""

import re
from collections.abc import Callable, Sequence
from statistics import fmean
from typing import Any

from rearing.io.tables import Table, column_key
from rearing.suites.endings import ends_sentence

NUMBER = re.compile(r"[-+−]?\d*[.,]?\d+%?")
ITEM = re.compile(r"items?(?:_?(?:id|number|no|nr|num))?|pair_?id|set|sent(?:ence)?_?(?:index|id|number)|story|id")
CONTEXT = re.compile(r"(?:.*_)?(?:context|preamble|prime|lead_?in|prefix|kontext)(?:_?(?:sentence|text))?_?\d*")
HEADER_WORD = re.compile(r"(?:.*_)?(?:sentences?|stimul(?:us|i)|texts?|words?|cond(?:ition)?)(?:_.*)?")
# A word, or one character of a script that puts no space between words.
WORD = re.compile(r"[\u0e00-\u0eff\u3040-\u9fff]|\w+(?:['’-]\w+)*")
SAMPLE_ROWS = 100


def cells_of(table: Table, column: str) -> list[str]:
    return [row[column] for row in table.rows.values()]


def mostly(test: Callable[[Any], object], values: Sequence) -> bool:
    return sum(bool(test(value)) for value in values) > len(values) / 2


def is_whole_sentence(text: str) -> bool:
    return ends_sentence(text) and not text[0].islower() and len(WORD.findall(text)) > 1


def is_text(cell: str) -> bool:
    return len(WORD.findall(cell)) >= 3 or is_whole_sentence(cell)


def are_versions(table: Table, one: str, other: str) -> bool:
    """Say whether two columns hold versions of the same sentences, which share most of their words."""
    if bool(CONTEXT.fullmatch(one)) != bool(CONTEXT.fullmatch(other)):  # A prime is like its target by design.
        return False
    pairs = list(zip(cells_of(table, one), cells_of(table, other), strict=True))[:SAMPLE_ROWS]
    if not mostly(lambda pair: all(map(is_text, pair)) and ends_sentence(pair[0]) == ends_sentence(pair[1]), pairs):
        return False
    words = ([set(WORD.findall(text.lower())) for text in pair] for pair in pairs)
    return fmean(2 * len(first & second) / max(len(first) + len(second), 1) for first, second in words) >= 0.5


def is_data(first_row: Sequence[str]) -> bool:
    """Say whether a table's first row is no header."""
    if any(ends_sentence(cell) and len(WORD.findall(cell)) > 1 and not _names_a_column(cell) for cell in first_row):
        return True
    if any(ITEM.fullmatch(key) or HEADER_WORD.fullmatch(key) for key in map(column_key, first_row)):
        return False
    return any(NUMBER.fullmatch(cell) or is_text(cell) for cell in first_row)


def _names_a_column(cell: str) -> bool:
    """Tell whether a cell is a header, even one that ends as a sentence does, such as `Item no.`"""
    return bool(ITEM.fullmatch(column_key(cell).rstrip("."))) or cell.endswith("?")


def is_bare_list(cells: Sequence[str]) -> bool:
    """Say whether the only column of a table has no header, so that its first cell is a stimulus too."""
    if is_data(cells[:1]) or cells[0].startswith("#"):
        return True
    is_named = ITEM.fullmatch(key := column_key(cells[0])) or HEADER_WORD.fullmatch(key)
    return not is_named and mostly(lambda cell: len(cell.split()) == len(cells[0].split()) > 1, cells[1:])
