import json
import re
import zipfile
from functools import partial
from http.server import SimpleHTTPRequestHandler

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from helpers import project_config, serving
from rearing.corpus.build import build_corpus
from rearing.corpus.formats import babylm
from rearing.corpus.parsed import read_parsed
from rearing.corpus.parser import parse_shard
from rearing.corpus.readers import read_sentences
from rearing.corpus.sentences import split_sentences
from rearing.corpus.settings import Corpus, Text
from rearing.corpus.store import iter_rows, open_split
from rearing.corpus.voice import voices
from rearing.edits.sample import sample_corpus
from rearing.errors import RearingError
from rearing.io.files import sha256
from rearing.io.stored import read_card, read_measurement
from rearing.io.text import tidy


def sentences_of(text):
    return list(read_sentences(text))


def built(folder, corpus):
    build_corpus("c", corpus, folder / "c", folder / "counts.parquet")
    return [list(iter_rows(open_split(folder / "c", split))) for split in ("train", "heldout")]


@pytest.mark.parametrize(
    "sentences",
    [
        ["Mr. Brown met Dr. J. Smith in the U.S. Senate.", "So did I.", "It cost $3.50."],
        ['"Stop!" said Alice.', '"Why?"', "Nobody knew."],
        ["‘Is it?’ she asked.", "‘It is.’", "See No. 7 (below).", "Émile left..."],
    ],
)
def test_sentence_splitting(sentences):
    assert split_sentences(" ".join(sentences)) == sentences


@given(st.text(st.sampled_from("aB .!?\"'\n\u00a0é\u0085")))
def test_splitting_loses_no_text(text):
    assert " ".join(split_sentences(text)) == tidy(text)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"])
@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_corpus_files_in_any_encoding_and_line_end(tmp_path, encoding, end):
    lines = ["Zoë’s café is open", "null", "It costs €5"]
    (tmp_path / "a.txt").write_bytes(end.join(lines).encode(encoding))
    assert sentences_of(Text(path=tmp_path / "a.txt")) == lines


def test_mixed_encodings_and_binary_files_are_refused(tmp_path):
    (tmp_path / "a.txt").write_bytes("café\n".encode() + "café\n".encode("cp1252"))
    with pytest.raises(RearingError, match=r"a\.txt is not valid utf-8"):
        sentences_of(Text(path=tmp_path / "a.txt"))
    for content in (bytes(range(256)) + b"\0" * 64, "We asked Zoë\0 to row, and she rowed us home.\n".encode()):
        (tmp_path / "a.txt").write_bytes(content)
        with pytest.raises(RearingError, match=r"a\.txt is (damaged|not valid).*Save it as UTF-8"):
            sentences_of(Text(path=tmp_path / "a.txt"))


def test_hard_wrapped_prose_is_joined(tmp_path):
    import textwrap

    sentence = "The old miller walked slowly down to the river and looked at the wheel, " * 3 + "as he always did."
    (tmp_path / "a.txt").write_text("\n\n".join([textwrap.fill(sentence, 60)] * 3))
    assert sentences_of(Text(path=tmp_path / "a.txt")) == [sentence] * 3


def test_json_lines_parquet_folders_and_datasets_agree(tmp_path, monkeypatch):
    import datasets

    monkeypatch.setattr(datasets.config, "HF_DATASETS_CACHE", tmp_path / "cache")
    documents = ["One dog. Two dogs.", "A cat\nAnother cat"]
    for name in ("folder", "dataset"):
        (tmp_path / name).mkdir()
    for number, document in enumerate(documents):
        (tmp_path / "folder" / f"{number}.txt").write_text(document)
    (tmp_path / "folder" / ".DS_Store").write_bytes(b"\0\0\0\0")
    (tmp_path / "a.jsonl").write_text("\n".join(json.dumps({"body": document}) for document in documents))
    pq.write_table(pa.table({"body": documents}), tmp_path / "dataset" / "train.parquet")
    origins = [{"path": tmp_path / name} for name in ("folder", "a.jsonl", "dataset/train.parquet")]
    for origin in [*origins, {"dataset": str(tmp_path / "dataset")}]:
        assert sentences_of(Text(**origin, column="body")) == ["One dog.", "Two dogs.", "A cat", "Another cat"]
    with pytest.raises(RearingError, match=r"a\.jsonl, line 1, has no 'text'"):
        sentences_of(Text(path=tmp_path / "a.jsonl"))


