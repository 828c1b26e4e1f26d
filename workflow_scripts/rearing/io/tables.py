"""Users' tables, as CSV, TSV or xlsx. Each cell stays text."""

import csv
import io
import math
import re
import zipfile
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from rearing.errors import RearingError, suggest
from rearing.io.text import MAX_TABLE_BYTES, read_text, require_file, tidy

MAX_ROWS = 1_000_000
MAX_TITLE_ROWS = 50
QUOTED_CELL = re.compile(r'"(?:[^"]|"")*"')

Rows = Iterator[tuple[int, list[str]]]  # row number, cells


@dataclass(frozen=True)
class Table:
    path: Path
    columns: list[str]  # as `column_key` spells them
    rows: dict[int, dict[str, str]]  # by row number in the file

    def error(self, row: int, cause: str) -> RearingError:
        return RearingError(f"{self.path}, row {row}: {cause}")

    def number(self, row: int, column: str) -> float:
        """A cell as a number, with a decimal point or comma. An empty cell or NA is NaN."""
        text = self.rows[row][column].replace("−", "-")
        if text.lower() in ("", "na", "n/a", "nan", "#n/a"):
            return math.nan
        if re.fullmatch(r"[-+]?[1-9]\d{0,2},\d{3}", text):
            raise self.error(row, f"{column} {text!r} has a decimal comma or a thousands mark. Write it with a point.")
        if not re.fullmatch(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d{1,2})?", text):
            raise self.error(row, f"{column} is {text!r}, which is not a number.")
        return float(text.replace(",", "."))


def column_key(name: str) -> str:
    """Headers match whatever their case and spacing."""
    return tidy(name).lower().replace(" ", "_")


def read_table(path: Path, required: Sequence[str]) -> Table:
    """Read the table whose header has the `required` columns. Rows above that header are titles, and are skipped."""
    require_file(path, MAX_TABLE_BYTES)
    wanted = {column_key(name) for name in required}
    with path.open("rb") as file:
        magic = file.read(4)
    if magic == b"\xd0\xcf\x11\xe0":
        raise RearingError(f"{path} is an old or password-protected Excel file. Save it as xlsx or CSV.")
    is_workbook = magic == b"PK\x03\x04"
    readings = _sheets(path) if is_workbook else _delimited(path)
    found: list[tuple[str, list[str], Rows]] = []
    nearest: set[str] = set()
    fault = None
    for name, rows in readings:
        try:
            for _, cells in islice((row for row in rows if any(row[1])), MAX_TITLE_ROWS):
                keys = [column_key(cell) for cell in cells]
                if wanted <= set(keys):
                    found.append((name, keys, rows))
                    break
                nearest = max(nearest, set(keys) - {""}, key=lambda header: (len(header & wanted), len(header)))
        except RearingError as error:  # It may only mean that this is not the file's delimiter.
            fault = error
    if not found:
        if fault and not nearest & wanted:
            raise fault
        missing = sorted(wanted - nearest)[0]
        others = sorted(name[:40] for name in nearest - wanted)[:30]
        hint = suggest(missing, others) if others else "Add it." if nearest else "The file is empty."
        raise RearingError(f"{path} has no header row with the column {missing!r}. {hint}")
    if is_workbook and len(found) > 1:
        raise RearingError(f"{path} has such a table on several sheets ({', '.join(f[0] for f in found)}). Keep one.")
    _, header, rows = max(found, key=lambda reading: len(reading[1]))
    return _body(path, header, rows)


