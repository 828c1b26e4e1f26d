"""Each claim's rule, from planted measurements through the study's own analysis to its verdict."""

from functools import cache

import pytest

import planted
import planted_designs
from helpers import ROOT
from rearing.report.analyse import analyse, judge
from rearing.study.claims import load_claims
from rearing.study.data import Measurements

# The opposite of an effect is its reverse. That of a failure to learn is competence, and in the contrary world each
# LSTM learns just the islands that it was found to miss.
OPPOSITES = {
    **dict.fromkeys([("filler_gap", number) for number in (2, 15, 16)], "competent"),
    **dict.fromkeys([("islands", number) for number in (4, 6, 7, 8)], "contrary"),
    **dict.fromkeys([("islands", number) for number in (3, 5)], "stronger in islands"),
    **dict.fromkeys([("fict", 3), ("wh_exposure", 3), ("aann_exposure", 1), ("transfer", 16)], "lost"),
}
# These robust checks ask more than the authors claimed, so only the analysis as published can contradict them.
CANNOT_CONTRADICT = {("aann", 4, "robust"), ("aann", 7, "robust")}
WORLDS = vars(planted) | vars(planted_designs)
OTHER_WORLDS = dict.fromkeys([("fict", 6), ("fict", 7)], "small_fict")
QUICK = ("aann", "passives", "wh_exposure")
CLAIMS = [
    pytest.param(path.parent.name, number, marks=() if path.parent.name in QUICK else pytest.mark.long)
    for path in sorted(ROOT.glob("studies/*/claims.yaml"))
    for number, claim in load_claims(path).claims.items()
    if claim.checks
]


@pytest.fixture(scope="module")
def judged(tmp_path_factory, request):
    @cache
    def in_a_world(world, kind):
        if world == "competence":  # It has the authors' stimuli.
            request.getfixturevalue("mirror")
        setup = WORLDS[world](root := tmp_path_factory.mktemp(world), kind)
        return judge(setup, setup.study.file("claims.yaml"), analyse(Measurements(root, setup)).tables)

    return lambda study, number, kind: list(
        in_a_world(OTHER_WORLDS.get((study, number), study), kind)
        .query(f"claim == {number} and part == ''")
        .itertuples()
    )


@pytest.mark.parametrize(("study", "number"), CLAIMS)
def test_the_published_effect_is_replicated(judged, study, number):
    rows = judged(study, number, "published")
    assert {row.verdict for row in rows} == {"replicated" if rows[0].published else "supported"}, [
        row.note for row in rows
    ]


@pytest.mark.parametrize(("study", "number"), CLAIMS)
def test_its_opposite_is_contradicted(judged, study, number):
    rows = judged(study, number, OPPOSITES.get((study, number), "reversed"))
    wanted = ["inconclusive" if (study, number, row.analysis) in CANNOT_CONTRADICT else "contradicted" for row in rows]
    assert "contradicted" in wanted
    assert [row.verdict for row in rows] == wanted, [row.note for row in rows]
