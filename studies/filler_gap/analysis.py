"""The filler-gap study's tables."""

from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd

from rearing.progress import Progress
from rearing.stats.estimates import mean_test
from rearing.study.data import Measurements, Model, Results, number_name
from rearing.study.effects import Effects, compare_models
from rearing.study.learned import Rule, verdict_table
from rearing.study.licensing import CONTROL, GapConstruction, designs, flag_drops_without_licensing, mean_rows

from .fits import DISTANCE, effects_of, specifications
from .robust import robust_contrasts

COMPARISONS = [
    ("larger", "smaller"),
    *((entry, own) for entry in ("concrete", "babble") for own in ("smaller", "larger")),
]
LEARNING_COLUMNS = ["stimuli", "model", "words_seen", "estimate", "low", "high"]


def fully_learned(analysis: str) -> dict[str, Rule]:
    """As published, distance must not weaken licensing significantly. Robustly, it must show at each distance."""
    published = analysis == "published"
    far = {name: [f"{name} licensing {level}" for level in ("short", "medium", "long")] for name in DISTANCE}
    further = {
        **{name: [f"not {name} slope"] if published else far[name] for name in DISTANCE},
        "wh_island": ["wh_island drop whether"],
        "adjunct_island": ["adjunct_island drop back", "adjunct_island drop front"],
    }
    rules: dict[str, Rule] = {name: ([f"{name} licensing {CONTROL}"], tests) for name, tests in further.items()}
    flips = [f"double_gap filled_gap {CONTROL}"], [f"double_gap unlicensed_gap {CONTROL}"]
    return rules | {"double_gap": (flips[0], flips[1] + ([] if published else ["double_gap drop gapped"]))}


def analyse(data: Measurements) -> Results:
    effects, fits, means, learning, numbers = Effects(data.claims), [], [], [], {}
    for stimuli, suites in data.study.suites_by_stimuli.items():
        robust: dict[str, tuple[Model, dict[str, GapConstruction]]] = {}
        for model in Progress(f"models on the {stimuli} stimuli", len(data.models), iterable=data.models):
            labels = {"stimuli": stimuli, "model": model.label}
            published = designs(model, suites, model.bos("published"))
            for specification in specifications(published):
                fit = specification.fit()
                fits += fit.rows(
                    **labels,
                    construction=specification.construction,
                    fit=specification.kind,
                    measure=specification.measure,
                )
                for test, result in effects_of(specification, fit):
                    effects.add("published", stimuli, model, test, specification.measure, result)
            for design in published.values():
                some = (
                    _double_gap_bars(design, labels)
                    if design.name == "double_gap"
                    else mean_rows(design, ("local", "global"), **labels)
                )
                means += [{"analysis": "published", **row} for row in some]
                for level in design.levels:
                    name = number_name(model.role, stimuli, design.name, level)
                    numbers[name] = design.licensing("local", level).mean()
            robust[model.role] = model, designs(model, suites, model.bos("robust"))
            for design in robust[model.role][1].values():
                means += mean_rows(design, ["postgap"], analysis="robust", **labels)
                for test, measure, values in robust_contrasts(design):
                    effects.add("robust", stimuli, model, test, measure, mean_test(values), topic=design.name)
        _compare_models(effects, stimuli, robust)
        for model in data.learning_curves():
            licensing = designs(model, suites[:1], model.bos("robust"))["object"].licensing("postgap")
            learning.append((stimuli, model.label, model.words_seen, *mean_test(licensing)[:3]))
    table = effects.table()
    flag_drops_without_licensing(table)
    tables = {
        "fits": pd.DataFrame(fits),
        "effects": table,
        "verdicts": verdict_table(table, fully_learned, "fully learned"),
        "means": pd.DataFrame(means),
        "learning": pd.DataFrame(learning, columns=LEARNING_COLUMNS),
    }
    return Results(tables, numbers)


def _double_gap_bars(design: GapConstruction, labels: Mapping[str, str]) -> Iterator[dict[str, object]]:
    """The poster's Figure 3: global surprisal by gaps less fillers, leaving out a filler with no gap."""
    rows = design.coded
    surplus = (rows["gap"] > 0).astype(int) + (rows["level"] == "gapped") - (rows["wh"] > 0)
    for count in (0, 1, 2):
        estimate, low, high, *_ = mean_test(np.asarray(rows[surplus == count].groupby("item")["global"].mean()))
        place = {"construction": design.name, "measure": "global", "level": str(count)}
        yield {**labels, **place, "estimate": estimate, "low": low, "high": high}


def _compare_models(
    effects: Effects, stimuli: str, scored: Mapping[str, tuple[Model, Mapping[str, GapConstruction]]]
) -> None:
    for first, second in (pair for pair in COMPARISONS if set(pair) <= scored.keys()):
        (one, ones), (other, others) = scored[first], scored[second]
        for name in (name for name in ones if name in others and name != "double_gap"):
            pair, result = compare_models(
                one, ones[name].licensing("postgap"), other, others[name].licensing("postgap")
            )
            effects.add("robust", stimuli, pair, f"{name} licensing {CONTROL}", "postgap", result)
