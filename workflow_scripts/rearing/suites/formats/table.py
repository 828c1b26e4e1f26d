"""A table as CSV, TSV or xlsx. A plain one has item, condition and regions, and needs no declaration."""

import re
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from rearing.errors import RearingError
from rearing.io.python import load_function
from rearing.io.tables import DELIMITERS, NoSuchHeader, Table, first_full_row, is_workbook, read_table
from rearing.io.text import read_text
from rearing.suites.advice import first_that_reads, refuse_layout, with_plain_regions
from rearing.suites.columns import cells_of, is_bare_list, is_data
from rearing.suites.declaration import Declaration
from rearing.suites.guess import guesses_without_header
from rearing.suites.line_labels import are_rows, refuse_labels
from rearing.suites.rows import columns_named, paradigm_of
from rearing.suites.suite import Paradigm

UNNAMED = re.compile(r"column_\d+")
A_LIST = {"item": "{row}", "condition": "sentence", "regions": {"sentence": "{sentence}"}}
AS_THEY_STAND = 'To score them as they stand, write `{columns: [text], item: "{row}", condition: all}` in its YAML.'
NO_HEADER = "has no header, so its `columns` need names."


def read(path: Path, declaration: Declaration) -> Paradigm:
    declaration.refuse(["lines"], path, "a table (unless `format` is `lines`)")
    try:
        table = load_function(declaration.selection)(path) if declaration.selection else _table(path, declaration)
    except NoSuchHeader as error:
        if declaration.has_layout or declaration.columns:
            raise
        listed = _one_column(path, declaration)
        if listed and declaration.given.isdisjoint(A_LIST) and is_bare_list(cells_of(listed, "sentence")):
            refuse_labels(path, cells_of(listed, "sentence"), AS_THEY_STAND)
            return paradigm_of(declaration.but(**A_LIST), listed)
        raise _with_advice(path, declaration, listed, error) from None
    return paradigm_of(declaration if declaration.has_layout else with_plain_regions(declaration, table), table)


def _reading(declaration: Declaration) -> dict[str, Any]:
    return declaration.model_dump(include={"sheet", "encoding", "delimiter"})


def _table(path: Path, declaration: Declaration) -> Table:
    names = columns_named(declaration)
    named = sorted(name for name in names if not UNNAMED.fullmatch(name))
    columns = declaration.columns or ([] if names and not named else None)
    table = read_table(path, named, columns=columns, **_reading(declaration))
    if columns is None and not named and is_data(table.header):
        raise RearingError(f"{path} has no header, and its first row would be lost. Name its `columns`.")
    return table


def _one_column(path: Path, declaration: Declaration) -> Table | None:
    """Read a file whose commas are only those of its sentences."""
    with suppress(RearingError):
        if is_workbook(path) or not are_rows(read_text(path, declaration.encoding).split("\n")):
            table = read_table(path, [], columns=["sentence"], **_reading(declaration))
            return table if len(table.columns) == 1 else None
    return None


def _with_advice(path: Path, declaration: Declaration, listed: Table | None, error: NoSuchHeader) -> RearingError:
    first_row = cells_of(listed, "sentence")[:1] if listed else first_full_row(path, **_reading(declaration))
    if not is_data(first_row):
        with suppress(RearingError):
            table = read_table(path, list(filter(None, first_row)), **_reading(declaration))
            if listed or len(table.columns) > 1:
                return refuse_layout(declaration, table, str(error).removeprefix(f"{path} "))
        return error
    for delimiter in [{}, *({"delimiter": mark} for mark in DELIMITERS if not declaration.delimiter)]:
        with suppress(RearingError):
            table = read_table(path, [], columns=[], **_reading(declaration) | delimiter)
            some = (guess | delimiter for guess in guesses_without_header(table) if len(table.columns) > 1)
            if guessed := first_that_reads(declaration, some, partial(_table, path), NO_HEADER):
                return guessed
    return RearingError(
        f"{path} {NO_HEADER} Add a header, or list them in YAML of the same name, as in "
        "`columns: [item, condition, sentence]`."
    )
