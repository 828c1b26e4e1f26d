"""The island study's tables."""

from collections.abc import Iterator

import pandas as pd

from rearing.progress import Progress
from rearing.stats.estimates import Estimate, mean_test
from rearing.stats.mixed import Fit, fit_mixed
from rearing.study.data import Measurements, Results, number_name
from rearing.study.effects import Effects, flag_disagreement
from rearing.study.learned import Rule, verdict_table
from rearing.study.licensing import CONTROL, GapConstruction, designs, flag_drops_without_licensing, mean_rows

MEASURES_OF_2018 = ("first_word", "to_end")
MEASURES = (*MEASURES_OF_2018, "local")
NEGLIGIBLE = 0.5  # bits: the margin of the claims
# The longest intervener: 9 to 12 words in the project's suite, and four embeddings in the later study's.
FARTHEST = {("object", "long"), ("embedding", "embed4")}
STORED_WITHIN = 1e-4  # bits, for a sum of scores
UNMOVED = Fit("licensing is 0 in each item", 0)


def constraints(analysis: str) -> dict[str, Rule]:
    """Robustly, both halves of the interaction must fall too, and *whether* is compared with *that*."""

    def falls(construction: str, level: str) -> Rule:
        drops = ("drop",) if analysis == "published" else ("drop", "filled_gap_drop", "unlicensed_gap_drop")
        return [f"{construction} licensing {CONTROL}"], [f"{construction} {drop} {level}" for drop in drops]

    return {
        "flexibility": ([f"{position} licensing {CONTROL}" for position in ("subject", "object", "pp")], []),
        "intervening": (["intervening licensing"], []),
        "one_gap": falls("double_gap", "gapped"),
        "wh_island": falls("wh_island", "whether" if analysis == "published" else "whether_from_that"),
        "adjunct_island": falls("adjunct_island", "back"),
        "complex_np_that": falls("complex_np_island", "that"),
        "complex_np_wh": falls("complex_np_island", "wh"),
        "subject_island": falls("subject_island", "subject"),
    }


def analyse(data: Measurements) -> Results:
    effects, fits, numbers = Effects(data.claims), [], {}
    means: list[dict[str, object]] = []
    for stimuli, suites in data.study.suites_by_stimuli.items():
        for model in Progress(f"models on the {stimuli} stimuli", len(data.models), iterable=data.models):
            labels = {"stimuli": stimuli, "model": model.label}
            for design in designs(model, suites, model.bos("published")).values():
                means += mean_rows(design, MEASURES, analysis="published", **labels)
                for measure in filter(design.has, MEASURES):
                    for kind, fit, tests in _published_fits(design, measure):
                        fits += fit.rows(**labels, construction=design.name, fit=kind, measure=measure)
                        # The Google LSTM's wh-island values exist in the later study's measure alone.
                        deciding = measure in MEASURES_OF_2018 or not design.has(MEASURES_OF_2018[0])
                        for test, result in tests.items():
                            effects.add("published", stimuli, model, test, measure, result, deciding=deciding)
                for level in (level for level in design.levels if design.has("local", level)):
                    numbers[number_name(model.role, stimuli, design.name, level)] = design.licensing(
                        "local", level
                    ).mean()
            for design in designs(model, suites, model.bos("robust")).values():
                means += mean_rows(design, MEASURES, analysis="robust", **labels)
                for test, measure, result in _robust_tests(design):
                    deciding = measure == "local"
                    effects.add("robust", stimuli, model, test, measure, result, deciding=deciding, topic=design.name)
    table = effects.table()
    flag_drops_without_licensing(table)
    flag_disagreement(table, table["analysis"] == "robust", NEGLIGIBLE)
    verdicts = verdict_table(table, constraints, "learned")
    return Results(
        {"fits": pd.DataFrame(fits), "effects": table, "verdicts": verdicts, "means": pd.DataFrame(means)}, numbers
    )


def _published_fits(design: GapConstruction, measure: str) -> Iterator[tuple[str, Fit, dict[str, Estimate]]]:
    """Filler and gap as -1 and +1, with the later study's slopes by item. An island shows in the three-way term."""
    levels = [level for level in design.levels if design.has(measure, level)]
    rows = design.coded[design.coded["level"].isin(levels)]
    rows = rows.assign(y=rows[measure], level=rows["level"].cat.remove_unused_categories())

    def fitted(formula: str, some: pd.DataFrame) -> Fit:
        # Where the filler is beyond a model's reach, only rounding is left as a residual, and no fit is stable.
        licensing = (some["y"] * some["wh"] * some["gap"]).groupby([some["item"], some["level"]], observed=True).sum()
        unmoved = (licensing.abs() < STORED_WITHIN).all()
        return UNMOVED if unmoved else fit_mixed(formula, some)

    def scaled(fit: Fit, term: str, factor: float) -> Estimate:
        return Estimate(0, 0, 0, 1) if fit is UNMOVED else fit[term].scaled(factor)

    fit = fitted("y ~ wh * gap + (1 + wh + gap || item)", rows[rows["level"] == CONTROL])
    yield (
        "control" if levels[1:] else "licensing",
        fit,
        {f"{design.name} licensing {CONTROL}": scaled(fit, "wh:gap", -4)},
    )
    if levels[1:]:
        slopes = "gap + inside" if design.name == "subject_island" else "gap"
        fit = fitted(
            f"y ~ wh * gap * level + (1 + {slopes} || item)", rows.assign(inside=1.0 * (rows["level"] != CONTROL))
        )
        drops = {f"{design.name} drop {level}": scaled(fit, f"wh:gap:level[T.{level}]", 4) for level in levels[1:]}
        yield "licensing", fit, drops
    for level in (level for level in levels if (design.name, level) in FARTHEST):
        fit = fitted("y ~ wh * gap + (1 + gap || item)", rows[rows["level"] == level])
        yield "farthest", fit, {"intervening licensing": scaled(fit, "wh:gap", -4)}


def _robust_tests(design: GapConstruction) -> Iterator[tuple[str, str, Estimate]]:
    for measure in filter(design.has, MEASURES):
        # The halves are tested in the deciding measure, where a filled gap is measured on its own words.
        for effect in ("licensing", "filled_gap", "unlicensed_gap") if measure == "local" else ("licensing",):
            for test, values in design.contrasts(measure, effect):
                if "drop" in test or test.endswith(CONTROL):
                    yield test, measure, mean_test(values)
                elif effect == "licensing" and (design.name, test.split()[-1]) in FARTHEST:
                    yield "intervening licensing", measure, mean_test(values)
