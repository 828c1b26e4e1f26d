"""Records as JSON Lines or a JSON list: BLiMP's minimal pairs, the same under other keys, or the rows of a table."""

from collections.abc import Collection
from functools import cache
from pathlib import Path
from typing import Any

from rearing.errors import suggest
from rearing.io.json_lines import read_records
from rearing.io.tables import Table, column_key
from rearing.io.text import tidy_lines
from rearing.suites.advice import refuse_layout
from rearing.suites.declaration import FOR_A_TABLE_FILE, Declaration, Undeclared
from rearing.suites.rows import columns_named, paradigm_of
from rearing.suites.suite import PARADIGM, Paradigm

Records = dict[int, dict[str, Any]]
KNOWN_KEYS = (
    *(("sentence_good", "sentence_bad"), ("good_sentence", "bad_sentence"), ("good", "bad")),
    *(("grammatical", "ungrammatical"), ("acceptable", "unacceptable")),
)
IDS = ("pairid", "pair_id", "id")
IDS_IF_DISTINCT = ("item", "item_id", "item_number", "idx", "index")  # An item may have several pairs.
PLACE, GROUP = "record.place", "record.paradigm"  # added to each pair
Scalar = str | int | float | None


def read(path: Path, declaration: Declaration) -> Paradigm:
    declaration.refuse([*FOR_A_TABLE_FILE, "lines"], path, "JSON records")
    given, unit = read_records(path, declaration.encoding)
    key_of = cache(column_key)
    records = {number: {key_of(key): value for key, value in record.items()} for number, record in given.items()}
    first = next(iter(records.values()))
    if not declaration.has_layout:
        pair = next((keys for keys in KNOWN_KEYS if _is_a_pair(keys, first)), None)
        if pair is None:
            keys = [key for key, value in first.items() if isinstance(value, Scalar)]
            cause = f"has no sentence_good and sentence_bad, and declares no `regions`. Its keys are {', '.join(keys)}."
            raise refuse_layout(declaration, _table(path, records, unit, keys, optional=True), cause)
        declaration.refuse(["condition"], path, "minimal pairs, unless it has `regions`")
        declaration = declaration.but(pair=pair)
    if declaration.pair:
        declaration = _as_blimp(path, declaration, records)
    keys = sorted(columns_named(declaration))
    return paradigm_of(declaration, _table(path, records, unit, keys))


def _is_a_pair(keys: tuple[str, str], record: dict[str, Any]) -> bool:
    """Tell whether a record is a minimal pair. One of its keys is enough, unless that may be a label such as "yes"."""
    texts = [isinstance(record.get(key), str) for key in keys]
    return all(texts) or (any(texts) and "_" in keys[0])


def _as_blimp(path: Path, declaration: Declaration, records: Records) -> Declaration:
    """Add what BLiMP's files leave unsaid: the paradigm is the UID, and an item is its id, or its place from 0."""
    for place, record in enumerate(records.values()):
        record[PLACE] = place
        record[GROUP] = record.get("uid") or path.stem
    declaration = declaration.but(factors={PARADIGM: f"{{{GROUP}}}"} | declaration.factors)
    if "item" in declaration.given:
        return declaration

    def are_distinct(key: str) -> bool:
        ids = {(record[GROUP], str(record[key])) for record in records.values() if key in record}
        return len(ids) == len(records)

    present = [key for key in (*IDS, *IDS_IF_DISTINCT) if any(key in record for record in records.values())]
    key = next(filter(are_distinct, present), None)
    if key is None and set(present) & set(IDS):
        cause = f"{path} has pairs that share their {present[0]}, or lack one. Mend that, or number them in order."
        raise Undeclared(cause, {"item": "{row}"}, "each pair its number from 1")
    return declaration.but(item=f"{{{key or PLACE}}}")


def _table(path: Path, records: Records, unit: str, keys: Collection[str], *, optional: bool = False) -> Table:
    table = Table(path, list(keys), {}, unit=unit)
    for number, record in records.items():
        for key in keys:
            if key not in record and not optional:
                raise table.error(number, f"there is no key {key!r}. {suggest(key, record.keys() - {PLACE, GROUP})}")
            if not isinstance(record.get(key), Scalar):
                raise table.error(number, f"{key} is a list or an object, and text is wanted.")
        table.rows[number] = {key: _as_text(record.get(key)) for key in keys}
    return table


def _as_text(value: Scalar) -> str:
    if isinstance(value, float) and value.is_integer():  # pandas writes the id 3 as 3.0.
        return str(int(value))
    return "" if value is None else str(value).lower() if isinstance(value, bool) else tidy_lines(str(value))
