import numpy as np
import pytest
from scipy import stats
from statsmodels.stats.multitest import multipletests

from rearing.stats.correlation import pearson, pearson_jackknife, pearson_test, spearman
from rearing.stats.estimates import Estimate, arm_test, bootstrap, group_test, holm, mean_test, model_test
from rearing.stats.shares import of_two_shares, share_test


def test_simple_cases_agree_with_scipy_and_statsmodels():
    x, y = np.random.default_rng(0).normal(0.3, size=(2, 20))
    expected = stats.ttest_1samp(x, 0)
    assert mean_test(x)[1:4] == pytest.approx((*expected.confidence_interval(), expected.pvalue))
    assert model_test(x[None], y[None]).p == pytest.approx(stats.ttest_rel(x, y).pvalue)
    assert pearson_test(x, y)[:3] == pytest.approx(
        (stats.pearsonr(x, y).statistic, *stats.pearsonr(x, y).confidence_interval())
    )
    assert spearman(x.round(), y) == pytest.approx(stats.spearmanr(x.round(), y).statistic)
    for p in (np.abs(x) / 30, np.abs(x).round(1) / 4):
        assert holm(np.append(np.nan, p)) == pytest.approx([np.nan, *multipletests(p, method="holm")[1]], nan_ok=True)
    assert np.isnan(holm(np.array([np.nan]))).all()
    groups = (
        {f"{name}{i}": np.array([value]) for i, value in enumerate(values)} for name, values in (("x", x), ("y", y))
    )
    assert group_test(*groups).p == pytest.approx(stats.ttest_ind(x, y, equal_var=False).pvalue)


@pytest.mark.parametrize("correct", [0, 3, 19, 20])
def test_an_accuracy_has_wilsons_interval_even_at_0_and_1(correct):
    expected = stats.binomtest(correct, 20).proportion_ci(method="wilson")
    assert share_test(np.arange(20) < correct)[1:3] == pytest.approx(expected)
    assert share_test(np.ones((3, 20)))[:3] == pytest.approx((1, 0.8389, 1), abs=1e-4)


def test_two_perfect_accuracies_are_not_known_to_be_equal():
    assert of_two_shares(mean_test(np.zeros(20)), 20)[:4] == pytest.approx((0, -0.1611, 0.1611, 1), abs=1e-4)
    assert of_two_shares(mean_test(np.ones(4)), 4).p == stats.binomtest(4, 4).pvalue
    assert of_two_shares(usual := Estimate(0.2, 0.1, 0.3, 0.01), 20) == usual


def test_an_effect_that_is_zero_by_construction_is_not_significant():
    assert mean_test(np.full(48, 1e-15))[:4] == (0, 0, 0, 1)


def test_an_interval_and_its_p_agree():
    random = np.random.default_rng(0)
    results = [mean_test(random.normal(0.3, size=(3, 20)) + random.normal(0, 0.2, (3, 1))) for _ in range(200)]
    assert all((result.p < 0.05) == (result.low > 0 or result.high < 0) for result in results)
    assert 20 < sum(result.p < 0.05 for result in results) < 180


def test_the_intervals_cover_the_true_correlation():
    random = np.random.default_rng(0)
    samples = random.multivariate_normal([0, 0], [[1, 0.6], [0.6, 1]], (200, 28)).transpose(0, 2, 1)
    for interval in (lambda x, y: bootstrap(pearson, x, y[None]), pearson_jackknife):
        assert np.mean([(found := interval(x[None], y)).low < 0.6 < found.high for x, y in samples]) > 0.9


def test_one_seed_an_arm_decides_nothing():
    one, other = np.random.default_rng(0).normal(size=(2, 3, 50))
    assert (arm_test(one + 3, other).p < 0.05, arm_test(one + 3, other).flag) == (True, "")
    assert arm_test(one[:1] + 3, other[:1]).flag == "one seed an arm"