def test_the_laptop_texts_are_clean_and_held_out_by_document(mirror, tmp_path):
    texts = [Text(source="chilit/d*", format="chilit"), Text(source="childes/utterances.csv", format="childes")]
    train, heldout = built(tmp_path, Corpus(texts=texts))
    assert not {row.document for row in train} & {row.document for row in heldout}
    assert not {row.text for row in train if row.words >= 10} & {row.text for row in heldout}
    assert {row.source for row in heldout} == {"chilit", "childes"}
    assert "I know you have to go pottie." in {row.text for row in train + heldout}
    assert not [
        row.text for row in train if row.source == "chilit" and ("_" in row.text or row.text.startswith("CHAPTER"))
    ]
    counts = read_measurement(tmp_path / "counts.parquet").groupby("split")["words"].sum()
    assert counts.to_dict() == {
        name: sum(len(r.text.split()) for r in rows) for name, rows in (("train", train), ("heldout", heldout))
    }


def test_a_file_without_documents_is_held_out_by_blocks(toy):
    train, heldout = (
        {row.document for row in iter_rows(open_split(toy / "corpus", split))} for split in ("train", "heldout")
    )
    assert heldout
    assert not train & heldout


def test_samples_are_seeded_and_of_the_size_asked(toy, tmp_path):
    def sample(seed, words=2000):
        settings = Corpus(sample_of="toy", words=words, seed=seed)
        sample_corpus("s", settings, {}, toy / "corpus", [], tmp_path / "s", tmp_path / "s.parquet")
        return read_card(tmp_path / "s")

    assert sample(1) == sample(1) != sample(2)
    assert 2000 <= sample(3)["words"] < 2020
    with pytest.raises(RearingError, match="asks for 1,000,000 words"):
        sample(1, 10**6)


def test_shards_cover_the_corpus_and_an_enriched_sample_keeps_each_match(toy, pipeline, tmp_path):
    from resources.constructions import DETECTORS

    shards = [tmp_path / f"{shard}.parquet" for shard in range(2)]
    for shard, path in enumerate(shards):
        parse_shard(toy / "corpus", pipeline, shard, 2, path)
    whole = list(read_parsed(shards, open_split(toy / "corpus")))
    assert [sentence.text for sentence in whole] == open_split(toy / "corpus")["text"].to_pylist()
    sample_corpus(
        "s",
        Corpus(sample_of="toy", words=4000, keep="aann"),
        {},
        toy / "corpus",
        shards,
        tmp_path / "s",
        tmp_path / "n",
    )
    sample = list(read_parsed(shards, open_split(tmp_path / "s")))
    hits = [[sentence.text for sentence in some if DETECTORS["aann"].detect(sentence)] for some in (whole, sample)]
    assert hits[0] == hits[1] != []
    with pytest.raises(RearingError, match="sentences"):
        list(read_parsed(shards[:1], open_split(toy / "corpus")))


def test_voices(parser):
    texts = ["The boy dropped the plate.", "The plate was dropped by the boy.", "The meeting lasted."]
    assert [[voice for _, voice in voices(sentence)] for sentence in parser(texts)] == [
        ["active"],
        ["passive"],
        ["other"],
    ]


def test_the_passive_counter_against_gold_trees(mirror, parser):
    from benchmarks.detectors import passive_accuracy

    right, found, gold = passive_accuracy("test", parser)["passive clauses"]
    assert min(right / found, right / gold) >= 0.85


LINES_OF_2024 = {
    "childes": (
        "= = = childes/CHILDES_NA/Brown/Eve/020100b.cha = = =\n"
        "*MOT:\twhat is {n}? [points]\n[leaves room]\n%int:\tloud\n",
        "what is {n}?",
    ),
    "gutenberg": ("= = = PG31993 = = =\nChapter {n} was long.\n", "Chapter {n} was long."),
    "open_subtitles": ("- Come at {n}!\n", "Come at {n}!"),
    "simple_wiki": ("= = = April = = =\nApril has {n} days.\n\n", "April has {n} days."),
    "switchboard": ("A:\tI have {n} cats.\n", "I have {n} cats."),
    "bnc_spoken": ("Well it's {n}.\n", "Well it's {n}."),
}
LINES_OF_2023 = {
    "aochildes": ("i see {n} ducks .\n", "I see {n} ducks."),
    "cbt": (
        "_BOOK_TITLE_ : a.txt.out\n`` I wo n't go -LRB- {n} -RRB- , '' he said .\n",
        '"I won\'t go ({n})," he said.',
    ),
    "simple_wikipedia": ("May has {n} days.\n\n", "May has {n} days."),
    "wikipedia": ("= = = June = = =\nJune has {n} days.\n", "June has {n} days."),
}


