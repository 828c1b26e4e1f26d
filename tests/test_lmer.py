"""`rearing.lmer` against lmerTest's stored output. tests/fixtures/lmer.R makes it."""

import warnings

import mixedlm
import numpy as np
import pandas as pd
import pytest
from scipy import stats

import rearing
from helpers import ROOT
from rearing.stats.mixed import fit_mixed

DATA, FITS = (pd.read_csv(ROOT / "tests/fixtures" / name) for name in ("lmer_data.csv.gz", "lmer_fits.csv"))
TERMS = pd.read_csv(ROOT / "tests/fixtures/lmer_terms.csv")
CROSSED = "y ~ x + z + (1 | person) + (1 | item)"


def data_of(design):
    return DATA[DATA["design"] == design]


@pytest.mark.parametrize("design", FITS["design"].unique())
def test_it_agrees_with_lmertest(design):
    theirs = FITS[FITS["design"] == design]
    formula, reml, singular = theirs[["formula", "reml", "singular"]].iloc[0]
    with warnings.catch_warnings(record=True) as warned:
        warnings.simplefilter("always")
        ours = rearing.lmer(formula, data_of(design), reml=bool(reml))
    assert list(ours.columns) == ["term", "estimate", "se", "df", "p"]
    assert list(ours["term"]) == list(theirs["term"])
    assert (np.abs(ours["estimate"].to_numpy() - theirs["estimate"]) < 1e-4 * theirs["se"]).all()
    assert list(ours["se"]) == pytest.approx(list(theirs["se"]), rel=1e-4)
    # Under maximum likelihood, mixedlm counts the residual's degrees of freedom as REML does.
    assert list(ours["df"]) == pytest.approx(list(theirs["df"]), rel=1e-3 if reml else 5e-3)
    assert list(ours["p"]) == pytest.approx(list(theirs["p"]), abs=1e-4)
    assert (ours.attrs["singular"], ours.attrs["converged"]) == (singular, True)
    assert ["singular" in str(warning.message) for warning in warned] == [True] * int(singular)


def with_factors():
    rows = data_of("two_slopes")
    return rows.assign(
        y=rows["y"].mask(rows["z"] > 13), k=np.where(rows["item"] % 2, "Odd", "even"), late=rows["item"] > 4
    )


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("formula", TERMS["formula"].unique())
def test_each_way_to_write_a_term_gives_what_lmertest_does(formula):
    theirs, ours = TERMS[TERMS["formula"] == formula], rearing.lmer(formula, with_factors())
    assert list(ours["term"]) == list(theirs["term"])
    assert (np.abs(ours["estimate"].to_numpy() - theirs["estimate"]) < 1e-4 * theirs["se"]).all()
    assert list(ours["se"]) == pytest.approx(list(theirs["se"]), rel=1e-4)
    assert list(ours["df"]) == pytest.approx(list(theirs["df"]), rel=1e-3)


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("contrast", ["contr.sum", [[1, 0], [0, 1], [-1, -1]]])
def test_contrasts_may_be_given_beside_the_formula(contrast):
    theirs = TERMS[TERMS["formula"] == "y ~ C(level, sum) * z + (1 | person)"]
    ours = rearing.lmer("y ~ level * z + (1 | person)", with_factors(), contrasts={"level": contrast})
    assert list(ours["term"]) == ["(Intercept)", "level1", "level2", "z", "level1:z", "level2:z"]
    assert list(ours["estimate"]) == pytest.approx(list(theirs["estimate"]), rel=1e-4)


@pytest.mark.parametrize(
    ("contrasts", "message"),
    [
        ({"levle": "contr.sum"}, "Did you mean 'level'"),
        ({"level": "deviation"}, "no contrast"),
        ({"z": "contr.sum"}, "holds numbers"),
    ],
)
def test_a_contrast_that_cannot_be_used_is_refused(contrasts, message):
    with pytest.raises(rearing.RearingError, match=message):
        rearing.lmer("y ~ level + z + (1 | person)", data_of("crossed"), contrasts=contrasts)


@pytest.mark.parametrize("origin", [2000, 1e5])
def test_a_slope_does_not_depend_on_where_its_predictor_starts(origin):
    """Each of eight people has the same values, so the test is that of their eight slopes."""
    rows = data_of("uncentred")
    slopes = [np.polyfit(own["z"], own["y"], 1)[0] for _, own in rows.groupby("person")]
    found = rearing.lmer("y ~ z + (1 + z | person)", rows.assign(z=rows["z"] + origin))
    assert list(found["df"]) == pytest.approx([7, 7], rel=1e-3)
    assert found["p"][1] == pytest.approx(stats.ttest_1samp(slopes, 0).pvalue, rel=1e-3)


@pytest.mark.parametrize("seed", range(5))
def test_balanced_pairs_give_the_paired_t_tests_p(seed):
    random = np.random.default_rng(seed)
    y = random.normal(0, 5, (8, 1)) + random.normal([0, 0.7], 1, (8, 2))
    rows = pd.DataFrame({"y": y.ravel(), "item": np.repeat(range(8), 2), "voice": ["active", "passive"] * 8})
    found = rearing.lmer("y ~ voice + (1 | item)", rows).set_index("term").loc["voicepassive"]
    assert (found["df"], found["p"]) == pytest.approx((7, stats.ttest_rel(*y.T).pvalue), rel=1e-4)


