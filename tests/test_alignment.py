"""Aligned corpora: an edit changes its own sentences, and leaves each other token at its place in the stream."""

from collections import Counter

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from editing import write_out
from helpers import build_tokens
from rearing.corpus.parser import parse_shard
from rearing.corpus.store import numbers, open_split
from rearing.edits import job
from rearing.edits.alignment import plan_alignment
from rearing.edits.changing.reserve import Reserve
from rearing.edits.settings import Detector, Edit
from rearing.errors import RearingError
from rearing.io.stored import read_card, read_measurement
from rearing.models.token_stream import open_stream
from rearing.report.edit_counts import edit_table
from toy_corpus import toy_text

DETECTORS = {
    word: Detector(tokens=[{"slot": "word", "match": [{"LOWER": word}]}])
    for word in ("river", "wagon", "ladder", "the")
}
DETECTORS["narrow"] = Detector(tokens=[{"match": [{"LOWER": "wagon"}]}], search="wagon|river")
DETECTORS["river"] = DETECTORS["river"].but(search="river")
EDITS = {
    "no_river": [{"remove": "river"}],
    "half_river": [{"remove": "river", "keep": {"share": 0.5}}],
    "no_wagon": [{"remove": "wagon"}],
    "random": [{"remove_random": "wagon"}],
    "longer": [{"rewrite": "ladder", "to": "very long {word}"}],
    "shorter": [{"rewrite": "ladder", "to": "it"}],
    "added": [{"add": "The {x} fell.", "words": {"x": ["table", "apple"]}, "count": 30, "during": [0, 0.5]}],
    "backwards": [{"permute": "reverse"}],
    "too_few": [{"remove": "narrow"}],
    "no_the": [{"remove": "the"}],
}


@pytest.fixture(scope="module")
def align(tmp_path_factory, pipeline, parser):
    toy = build_tokens(tmp_path_factory.mktemp("toy"), toy_text(1500))
    parse_shard(toy / "corpus", pipeline, 0, 1, toy / "parse.parquet")

    def plan(*factors, **options):
        out, edits = tmp_path_factory.mktemp("plan"), {e: Edit(actions=EDITS[e]) for some in factors for e in some}
        stored = (toy / "corpus", [toy / "parse.parquet"], toy / "tokens")
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(job, "Parser", lambda _: parser)
            plan_alignment(
                "d", factors, edits, DETECTORS, pipeline, *stored, *(out / n for n in ("plan", "n", "audit")), **options
            )

        def assemble(*on):
            return write_out(toy, out / "plan", on, tmp_path_factory.mktemp("run"))

        assemble.audit, assemble.unedited = out / "audit", toy / "corpus"
        return assemble, read_measurement(out / "n")

    return plan


def sentences(folder):
    """By the place of each one's first token: its row in the unedited corpus, and its text."""
    train, lengths = open_split(folder / "corpus"), np.load(folder / "tokens/sentence_lengths.npy")
    rows = zip(numbers(train, "origin").tolist(), train["text"].to_pylist(), strict=True)
    return dict(zip((np.cumsum(lengths) - lengths).tolist(), rows, strict=True))


def test_a_removed_sentence_is_replaced_in_place_from_a_reserve(align):
    assemble, counts = align(["half_river", "no_river"], ["no_wagon"], ["random"])
    runs = [assemble(*on) for on in ((), ["no_river"], ["no_river", "no_wagon"], ["half_river"], ["random"])]
    unedited, one, both, half, random = map(sentences, runs)
    assert len({(len(open_stream(r / "tokens")), read_card(r / "tokens")["token_budget"]) for r in runs}) == 1
    assert {place for place in unedited if one[place] != unedited[place]} == {
        place for place, (_, text) in unedited.items() if "river" in text
    }
    assert not [text for _, text in both.values() if "river" in text or "wagon" in text]
    assert max(Counter(row for row, _ in both.values()).values()) == 1
    stand_ins = {place: found for place, found in one.items() if found != unedited.get(place)}
    assert stand_ins.items() <= both.items()
    assert not {row for row, _ in stand_ins.values()} & {row for row, _ in unedited.values()}
    assert all(found in (unedited.get(place), one.get(place)) for place, found in half.items())
    assert not [text for place, (_, text) in unedited.items() if random[place][1] != text and "river" in text]
    shared = sum("river" in text and "wagon" in text for _, text in unedited.values())
    assert counts.query("edit == 'no_river' and count == 'overlap'")["sentences"].tolist() == [shared]


