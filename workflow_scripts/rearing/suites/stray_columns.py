"""Find the columns of a table that are no part of its sentences, where no YAML says which are."""

import re
from collections.abc import Sequence

from rearing.io.tables import Table
from rearing.suites.columns import CONTEXT, NUMBER, are_versions, cells_of, mostly
from rearing.suites.endings import ends_sentence
from rearing.suites.factor_columns import Labels, factor_columns

LABEL = re.compile(r"\w*_\w*|true|false|yes|[*?]+", re.IGNORECASE)
ABOUT_THE_ITEM = re.compile(
    r"(?:.*_)?(?:notes?|comments?|remarks?|lists?|questions?|answers?|options?\d*|labels?|types?|ids?|gloss"
    r"|translation|version|experiment|block|category|grammaticality|acceptability|grammatical|phenomenon)\??"
)
YES_AND_NO = ({"y", "n"}, {"yes", "no"})
WHOLE_SENTENCE = ("sentence", "stimulus", "full_sentence")
A_FACTOR = "holds the levels of a factor"
AFTER_THE_END = "comes after the sentence's final punctuation"


def stray_columns(table: Table, columns: Sequence[str], labels: Labels) -> dict[str, str]:
    """Give each stray column with the reason to think so. `labels` has each row's item and condition."""
    if len(columns) == 1:
        return {}
    cells = {name: list(filter(None, cells_of(table, name))) for name in columns}
    stray = {}
    for name, filled in cells.items():
        if filled and all(map(NUMBER.fullmatch, filled)):
            stray[name] = "holds numbers"
        elif ABOUT_THE_ITEM.fullmatch(name):
            stray[name] = "is named like a note on the item"
        elif (filled and all(map(LABEL.fullmatch, filled))) or set(map(str.lower, filled)) in YES_AND_NO:
            stray[name] = "holds labels"
    stray |= dict.fromkeys(factor_columns(table, [name for name in columns if name not in stray], labels), A_FACTOR)
    rest = [name for name in columns if name not in stray]
    whole = next((name for name in rest if name in WHOLE_SENTENCE and mostly(ends_sentence, cells[name])), None)
    # An empty cell does not end a sentence: the region before it may.
    ended = [False] * len(table.rows)
    for place, name in enumerate(rest):
        texts = cells_of(table, name)
        leads_in = CONTEXT.fullmatch(name) and mostly(ends_sentence, cells[name])
        if rival := next((other for other in rest[:place] if are_versions(table, other, name)), None):
            stray[name] = f"is another version of the sentence in {rival}"
        elif whole and name != whole and cells[name] and not leads_in:
            stray[name] = f"stands beside the whole sentence in {whole}"
        elif mostly(bool, [done for done, text in zip(ended, texts, strict=True) if _has_words(text)]):
            stray[name] = AFTER_THE_END
        elif not leads_in:
            ended = [ends_sentence(text) if text else done for done, text in zip(ended, texts, strict=True)]
    return stray | _before_the_capital(cells, [name for name in rest if name not in stray])


def _before_the_capital(cells: dict[str, list[str]], columns: list[str]) -> dict[str, str]:
    """Find a column with one lower-case word in each row, before a column that always opens like a sentence."""
    for place, name in enumerate(columns):
        if not all(text.islower() and " " not in text for text in cells[name]):
            opens = all(
                re.match(r"(?:The|An?|This|That|My|Our|His|Her|They|We|It|She|He|Wh\w+)\b", t) for t in cells[name]
            )
            return {
                early: "comes before the sentence's first word" for early in columns[:place] if opens and cells[early]
            }
    return {}


def _has_words(text: str) -> bool:
    return any(map(str.isalnum, re.sub(r"<[^<>]*>", "", text)))
