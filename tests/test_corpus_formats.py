"""Corpus files as other labs publish them, through `rearing sentences` and the workflow's readers."""

import csv
import logging

import pytest
from typer.testing import CliRunner

from rearing.cli import app
from rearing.corpus.build import build_corpus
from rearing.corpus.readers import read_sentences
from rearing.corpus.settings import Corpus, Text
from rearing.errors import RearingError
from toy_corpus import toy_text

CHAT = """@UTF8
@Begin
@Participants:\tCHI Ada Target_Child, FAT Father
@ID:\teng|x|CHI|2;00.||||Target_Child|||
@ID:\teng|x|FAT|||||Father|||
*FAT:\twhere did &-uh <the red> [/] the red
\tkite go ? \x15100_900\x15
%com:\tlooks up
*CHI:\tup (th)ere [=! points] .
*FAT:\txxx .
@End
"""
CONLLU = """# sent_id = 1
1\tOtters\totter\tNOUN\t_\t_\t4\tnsubj\t_\t_
2-3\tdon't\t_\t_\t_\t_\t_\t_\t_\t_
2\tdo\tdo\tAUX\t_\t_\t4\taux\t_\t_
3\tn't\tnot\tPART\t_\t_\t4\tadvmod\t_\t_
4\tfly\tfly\tVERB\t_\t_\t0\troot\t_\tSpaceAfter=No
5\t.\t.\tPUNCT\t_\t_\t4\tpunct\t_\t_

# text = Kites do.
1\tKites\tkite\tNOUN\t_\t_\t2\tnsubj\t_\t_
2\tdo\tdo\tVERB\t_\t_\t0\troot\t_\tSpaceAfter=No
3\t.\t.\tPUNCT\t_\t_\t2\tpunct\t_\t_
"""
SUBTITLES = (
    "WEBVTT\n\n00:00:01.000 --> 00:00:02.000\n<i>The tide</i>\nis turning.\n\n"
    "00:00:03.000 --> 00:00:04.000\nRow faster!\n"
)


def printed(path, *options):
    result = CliRunner().invoke(app, ["sentences", str(path), *options], catch_exceptions=False)
    return result.stdout.splitlines()


@pytest.mark.parametrize(
    ("name", "text", "options", "sentences"),
    [
        ("a.cha", CHAT, [], ["where did the red kite go ?", "up there ."]),
        ("a.txt", CHAT, ["--without-speaker", "chi"], ["where did the red kite go ?"]),
        ("a.conllu", CONLLU, [], ["Otters don't fly.", "Kites do."]),
        ("a.vtt", SUBTITLES, [], ["The tide is turning.", "Row faster!"]),
        ("a.txt", "we met dr. lee. it rained! did it stop?\n", [], ["we met dr. lee.", "it rained!", "did it stop?"]),
        (
            "a.txt",
            "雨が降った。「傘はある？」と聞いた。帰ろう！\n",
            [],
            ["雨が降った。", "「傘はある？」と聞いた。", "帰ろう！"],
        ),
        ("a.txt", "the kite rose\nthe string broke\n", [], ["the kite rose", "the string broke"]),
        ("a.txt", "It rose. It fell.\nIt tore.\n", ["--format", "lines"], ["It rose. It fell.", "It tore."]),
    ],
    ids=["CHAT", "speakers", "CoNLL-U", "subtitles", "lower case", "Japanese", "unpunctuated", "lines"],
)
@pytest.mark.parametrize(("encoding", "end"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r")])
def test_each_kind_of_file(tmp_path, name, text, options, sentences, encoding, end):
    (tmp_path / name).write_bytes(text.replace("\n", end).encode(encoding))
    assert printed(tmp_path / name, *options) == sentences


@pytest.mark.parametrize(
    ("encoding", "text"), [("koi8_r", "Выдра плывёт по реке домой."), ("shift_jis", "かわうそが川を泳いで家に帰る。")]
)
def test_another_encoding_is_refused_until_it_is_named(tmp_path, encoding, text):
    (tmp_path / "a.txt").write_bytes(f"{text}\n".encode(encoding) * 2)
    with pytest.raises(RearingError, match=r"a\.txt.*`encoding`"):
        printed(tmp_path / "a.txt")
    assert printed(tmp_path / "a.txt", "--encoding", encoding) == [text] * 2


def test_one_long_line_with_no_punctuation_names_the_setting(tmp_path):
    (tmp_path / "a.txt").write_text("and then it rose " * 500)
    with pytest.raises(RearingError, match=r"a\.txt has hardly any punctuation.*`format`"):
        printed(tmp_path / "a.txt")


def test_a_folder_is_read_through_its_links_and_without_what_lies_beside_the_text(tmp_path):
    for name in ("in/a.txt", "in/README.md", "in/a.txt~", "in/a.bak", "in/LICENSE", "elsewhere/b.txt"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(f"From {name}\n")
    (tmp_path / "in/linked").symlink_to(tmp_path / "elsewhere")
    (tmp_path / "elsewhere/back").symlink_to(tmp_path / "in")
    assert list(read_sentences(Text(path=tmp_path / "in"))) == ["From in/a.txt", "From elsewhere/b.txt"]


def test_a_cap_on_words_says_what_it_leaves_out(tmp_path, caplog):
    for seed, name in enumerate("abc"):
        (tmp_path / f"{name}.txt").write_text(toy_text(300, seed=seed))
    corpus = Corpus(texts=[Text(path=tmp_path / f"{name}.txt") for name in "abc"], words=4000)
    with caplog.at_level(logging.WARNING, "rearing"):
        build_corpus("c", corpus, tmp_path / "c", tmp_path / "counts.parquet")
    assert "leaves out all or part of 2 of 3 files" in caplog.text
    with (tmp_path / "c/files.csv").open() as file:
        rows = list(csv.DictReader(file))
    assert [row["read"] for row in rows] == ["whole", "in part", "not at all"]
    assert int(rows[0]["words"]) == len(toy_text(300).split())


@pytest.mark.parametrize(
    ("name", "options", "count"),
    [
        ("transcript.cha", [], 3),
        ("transcript.cha", ["--speaker", "MOT"], 2),
        ("treebank.conllu", [], 2),
        ("subtitles.srt", [], 2),
        ("unpunctuated.txt", [], 60),
        ("lower_case.txt", [], 6),
        ("chinese.txt", [], 4),
        ("windows_1251.txt", ["--encoding", "cp1251"], 3),
    ],
)
def test_the_sample_cases(mirror, name, options, count):
    assert len(printed(mirror.parent / "cases/corpora" / name, *options)) == count
