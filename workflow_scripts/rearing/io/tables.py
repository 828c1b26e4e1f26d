"""Users' tables, as CSV, TSV or xlsx. Each cell stays text."""

import csv
import io
import math
import re
import zipfile
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice
from pathlib import Path

from rearing.errors import RearingError, suggest
from rearing.io.text import MAX_TABLE_BYTES, read_text, require_file, tidy, tidy_lines

MAX_ROWS = 1_000_000
MAX_TITLE_ROWS = 50
DELIMITERS = ",\t;|"
SAMPLE_ROWS, SAMPLE_CHARACTERS = 100, 50_000
# A whole cell of a TSV in quotes, and a quote that opens a cell.
QUOTED_CELL = re.compile(r'(?<![^\t\n]) *"(?:[^"\t]|"")*+"[ \u00a0]*(?![^\t\n])')
OPENING_QUOTE = re.compile(r'(?<![^\t\n]) *"')

Rows = Iterator[tuple[int, list[str]]]  # row number, cells


@dataclass(frozen=True)
class Table:
    path: Path
    columns: list[str]  # as `column_key` spells them
    rows: dict[int, dict[str, str]]  # by row number in the file
    header: list[str] = field(default_factory=list)  # as it was typed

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


class NoSuchHeader(RearingError):
    pass


def read_table(
    path: Path,
    required: Sequence[str],
    *,
    columns: Sequence[str] | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
) -> Table:
    """Read the table whose header has the `required` columns. Rows above that header are titles, and are skipped.

    With `columns` the file has no header, and those that it does not name are column_1, column_2 and so on.
    """
    require_file(path, MAX_TABLE_BYTES)
    wanted = {column_key(name) for name in required}
    with path.open("rb") as file:
        magic = file.read(4)
    if magic == b"\xd0\xcf\x11\xe0":
        raise RearingError(f"{path} is an old or password-protected Excel file. Save it as xlsx or CSV.")
    if sheet and magic != b"PK\x03\x04":
        raise RearingError(f"{path} is no xlsx workbook, so it has no `sheet`.")
    sheets = _sheets(path, sheet) if magic == b"PK\x03\x04" else {"": _delimited(path, encoding)}
    found: dict[str, tuple[list[str], Rows]] = {}
    nearest: set[str] = set()
    for name, rows in sheets.items():
        for number, cells in islice((row for row in rows if any(row[1])), MAX_TITLE_ROWS):
            if columns is not None:
                width = max(len(columns), max(index for index, cell in enumerate(cells, 1) if cell))
                unnamed = (f"column_{index + 1}" for index in range(len(columns), width))
                rows, cells = chain([(number, cells)], rows), [*columns, *unnamed]
            keys = {column_key(cell) for cell in cells}
            if wanted <= keys:
                found[name] = cells, rows
                break
            nearest = max(nearest, keys - {""}, key=lambda header: (len(header & wanted), len(header)))
            if columns is not None:
                break
    if not found:
        if not nearest:
            raise RearingError(f"{path} is empty.")
        missing = sorted(wanted - nearest)[0]
        others = sorted(name[:40] for name in nearest - wanted)[:30]
        hint = suggest(missing, others) if others else "Add it."
        raise NoSuchHeader(f"{path} has no header row with the column {missing!r}. {hint}")
    if len(found) > 1:
        raise RearingError(f"{path} has such a table on several sheets ({', '.join(found)}). Name one as `sheet`.")
    return _body(path, *found.popitem()[1])


def _body(path: Path, typed: list[str], rows: Rows) -> Table:
    header = [column_key(cell) for cell in typed]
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
    by_name = {number: {name: cells[i] for name, i in columns.items()} for number, cells in body.items()}
    return Table(path, list(columns), by_name, typed)


def _delimited(path: Path, encoding: str | None) -> Rows:
    import clevercsv

    text = read_text(path, encoding)
    sample = "\n".join(line for line in text[:SAMPLE_CHARACTERS].split("\n")[:SAMPLE_ROWS] if line.strip())
    dialect = clevercsv.Detector().detect(sample.replace("\0", ""), delimiters=list(DELIMITERS)) if sample else None
    delimiter = (dialect and dialect.delimiter) or max(DELIMITERS, key=sample.count)
    if not any(mark in text.strip().partition("\n")[0] for mark in DELIMITERS) and _is_one_column(sample, delimiter):
        delimiter = "\t"
    # Spreadsheets quote the cells of a TSV. Most other programs, and people, do not.
    if delimiter == "\t" and OPENING_QUOTE.search(QUOTED_CELL.sub("", text)):
        yield from enumerate(([tidy(cell) for cell in line.split("\t")] for line in text.split("\n")), 1)
        return
    # Spaces after a closing quote are stray. Anything else there means that the quotes were not CSV's.
    trimmed = re.sub(rf'"[ \u00a0]+(?={re.escape(delimiter)}|\n|$)', '"', text)
    reader = csv.reader(io.StringIO(trimmed), delimiter=delimiter, skipinitialspace=True, strict=True)
    number = 0
    try:
        for number, cells in enumerate(reader, 1):
            yield number, [tidy_lines(cell) for cell in cells]
    except csv.Error as error:
        raise RearingError(
            f"{path}, row {number + 1}: a quotation mark opens a cell and does not end it ({error}). Put quotes "
            "round the whole cell and double those inside it, or save the table as TSV."
        ) from error


def _is_one_column(sample: str, delimiter: str) -> bool:
    """Whether the delimiter is only the punctuation of sentences, since no line with it could be a header."""
    return not any(delimiter in line and not re.search(r"\w \w.* \w|[.!?]$", line) for line in sample.split("\n"))


def _sheets(path: Path, chosen: str | None) -> dict[str, Rows]:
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
        return "" if value is None else tidy_lines(str(value))

    def split(sheet: str) -> Rows:
        for number, row in enumerate(values[sheet].iter_rows(), 1):
            yield number, [cell_text(cell, sheet) for cell in row]

    if chosen and chosen not in values.sheetnames:
        raise RearingError(f"{path} has no sheet {chosen!r}. {suggest(chosen, values.sheetnames)}")
    visible = [sheet.title for sheet in values.worksheets if sheet.sheet_state == "visible"]
    return {name: split(name) for name in ([chosen] if chosen else visible)}
