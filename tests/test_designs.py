"""Factorial designs: their arrays, their tests against simulation and statsmodels, and their power."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

from helpers import experiment_of
from rearing.errors import RearingError
from rearing.experiment.checks import check_studies
from rearing.stats.arrays import orthogonal_array
from rearing.stats.factorial import Factorial, smallest_effect
from rearing.study.design import Design
from rearing.workflow.power import design_power, error_in_run_sds, runs_needed
from rearing.workflow.savings import savings
from rearing.workflow.sizes import Sizes

SIMULATIONS = 1000


def design_of(edits, runs, **more):
    edits = list(edits)
    names = [edit for factor in edits for edit in (factor if isinstance(factor, list) else [factor])]
    return Design(edits=edits, runs=runs, **more).resolved("d", dict.fromkeys(names))


DESIGNS = {
    "six edits": design_of("abcdef", 16),
    "nearly saturated": design_of("abcdefghijkl", 16),
    "doses and an interaction": design_of([["a", "a2"], *"bcdefgh"], 24, interactions=[("b", "c")]),
    "small": design_of("abc", 8),
}


def simulate(design, random, effects, *, run_sd=1.0, by_item=0.0, items=40, noise=3.0):
    """(runs, items). Each edit's effect differs among items with the SD `by_item`."""
    on = design.matrix()[:, 1 : 1 + len(design.names)]
    own = np.array([effects.get(edit, 0) for edit in design.names])[:, None] + random.normal(
        0, by_item, (on.shape[1], items)
    )
    spread = random.normal(0, run_sd, (design.runs, 1)) + random.normal(0, 5, items)
    return on @ own + spread + random.normal(0, noise, (design.runs, items))


@pytest.mark.parametrize("runs", [4, 8, 12, 16, 20, 24, 32, 40, 48, 64])
def test_an_array_is_balanced_and_orthogonal(runs):
    signs = np.hstack([np.ones((runs, 1)), 2 * orthogonal_array(runs) - 1])
    assert np.array_equal(signs.T @ signs, runs * np.eye(runs))


@pytest.mark.parametrize(("edits", "runs"), [(1, 4), (3, 8), (5, 16), (8, 16), (14, 16), (7, 12), (12, 24), (17, 20)])
def test_each_edit_is_on_in_half_the_runs_of_each_other(edits, runs):
    rows = np.array(design_of([f"e{n}" for n in range(edits)], runs).rows)
    assert np.array_equal(rows.T @ rows, runs / 4 * (1 + np.eye(edits)))


def test_aliases_are_what_an_interaction_does_to_the_estimates():
    assert not list(design_of("abcdefgh", 16).aliases())
    design = DESIGNS["nearly saturated"]
    edit, one, other, share = next(design.aliases())
    both = np.array([{one, other} <= set(design.edits_of(row)) for row in design.rows], float)
    assert Factorial(design.matrix()).weights(design.effect(edit)) @ both == pytest.approx(share)
    assert f"{abs(share):.0%} of an interaction" in design.aliasing


@pytest.mark.parametrize("name", DESIGNS)
def test_a_doubled_design_keeps_each_run(name):
    design = DESIGNS[name]
    doubled = design_of(design.edits, 2 * design.runs, interactions=design.interactions)
    assert doubled.rows[: design.runs] == design.rows
    before, after = (error_in_run_sds(one, "a")[0] for one in (design, doubled))
    assert after <= before / 2**0.5 + 1e-9


def test_doubling_frees_the_effects_of_interactions():
    assert not list(design_of("abcdefghijkl", 32).aliases())


def test_effects_and_interactions_are_those_of_least_squares():
    design, random = DESIGNS["doses and an interaction"], np.random.default_rng(0)
    means = random.normal(size=24)
    table = pd.DataFrame(np.array(design.rows), columns=list("abcdefgh")).assign(y=means)
    table[list("bcdefgh")] -= 0.5
    theirs = smf.ols("y ~ C(a) + b * c + d + e + f + g + h", table).fit()
    values, fit = np.repeat(means[:, None], 3, 1), Factorial(design.matrix())
    contrasts = {"C(a)[T.2]": design.effect("a2"), "b": design.effect("b"), "h": design.effect("h")}
    contrasts["b:c"] = design.effect("b", on=["c"]) - design.effect("b", off=["c"])
    for term, contrast in contrasts.items():
        wanted = (theirs.params[term], *theirs.conf_int().loc[term], theirs.pvalues[term])
        assert fit.test(contrast, values)[:4] == pytest.approx(wanted)


@pytest.mark.parametrize("name", DESIGNS)
@pytest.mark.parametrize(("run_sd", "by_item"), [(1, 0), (1, 2), (0.2, 3), (0, 0)])
def test_the_test_keeps_its_level_and_its_intervals_cover(name, run_sd, by_item):
    design, random = DESIGNS[name], np.random.default_rng(0)
    fit, null, real = Factorial(design.matrix()), design.effect("a"), design.effect("b")
    draws = [simulate(design, random, {"b": 2, "c": -3}, run_sd=run_sd, by_item=by_item) for _ in range(SIMULATIONS)]
    rejected = np.mean([fit.test(null, values).p < 0.05 for values in draws])
    covered = np.mean([found.low < 2 < found.high for found in (fit.test(real, values) for values in draws)])
    assert 0.03 <= rejected <= 0.07
    assert 0.93 <= covered <= 0.97


