"""Inputs one step away from those that other tests hold, which were once misread or refused."""

import os

import pandas as pd
import pytest

from helpers import project_config
from rearing.errors import RearingError
from rearing.io.reach import reached_files
from rearing.io.tables import read_table
from rearing.io.text import read_text
from rearing.study.attention import check_attention
from rearing.study.settings import HumanData
from rearing.suites.reader import read_suite
from rearing.workflow.project import lay_out
from rearing.workflow.start import start

NOUNS = ["otter", "heron", "badger", "weasel", "falcon", "beetle", "salmon", "lizard"]


@pytest.mark.parametrize("scale", ["demo", "laptop", "lean"])
def test_a_rehearsal_of_the_shipped_config_starts(tmp_path, monkeypatch, scale):
    lay_out(tmp_path)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("os.environ", dict(os.environ))
    started = start(project_config(scale=scale, rehearse=True), {}, [], is_main=True)
    assert started.experiment.root == f"results/{scale}-rehearsal"


@pytest.mark.parametrize("extra", ["RT (ms; mean)", "NP1|head"])
def test_another_delimiter_inside_a_header_is_text(tmp_path, extra):
    (path := tmp_path / "a.csv").write_text(f"item,condition,{extra}\n1,a,b\n")
    assert read_table(path, ["item", "condition"]).header == ["item", "condition", extra]


def test_mac_roman_is_not_taken_for_windows(tmp_path):
    text = "Der Bäcker grüßt die Schüler, die über die Straße gehen.\n"
    (path := tmp_path / "a.txt").write_bytes(text.encode("mac_roman"))
    with pytest.raises(RearingError, match="mac_roman"):
        read_text(path)
    assert read_text(path, "mac_roman") == text


def test_a_counterbalanced_factor_after_the_regions_is_named(tmp_path):
    rows = [
        f"{n},{c},The {noun},{verb},{('cued', 'free')[(n + k) % 2]}"
        for n, noun in enumerate(NOUNS)
        for k, (c, verb) in enumerate((("a", "dives"), ("b", "dive")))
    ]
    (path := tmp_path / "a.csv").write_text("\n".join(["item,condition,prefix,verb,recall", *rows]))
    with pytest.raises(RearingError, match="recall"):
        read_suite(path)


@pytest.mark.parametrize("line", ["Active: {}", "A{n} {}", "active {n} {}", "{} {n}"])
def test_a_label_on_each_line_is_not_scored(tmp_path, line):
    (path := tmp_path / "a.txt").write_text(
        "\n".join(line.format(f"The {noun} dives.", n=n) for n, noun in enumerate(NOUNS))
    )
    with pytest.raises(RearingError, match="a label or a mark"):
        read_suite(path)


@pytest.mark.parametrize("code", ['name + ".txt"', '"%s.txt" % name', '"{}.txt".format(name)'])
def test_a_file_whose_name_is_put_together_is_an_input(tmp_path, monkeypatch, code):
    monkeypatch.chdir(tmp_path)
    (words := tmp_path / "words.txt").write_text("otter")
    (edit := tmp_path / "edit.py").write_text(f"def read(name):\n    return open({code}).read()\n")
    assert words in [path.absolute() for path in reached_files(edit)]


def test_a_code_for_a_missing_rating_does_not_stretch_the_scale():
    trials = pd.DataFrame({"participant": "a", "attention": "unacceptable", "value": [7, 6] * 10 + [99]})
    with pytest.raises(RearingError, match="gives 99"):
        check_attention(trials, HumanData(path="ratings.csv"))
