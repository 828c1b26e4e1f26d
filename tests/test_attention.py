"""Attention checks on any scale of ratings, and word frequencies in any language."""

import numpy as np
import pytest
from wordfreq import word_frequency

from rearing.errors import RearingError
from rearing.io.stored import read_measurement
from rearing.study.responses import attentive, prepare_ratings
from rearing.study.settings import HumanData


def kept(folder, ratings, fillers=4, **settings):
    """`ratings` gives each participant's of the acceptable fillers, and of the unacceptable ones."""
    (suite := folder / "hens.csv").write_text("item,condition,sentence\n1,good,Hens cluck.\n1,bad,Hens clucks.\n")
    lines = ["participant,sentence,rating,attention"]
    for person, (good, bad) in ratings.items():
        lines += [f"{person},Hens cluck.,{good},"]
        lines += [f"{person},Owls hoot.,{good},acceptable", f"{person},Hoot owls the.,{bad},unacceptable"] * fillers
    (path := folder / "ratings.csv").write_text("\n".join(lines))
    prepare_ratings(human := HumanData(path=path, **settings), {"hens": suite}, folder / "trials.parquet")
    return list(attentive(read_measurement(folder / "trials.parquet"), human)["participant"])


def on_a_scale(worst, best):
    middle, step = (worst + best) / 2, (best - worst) / 20
    careful = {"sure": (best, worst), "timid": (middle + step, middle - step), "keen": (best, worst)}
    return careful | {"contrary": (worst, best), "content": (best, best)}


@pytest.mark.parametrize(
    ("worst", "best", "settings"),
    [(1, 7, {}), (1, 5, {}), (0, 1, {}), (-3, 3, {}), (0, 100, {}), (0, 1000, {}), (6, 1, {"scale": [6, 1]})],
)
def test_the_careless_are_excluded_on_any_scale(tmp_path, caplog, worst, best, settings):
    assert kept(tmp_path, on_a_scale(worst, best), **settings) == ["sure", "timid", "keen"]
    assert "2 of 5 participants fail" in caplog.text


@pytest.mark.parametrize("ratings", [{"a": (7, 2), "b": (4.2, 3)}, {"a": (99, 30), "b": (52, 48)}])
def test_an_unused_end_does_not_move_the_midpoint(tmp_path, ratings):
    assert kept(tmp_path, ratings) == ["a", "b"]


def test_the_midpoint_and_the_errors_allowed_can_be_set(tmp_path):
    assert kept(tmp_path, on_a_scale(1, 7), max_errors=5) == ["sure", "timid", "keen", "content"]
    assert kept(tmp_path, on_a_scale(1, 7), midpoint=5) == ["sure", "keen"]


@pytest.mark.parametrize(
    ("ratings", "settings", "message"),
    [
        (on_a_scale(7, 1), {}, r"`scale: \[7, 1\]` if 1 is the best"),
        (on_a_scale(1, 7) | {"absent": (99, 1)}, {}, "gives 99, and nearly all ratings are within 7"),
        (on_a_scale(1, 7) | {"absent": (99, 1)}, {"scale": [1, 7]}, "participant absent gives 99"),
        (on_a_scale(1, 7), {"midpoint": 50}, "human.midpoint is 50, and ratings run from 1 to 7"),
        (on_a_scale(1, 7), {"max_errors": 9}, "no participant rated more than 8 fillers"),
        (on_a_scale(1, 7), {"max_errors": 2, "fillers": 0}, "has no filler, so human.max_errors"),
    ],
)
def test_checks_that_do_not_fit_the_ratings_are_refused(tmp_path, ratings, settings, message):
    with pytest.raises(RearingError, match=rf"ratings\.csv.*{message}"):
        kept(tmp_path, ratings, **settings)


@pytest.mark.parametrize("other", ["IDA", "ida."])
def test_two_spellings_of_one_participant_are_refused(tmp_path, other):
    with pytest.raises(RearingError, match=f"the participants 'ida' and '{other}'"):
        kept(tmp_path, {"ida": (7, 1), other: (7, 1)})


def test_word_frequencies_are_those_of_the_stimulis_language(tmp_path):
    sentence = "Die Hühner schlafen heute nicht im alten Stall"
    (suite := tmp_path / "hens.csv").write_text(f"item,condition,sentence\n1,good,{sentence}\n", encoding="utf-8")
    (path := tmp_path / "ratings.csv").write_text("participant,item,rating\na,1,5\n")
    prepare_ratings(HumanData(path=path, suite="hens"), {"hens": suite}, tmp_path / "trials.parquet")
    wanted = sum(np.log2(word_frequency(word, "de")) for word in sentence.split())
    assert read_measurement(tmp_path / "trials.parquet")["frequency"].item() == pytest.approx(wanted)