def test_two_planned_looks_keep_the_level_together():
    first, random = design_of("abcdef", 16, looks=2), np.random.default_rng(0)
    doubled = design_of("abcdef", 32, looks=2)
    looks = [(Factorial(one.matrix(), 2), one.effect("a"), one.runs) for one in (first, doubled)]
    draws = (simulate(doubled, random, {}) for _ in range(SIMULATIONS))
    rejected = [any(fit.test(effect, values[:runs]).p < 0.05 for fit, effect, runs in looks) for values in draws]
    assert 0.03 <= np.mean(rejected) <= 0.07


def test_a_loss_beyond_the_rest_is_free_of_what_runs_share():
    design, random = DESIGNS["six edits"], np.random.default_rng(0)
    fit, effect = Factorial(design.matrix()), design.effect("a")
    draws = (simulate(design, random, {"a": 1}, run_sd=10, items=80) for _ in range(SIMULATIONS))
    found = [fit.test_of_sum([(effect, values[:, :30]), (-effect, values[:, 30:])]) for values in draws]
    assert 0.03 <= np.mean([one.p < 0.05 for one in found]) <= 0.07
    assert np.mean([one.high - one.low for one in found]) < 2


@pytest.mark.parametrize("name", DESIGNS)
@pytest.mark.parametrize("share", [0.6, 1])
def test_planned_power_is_the_simulated_power(name, share):
    design, random, run_sd = DESIGNS[name], np.random.default_rng(0), (1 + 3**2 / 40) ** 0.5
    error, freedom, _ = error_in_run_sds(design, "a")
    effect, fit = share * smallest_effect(error * run_sd, freedom), Factorial(design.matrix())
    found = [fit.test(design.effect("a"), simulate(design, random, {"a": effect})) for _ in range(SIMULATIONS)]
    planned = design_power(design, "a", effect, run_sd)
    assert np.mean([one.p < 0.05 and one.estimate > 0 for one in found]) == pytest.approx(planned, abs=0.05)
    assert share < 1 or planned == pytest.approx(0.8)


def test_the_runs_needed_are_the_fewest_that_have_the_power():
    # Two groups need 17 each for one SD, and the next array has 40.
    assert runs_needed(DESIGNS["six edits"], "a", 1, 1) == 40
    assert runs_needed(DESIGNS["six edits"], "a", 0.01, 1) is None


def test_runs_that_cannot_tell_an_effect_apart_give_no_estimate():
    design = DESIGNS["six edits"]
    found = Factorial(design.matrix([1, 2, 3])).test(design.effect("a"), np.ones((3, 5)))
    assert np.isnan(found.estimate)
    assert found.flag == "too few runs"


def study_with(design, **more):
    study = {"models": ["demo_larger"], "contrasts": {"c": {"suite": "passives", "pair": ["active", "passive"]}}}
    doses = {"thin": {"actions": [{"remove": "passive", "keep": {"share": [1, 0.5, 0]}}]}}
    edits = doses | {"backwards": {"actions": [{"permute": "reverse"}], "also": ["suites"]}}
    studies = {"mine": study | {"design": design} | more, "yours": study | {"design": "mine"}}
    return experiment_of(run=["mine", "yours"], studies=studies, edits=edits)


def test_studies_share_a_design_whose_doses_are_levels_of_one_factor():
    experiment = study_with({"edits": ["thin", "no_aann", "a_few"], "runs": 8})
    assert experiment.designs["mine"].edits == [["thin-50pct", "thin-0pct"], ["no_aann"], ["a_few"]]
    assert [run.id for run in experiment.trained] == [f"demo_larger.mine.run{n}" for n in range(1, 9)]
    assert len({run.seed for run in experiment.trained}) == 8


@pytest.mark.parametrize(
    ("design", "more", "message"),
    [
        ({"edits": ["no_aan"], "runs": 8}, {}, "no edit 'no_aan'. Did you mean 'no_aann'"),
        ({"edits": ["anan", "anan"], "runs": 8}, {}, "names anan twice"),
        ({"edits": ["anan", "a_few", "random"], "runs": 4}, {}, "The next that can has 8"),
        ({"edits": ["anan"], "runs": 14}, {}, "The next that can has 16"),
        ({"edits": [["anan", "naan"]], "runs": 8, "interactions": [["anan", "naan"]]}, {}, "never in the same run"),
        ({"edits": ["anan"], "runs": 8, "interactions": [["anan", "naan"]]}, {}, "no edit of the design called 'naan'"),
        ({"edits": ["anan", "a_few"], "runs": 4, "rows": [[0, 0], [1, 1]] * 2}, {}, "cannot tell each effect"),
        ({"edits": ["anan"], "runs": 4, "rows": [[0], [2]] * 2}, {}, "give 4 rows"),
        ({"edits": ["backwards"], "runs": 4}, {}, "has `also`"),
        ({"edits": ["anan"], "runs": 4}, {"arms": ["naan"]}, "the study has a design"),
        ({"edits": ["anan"], "runs": 4}, {"models": ["demo_2gram"]}, "it needs a network"),
        ({"edits": ["anan"], "run": 4}, {}, "unknown key 'run'"),
        ("theirs", {}, "there is no design 'theirs'"),
    ],
)
def test_a_mistake_in_a_design_is_named(design, more, message):
    with pytest.raises(RearingError, match=message):
        check_studies(study_with(design, **more))


def test_lean_costs_at_most_a_tenth_of_paper_and_the_savings_add_up():
    lean, paper = (Sizes(experiment_of(scale=scale)) for scale in ("lean", "paper"))
    assert list(lean.experiment.studies) == list(paper.experiment.studies)
    found = savings(lean, paper)
    assert found["share"] <= 0.1
    left = found["gpu_hours"] - sum(item["gpu_hours"] for item in found["savings"])
    assert left == pytest.approx(sum(map(lean.assumed_gpu_hours, lean.experiment.trained)))