@pytest.mark.parametrize("unit", [1e-12, 1e9])
def test_units_do_not_matter(unit):
    rows, formula = data_of("crossed_slopes"), "y ~ x + (x | person) + (x | item)"
    usual, other = (rearing.lmer(formula, some) for some in (rows, rows.assign(y=rows["y"] * unit, x=rows["x"] / 1e4)))
    assert list(other["p"]) == pytest.approx(list(usual["p"]), rel=1e-3)
    assert list(other["estimate"] / unit) == pytest.approx(list(usual["estimate"] * [1, 1e4]), rel=1e-5)


def test_any_column_name_index_and_type_is_read():
    rows = data_of("crossed")
    odd = pd.DataFrame(
        {
            "RT (ms)": rows["y"].astype("Float64"),
            "is.late": rows["x"] > 0,
            "z": rows["z"].astype(object),
            "class": "p" + rows["person"].astype(str),
            "the item": pd.Categorical(rows["item"], range(99)),
            "notes": None,
        }
    ).set_axis([0] * len(rows))
    found = rearing.lmer("`RT (ms)` ~ is.late + z + (1|class) + (1|`the item`)", odd).set_index("term")
    assert found.loc[["is.lateTRUE", "z"]].to_numpy() == pytest.approx(
        rearing.lmer(CROSSED, rows).iloc[1:, 1:].to_numpy()
    )


def test_dropped_rows_and_terms_are_reported():
    rows = data_of("crossed").reset_index(drop=True)
    holed = rows.assign(y=rows["y"].mask(rows.index < 2), person=rows["person"].mask(rows.index == 2))
    with pytest.warns(UserWarning, match=f"3 of {len(rows)} rows lack a value"):
        found = rearing.lmer(CROSSED, holed)
    pd.testing.assert_frame_equal(found, rearing.lmer(CROSSED, rows[3:]))
    assert (found.attrs["dropped_rows"], found.attrs["observations"]) == (3, len(rows) - 3)
    with pytest.warns(UserWarning, match="determine them: twice"):
        assert len(rearing.lmer(f"{CROSSED} + twice", rows.assign(twice=2 * rows["z"]))) == 3
    assert fit_mixed(f"{CROSSED} + twice", rows.assign(twice=2 * rows["z"]))["x"].flag == "the fit is not identified"


def test_a_fit_that_does_not_converge_says_so_and_decides_nothing(monkeypatch):
    real, control = mixedlm.lmer, mixedlm.LmerControl(optimizer="Nelder-Mead", maxiter=2)
    monkeypatch.setattr(mixedlm, "lmer", lambda *given, **named: real(*given, **named, control=control))
    with pytest.warns(UserWarning, match="did not converge"):
        assert not rearing.lmer(CROSSED, data_of("crossed")).attrs["converged"]
    assert fit_mixed(CROSSED, data_of("crossed"))["x"].flag == "the fit is not converged"


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("y ~ x + (1 | persn)", "no column 'persn'. Did you mean 'person'"),
        ("y ~ x", "no random effect"),
        ("y ~ x + (1 | person", "not closed"),
        ("y ~ x + 1 | person", "in parentheses"),
        ("x + (1 | person)", "must be a response"),
        ("level ~ x + (1 | person)", "response level is not a number"),
        ("log(x) ~ z + (1 | person)", "not a finite number"),
        ("y ~ x + (1 | design)", "design has one level"),
        ("y ~ x + (x | person:item)", "cannot tell .* from the residual"),
        ("y ~ x + design + (1 | person)", "design has only the level 'crossed'"),
        ("y ~ x:factor(design) + (1 | person)", "has only the level 'crossed'"),
        ("y ~ x + (design | person)", "has only the level 'crossed'"),
        ("y ~ relevel(level, 'd') + (1 | person)", "no level d"),
        ("y ~ C(level, base = 'b') + (1 | person)", "write relevel"),
        ("y ~ C(level, contr.sum(2)) + (1 | person)", "is for 2 levels, and it has a, b, c"),
        ("y ~ factor(level, levels = c('a', 'b')) + (1 | person)", "lacks 'c'"),
        ("y ~ I(level * 2) + (1 | person)", "calculates with text"),
        ("y ~ sqr(z) + (1 | person)", "no function sqr. Did you mean 'sqrt'"),
        ("y ~ I(z %% 2) + (1 | person)", "Cannot read"),
        ("y ~ 2 * z + (1 | person)", "inside I"),
        ("y ~ x * (1 | person)", "Cannot read"),
        ("y ~ x + offset(z) + (1 | item)", "no offset"),
        ("y ~ text + (1 | item)", "text holds numbers as text, such as 'n/a'"),
    ],
)
def test_a_mistake_is_refused_with_its_cause(formula, message):
    rows = data_of("crossed")
    with pytest.raises(rearing.RearingError, match=message):
        rearing.lmer(formula, rows.assign(text=rows["z"].astype(str).mask(rows["z"] > 12, "n/a")))