@pytest.fixture
def served(tmp_path, monkeypatch):
    """Build one of config.yaml's corpora from the files under tmp_path/site, downloaded from a local server."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("REARING_MIRROR", raising=False)

    def build(name, **changes):
        with serving(partial(SimpleHTTPRequestHandler, directory=tmp_path / "site")) as address:
            files = {path.relative_to(tmp_path / "site"): sha256(path) for path in sorted(tmp_path.glob("site/*/*"))}
            rows = "".join(f"{file}\t\t{checksum}\t{address}/{file}\n" for file, checksum in files.items())
            (tmp_path / "resources").mkdir(exist_ok=True)
            (tmp_path / "resources/sources.tsv").write_text(f"name\tbytes\tsha256\turl\n{rows}")
            return built(tmp_path, Corpus(**project_config()["corpora"][name] | changes))

    return build


def write_archive(path, folders, lines):
    path.parent.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(path, "w") as archive:
        for folder, (suffix, number) in folders.items():
            for name, (text, _) in lines.items():
                archive.writestr(f"{folder}/{name}.{suffix}", text.format(n=number))
                archive.writestr(f"__MACOSX/{folder}/._{name}.{suffix}", b"\0\5\x16\7")


def expected(lines, number):
    return {(name, clean.format(n=number)) for name, (_, clean) in lines.items()}


@pytest.mark.parametrize(("size", "number"), [("10M", 10), ("100M", 100)])
def test_babylm_2024(served, tmp_path, size, number):
    for folder, part in {"train_10M": ("train", 10), "train_100M": ("train", 100), "dev": ("dev", 1)}.items():
        write_archive(tmp_path / f"site/babylm2024/{folder}.zip", {folder: part}, LINES_OF_2024)
    train, heldout = ({(row.source, row.text) for row in rows} for rows in served(f"babylm_2024_{size}"))
    assert (train, heldout) == (expected(LINES_OF_2024, number), expected(LINES_OF_2024, 1))


def test_babylm_2023(served, tmp_path):
    parts = {"10M": ("train", 10), "100M": ("train", 100), "dev": ("dev", 1), "test": ("test", 2)}
    folders = {f"babylm_data/babylm_{name}": part for name, part in parts.items()}
    write_archive(tmp_path / "site/babylm2023/babylm_data.zip", folders, LINES_OF_2023)
    train, heldout = ({(row.source, row.text) for row in rows} for rows in served("babylm_2023_100M"))
    assert (train, heldout) == (expected(LINES_OF_2023, 100), expected(LINES_OF_2023, 1))


def test_openwebtext_is_read_in_order_up_to_its_size(served, tmp_path):
    (tmp_path / "site/openwebtext").mkdir(parents=True)
    for shard in range(3):
        documents = [f"Shard {shard} page {page}.\n\nIt has two paragraphs." for page in range(100)]
        pq.write_table(
            pa.table({"text": documents}), tmp_path / f"site/openwebtext/train-0000{shard}-of-00080.parquet", 10
        )
    train, _ = served("openwebtext_100M", words=1000)
    assert 1000 <= sum(row.words for row in train) < 1020
    assert {row.text[:7] for row in train} == {"Shard 0", "Shard 1", "It has "}
    with pytest.raises(RearingError, match=r"needs 10,204 words.*has 2,400"):
        served("openwebtext_100M", words=10_000)


@pytest.mark.parametrize(
    "file", ["aochildes.test", "cbt.test", "children_stories.test", "switchboard.test", "switchboard.train"]
)
def test_the_real_babylm_samples_lose_their_marks_and_no_letter(mirror, file):
    raw = (mirror / "babylm_samples" / file).read_text()
    text = "\n".join(filter(None, babylm.clean(raw.split("\n"), file.partition(".")[0])))
    marks = re.compile(r"^[AB]:\t|^_BOOK_TITLE_.*|-[LR][RSC]B-", re.MULTILINE)
    assert not marks.findall(text)
    assert " n't " not in text
    assert re.sub("[^a-z]", "", text.lower()) == re.sub("[^a-z]", "", marks.sub("", raw).lower())
