"""The filler-gap study's tables."""

from collections.abc import Iterator, Mapping
from pathlib import Path

import numpy as np
import pandas as pd

from rearing.progress import Progress
from rearing.settings import read_yaml
from rearing.stats.estimates import mean_test
from rearing.study.contrasts import ItemValues
from rearing.study.data import Measurements, Results, number_name
from rearing.study.effects import Effects, compare_models
from rearing.study.licensing import CONTROL, GapConstruction, constructions, flag_drops_without_licensing, verdict_table

from .fits import MEASURES, effects_of, specifications
from .robust import robust_contrasts

COMPARISONS = [
    ("larger", "smaller"),
    *((entry, own) for entry in ("concrete", "babble") for own in ("smaller", "larger")),
]
LEARNING_COLUMNS = ["stimuli", "model", "words_seen", "estimate", "low", "high"]


def analyse(data: Measurements) -> Results:
    effects, fits, means, learning, numbers = Effects(data.claims), [], [], [], {}
    by_role = {model.role: model for model in data.models}
    for stimuli, suites in data.study.suites_by_stimuli.items():
        controls: dict[str, dict[str, np.ndarray]] = {}  # by role and test
        for model in Progress(f"models on the {stimuli} stimuli", len(data.models), iterable=data.models):
            labels = {"stimuli": stimuli, "model": model.label}
            for name, one in constructions(data.study, model, suites, model.bos("published"), MEASURES).items():
                for wanted in specifications(one):
                    fit = wanted.fit()
                    fits += fit.rows(**labels, construction=name, fit=wanted.kind, measure=wanted.measure)
                    for test, result in effects_of(wanted, fit):
                        effects.add("published", stimuli, model, test, wanted.measure, result)
                some = _double_gap_bars(one, labels) if name == "double_gap" else one.means(MEASURES, **labels)
                means += [{"analysis": "published", **row} for row in some]
                for level, values in one.values("licensing", "local").items():
                    numbers[number_name(model.role, stimuli, name, level)] = values.mean()
            for name, one in constructions(data.study, model, suites, model.bos("robust"), ["postgap"]).items():
                means += one.means(["postgap"], analysis="robust", **labels)
                for test, measure, values in robust_contrasts(one):
                    effects.add("robust", stimuli, model, test, measure, mean_test(values), topic=name)
                    if test == f"{name} licensing {CONTROL}" and name != "double_gap":
                        controls.setdefault(model.role, {})[test] = values
        for first, second in (pair for pair in COMPARISONS if set(pair) <= controls.keys()):
            ones, others = controls[first], controls[second]
            for test in (test for test in ones if test in others):
                pair, result = compare_models(by_role[first], ones[test], by_role[second], others[test])
                effects.add("robust", stimuli, pair, test, "postgap", result)
        for model in data.learning_curves():
            licensing = ItemValues(data.study, model, suites[:1], model.bos("robust")).values("licensing", "postgap")
            result = mean_test(licensing.loc["object", CONTROL].to_numpy().T)
            learning.append((stimuli, model.label, model.words_seen, *result[:3]))
    table = effects.table()
    flag_drops_without_licensing(table)
    tables = {
        "fits": pd.DataFrame(fits),
        "effects": table,
        "verdicts": verdict_table(table, read_yaml(Path(__file__).with_name("learned.yaml")), "fully learned"),
        "means": pd.DataFrame(means),
        "learning": pd.DataFrame(learning, columns=LEARNING_COLUMNS),
    }
    return Results(tables, numbers)


def _double_gap_bars(construction: GapConstruction, labels: Mapping[str, str]) -> Iterator[dict[str, object]]:
    """The poster's Figure 3: global surprisal by gaps less fillers, leaving out a filler with no gap."""
    rows = construction.coded
    surplus = (rows["gap"] > 0).astype(int) + (rows["level"] == "gapped") - (rows["wh"] > 0)
    for count in (0, 1, 2):
        estimate, low, high, *_ = mean_test(rows[surplus == count].groupby("item")["global"].mean().to_numpy())
        place = {"construction": construction.name, "measure": "global", "level": str(count)}
        yield {**labels, **place, "estimate": estimate, "low": low, "high": high}
