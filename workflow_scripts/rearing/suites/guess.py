"""Guess the YAML for a table in another lab's layout, for the refusal to print."""

import re
from collections.abc import Iterator
from typing import Any

from rearing.io.tables import Table
from rearing.suites.stray_columns import ABOUT_THE_ITEM, NUMBER

ITEM = re.compile(r"items?(?:_?(?:id|number|no|num))?|pair_?id|set|sent(?:ence)?_?(?:index|id|number)|story|id")
CONDITION = re.compile(r"cond(?:ition)?(?:_name)?|comparison|label|grammaticality|grammatical|version")
POSITION = re.compile(r"roi|.*critical.*|.*(?:target|disamb).*(?:pos|index).*|position")
WORD = re.compile(r"word|token")
WORD_NUMBER = re.compile(r"zone|position|(?:word|token)_?(?:index|number|id|pos|position|no|num)")
GOOD = re.compile(r"(?:.*_)?(?:good|grammatical|acceptable|correct)(?:_.*)?")


def is_data(cells: list[str]) -> bool:
    """Whether a table's first row is no header."""
    return any(NUMBER.fullmatch(cell) or re.search(r"\s.*[.!]$|(?:\s\S+){4}", cell) for cell in cells)


def guesses(table: Table, *, has_header: bool) -> Iterator[dict[str, Any]]:
    """From the likeliest down. The caller tries each."""
    cells = {name: [row[name] for row in table.rows.values()] for name in table.columns}
    texts = [name for name, some in cells.items() if sum(len(c.split()) >= 3 for c in some) > len(some) / 2]
    if not has_header:
        yield from _without_header(table.columns, texts)
        return
    numeric = [name for name, some in cells.items() if all(map(NUMBER.fullmatch, some))]
    items = [name for name in table.columns if ITEM.fullmatch(name)]
    items.sort(key=lambda name: len(set(cells[name])))
    condition = next(filter(CONDITION.fullmatch, table.columns), None)
    one = f"{{{condition}}}" if condition else "sentence"
    if word := next(filter(WORD.fullmatch, table.columns), None):
        order = next(filter(WORD_NUMBER.fullmatch, numeric), None)
        long = {
            "word": word,
            **({"region": "region"} if "region" in cells else {}),
            **({"order": order} if order else {}),
        }
        yield from ({"item": f"{{{item}}}", "condition": one, "word_a_row": long} for item in items)
    texts = [name for name in texts if not ABOUT_THE_ITEM.fullmatch(name)]
    places = [name for name in numeric if POSITION.fullmatch(name)]
    names = [*(f"{{{item}}}" for item in items), *(f"{{{item}}}-{one}" for item in items if condition), "{row}"]
    for item in names if texts else ():
        if len(texts) == 1:
            critical = {"critical_word": f"{{{places[0]}}}"} if places else {}
            for level in dict.fromkeys([one, "sentence"]):
                yield {"item": item, "condition": level, "regions": texts, **critical}
        elif len(texts) == 2 and not places and (good := [name for name in texts if GOOD.fullmatch(name)]):
            yield {"item": item, "pair": sorted(texts, key=lambda name: name != good[0])}
        else:
            by_version = {"sentence": {f"version={name}": f"{{{name}}}" for name in texts}}
            critical = {f"version={name}": f"{{{place}}}" for name, place in zip(texts, places, strict=False)}
            layout = {"item": item, "cross": {"version": texts}, "regions": by_version}
            yield layout | ({"critical_word": critical} if len(places) == len(texts) else {})


def _without_header(columns: list[str], texts: list[str]) -> Iterator[dict[str, Any]]:
    if len(columns) > 2:
        regions = [f"region_{number}" for number in range(1, len(columns) - 1)]
        yield {"columns": ["item", "condition", *regions], "regions": regions}
    if len(columns) == len(texts) == 2:
        yield {"columns": ["good", "bad"], "item": "{row}", "pair": ["good", "bad"]}
    last = texts[-1] if texts else columns[-1]
    labels = [f"label_{number}" if len(columns) > 2 else "label" for number in range(1, len(columns))]
    names = [*labels[: columns.index(last)], "sentence", *labels[columns.index(last) :]]
    yield {"columns": names, "item": "{row}", "condition": "sentence", "factors": labels, "regions": ["sentence"]}
