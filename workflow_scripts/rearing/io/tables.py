"""Users' tables, as CSV, TSV or xlsx. Each cell stays text."""

import csv
import io
import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches
from itertools import chain, islice
from pathlib import Path
from statistics import median_high

from rearing.errors import RearingError
from rearing.io.text import MAX_TABLE_BYTES, read_text, require_file, tidy, tidy_lines
from rearing.io.workbook import Rows, read_sheets

MAX_ROWS = 1_000_000
MAX_TITLE_ROWS = 50
DELIMITERS = "\t;|,"  # in order of preference, since names and sentences hold commas most often
SAMPLE_CHARACTERS = 5_000
# A whole cell of a TSV in quotes, and a quote that opens a cell.
QUOTED_CELL = re.compile(r'(?<![^\t\n]) *"(?:[^"\t]|"")*+"[ \u00a0]*(?![^\t\n])')
OPENING_QUOTE = re.compile(r'(?<![^\t\n]) *"')


@dataclass(frozen=True)
class Table:
    path: Path
    columns: list[str]  # as `column_key` spells them
    rows: dict[int, dict[str, str]]  # by row number in the file
    header: list[str] = field(default_factory=list)  # as it was typed
    unit: str = "row"  # what messages call a row: JSON has lines or records

    def place(self, row: int) -> str:
        return f"{self.path}, {self.unit} {row}"

    def error(self, row: int, cause: str) -> RearingError:
        return RearingError(f"{self.place(row)}: {cause}")

    def number(self, row: int, column: str) -> float:
        """Read a cell as a number, with a decimal point or comma. An empty cell or NA is NaN."""
        text = self.rows[row][column].replace("−", "-")
        if text.lower() in ("", "na", "n/a", "nan", "#n/a"):
            return math.nan
        if re.fullmatch(r"[-+]?[1-9]\d{0,2},\d{3}", text):
            raise self.error(row, f"{column} {text!r} has a decimal comma or a thousands mark. Write it with a point.")
        if not re.fullmatch(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d{1,2})?", text):
            raise self.error(row, f"{column} is {text!r}, which is not a number.")
        return float(text.replace(",", "."))


def column_key(name: str) -> str:
    """Reduce a header to a form in which case and spacing do not count."""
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
    delimiter: str | None = None,
) -> Table:
    """Read the table whose header has the `required` columns. Rows above that header are titles, and are skipped.

    With `columns` the file has no header, and those that it does not name are column_1, column_2 and so on.
    """
    wanted = {column_key(name) for name in required}
    delimiter = delimiter or ("\t" if columns and len(columns) == 1 and not is_workbook(path) else None)
    found: dict[str, tuple[list[str], Rows]] = {}
    passed: list[list[str]] = []
    for name, rows in _sheets(path, wanted if columns is None else set(), sheet, encoding, delimiter).items():
        for number, cells in islice((row for row in rows if any(row[1])), MAX_TITLE_ROWS):
            if columns is not None:
                unnamed = (f"column_{index + 1}" for index in range(len(columns), _width(cells)))
                rows, cells = chain([(number, cells)], rows), [*columns, *unnamed]
            if wanted <= {column_key(cell) for cell in cells}:
                found[name] = cells, rows
                break
            passed.append(cells)
            if columns is not None:
                break
    if not found:
        raise _no_such_header(path, wanted, passed) if passed else RearingError(f"{path} is empty.")
    if len(found) > 1:
        raise RearingError(f"{path} has such a table on several sheets ({', '.join(found)}). Name one as `sheet`.")
    return _body(path, *found.popitem()[1])


def first_full_row(
    path: Path, *, sheet: str | None = None, encoding: str | None = None, delimiter: str | None = None
) -> list[str]:
    """Give the cells of the first row that is no title. It is the header, if the table has one."""
    sheets = _sheets(path, set(), sheet, encoding, delimiter).values()
    rows = [cells for rows in sheets for _, cells in islice((row for row in rows if any(row[1])), MAX_TITLE_ROWS)]
    return _likeliest_header(rows, set()) if rows else []


