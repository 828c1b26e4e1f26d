import csv
import io

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from rearing.errors import RearingError
from rearing.io import tables, text
from rearing.suites.reader import read_suite

ROWS = [
    ["item", "condition", "start", "end"],
    ["007", "null", "Zoë’s café, too", "NA"],
    ["007", "None", 'He said "hi"; she left', ""],
    ["nan", "null", "TRUE", "{start} =1+1"],
    ["nan", "None", "", "1.50"],
]
CLEAN = [(item, condition, [("start", start), ("end", end)]) for item, condition, start, end in ROWS[1:]]


def read(path):
    return [(s.item, s.condition, [region[:2] for region in s.regions]) for s in read_suite(path).sentences]


def saved(path, rows, delimiter=",", encoding="utf-8", end="\n"):
    if path.suffix == ".xlsx":
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append([cell if cell != "" else None for cell in row])
        book.save(path)
    else:
        buffer = io.StringIO()
        csv.writer(buffer, delimiter=delimiter, lineterminator=end).writerows(rows)
        path.write_bytes(buffer.getvalue().encode(encoding))
    return path


@pytest.mark.parametrize("delimiter", ",;\t")
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_delimiters_encodings_and_line_ends(tmp_path, delimiter, encoding, end):
    assert read(saved(tmp_path / "my suite.csv", ROWS, delimiter, encoding, end)) == CLEAN


@pytest.mark.parametrize(
    ("encoding", "sentence"),
    [("cp1250", "Żółta łódź płynie."), ("cp1251", "Кот спит."), ("cp1254", "Çocuk ağacı kırmış.")],
)
def test_another_code_page_is_refused_until_it_is_named(tmp_path, encoding, sentence):
    path = saved(tmp_path / "a.csv", [["item", "condition", "a"], ["1", "a", sentence]], encoding=encoding)
    with pytest.raises(RearingError, match=r"a\.csv.*`encoding`"):
        read(path)
    assert read_suite(path, encoding=encoding).sentences[0].text == sentence


def test_one_stray_byte_does_not_garble_a_file(tmp_path):
    (tmp_path / "a.txt").write_bytes("The café’s shut now.\n".encode() * 50 + b"\xe9\n")
    with pytest.raises(RearingError, match=r"a\.txt.*Save it as UTF-8"):
        text.read_text(tmp_path / "a.txt")


LAYOUTS = {
    "as it is": ROWS,
    "title rows": [["Experiment 1, final; v2"], [], ["sep=,"], *ROWS],
    "empty rows": [ROWS[0], [], *ROWS[1:3], [""] * 4, *ROWS[3:], [], []],
    "empty columns": [["", *row[:3], "", row[3], "", ""] for row in ROWS],
    "row numbers": [[str(number or ""), *row] for number, row in enumerate(ROWS)],
    "another case": [["ITEM", "Condition", "Start", "END"], *ROWS[1:]],
    "stray spaces": [[f" {cell.replace(' ', '  ')}\u00a0" for cell in row] for row in ROWS],
    "non-breaking spaces": [[cell.replace(" ", "\u00a0") for cell in row] for row in ROWS],
    "the header again": [*ROWS[:3], ROWS[0], *ROWS[3:]],
    "decomposed accents": [[cell.replace("é", "e\u0301") for cell in row] for row in ROWS],
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize(("suffix", "delimiter"), [(".csv", ","), (".csv", ";"), (".tsv", "\t"), (".xlsx", "")])
def test_layouts(tmp_path, layout, suffix, delimiter):
    assert read(saved(tmp_path / f"suite{suffix}", LAYOUTS[layout], delimiter)) == CLEAN


def test_a_spreadsheets_own_types_read_as_they_are_shown(tmp_path):
    book = openpyxl.Workbook()
    for row in (["item", "condition", "text"], [7, True, 3.0]):
        book.active.append(row)
    book.active["A2"].number_format = "000"
    book.create_sheet("notes").append(["Made on Monday"])
    book.save(tmp_path / "a.xlsx")
    assert read(tmp_path / "a.xlsx") == [("007", "TRUE", [("text", "3")])]
    book.active["C2"] = "=A1"
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(RearingError, match="cell C2: a formula with no value"):
        read(tmp_path / "a.xlsx")


def test_quotation_marks_in_a_tsv_are_text(tmp_path):
    (tmp_path / "a.tsv").write_text(
        'item\tcondition\tstart\tend\n1\ta\t"Stop," he said\t"now\n1\tb\t"Go," he said\tnow"\n'
    )
    assert [s.text for s in read_suite(tmp_path / "a.tsv").sentences] == ['"Stop," he said "now', '"Go," he said now"']


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("1,a,x,y\n1,a,x,z\n", r"row 3: item 1, condition a is already at .*row 2"),
        ("1,a,x,y\n1,b,x,y\n2,a,x,y\n", "row 4: item 2 lacks the condition b"),
        ("1,a,x,y,z\n", "row 2: more fields"),
        ("1,a,x\n", "row 2: 3 fields"),
        ("1,,x,y\n", "row 2: the condition is empty"),
        ("1,a,,\n", "row 2: item 1, condition a has no text"),
        ('1,a,x,"y\n1,b,x,y\n', "row 2: a quotation mark"),
        (f"1,a,{'x' * 10_001},y\n", "row 2: item 1 is past the limit"),
        ("", "a header but no rows"),
    ],
    ids=lambda value: value[:30],
)
def test_faults_name_the_file_and_row(tmp_path, body, message):
    (tmp_path / "a.csv").write_text(f"item,condition,start,end\n{body}")
    with pytest.raises(RearingError, match=rf"a\.csv.*{message}"):
        read(tmp_path / "a.csv")


