"""Against statsmodels, planted slopes, and figures that were computed with plain transformers."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

import rearing
from helpers import run, suite_file
from rearing.study.reading_times import FITS, FULL, GAIN, SURPRISALS, TOTAL, reading_time_fits
from rearing.workflow.project import lay_out

GARDEN_PATHS = {"MVRR": (16.768, 13.940), "NPS": (14.311, 11.959), "NPZ": (17.466, 10.556)}


def planted(seed, slopes):
    """Ten stories, each with a pace and a slope of its own."""
    random, terms = np.random.default_rng(seed), [*SURPRISALS, *FITS[FULL][1]]
    regions = pd.DataFrame(random.normal(size=(2000, len(terms))), columns=terms).assign(
        suite="s", item=np.arange(2000) % 10
    )
    pace, slope = random.normal(size=(2, 10))[:, regions["item"]]
    noise = 5 * pace + 0.5 * slope * regions["surprisal"] + 10 * random.normal(size=2000)
    return regions.assign(value=300 + regions[SURPRISALS] @ slopes + 4 * regions["length"] + noise)


def fits(regions):
    return {term: found for fit, term, found in reading_time_fits(regions) if fit == FULL}


def test_the_slopes_are_those_of_least_squares_and_surprisal_gains_only_where_it_matters():
    found = fits(regions := planted(0, [3, 2, 1]))
    theirs = smf.ols("value ~ " + " + ".join([*SURPRISALS, *FITS[FULL][1]]), regions).fit().params
    assert [found[term].estimate for term in SURPRISALS] == pytest.approx(list(theirs[SURPRISALS]))
    assert found[GAIN].low > 0
    assert abs(fits(planted(0, [0, 0, 0]))[GAIN].estimate) < 0.005


@pytest.mark.long
def test_the_interval_over_stories_covers_the_planted_slope():
    totals = [fits(planted(seed, [3, 2, 1]))[TOTAL] for seed in range(150)]
    assert 0.91 <= np.mean([one.low < 6 < one.high for one in totals]) <= 0.99


def test_gpt2_gives_the_released_garden_path_surprisals(hub, mirror):
    scores = rearing.score(suite_file("garden_paths"), hub("openai-community/gpt2")).query("region == 'critical'")
    means = scores.groupby(["construction", "version"])["surprisal"].mean()
    assert list(means) == pytest.approx(np.ravel(list(GARDEN_PATHS.values())), abs=1e-3)


@pytest.mark.long
def test_the_study_gives_natural_stories_its_bits_and_slopes(hub, mirror, tmp_path):
    hub("openai-community/gpt2")
    lay_out(tmp_path)
    run(tmp_path, "snakemake", "--config", "run=reading_times", "leave_out=[demo_larger,demo_3gram]")
    results = rearing.load(tmp_path / "results/demo")
    stories = results.scores("gpt2", "natural_stories", bos=True).groupby("item")["surprisal"].sum()
    # By plain transformers, with the softmax in fp64. In fp32 that gives 55,435.48.
    assert (stories["1"], stories.sum()) == pytest.approx((5462.380, 55435.759), abs=0.01)
    table = results.table("reading_times_reading_times")
    slopes = table.set_index(["fit", "term"])["estimate"]
    assert set(table["observations"]) == {10236}
    assert slopes["alone", "surprisal"] == pytest.approx(3.394, abs=5e-4)
    assert list(slopes["without frequency"][SURPRISALS]) == pytest.approx([2.19, 1.41, 0.94], abs=0.1)
    assert slopes[FULL, GAIN] > 0
