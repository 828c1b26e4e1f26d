"""The project's own stimuli: no n-gram can solve them, and their conditions are matched."""

import pytest

from helpers import shipped_study, shipped_suite

SUITES = shipped_study("islands").stimulus_sets["own"]


@pytest.mark.parametrize("name", SUITES)
def test_the_filler_stands_apart_from_each_measured_word(name):
    """By three words or more. Among the archive's tests, the 5-gram's scores show that this is enough."""
    for sentence in shipped_suite(name).sentences:
        if sentence.factors["level"] not in ("gapped", "subject"):  # Here the gap is, or is in, the subject.
            assert words_between(sentence) >= 3, sentence.text


def words_between(sentence):
    roles = [region.role for region in sentence.regions]
    return sum(len(region.text.split()) for region in sentence.regions[roles.index("filler") + 1 : roles.index("site")])


def test_the_adjuncts_and_their_control_are_matched_in_distance():
    assert {words_between(sentence) for sentence in shipped_suite("adjunct_islands").sentences} == {7}