def is_workbook(path: Path) -> bool:
    require_file(path, MAX_TABLE_BYTES)
    with path.open("rb") as file:
        magic = file.read(4)
    if magic == b"\xd0\xcf\x11\xe0":
        raise RearingError(f"{path} is an old or password-protected Excel file. Save it as xlsx or CSV.")
    return magic == b"PK\x03\x04"


def _sheets(
    path: Path, wanted: set[str], sheet: str | None, encoding: str | None, delimiter: str | None
) -> dict[str, Rows]:
    if is_workbook(path):
        if encoding or delimiter:
            raise RearingError(f"{path} is an xlsx workbook, so it has no `{'encoding' if encoding else 'delimiter'}`.")
        return read_sheets(path, sheet)
    if sheet:
        raise RearingError(f"{path} is no xlsx workbook, so it has no `sheet`.")
    text = read_text(path, encoding)
    lines = list(islice(filter(str.strip, io.StringIO(text)), MAX_TITLE_ROWS))
    return {"": _delimited(path, text, delimiter or _delimiter([line.rstrip("\n") for line in lines], wanted))}


def _width(cells: list[str]) -> int:
    return max(index for index, cell in enumerate(cells, 1) if cell)


def _likeliest_header(rows: list[list[str]], wanted: set[str]) -> list[str]:
    usual = median_high(map(_width, rows))
    return max(rows, key=lambda cells: (len(wanted & set(map(column_key, cells))), min(_width(cells), usual)))


def _no_such_header(path: Path, wanted: set[str], rows: list[list[str]]) -> NoSuchHeader:
    header = set(map(column_key, _likeliest_header(rows, wanted))) - {""}
    missing = min(wanted - header)
    others = sorted(name[:40] for name in header - wanted)[:30]
    near = "".join(f"Did you mean {name!r}? " for name in get_close_matches(missing, others, n=1))
    hint = f"{near}Choose from: {', '.join(others)}." if others else "Add it."
    return NoSuchHeader(f"{path} has no header row with the column {missing!r}. {hint}")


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


def _delimiter(lines: list[str], wanted: set[str]) -> str:
    """Give the delimiter that parts the wanted columns, or ask `csv` if no line names one."""

    def named(delimiter: str) -> int:
        return max(
            (len(wanted & {column_key(cell.strip('" ')) for cell in line.split(delimiter)}) for line in lines),
            default=0,
        )

    if named(best := max(DELIMITERS, key=named)):
        return best
    sample = "\n".join(line for line in lines if set(line) & set(DELIMITERS))
    sniffer = csv.Sniffer()
    sniffer.preferred = list(DELIMITERS)
    try:
        return sniffer.sniff(sample[:SAMPLE_CHARACTERS], DELIMITERS).delimiter
    except csv.Error:  # A table of one column has no delimiter.
        return "\t"


def _delimited(path: Path, text: str, delimiter: str) -> Rows:
    # Spreadsheets quote the cells of a TSV. Where a quote does not close its cell, the quotes are the stimuli's own.
    quoted = delimiter != "\t" or not OPENING_QUOTE.search(QUOTED_CELL.sub("", text))
    reader = csv.reader(
        io.StringIO(re.sub(rf'"[ \u00a0]+(?={re.escape(delimiter)}|\n|$)', '"', text)),
        delimiter=delimiter,
        quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
        skipinitialspace=True,
        strict=True,
    )
    number = 0
    try:
        for number, cells in enumerate(reader, 1):
            yield number, [tidy_lines(cell) for cell in cells]
    except csv.Error as error:
        raise RearingError(
            f"{path}, row {number + 1}: a quotation mark opens a cell and does not end it ({error}). Put quotes "
            "round the whole cell and double those inside it, or save the table as TSV."
        ) from error
