"""Compare each number of two runs, within tolerances that leave room for another processor's rounding."""

import csv
import math
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from rearing.io.files import read_json
from rearing.io.stored import read_measurement

RELATIVE, ABSOLUTE = 1e-4, 1e-6
# A note quotes three digits, of which the last may round the other way.
RELATIVE_IN_NOTES = 1e-2
# Satterthwaite's degrees of freedom come from finite differences, which differ between processors by up to 0.1%.
RELATIVE_IN_DF = 1e-2
NUMBER = re.compile(r"(-?\d+\.\d+(?:e[-+]?\d+)?)")
Row = dict[str, Any]
# For each table, the rows that rest on outside files: in the archive, and in a run without those files.
OutsideRows = Mapping[str, Mapping[str, Sequence[int]]]


def _cell(value: Any) -> Any:
    if isinstance(value, str):
        return value
    return None if value is None or math.isnan(value) else float(value)


def read_results(root: Path) -> dict[str, list[Row]]:
    tables = {}
    for path in sorted(root.glob("analyses/*/*.parquet")):
        rows = read_measurement(path).to_dict("records")
        tables[f"{path.parent.name}_{path.stem}"] = [{key: _cell(value) for key, value in row.items()} for row in rows]
    with (root / "claims.csv").open(encoding="utf-8", newline="") as file:
        numeric = ("estimate", "low", "high")
        tables["claims.csv"] = [
            row | {key: float(row[key]) if row[key] else None for key in numeric} for row in csv.DictReader(file)
        ]
    tables["numbers.json"] = [
        {"name": name, "value": float(value)} for name, value in read_json(root / "numbers.json").items()
    ]
    return tables


def outside_rows(whole: Mapping[str, list[Row]], without: Mapping[str, list[Row]]) -> OutsideRows:
    def unmatched(rows: list[Row], others: list[Row]) -> Iterator[int]:
        left = Counter(tuple(row.items()) for row in others)
        for index, row in enumerate(rows):
            left[key := tuple(row.items())] -= 1
            if left[key] < 0:
                yield index

    found = {
        name: {"archived": list(unmatched(rows, without[name])), "without": list(unmatched(without[name], rows))}
        for name, rows in whole.items()
    }
    return {name: sides for name, sides in found.items() if any(sides.values())}


def _same(column: str, one: Any, other: Any) -> bool:
    if isinstance(one, float) and isinstance(other, float):
        return math.isclose(one, other, rel_tol=RELATIVE_IN_DF if column == "df" else RELATIVE, abs_tol=ABSOLUTE)
    if column == "note" and one != other:
        ones, others = NUMBER.split(one), NUMBER.split(other)
        numbers = zip(map(float, ones[1::2]), map(float, others[1::2]), strict=False)
        return ones[::2] == others[::2] and all(
            math.isclose(a, b, rel_tol=RELATIVE_IN_NOTES, abs_tol=ABSOLUTE) for a, b in numbers
        )
    return bool(one == other)


def differences(name: str, archived: list[Row], found: list[Row]) -> Iterator[str]:
    if len(archived) != len(found):
        yield f"{name}: the archive has {len(archived)} rows, and the review {len(found)}"
        return
    for before, after in zip(archived, found, strict=True):
        for column in before | after:
            if not _same(column, before.get(column), after.get(column)):
                yield f"{name} ({label(before)}): {column} was {before.get(column)!r}, and is now {after.get(column)!r}"


def label(row: Row) -> str:
    """The short texts that tell a row from the others."""
    return ", ".join([value for value in row.values() if isinstance(value, str) and 0 < len(value) < 50][:6])
