"""The cells of an xlsx workbook, as the text that a spreadsheet shows."""

import io
import zipfile
from collections.abc import Iterator
from pathlib import Path

from rearing.errors import RearingError, suggest
from rearing.io.text import MAX_TABLE_BYTES, tidy_lines

Rows = Iterator[tuple[int, list[str]]]  # row number, cells


def read_sheets(path: Path, chosen: str | None) -> dict[str, Rows]:
    """Give the rows of the chosen sheet, or of each visible one."""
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
