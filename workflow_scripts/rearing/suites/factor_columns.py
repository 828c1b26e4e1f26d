"""Find the factors that stand before or after a table's regions, where no punctuation shows the sentence's end."""

import re
from collections.abc import Sequence

from rearing.io.tables import Table
from rearing.suites.columns import cells_of, mostly
from rearing.suites.endings import ends_sentence

Labels = Sequence[tuple[str, str]]  # each row's item and condition
FACTOR_NAME = re.compile(
    r"(?:.*_)?(?:number|numerus|gender|genus|case|kasus|tense|aspect|voice|animacy|polarity|freq(?:uency)?|length"
    r"|distance|(?:mis)?match|agreement|congruen\w+|structure|construction|paradigm|class|group|level|factor|order"
    r"|status|form|person|mood|bias|topic|domain|\w{6,}(?:ity|ität|ness))_?\d*"
)
REGION_NAME = re.compile(
    r"(?:.*_)?(?:r|region|word|target|crit(?:ical)?|spill(?:over)?|cont(?:inuation)?|end(?:ing)?|final|rest|v|verb"
    r"|aux(?:iliary)?|n|noun|np|pp|vp|obj(?:ect)?|pronoun|reflexive|anaphor|adj(?:ective)?|adv(?:erb)?|time|place)_?\d*"
)
LEVEL = re.compile(
    r"(?:un|in|im|non-?|mis|no_?)?(?:s[gi]|sing(?:ular)?|pl(?:ur(?:al)?)?|masc(?:uline)?|fem(?:inine)?|match|gap|active"
    r"|passive|animate|gram(?:matical)?|acceptable|plausible|ambig(?:uous)?|congruent|transitive|[so]rc|island"
    r"|absent|present|finite)",
    re.IGNORECASE,
)
FEW_LEVELS = 4  # as a counterbalanced factor has
MOST_WORDS = 3  # in a level's name


def factor_columns(table: Table, columns: Sequence[str], labels: Labels) -> list[str]:
    """Take columns from each end of the row, for as long as they read as factors."""
    kept = {name: cells for name in columns if any(cells := cells_of(table, name))}
    found = []
    while len(kept) > 1 and _is_factor_after(name := list(kept)[-1], kept, labels):
        found.append(name)
        del kept[name]
    while len(kept) > 1 and _is_factor_before(name := next(iter(kept)), kept, labels):
        found.append(name)
        del kept[name]
    return [name for name in columns if name in found]


def _is_factor_after(name: str, columns: dict[str, list[str]], labels: Labels) -> bool:
    cells = columns[name]
    if not _could_be_levels(cells):
        return False
    return _is_named_as_factor(name, cells) or (
        not REGION_NAME.fullmatch(name) and _follows_design(name, columns, labels)
    )


def _is_factor_before(name: str, columns: dict[str, list[str]], labels: Labels) -> bool:
    cells, following = list(columns.values())[:2]
    capital_here, capital_next = (mostly(lambda text: text[:1].isupper(), some) for some in (cells, following))
    if not _could_be_levels(cells) or (capital_here and not capital_next):
        return False
    return _is_named_as_factor(name, cells) or (
        capital_next and not capital_here and _follows_design(name, columns, labels)
    )


def _could_be_levels(cells: list[str]) -> bool:
    return all(len(cell.split()) <= MOST_WORDS and not ends_sentence(cell) for cell in cells)


def _is_named_as_factor(name: str, cells: list[str]) -> bool:
    return bool(FACTOR_NAME.fullmatch(name)) or all(map(LEVEL.fullmatch, filter(None, cells)))


def _follows_design(name: str, columns: dict[str, list[str]], labels: Labels) -> bool:
    """Say whether the condition, a class of items or a rotation decides a column that no contrast needs."""
    cells, (items, conditions) = columns[name], zip(*labels, strict=True)
    others = zip(items, *(some for other, some in columns.items() if other != name), strict=True)
    if len(set(others)) < len(cells) or len(set(cells)) < 2:
        return False
    if all(
        cell in (condition, *re.split(r"[\W_]", condition)) for cell, condition in zip(cells, conditions, strict=True)
    ):
        return True
    if len(set(zip(conditions, cells, strict=True))) == len(set(conditions)):
        return len(set(items)) > 1
    is_of_the_item = len(set(zip(items, cells, strict=True))) == len(set(items))
    return (is_of_the_item or len(set(cells)) <= FEW_LEVELS) and len(set(items)) >= 2 * len(set(cells))
