"""A corpus of many origins: one convention, no repeats, and the held-out share that was asked for."""

import random
import textwrap

import numpy as np
import pytest

from rearing.corpus.conventions import conventional
from rearing.corpus.heldout import choose_heldout
from rearing.corpus.readers import read_sentences
from rearing.corpus.repeats import find_repeats
from rearing.corpus.settings import Corpus, Text
from test_corpus import built


def sentences(seed, count, words=8):
    draw = random.Random(seed)
    return [
        " ".join("".join(draw.choices("abcdefgh", k=5)) for _ in range(words)).capitalize() + "." for _ in range(count)
    ]


@pytest.mark.parametrize(
    ("given", "wanted"),
    [
        ("where is the ice+cream ?", "Where is the ice cream?"),
        ("‘Don’t go,’ said the boys’ _old_ nurse.", "\"Don't go,\" said the boys' old nurse."),
        ("“wait — please”", '"Wait--please."'),
        ("'Tis late, and I told 'em so.", "'Tis late, and I told 'em so."),
        ("but you got the use of it,", "But you got the use of it."),
        ("Ana Ruiz (; born in Lima) is a judge.", "Ana Ruiz (born in Lima) is a judge."),
        ("put the xxx down.", None),
        ("THE SECOND VOYAGE", None),
        ("Total||45||9", None),
    ],
)
def test_each_origin_comes_to_one_convention(given, wanted):
    assert conventional(given) == wanted


def test_lower_case_speech_gets_the_names_of_the_books_and_no_other_capital(tmp_path):
    book = ["We saw Thomas and Rose there.", "Then Thomas gave Rose a rose.", *sentences(0, 300)]
    (tmp_path / "book.txt").write_text("\n".join(book))
    (tmp_path / "speech.txt").write_text("give thomas the rose .\n")
    texts = [Text(path=tmp_path / "book.txt", format="lines"), Text(path=tmp_path / "speech.txt", format="aochildes")]
    train, _ = built(tmp_path, Corpus(texts=texts, one_convention=True))
    assert train[-1].text == "Give Thomas the rose."


def test_a_passage_is_a_repeat_in_any_spelling_and_a_short_sentence_is_not():
    talk = ["Look at that.", "Is it a duck?", "No.", "It is a big goose.", "Yes."]
    again = [text.lower().replace(".", " .") for text in talk]
    long = "The miller carried three sacks of flour up the steep stairs."
    given = [*talk, long, "No.", "Come here.", *again, "Sit down.", long, "Look at that."]
    assert list(np.flatnonzero(find_repeats(given))) == [8, 9, 10, 11, 12, 14]
    assert not find_repeats(["Yes.", "Yes."]).any()


def test_repeats_go_before_the_split_so_that_no_short_sentence_is_on_both_sides(tmp_path):
    (tmp_path / "texts").mkdir()
    for number in range(60):
        (tmp_path / f"texts/{number}.txt").write_text("\n".join(sentences(number // 2, 20, words=4)))
    corpus = Corpus(texts=[Text(path=tmp_path / "texts", format="lines")], heldout_share=0.2, without_repeats=True)
    train, heldout = built(tmp_path, corpus)
    assert len(train) + len(heldout) == len({row.text for row in train + heldout}) == 30 * 20


@pytest.mark.parametrize("apart", [False, True])
def test_two_long_files_hold_out_the_share_asked(tmp_path, apart):
    (folder := tmp_path / "texts").mkdir()
    for number in range(2):
        (folder / f"{number}.txt").write_text("\n".join(sentences(number, 1250)))
    paths = sorted(folder.iterdir()) if apart else [folder]
    train, heldout = built(tmp_path, Corpus(texts=[Text(path=path, format="lines") for path in paths]))
    assert [sum(row.words for row in rows) for rows in (train, heldout)] == [19_600, 400]


@pytest.mark.parametrize("seed", range(30))
def test_each_source_holds_out_about_its_share_whatever_its_documents(seed):
    draw = np.random.default_rng(seed)
    sizes = draw.integers(300, 3000, count := draw.integers(1, 80))
    sources, documents = draw.choice(["a", "b"], count), np.repeat(np.arange(count), sizes)
    words, share = draw.integers(1, 9, len(documents)), draw.choice([0.02, 0.1, 0.5])
    held = choose_heldout(list(sources), documents, words, share, seed)
    for source in set(sources):
        own = sources[documents] == source
        assert 0.5 * share * words[own].sum() <= words[own & held].sum() <= share * words[own].sum() + 8


def test_snippets_give_whole_sentences_and_only_what_adults_said(tmp_path):
    (speech := tmp_path / "childes_1k.txt").write_text(
        "of wood. *MOT: where is it [points]? %add: BRO *CHI: there. *FAT: good. = = = a/b.cha = = = [bath] *MOT: hot? "
        "*MOT: is it"
    )
    assert list(read_sentences(Text(path=speech, format="babylm_snippets"))) == ["where is it ?", "good.", "hot?"]
    (prose := tmp_path / "simple_wiki_1k.txt").write_text("in 1990. It closed. = = = Elk = = = Elk are deer. They")
    assert list(read_sentences(Text(path=prose, format="babylm_snippets"))) == ["It closed.", "Elk are deer."]


def test_babylms_books_are_unwrapped_only_where_they_are_wrapped(tmp_path):
    wanted = sentences(1, 40, words=30)
    paragraphs = [" ".join(wanted[start : start + 4]) for start in range(0, 40, 4)]
    path = tmp_path / "gutenberg.train"
    path.write_text("\n\n".join(map(textwrap.fill, paragraphs)))
    assert list(read_sentences(Text(path=path, format="babylm"))) == wanted
    path.write_text("\n".join(["A title with no stop", *paragraphs]))
    assert list(read_sentences(Text(path=path, format="babylm"))) == ["A title with no stop", *wanted]
