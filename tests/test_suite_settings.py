"""Each key of a suite's YAML, and each option for reading a file, has its effect or is refused."""

import json
from pathlib import Path

import openpyxl
import pandas as pd
import pytest

from rearing.errors import RearingError
from rearing.experiment.suites import SuiteFiles
from rearing.scoring.command import score_column
from rearing.stats.accuracy import judge_suite
from rearing.study.settings import Study
from rearing.suites.reader import read_suite
from test_suite_advice import refusal, shown, written

PAIR = {"sentence_good": "The vole digs.", "sentence_bad": "The vole dig."}
GYM = {
    "region_meta": {"1": "all"},
    "items": [
        {"item_number": 1, "conditions": [{"condition_name": "a", "regions": [{"region_number": 1, "content": "Hi"}]}]}
    ],
}
FILES = {
    "a.jsonl": [PAIR],
    "a.json": [GYM],
    "a.txt": list(PAIR.values()),
    "a.csv": ["item,condition,start,end", "1,x,The vole,digs."],
}


@pytest.mark.parametrize("key", ["pair_id", "pairID", "id", "ID", "item_id"])
def test_pairs_keep_their_own_ids(tmp_path, key):
    suite = read_suite(written(tmp_path, "a.jsonl", [PAIR | {key: 5}, PAIR | {key: 0}]))
    assert [sentence.item for sentence in suite.sentences] == ["5", "5", "0", "0"]


@pytest.mark.parametrize("name", ["a.jsonl", "a.json"])
def test_yaml_applies_to_json_records(tmp_path, name):
    record = PAIR | {"Tag": "v1", "field": "syntax", "at": 3, "UID": "agreement"}
    declaration = "item: '{tag}'\nfactors: [field]\ncritical_word: at\nroles: {site: critical}"
    path = written(tmp_path, name, [record] if name == "a.jsonl" else [json.dumps([record])], declaration)
    assert shown(path) == ["v1/good: The vole|digs.|", "v1/bad: The vole|dig.|"]
    first = read_suite(path).sentences[0]
    assert (first.factors, first.regions[1].role) == ({"paradigm": "agreement", "field": "syntax"}, "site")


def test_regions_are_built_from_json_fields(tmp_path):
    declaration = "cross: {fit: [yes, no]}\nregions: {who: {fit=yes: '{apt}', else: '{odd}'}, what: '{does}'}"
    path = written(tmp_path, "a.jsonl", [{"item": 4, "does": "digs.", "apt": "A mole", "odd": "A stone"}], declaration)
    assert shown(path) == ["4/yes: A mole|digs.", "4/no: A stone|digs."]


@pytest.mark.parametrize(
    ("name", "declaration", "named"),
    [
        ("a.jsonl", "sheet: one", "`sheet`"),
        ("a.jsonl", "columns: [a, b]\nlines: [bad, good]", "`columns` and `lines`"),
        ("a.jsonl", "condition: x", "`condition`"),
        ("a.jsonl", "factors: [feld]", "line 1: there is no key 'feld'"),
        ("a.json", "factors: [x]\nitem: '{row}'", "`factors` and `item`"),
        ("a.json", "per_token: true", "`per_token`"),
        ("a.txt", "lines: [good, bad]\ncritical_word: '2'", "`critical_word`"),
        ("a.txt", "format: lines\nsheet: one", "`sheet`"),
        ("a.csv", "lines: [good, bad]", "`lines`"),
        ("a.csv", "pair: [start, end]\ncondition: x", "`condition`"),
        ("a.csv", "selection: a.py:choose\nencoding: cp1251", "`encoding`"),
        ("a.csv", "roles: {filler: end, site: end}", "both filler and site"),
        ("a.csv", "cross: {gap: [yes, no]}\nregions: {all: {gap=yse: '{end}', else: x}}", "Did you mean 'yes'"),
    ],
)
def test_a_key_that_would_have_no_effect_is_refused(tmp_path, name, declaration, named):
    assert named in refusal(written(tmp_path, name, FILES[name], declaration))


def test_format_lines_holds_whatever_the_lines_look_like(tmp_path):
    assert shown(written(tmp_path, "a.txt", ["item\tone"], "format: lines")) == ["1/sentence: item one"]


def test_a_factor_cannot_change_within_a_sentence(tmp_path):
    lines = ["item,condition,w,tag", "1,x,Voles,noun", "1,x,dig.,verb"]
    assert "tag changes" in refusal(written(tmp_path, "a.csv", lines, "word_a_row: {word: w}\nfactors: [tag]"))


