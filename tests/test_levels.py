"""Each robust test keeps its level on simulated nulls. `benchmarks/run levels` runs the slow ones whole."""

import pytest
from scipy import stats

from benchmarks.levels import EFFECTS, NULLS, has_power, keeps_its_level, p_values

RUNS_OF_THE_SLOW = {
    "licensing": 100,
    "people's drops": 30,
    "hierarchy": 20,
    "the human regression": 40,
    "the line of frequency": 200,
    "ratings of two classes": 15,
}
SLOW = {name: RUNS_OF_THE_SLOW[kind] for name in NULLS if (kind := name.partition(",")[0]) in RUNS_OF_THE_SLOW}


@pytest.mark.parametrize("name", [name for name in NULLS if name not in SLOW])
def test_3_to_7_percent_of_1000_nulls_are_rejected(name):
    assert keeps_its_level(name)


@pytest.mark.long
@pytest.mark.parametrize(("name", "runs"), SLOW.items())
def test_the_p_values_of_a_few_nulls_are_uniform(name, runs):
    for test, p in p_values(NULLS[name](), runs).items():
        assert (p < 0.05).sum() <= stats.binom.ppf(0.999, runs, 0.05), test
        assert stats.kstest(p, "uniform").pvalue > 0.001, test


@pytest.mark.parametrize("name", EFFECTS)
def test_a_real_effect_is_found(name):
    assert has_power(name)
