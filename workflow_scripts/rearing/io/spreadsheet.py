"""CSV that a spreadsheet opens as text, not as formulas."""

import csv
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from rearing.io.files import writing

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
NUMBER = re.compile(r"[-+](\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?")


def inert(cell: object) -> object:
    """Put an apostrophe before a formula. Text that looks guarded already gets one too, so that none is lost later."""
    needs_guard = isinstance(cell, str) and cell.lstrip("'").startswith(FORMULA_STARTS) and not NUMBER.fullmatch(cell)
    return f"'{cell}" if needs_guard else cell


def as_written(cell: str) -> str:
    """Take away the apostrophe that `inert` added."""
    return cell.removeprefix("'") if cell.lstrip("'").startswith(FORMULA_STARTS) else cell


def read_written_csv(path: Path) -> list[dict[str, str]]:
    """Read a file of `write_csv`'s, with each text as it was given."""
    with path.open(encoding="utf-8", newline="") as file:
        header, *rows = ([as_written(cell) for cell in row] for row in csv.reader(file))
    return [dict(zip(header, row, strict=True)) for row in rows]


def write_csv(path: Path, header: Sequence[str], rows: Iterable[Sequence[object]], delimiter: str = ",") -> None:
    with writing(path) as draft, draft.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, delimiter=delimiter, lineterminator="\n")
        writer.writerow(map(inert, header))
        writer.writerows(map(inert, row) for row in rows)
