import numpy as np
import pandas as pd
import pytest
from scipy import stats
from statsmodels.stats.multitest import multipletests

from helpers import ROOT
from rearing.stats import mixed
from rearing.stats.correlation import pearson, pearson_test, spearman
from rearing.stats.estimates import arm_test, bootstrap, group_test, holm, mean_test, model_test
from rearing.study.licensing import Design
from studies.filler_gap.robust import robust_contrasts

RUNS = 1000
RANDOM_EFFECTS = {
    "crossed": {"intercepts": ["item", "person"]},
    "slope": {"intercepts": ["item", "person"], "slopes": {"person": "gap"}, "reml": False},
}


def fixture(name, design):
    return pd.read_csv(ROOT / f"tests/fixtures/lme4_{name}.csv").query("design == @design")


@pytest.mark.parametrize("design", ["balanced", "unbalanced", "singular", "crossed", "slope"])
def test_mixed_models_agree_with_lme4(design):
    fit = mixed.fit_mixed("y ~ wh * gap * level", fixture("data", design), **RANDOM_EFFECTS.get(design, {}))
    expected = fixture("fits", design)
    assert len(fit.coefficients) == len(expected)
    for row in expected.itertuples():
        term = row.term.replace("(Intercept)", "Intercept").replace("levelb", "level[T.b]")
        assert fit.coefficients[term] == pytest.approx(row.estimate, abs=0.001)
        assert fit.errors[term] == pytest.approx(row.se, rel=0.02)
    assert (
        fit.status
        == ("singular" if expected["singular"].all() else "ok")
        == ("singular" if design == "singular" else "ok")
    )
    assert bool(fit["wh"].flag) == (design == "singular")


def test_an_unconverged_fit_is_retried_and_flagged(monkeypatch):
    data, optimise, tried = fixture("data", "balanced"), mixed._Problem.optimise, []

    def failing(times):
        def attempt(problem, how):
            tried.append(how)
            return optimise(problem, how)[0], len(tried) > times

        tried.clear()
        monkeypatch.setattr(mixed._Problem, "optimise", attempt)
        return mixed.fit_mixed("y ~ wh", data)

    assert failing(1).status == "ok"
    assert len(tried) > 1
    assert failing(3)["wh"].flag == "the fit is not converged"


def test_a_design_that_is_not_identified_says_so():
    data = fixture("data", "balanced").assign(copy=lambda rows: rows["wh"])
    assert (
        mixed.fit_mixed("y ~ wh + copy", data)["wh"].flag
        == mixed.fit_linear("y ~ wh + copy", data)["wh"].flag
        == "the fit is not identified"
    )


def test_simple_cases_agree_with_scipy_and_statsmodels():
    x, y = np.random.default_rng(0).normal(0.3, size=(2, 20))
    expected = stats.ttest_1samp(x, 0)
    assert mean_test(x)[1:4] == pytest.approx((*expected.confidence_interval(), expected.pvalue))
    assert model_test(x[None], y[None]).p == pytest.approx(stats.ttest_rel(x, y).pvalue)
    assert pearson_test(x, y)[:3] == pytest.approx(
        (stats.pearsonr(x, y).statistic, *stats.pearsonr(x, y).confidence_interval())
    )
    assert spearman(x.round(), y) == pytest.approx(stats.spearmanr(x.round(), y).statistic)
    p = np.append(np.abs(x) / 30, np.nan)
    assert holm(p) == pytest.approx([*multipletests(p[:-1], method="holm")[1], np.nan], nan_ok=True)
    groups = (
        {f"{name}{i}": np.array([value]) for i, value in enumerate(values)} for name, values in (("x", x), ("y", y))
    )
    found = group_test(*groups)
    assert found.estimate / (found.high - found.estimate) * stats.t.ppf(0.975, 19) == pytest.approx(
        stats.ttest_ind(x, y).statistic
    )


def test_an_effect_that_is_zero_by_construction_is_not_significant():
    assert mean_test(np.full(48, 1e-15))[:4] == (0, 0, 0, 1)


def test_an_interval_and_its_p_agree():
    random = np.random.default_rng(0)
    results = [mean_test(random.normal(0.3, size=(3, 20)) + random.normal(0, 0.2, (3, 1))) for _ in range(200)]
    assert all((result.p < 0.05) == (result.low > 0 or result.high < 0) for result in results)
    assert 20 < sum(result.p < 0.05 for result in results) < 180


def test_the_bootstrap_covers_the_true_correlation():
    random = np.random.default_rng(0)
    samples = random.multivariate_normal([0, 0], [[1, 0.6], [0.6, 1]], (200, 28))
    intervals = [bootstrap(pearson, x[None], y[None]) for x, y in samples.transpose(0, 2, 1)]
    assert np.mean([result.low < 0.6 < result.high for result in intervals]) > 0.9


def simulated_design(random, seeds, effect, grid={}):  # noqa: B006
    """Items differ in level, in how surprising their gap is, and in their own licensing. So do seeds."""
    if seeds not in grid:
        factors = {
            "seed": range(seeds),
            "item": range(24),
            "level": ["control", "whether"],
            "filler": ["that", "wh"],
            "gap": ["no", "yes"],
        }
        grid[seeds] = pd.MultiIndex.from_product(factors.values(), names=factors).to_frame(index=False)
    rows = grid[seeds]
    wh, gap, control = (
        rows[name].to_numpy() == level for name, level in (("filler", "wh"), ("gap", "yes"), ("level", "control"))
    )
    item, seed = rows["item"].to_numpy(), rows["seed"].to_numpy()
    licensing = effect + random.normal(0, 1, 24)[item] + (random.normal(0, 0.4, seeds)[seed] if seeds > 1 else 0)
    bits = 20 + random.normal(0, 3, 24)[item] + gap * random.normal(5, 4, 24)[item] + random.normal(0, 0.5, len(rows))
    bits = bits + wh * control * np.where(gap, -0.5, 0.5) * licensing
    return Design("wh_island", rows.assign(postgap=bits, local=bits, clause=bits))


@pytest.mark.parametrize("seeds", [1, 5])
def test_the_robust_tests_hold_their_level_and_find_a_planted_effect(seeds):
    random = np.random.default_rng(0)

    def rejections(effect, runs):
        results = [
            {
                test: mean_test(values).p < 0.05
                for test, _, values in robust_contrasts(simulated_design(random, seeds, effect))
            }
            for _ in range(runs)
        ]
        return pd.DataFrame(results).mean()

    null = rejections(0, RUNS)
    assert null.between(0.03, 0.07).all(), null
    planted = rejections(2, 50)
    assert (planted.drop("wh_island licensing whether") > 0.9).all(), planted


@pytest.mark.parametrize("seed_spread", [0.03, 0.1, 0.3])
def test_the_test_between_arms_holds_its_level_under_seed_variance(seed_spread):
    random = np.random.default_rng(0)

    def arms():
        shared = random.normal(0, 1, 200) + random.normal(0, seed_spread, (3, 1))
        return (
            shared
            + random.normal(0, seed_spread, (3, 1))
            + random.normal(0, 0.3, 200)
            + random.normal(0, 0.5, (3, 200))
            for _ in range(2)
        )

    assert 0.03 <= np.mean([arm_test(*arms()).p < 0.05 for _ in range(RUNS)]) <= 0.07
    one, other = arms()
    assert arm_test(one + 3, other).p < 0.05
    assert arm_test(one[:1] + 3, other[:1]).flag == "one seed an arm"