@pytest.mark.parametrize(("name", "option"), [("a.jsonl", "sheet"), ("a.parquet", "encoding"), ("a.xlsx", "encoding")])
def test_an_option_for_another_kind_of_file_is_refused(tmp_path, name, option):
    openpyxl.Workbook().save(tmp_path / name)
    with pytest.raises(RearingError, match=rf"{name}.*{option}"):
        score_column(
            tmp_path / name,
            {"text": "x"},
            "sentence",
            {"sheet": None, "encoding": None, option: "ascii"},
            {},
            entropy=False,
        )


def test_capitals_and_samples_of_each_paradigm(tmp_path):
    for name, count in (("few", 1), ("many", 4)):
        written(tmp_path, f"{name}.txt", ['" voles digs . "', "voles dig ."] * count)
    suite = read_suite(written(tmp_path, "all.yaml", ["table: '*.txt'", "lines: [bad, good]", "capitalise: true"]))
    assert [sentence.text for sentence in suite.sentences[:2]] == ['" Voles digs . "', "Voles dig ."]
    assert [sentence.factors["paradigm"] for sentence in suite.sampled(2).sentences[::2]] == ["few", "many", "many"]


def test_a_sample_has_each_level_however_the_items_alternate(tmp_path):
    rows = [f"{n},a,{'dual' if n == 7 else ('sg', 'pl')[n % 2]},Voles dig {n}." for n in range(400)]
    written(tmp_path, "items.csv", ["item,condition,number,sentence", *rows])
    suite = read_suite(written(tmp_path, "items.yaml", ["factors: [number]", "regions: [sentence]"])).sampled(100)
    levels = [sentence.factors["number"] for sentence in suite.sentences]
    assert (levels.count("dual"), min(levels.count("sg"), levels.count("pl")) > 35, len(levels) <= 101) == (
        1,
        True,
        True,
    )


@pytest.mark.parametrize(
    ("bos", "correct", "tie"), [(True, [True, False], [False, True]), (False, [False, True], [True, False])]
)
def test_pairs_judged_per_token(tmp_path, bos, correct, tie):
    predictions = read_suite(written(tmp_path, "a.jsonl", [PAIR], "per_token: true")).predictions
    rows = [("1", "good", 10.0, 2), ("1", "bad", 20.0, 3), ("2", "good", 12.0, 4), ("2", "bad", 9.0, 3)]
    scores = pd.DataFrame(rows, columns=["item", "condition", "surprisal", "n_tokens"]).assign(paradigm="a", bos=bos)
    judged = judge_suite(scores, predictions)
    assert (list(judged["correct"]), list(judged["tie"])) == (correct, tie)


def suite_of_a_study(files, configured=None):
    for number, name in enumerate(files):
        (path := Path("studies", name)).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(files[name] or f"item,condition,text\n1,x,Sentence {number}.\n")
    study = Study(models=["gpt2"], contrasts={"c": {"suite": "items", "pair": ["x", "y"]}}).but(
        folder=Path("studies/a")
    )
    return SuiteFiles({"a": study}, configured or {}, [], {}).of_study("a")["items"]


@pytest.mark.parametrize(
    "files",
    [
        {"a/suites/items.csv": "", "a/suites/items.tsv": ""},
        {"a/suites/items.csv": "", "a/suites/items.tsv": "", "a/suites/items.yaml": "stride: 8"},
        {"a/suites/items.csv": "", "a/suites/items.yaml": "table: other.csv"},
        {"a/suites/items.yaml": "table: one.csv", "a/suites/items.yml": "table: two.csv"},
        {"b/suites/items.csv": "", "c/suites/items.csv": ""},
    ],
)
def test_two_files_of_one_stem_are_both_named(tmp_path, monkeypatch, files):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(RearingError, match=".*".join(list(files)[:2])):
        suite_of_a_study(files)


def test_the_configs_suite_does_not_replace_a_studys_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(RearingError, match=r"a/suites/items\.csv or studies/elsewhere\.csv"):
        suite_of_a_study({"a/suites/items.csv": "", "elsewhere.csv": ""}, {"items": Path("studies/elsewhere.csv")})


def test_yaml_chooses_among_copies_and_backups_are_passed_over(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    others = {f"a/suites/items.{suffix}": "" for suffix in ("csv", "csv~", "bak", "md", "py")}
    assert suite_of_a_study(others).name == "items.csv"
    assert suite_of_a_study({"a/suites/items.tsv": "", "a/suites/items.yaml": "table: items.tsv"}).name == "items.yaml"


def test_a_pattern_cannot_match_two_paradigms_of_one_name(tmp_path):
    for name, number in (("x.jsonl", 1), ("x.ndjson", 2)):
        written(tmp_path, name, [PAIR | {"id": number}])
    with pytest.raises(RearingError, match=r"x\.jsonl and .*x\.ndjson"):
        read_suite(written(tmp_path, "all.yaml", ["table: 'x.*'"]))
