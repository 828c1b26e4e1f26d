"""Suites in other labs' layouts: each is read as it stands, or with the YAML that its refusal prints."""

import json
import shutil

import openpyxl
import pytest

import plain
import rearing
from rearing.errors import RearingError
from rearing.suites.reader import read_suite


def with_the_printed_yaml(path):
    with pytest.raises(RearingError, match=rf"(?s){path.name}.*save it as .*\.yaml:\n\n") as refusal:
        read_suite(path)
    path.with_suffix(".yaml").write_text(str(refusal.value).partition(".yaml:\n\n")[2])
    return read_suite(path)


def texts(suite):
    return [sentence.text for sentence in suite.sentences]


def written(folder, name, text, declaration=None):
    (folder / name).write_text(text)
    if declaration:
        (folder / name).with_suffix(".yaml").write_text(declaration)
    return folder / name


OTTERS = ["The otter swims.", "The otter swim."]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (
            "remark.csv",
            "item,condition,subject,verb,checked by\n1,a,The otter,swims.,Kim twice\n1,b,The otter,swim.,Lee\n",
        ),
        ("number.csv", "item,condition,group,subject,verb\n1,a,2,The otter,swims.\n1,b,3,The otter,swim.\n"),
        (
            "question.csv",
            "item,condition,sentence,probe\n1,a,The otter swims.,Does it?\n1,b,The otter swim.,Does it?\n",
        ),
        ("headless.tsv", "1\tgood\tThe otter swims.\n1\tbad\tThe otter swim.\n"),
        (
            "words.csv",
            "item,condition,word\n"
            + "".join(f"1,{c},{w}\n" for c, s in zip("ab", OTTERS, strict=True) for w in s.split()),
        ),
        ("keys.jsonl", json.dumps({"right": OTTERS[0], "wrong": OTTERS[1]})),
    ],
)
def test_a_layout_that_needs_yaml_is_refused_with_it(tmp_path, name, text):
    assert texts(with_the_printed_yaml(written(tmp_path, name, text))) == OTTERS


def test_a_few_lines_are_a_list_and_many_pairs_must_be_declared(tmp_path):
    assert texts(read_suite(written(tmp_path, "few.txt", "\n".join(OTTERS)))) == OTTERS
    lines = [f"{text} {n} a{n}" for n in range(100) for text in OTTERS]
    suite = with_the_printed_yaml(written(tmp_path, "pairs.txt", "\n".join(lines)))
    assert [sentence.condition for sentence in suite.sentences] == ["bad", "good"] * 100


def test_a_declared_column_is_a_region_whatever_it_holds(tmp_path):
    path = written(tmp_path, "a.csv", "item,condition,a,n,b\n1,x,We saw,3,otters.\n", "regions: [a, n, b]")
    assert texts(read_suite(path)) == ["We saw 3 otters."]


@pytest.mark.parametrize(
    ("first", "last", "regions"),
    [
        ("We met Mr.", "Lee.", ["We met Mr.", "Lee", "."]),
        ("We met Mr.", "Lee", ["We met Mr.", "Lee", "."]),
        ("Who met", "Lee?", ["Who met", "Lee", "?"]),
        ("We met", "Lee. </s>", ["We met", "Lee", "."]),
    ],
)
def test_the_final_stop(tmp_path, first, last, regions):
    path = written(tmp_path, "a.csv", f"item,condition,a,b\n1,x,{first},{last}\n", "final_stop: attached")
    suite = read_suite(path)
    assert [region.text for region in suite.sentences[0].regions] == regions
    assert suite.dropped == ["</s>"] * ("</s>" in last)


def test_a_newline_inside_a_sentence_is_scored(tmp_path, hub):
    pair = {"sentence_good": "A: Who swims?\n\nB: Otters do.", "sentence_bad": "A: Who swims?\nB: Otters does."}
    folder = hub("openai-community/gpt2")
    table = rearing.score(written(tmp_path, "a.jsonl", json.dumps(pair)), folder)
    assert list(table["surprisal"]) == pytest.approx(
        [plain.region_surprisals(folder, [text], 50256)[0] for text in pair.values()], abs=1e-3
    )


def test_globs_and_sheets(tmp_path):
    for name in "ab":
        written(tmp_path, f"{name}.txt", "\n".join(OTTERS))
    suite = read_suite(written(tmp_path, "all.yaml", "table: '*.txt'\nlines: [good, bad]"))
    assert [sentence.item for sentence in suite.sentences] == ["a/1", "a/1", "b/1", "b/1"]
    book = openpyxl.Workbook()
    for sheet, sentence in zip((book.active, book.create_sheet("second")), OTTERS, strict=True):
        sheet.append(["item", "condition", "sentence"])
        sheet.append([1, "a", sentence])
    book.save(tmp_path / "book.xlsx")
    assert texts(read_suite(tmp_path / "book.xlsx", sheet="second")) == OTTERS[1:]


@pytest.mark.parametrize(
    ("name", "needs_yaml", "sentences", "regions"),
    [
        ("cases/suites/notes_column.csv", True, 4, None),
        ("cases/suites/list_number.csv", True, 4, None),
        ("cases/suites/end_marker.csv", False, 2, None),
        ("cases/suites/dialogue.jsonl", False, 2, 1),
        ("cases/suites/word_a_row.csv", True, 2, 3),
        ("cases/suites/word_of_interest.tsv", True, 4, 3),
        ("cases/suites/no_header.tsv", True, 4, None),
        ("cases/suites/other_keys.jsonl", False, 4, 1),
        ("cases/suites/lines_named_json.json", False, 4, 1),
        ("cases/suites/sentences.txt", False, 3, 1),
        ("mirror/sap/items_ClassicGP.csv", True, 144, 3),
        ("mirror/naturalstories/all_stories.tok", True, 10, 1),
    ],
)
def test_the_sample_cases(mirror, tmp_path, name, needs_yaml, sentences, regions):
    path = tmp_path / name.rpartition("/")[2]
    shutil.copyfile(mirror.parent / name, path)
    suite = with_the_printed_yaml(path) if needs_yaml else read_suite(path)
    assert len(suite.sentences) == sentences
    assert regions in (None, len(suite.sentences[0].regions))
    assert not [text for text in texts(suite) if text[0].isdigit() or "<eos>" in text]
    if "stories" in name:
        assert sum(len(text.split()) for text in texts(suite)) == 10_256


def test_zorro_has_the_bad_sentence_first(mirror, tmp_path):
    origin = min(mirror.glob("zorro/*.txt"))
    shutil.copyfile(origin, tmp_path / "zorro.txt")
    first = with_the_printed_yaml(tmp_path / "zorro.txt").sentences[:2]
    assert [(s.condition, s.text) for s in first] == list(
        zip(("bad", "good"), origin.read_text().splitlines(), strict=False)
    )
