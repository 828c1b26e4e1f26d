"""The island study's tables."""

from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from rearing.progress import Progress
from rearing.settings import read_yaml
from rearing.stats.estimates import Estimate, mean_test
from rearing.stats.mixed import Fit, fit_mixed
from rearing.study.data import Measurements, Results, number_name
from rearing.study.effects import Effects, flag_disagreement
from rearing.study.licensing import CONTROL, GapConstruction, constructions, flag_drops_without_licensing, verdict_table
from rearing.study.settings import ANALYSES

MEASURES_OF_2018 = ("first_word", "to_end")
MEASURES = (*MEASURES_OF_2018, "local")
NEGLIGIBLE = 0.5  # bits: the margin of the claims
# The longest intervener: 9 to 12 words in the project's suite, and four embeddings in the later study's.
FARTHEST = {("object", "long"), ("embedding", "embed4")}
STORED_WITHIN = 1e-4  # bits, for a sum of scores
UNMOVED = Fit("licensing is 0 in each item", 0)


def analyse(data: Measurements) -> Results:
    effects, fits, numbers = Effects(data.claims), [], {}
    means: list[dict[str, object]] = []
    for stimuli, suites in data.study.suites_by_stimuli.items():
        for model in Progress(f"models on the {stimuli} stimuli", len(data.models), iterable=data.models):
            labels = {"stimuli": stimuli, "model": model.label}
            by_bos = {
                bos: constructions(data.study, model, suites, bos, MEASURES) for bos in {*map(model.bos, ANALYSES)}
            }
            for name, one in by_bos[model.bos("published")].items():
                means += one.means(MEASURES, analysis="published", **labels)
                for measure in filter(one.has, MEASURES):
                    for kind, fit, tests in _published_fits(one, measure):
                        fits += fit.rows(**labels, construction=name, fit=kind, measure=measure)
                        # The Google LSTM's wh-island values exist in the later study's measure alone.
                        deciding = measure in MEASURES_OF_2018 or not one.has(MEASURES_OF_2018[0])
                        for test, result in tests.items():
                            effects.add("published", stimuli, model, test, measure, result, deciding=deciding)
                for level, values in one.values("licensing", "local").items():
                    numbers[number_name(model.role, stimuli, name, level)] = values.mean()
            for name, one in by_bos[model.bos("robust")].items():
                means += one.means(MEASURES, analysis="robust", **labels)
                for test, measure, result in _robust_tests(one):
                    effects.add(
                        "robust", stimuli, model, test, measure, result, deciding=measure == "local", topic=name
                    )
    table = effects.table()
    flag_drops_without_licensing(table)
    flag_disagreement(table, table["analysis"] == "robust", NEGLIGIBLE)
    verdicts = verdict_table(table, read_yaml(Path(__file__).with_name("learned.yaml")), "learned")
    tables = {"fits": pd.DataFrame(fits), "effects": table, "verdicts": verdicts, "means": pd.DataFrame(means)}
    return Results(tables, numbers)


def _published_fits(one: GapConstruction, measure: str) -> Iterator[tuple[str, Fit, dict[str, Estimate]]]:
    """Filler and gap as -1 and +1, with the later study's slopes by item. An island shows in the three-way term."""
    levels = list(licensing := one.values("licensing", measure))
    rows = one.coded[one.coded["level"].isin(levels)]
    inside = 1.0 * (rows["level"] != CONTROL)
    rows = rows.assign(y=rows[measure], level=rows["level"].cat.remove_unused_categories(), inside=inside)

    def fitted(formula: str, some: list[str]) -> Fit:
        # Where the filler is beyond a model's reach, only rounding is left as a residual, and no fit is stable.
        if all((abs(licensing[level].mean(0)) < STORED_WITHIN).all() for level in some):
            return UNMOVED
        return fit_mixed(formula, rows[rows["level"].isin(some)])

    def scaled(fit: Fit, term: str, factor: float) -> Estimate:
        return Estimate(0, 0, 0, 1) if fit is UNMOVED else fit[term].scaled(factor)

    fit = fitted("y ~ wh * gap + (1 + wh + gap || item)", [CONTROL])
    kind = "control" if levels[1:] else "licensing"
    yield kind, fit, {f"{one.name} licensing {CONTROL}": scaled(fit, "wh:gap", -4)}
    if levels[1:]:
        slopes = "gap + inside" if one.name == "subject_island" else "gap"
        fit = fitted(f"y ~ wh * gap * level + (1 + {slopes} || item)", levels)
        drops = {f"{one.name} drop {level}": scaled(fit, f"wh:gap:level[T.{level}]", 4) for level in levels[1:]}
        yield "licensing", fit, drops
    for level in (level for level in levels if (one.name, level) in FARTHEST):
        fit = fitted("y ~ wh * gap + (1 + gap || item)", [level])
        yield "farthest", fit, {"intervening licensing": scaled(fit, "wh:gap", -4)}


def _robust_tests(one: GapConstruction) -> Iterator[tuple[str, str, Estimate]]:
    for measure in filter(one.has, MEASURES):
        # The halves are tested in the deciding measure, where a filled gap is measured on its own words.
        for effect in ("licensing", "filled_gap", "unlicensed_gap") if measure == "local" else ("licensing",):
            for test, values in one.with_drops(effect, measure):
                if "drop" in test or test.endswith(CONTROL):
                    yield test, measure, mean_test(values)
                elif effect == "licensing" and (one.name, test.split()[-1]) in FARTHEST:
                    yield "intervening licensing", measure, mean_test(values)