def test_a_misspelt_header_is_named(tmp_path):
    with pytest.raises(RearingError, match=r"column 'condition'\. Did you mean 'condtion'"):
        read(saved(tmp_path / "a.csv", [["item", "condtion", "text"], ["1", "a", "x"]]))


def test_limits(tmp_path, monkeypatch):
    monkeypatch.setattr(tables, "MAX_ROWS", 3)
    with pytest.raises(RearingError, match="limit of 3 rows"):
        read(saved(tmp_path / "a.csv", ROWS))
    with (tmp_path / "a.csv").open("wb") as file:
        file.truncate(text.MAX_TABLE_BYTES + 1)
    with pytest.raises(RearingError, match="limit of 256 MB"):
        read(tmp_path / "a.csv")


def test_numbers(tmp_path):
    table = tables.read_table(
        saved(tmp_path / "a.csv", [[cell, "y"] for cell in ("x", "3,5", "−2", "1.5e2", "1,234", "fast")], ";"), ["x"]
    )
    assert [table.number(row, "x") for row in (2, 3, 4)] == [3.5, -2, 150]
    for row, message in ((5, "decimal comma or a thousands mark"), (6, "not a number")):
        with pytest.raises(RearingError, match=f"row {row}: .*{message}"):
            table.number(row, "x")


PIECES = [
    "item",
    "condition",
    "text",
    "1",
    "a",
    ",",
    ";",
    "\t",
    "\n",
    "\r",
    '"',
    " ",
    "é",
    "\0",
    "{",
    "}",
    "[",
    "]",
    ":",
]


@settings(max_examples=400)
@given(
    st.sampled_from([b"", b"item,condition,text\n", b"PK\x03\x04", b"\xff\xfe", b"table: a.csv\n"]),
    st.binary(max_size=40) | st.lists(st.sampled_from(PIECES), max_size=30).map(lambda parts: "".join(parts).encode()),
    st.sampled_from([".csv", ".json", ".jsonl", ".xlsx", ".yaml"]),
)
def test_any_file_gives_a_suite_or_a_clear_error(tmp_path_factory, start, rest, suffix):
    path = tmp_path_factory.mktemp("any") / f"a{suffix}"
    path.write_bytes(start + rest)
    try:
        outcome = all(sentence.text and sentence.item for sentence in read_suite(path).sentences)
    except RearingError as error:
        outcome = str(path.parent) in str(error)
    assert outcome
