"""Text that a spreadsheet would run is guarded in a CSV, and is as it was written everywhere else."""

import csv

from hypothesis import given
from hypothesis import strategies as st

from rearing.io.spreadsheet import FORMULA_STARTS, NUMBER, as_written, inert, read_written_csv, write_csv

STATEMENTS = [
    "-ing forms are learned first.",
    "=2 gaps are too many.",
    "'-s' is a suffix.",
    "'Tis rare.",
    "-1.5",
    "+ve",
]


@given(st.text("'-=+@\t 1a", max_size=5))
def test_the_guard_is_safe_and_loses_nothing(text):
    assert as_written(inert(text)) == text
    assert not inert(text).startswith(FORMULA_STARTS) or NUMBER.fullmatch(text)


def test_a_written_table_is_read_back_as_it_was(tmp_path):
    write_csv(path := tmp_path / "claims.csv", ["-statement"], ([text] for text in STATEMENTS))
    assert read_written_csv(path) == [{"-statement": text} for text in STATEMENTS]
    with path.open() as file:
        assert [row[0] for row in csv.reader(file)][1:3] == [f"'{text}" for text in STATEMENTS[:2]]
