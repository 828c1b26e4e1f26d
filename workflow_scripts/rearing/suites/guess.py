"""Guess the YAML for a table in another lab's layout. Where the table leaves the text in doubt, there is no guess."""

import re
from collections.abc import Iterator
from itertools import groupby, permutations
from typing import Any

from rearing.io.tables import Table
from rearing.suites.columns import (
    CONTEXT,
    HEADER_WORD,
    ITEM,
    NUMBER,
    are_versions,
    cells_of,
    is_text,
    is_whole_sentence,
    mostly,
)
from rearing.suites.endings import ends_sentence
from rearing.suites.factor_columns import Labels
from rearing.suites.stray_columns import A_FACTOR, ABOUT_THE_ITEM, AFTER_THE_END, stray_columns
from rearing.suites.suite import SCORE_COLUMNS

Guess = dict[str, Any]
CONDITION = re.compile(r"cond(?:ition)?(?:_name)?|comparison|label|grammaticality|grammatical|version")
POSITION = re.compile(r"roi|.*critical.*|.*(?:target|disamb).*(?:pos|index).*|position")
WORD = re.compile(r"word|token")
WORD_NUMBER = re.compile(r"zone|position|(?:word|token)_?(?:index|idx|number|id|pos|position|no|nr|num)")
GOOD = re.compile(r"(?:.*_)?(?:good|gram(?:matical)?|acceptable|correct|right)(?:_.*)?")
BAD = re.compile(r"(?:.*_)?(?:bad|ungram(?:matical)?|unacceptable|incorrect|wrong)(?:_.*)?")
LATER_SENTENCE = re.compile(r".*(?:target|critical|continuation|spillover).*|(?:s|sent|sentence|r|region)_?\d+")


def guesses(table: Table) -> Iterator[Guess]:
    """Guess at a table that has a header, from the likeliest layout down. The caller tries each."""
    names = (name for name in table.columns if ITEM.fullmatch(name) and not any(map(is_text, cells_of(table, name))))
    items = sorted(names, key=lambda name: len(set(cells_of(table, name))))
    texts = [name for name in table.columns if mostly(is_text, cells_of(table, name))]
    condition = next((name for name in table.columns if CONDITION.fullmatch(name) and name not in texts), None)
    texts = [name for name in texts if not ABOUT_THE_ITEM.fullmatch(name) or GOOD.fullmatch(name)]
    one = f"{{{condition}}}" if condition else "sentence"
    for item in items:
        if layout := _word_a_row(table, _labels(table, item, condition), texts):
            yield {"item": f"{{{item}}}", "condition": one, "word_a_row": layout}
    rest = [name for name in table.columns if name not in (*items, condition)]
    names_of_items = [
        *(f"{{{item}}}" for item in items),
        *(f"{{{item}}}-{one}" for item in items if condition),
        "{row}",
    ]
    if versions := _versions(table, texts):
        layouts = list(_of_versions(table, versions, rest, texts))
        yield from ({"item": item, **layout} for layout in layouts for item in names_of_items)
        return
    regions = regions_and_factors(table, rest, _labels(table, items[0] if items else None, condition))
    whole = [" ".join(filter(None, map(row.get, regions["regions"]))) for row in table.rows.values()]
    # A table's columns stand in their order, but a JSON writer may sort its keys.
    is_plain = len(rest) == 1 or (items and condition and table.unit == "row")
    is_named = texts and regions["regions"] == [name for name in texts if HEADER_WORD.fullmatch(name)][:1]
    if not regions["regions"] or not (is_plain or is_named or mostly(is_whole_sentence, whole)):
        return
    for name in texts:  # A column of text that is left out must be a part of what is scored.
        if not mostly(bool, [cell in text for cell, text in zip(cells_of(table, name), whole, strict=True)]):
            return
    places = _places(table) if len(regions["regions"]) == 1 else []
    for critical in [*({"critical_word": f"{{{place}}}"} for place in places[:1]), {}]:
        for item in names_of_items:
            yield from ({"item": item, "condition": level, **regions, **critical} for level in (one, "sentence"))


def regions_and_factors(table: Table, columns: list[str], labels: Labels) -> Guess:
    """Sort columns into the regions, with any context first, and the factors to carry into the scores."""
    columns = sorted(columns, key=lambda name: not (CONTEXT.fullmatch(name) and mostly(is_text, cells_of(table, name))))
    stray = stray_columns(table, columns, labels)
    later = [name for name, why in stray.items() if why == AFTER_THE_END and LATER_SENTENCE.fullmatch(name)]
    later = [name for name in later if mostly(is_whole_sentence, cells_of(table, name))]
    factors = [name for name, why in stray.items() if why == A_FACTOR and name not in SCORE_COLUMNS]
    factors = [name for name in factors if all(cells_of(table, name))]
    regions = [name for name in columns if name not in stray or name in later]
    return {"regions": regions, **({"factors": factors} if factors else {})}


def word_and_prefix(table: Table) -> tuple[str, str] | None:
    """Find the columns of a table in which each row has a word, all that comes before it, and their sentence."""
    rows = list(table.rows.values())
    for word in filter(WORD.fullmatch, table.columns):
        for prefix, sentence in permutations([name for name in table.columns if name != word], 2):
            if any(row[prefix] for row in rows) and all(
                row[sentence].startswith(f"{row[prefix]} {row[word]}".strip()) for row in rows
            ):
                return word, prefix
    return None


def _labels(table: Table, item: str | None, condition: str | None) -> Labels:
    return [(row[item] if item else str(n), row[condition] if condition else "") for n, row in table.rows.items()]


def _is_numeric(table: Table, name: str) -> bool:
    return all(map(NUMBER.fullmatch, cells_of(table, name)))


