"""CSV that a spreadsheet opens as text, not as formulas."""

import csv
from collections.abc import Iterable, Sequence
from pathlib import Path

from rearing.io.files import writing

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def inert(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(FORMULA_STARTS) else cell


def write_csv(path: Path, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    with writing(path) as draft, draft.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(map(inert, header))
        writer.writerows(map(inert, row) for row in rows)
