"""Text that a spreadsheet would run is guarded in a CSV, and is as it was written everywhere else."""

import csv
import html

import pandas as pd
from hypothesis import given
from hypothesis import strategies as st

from rearing.io.spreadsheet import FORMULA_STARTS, NUMBER, as_written, inert, read_written_csv, write_csv
from rearing.report.facts import Facts
from rearing.report.tables import write_table_csv
from rearing.report.typeset import to_html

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


def test_the_papers_ledger_has_each_text_as_written(tmp_path):
    (tmp_path / "numbers.json").write_text("{}")
    claims = pd.DataFrame({"study": "mine", "claim": range(1, len(STATEMENTS) + 1), "statement": STATEMENTS})
    claims = claims.assign(published="-3 bits", estimate=-1, low=-2, high=0, verdict="supported", evidence="reared")
    write_table_csv(claims.assign(listed_under="= Later"), tmp_path / "claims.csv")
    page = html.unescape(to_html(Facts(tmp_path, {}, {}).ledger("mine"), tmp_path, "%BODY%"))
    assert [text for text in (*STATEMENTS, "-3 bits", "= Later") if f">{text}<" not in page] == []