def _places(table: Table) -> list[str]:
    return [name for name in table.columns if POSITION.fullmatch(name) and _is_numeric(table, name)]


def _word_a_row(table: Table, labels: Labels, texts: list[str]) -> dict[str, str] | None:
    """Guess the columns of a table with a word a row. One must number the words, or the rows must spell sentences."""
    word = next(filter(WORD.fullmatch, table.columns), None)
    if not word or 2 * len(set(labels)) > len(labels):
        return None
    order = next((name for name in table.columns if WORD_NUMBER.fullmatch(name) and _is_numeric(table, name)), None)
    sentences: dict[tuple[str, str], list[int]] = {}
    for label, number in zip(labels, table.rows, strict=True):
        sentences.setdefault(label, []).append(number)
    for numbers in sentences.values():
        numbers.sort(key=lambda number: table.number(number, order) if order else number)
        spelt, row = " ".join(table.rows[number][word] for number in numbers), table.rows[numbers[0]]
        if any(row[name].replace(" ", "") == spelt.replace(" ", "") for name in texts):
            continue
        if texts or not (order or (is_whole_sentence(spelt) and _are_in_order(table, numbers))):
            return None
    region = {"region": "region"} if "region" in table.columns else {}
    return {"word": word, **region, **({"order": order} if order else {})}


def _are_in_order(table: Table, rows: list[int]) -> bool:
    """Say whether no column of consecutive numbers puts a sentence's rows in another order."""
    for name in table.columns:
        numbers = [int(cell) for row in rows if (cell := table.rows[row][name]).isdecimal()]
        if len(set(numbers)) == len(rows) == max(numbers) - min(numbers) + 1 and numbers != sorted(numbers):
            return False
    return True


def _versions(table: Table, texts: list[str]) -> list[str]:
    """Find the columns that hold rival versions of one sentence."""
    good, bad = ([name for name in table.columns if names.fullmatch(name)] for names in (GOOD, BAD))
    if len(good) == len(bad) == 1:
        return [name for name in table.columns if name in (*good, *bad)]
    return [one for one in texts if any(are_versions(table, one, other) for other in texts if other != one)]


def _of_versions(table: Table, versions: list[str], rest: list[str], texts: list[str]) -> Iterator[Guess]:
    others = [name for name in rest if name not in versions and not ABOUT_THE_ITEM.fullmatch(name)]
    are_whole = all(mostly(ends_sentence, cells_of(table, name)) for name in versions)
    are_whole = are_whole and all(
        mostly(lambda text: not text[:1].islower(), cells_of(table, name)) for name in versions
    )
    contexts = list(filter(CONTEXT.fullmatch, (name for name in others if name in texts)))
    # Another column of words may be the rest of the sentence.
    if any(name in texts if are_whole else not _is_numeric(table, name) for name in others if name not in contexts):
        return
    cases = {f"version={name}": f"{{{name}}}" for name in versions}
    layout = {
        "cross": {"version": versions},
        "regions": {name: f"{{{name}}}" for name in contexts} | {"sentence": cases},
    }
    places = _places(table)
    in_turn = [name in places for name in table.columns if name in (*places, *versions)]
    if not contexts and len(places) == len(versions) and len(list(groupby(in_turn))) == len(in_turn):
        yield layout | {"critical_word": {case: f"{{{place}}}" for case, place in zip(cases, places, strict=True)}}
    good, bad = (list(filter(names.fullmatch, versions)) for names in (GOOD, BAD))
    if not contexts and len(good) == len(bad) == 1 and len(versions) == 2:
        yield {"pair": [*good, *bad]}
    yield layout


def guesses_without_header(table: Table) -> Iterator[Guess]:
    """Guess the `columns` of a table whose first row is data."""
    wordy = [name for name in table.columns if mostly(lambda cell: " " in cell or is_text(cell), cells_of(table, name))]
    if not wordy:
        return
    first, last = table.columns.index(wordy[0]), table.columns.index(wordy[-1])
    has_ended = mostly(ends_sentence, cells_of(table, wordy[-1]))
    late = [name for name in table.columns[last + 1 :] if has_ended or _is_numeric(table, name)]
    labels = [*table.columns[:first], *late]
    likely_items = sorted(labels, key=lambda name: (not _is_numeric(table, name), -len(set(cells_of(table, name)))))
    for item, condition in permutations(likely_items[:4], 2):
        rest = [name for name in table.columns if name not in (item, condition)]
        stray = stray_columns(table, rest, _labels(table, item, condition))
        regions = [name for name in rest if name not in stray]
        if not set(wordy) & set(stray) and len(set(cells_of(table, condition))) > 1:
            names = _numbered("sentence" if len(regions) == 1 else "region", regions)
            renamed = {item: "item", condition: "condition", **names, **_numbered("label", list(stray))}
            yield {"columns": [renamed[name] for name in table.columns], "regions": list(names.values())}
    if len(wordy) + len(labels) < len(table.columns):
        return
    factors = _numbered("label", labels)
    names = _numbered("sentence", wordy)
    layout = {"columns": [(factors | names)[name] for name in table.columns], "item": "{row}"}
    layout |= {"factors": list(factors.values())} if factors else {}
    if len(wordy) == 1:
        yield layout | {"condition": "sentence", "regions": ["sentence"]}
    elif all(are_versions(table, wordy[0], other) for other in wordy[1:]):
        cases = {f"version={name}": f"{{{name}}}" for name in names.values()}
        yield layout | {"cross": {"version": list(names.values())}, "regions": {"sentence": cases}}


def _numbered(stem: str, columns: list[str]) -> dict[str, str]:
    return {name: f"{stem}_{number}" if len(columns) > 1 else stem for number, name in enumerate(columns, 1)}