def _body(path: Path, header: list[str], rows: Rows) -> Table:
    named = [index for index, name in enumerate(header) if name]
    first, end = named[0], named[-1] + 1  # Unnamed columns before the first are row numbers.
    body: dict[int, list[str]] = {}
    for number, cells in rows:
        if not any(cells) or [column_key(cell) for cell in cells[:end]] == header[:end]:
            continue
        if any(cells[end:]):
            raise RearingError(
                f"{path}, row {number}: more fields than the header's {end}. Put quotes round a cell that holds "
                "the delimiter, or name the extra column."
            )
        if len(cells) < end:
            raise RearingError(
                f"{path}, row {number}: {len(cells)} fields, but the header has {end}. An empty cell still needs "
                "its delimiter."
            )
        body[number] = cells
        if len(body) > MAX_ROWS:
            raise RearingError(f"{path} has more than the limit of {MAX_ROWS:,} rows. Split it.")
    if not body:
        raise RearingError(f"{path} has a header but no rows.")
    columns: dict[str, int] = {}
    seen: Counter[str] = Counter()
    for index in range(first, end):
        if header[index] or any(cells[index] for cells in body.values()):
            name = header[index] or f"column_{index + 1}"
            seen[name] += 1
            while (unique := name if seen[name] == 1 else f"{name}_{seen[name]}") in columns:
                seen[name] += 1
            columns[unique] = index
    return Table(path, list(columns), {n: {name: cells[i] for name, i in columns.items()} for n, cells in body.items()})


def _delimited(path: Path) -> list[tuple[str, Rows]]:
    text = read_text(path)

    def split(delimiter: str) -> Rows:
        # Spaces after a closing quote are stray. Anything else there means that the quotes were not CSV's.
        trimmed = re.sub(rf'"[ \u00a0]+(?={re.escape(delimiter)}|\n|$)', '"', text)
        reader = csv.reader(io.StringIO(trimmed), delimiter=delimiter, skipinitialspace=True, strict=True)
        number = 0
        try:
            for number, cells in enumerate(reader, 1):
                yield number, [tidy(cell) for cell in cells]
        except csv.Error as error:
            raise RearingError(
                f"{path}, row {number + 1}: a quotation mark opens a cell and does not end it ({error}). Put quotes "
                "round the whole cell and double those inside it, or save the table as TSV."
            ) from error

    def split_at_tabs() -> Rows:
        """Spreadsheets quote the cells of a TSV. Most other programs, and people, do not."""
        lines = [line.split("\t") for line in text.split("\n")]
        opening = (cell.strip() for cells in lines for cell in cells if cell.lstrip().startswith('"'))
        if all(QUOTED_CELL.fullmatch(cell) for cell in opening):
            return split("\t")
        return ((number, [tidy(cell) for cell in cells]) for number, cells in enumerate(lines, 1))

    others = [(delimiter, split(delimiter)) for delimiter in ",;|" if delimiter in text or delimiter == ","]
    return [("\t", split_at_tabs()), *others] if "\t" in text else others


def _sheets(path: Path) -> list[tuple[str, Rows]]:
    import openpyxl

    data = io.BytesIO(path.read_bytes())
    try:
        if sum(member.file_size for member in zipfile.ZipFile(data).infolist()) > MAX_TABLE_BYTES:
            raise RearingError(f"{path} unpacks to more than the limit of {MAX_TABLE_BYTES // 2**20} MB. Split it.")
        values, formulas = (openpyxl.load_workbook(data, data_only=computed) for computed in (True, False))
    except RearingError:
        raise
    except Exception as error:  # openpyxl passes on whatever its zip and XML readers raise.
        raise RearingError(f"{path} cannot be read as an xlsx workbook ({error}). Save it as xlsx or CSV.") from error

    def cell_text(cell: "openpyxl.cell.Cell", sheet: str) -> str:
        value = cell.value
        uncomputed = value is None and cell.data_type == "n" and formulas[sheet][cell.coordinate].data_type == "f"
        if uncomputed or cell.data_type == "e":
            raise RearingError(
                f"{path}, cell {cell.coordinate}: a formula with no value. Open and save the workbook, or store text."
            )
        if isinstance(value, bool):
            return str(value).upper()
        if isinstance(value, int | float) and value == int(value):
            # An item shown as 007 is stored as 7, with the format 000.
            return str(int(value)).zfill(len(cell.number_format) if set(cell.number_format) == {"0"} else 0)
        return "" if value is None else tidy(str(value))

    def split(sheet: str) -> Rows:
        for number, row in enumerate(values[sheet].iter_rows(), 1):
            yield number, [cell_text(cell, sheet) for cell in row]

    return [(sheet.title, split(sheet.title)) for sheet in values.worksheets if sheet.sheet_state == "visible"]
