"""Fill `{column}` into templates, and choose among cases. Users' cells are inserted as they are, never evaluated."""

import re
from collections.abc import Mapping
from fnmatch import fnmatchcase
from functools import cache

from rearing.corpus.articles import indefinite_article
from rearing.errors import RearingError, suggest
from rearing.io.tables import column_key
from rearing.io.text import tidy_lines
from rearing.suites.declaration import Cases

PLACEHOLDER = re.compile(r"\{([^{}]+)\}")
ARTICLE = "a/an"


@cache
def _pieces(template: str) -> list[str]:
    """Split a template into literal text at the even places, and names at the odd ones."""
    return [column_key(piece) if index % 2 else piece for index, piece in enumerate(PLACEHOLDER.split(template))]


@cache
def _tests(when: str) -> list[tuple[str, list[str]]]:
    if when == "else":
        return []
    if not all("=" in test for test in when.split()):
        raise RearingError(f"The case {when!r} should be `else`, or tests such as `gap=yes level=short|long`.")
    return [(column_key(name), levels.split("|")) for name, _, levels in (test.partition("=") for test in when.split())]


def _value(name: str, values: Mapping[str, str]) -> str:
    if name not in values:
        raise RearingError(f"there is no column or factor {name!r}. {suggest(name, values)}")
    return values[name]


def names_in(cases: Cases) -> set[str]:
    """List the columns and factors that a template or its cases refer to."""
    if isinstance(cases, str):
        return set(_pieces(cases)[1::2]) - {ARTICLE}
    return {name for when, template in cases.items() for name in (*names_in(template), *dict(_tests(when)))}


def require_levels(cases: Cases, cross: Mapping[str, list[str]]) -> None:
    """Refuse a case that tests a crossed factor for a level that it lacks, since that case would never hold."""
    crossed = {column_key(name): levels for name, levels in cross.items()}
    for when in () if isinstance(cases, str) else cases:
        for name, level in ((name, level) for name, levels in _tests(when) if name in crossed for level in levels):
            if not any(fnmatchcase(known, level) for known in crossed[name]):
                raise RearingError(
                    f"in the case {when!r}, {name} has no level {level!r}. {suggest(level, crossed[name])}"
                )


def fill(cases: Cases, values: Mapping[str, str]) -> str:
    """Fill in the template of the first case that fits. If none fits, the result is empty."""
    if not isinstance(cases, str):
        for when, template in cases.items():
            if all(any(fnmatchcase(_value(name, values), level) for level in levels) for name, levels in _tests(when)):
                return fill(template, values)
        return ""
    text = ""
    for index, piece in reversed(list(enumerate(_pieces(cases)))):
        if index % 2:
            piece = indefinite_article(text.strip()) if piece == ARTICLE else _value(piece, values)
        text = piece + text
    return tidy_lines(text) if "\n" in text else " ".join(text.split())