@pytest.mark.parametrize("edit", ["longer", "shorter", "added"])
def test_a_change_of_length_is_made_up_nearby(align, edit):
    assemble, _ = align([edit], ["no_river"])
    before, after = assemble(), assemble(edit)
    places, moved = ({row: place for place, (row, _) in sentences(one).items()} for one in (before, after))
    assert -1 in moved
    assert max(abs(moved[row] - places[row]) for row in places.keys() & moved.keys()) < 64
    assert read_card(after / "tokens")["tokens"] == pytest.approx(read_card(before / "tokens")["tokens"], abs=32)


def test_an_edit_of_all_the_text_changes_the_stand_ins_too(align):
    assemble, _ = align(["backwards"], ["no_river"])
    texts = [text for _, text in sentences(assemble("backwards", "no_river")).values()]
    assert not [text for text in texts if "river" in text.lower() or text.startswith(("I know", "We ", "My "))]


@pytest.mark.parametrize("new", ["no_wagon", "shorter", "added", "random"])
def test_an_edit_that_is_added_leaves_the_earlier_texts_as_they_were(align, new):
    before, _ = align(["no_river"], reserve=0.3)
    after, _ = align(["no_river"], [new], reserve=0.3, added=1)
    for on in ([], ["no_river"]):
        assert sentences(after(*on)) == sentences(before(*on))
    unedited, both = sentences(after()), sentences(after("no_river", new))
    gone = {"no_wagon": "wagon", "shorter": "ladder"}.get(new, "river")
    assert not [text for _, text in both.values() if "river" in text or gone in text]
    assert both != sentences(after("no_river"))
    assert max(Counter(row for row, _ in both.values() if row >= 0).values()) == 1
    assert abs(max(both) - max(unedited)) < 32


def test_an_added_edit_that_the_reserve_cannot_serve_is_refused(align):
    with pytest.raises(RearingError, match=r"cannot gain no_wagon .* has 0\.0% left"):
        align(["no_river"], ["no_wagon"], added=1)


def test_edits_that_cannot_be_aligned_are_refused(align):
    with pytest.raises(RearingError, match="Make them exclude each other"):
        align(["longer"], ["shorter"])
    with pytest.raises(RearingError, match="cannot give each sentence a stand-in"):
        align(["no_the"])


@given(st.lists(st.tuples(st.integers(2, 30), st.booleans()), min_size=1, max_size=60))
def test_stand_ins_have_exactly_the_length_and_serve_once(corpus):
    lengths, removable = map(np.array, zip(*corpus, strict=True))
    lengths, free = np.append(lengths, [2, 3] * 400), np.append(~removable, [True] * 800)
    found = Reserve(free, lengths).stand_ins(np.flatnonzero(removable))
    used = [one for some in found.values() for one in some]
    assert {sentence: lengths[some].sum() for sentence, some in found.items()} == {
        sentence: lengths[sentence] for sentence in np.flatnonzero(removable)
    }
    assert len(set(used)) == len(used)
    assert free[used].all()


def test_a_sentence_shorter_than_all_that_are_free_takes_the_next_longer():
    lengths, free = np.array([2, 9, 5, 4, 7, 30]), np.array([False, False, True, True, True, False])
    assert Reserve(free, lengths).stand_ins(np.array([1, 0])) == {1: [2, 3], 0: [4]}
    assert Reserve(free, lengths).stand_ins(np.array([5])) is None


def test_a_narrow_detector_is_reported_and_its_survivors_are_written_and_counted(align, caplog):
    assemble, counts = align(["too_few"], ["half_river"])
    texts = open_split(assemble.unedited)["text"].to_pylist()
    found = [text for text in texts if "wagon" in text or "river" in text]
    left = [text for text in found if "wagon" not in text]
    (warning,) = [message for message in caplog.messages if "detector" in message]
    assert f"narrow matches only {len(found) - len(left)} of the {len(found)} sentences" in warning
    survivors = pd.read_csv(assemble.audit / "survivors.csv")
    assert (set(survivors["edit"]), list(survivors["sentence"])) == ({"too_few"}, left)
    in_the_paper = edit_table(counts.assign(label=counts["edit"])).splitlines()
    assert in_the_paper[2] == "| Edit | Matched | Removed | Survivors |"
    assert in_the_paper[4] == f"| too few | {len(found) - len(left)} | {len(found) - len(left)} | {len(left)} |"
