"""The tables of the contrasts that a study declares."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np
import pandas as pd

from rearing.stats.estimates import ROUNDING, Estimate, mean_test
from rearing.stats.shares import of_two_shares, share_test
from rearing.study.claims import HUMAN
from rearing.study.contrasts import Outcome, outcome, selected_rows
from rearing.study.data import Measurements, Model, Results
from rearing.study.effects import Effects, Subject, compare_models
from rearing.study.human import regress, with_surprisal
from rearing.study.responses import attentive

FIT_COLUMNS = ["term", "estimate", "se", "low", "high", "p", "observations", "status", "df"]
INTERVAL = ["estimate", "low", "high"]
COLUMNS = {
    "fits": ["contrast", "model", *FIT_COLUMNS],
    "means": ["contrast", "model", "condition", "region_number", "region", *INTERVAL],
    "accuracy": ["contrast", "model", "items", "ties", *INTERVAL],
    "learning": ["contrast", "model", "measure", "words_seen", *INTERVAL],
    "human": ["measure", "model", *FIT_COLUMNS],
}


def _test(found: Outcome) -> Estimate:
    """An accuracy gets no p, since a formula has no chance level."""
    return (share_test if found.measure == "accuracy" else mean_test)(found.values.to_numpy())


def _tests(outcomes: list[tuple[Model, Outcome]]) -> Iterator[tuple[Model | Subject, Estimate]]:
    yield from ((model, _test(found)) for model, found in outcomes)
    for (other, second), (one, first) in combinations(outcomes, 2):
        if (one.run.edit or other.run.edit) and one.run.model != other.run.model:
            continue  # An arm is compared only within its own model.
        items = first.values.columns.intersection(second.values.columns, sort=False)
        pair, result = compare_models(one, first.values[items].to_numpy(), other, second.values[items].to_numpy())
        yield pair, of_two_shares(result, len(items)) if first.measure == "accuracy" else result


def analyse(data: Measurements) -> Results:
    study, effects, numbers = data.study, Effects(data.claims), {}
    models = [*data.models, *data.arms]
    rows: dict[str, list] = {name: [] for name in COLUMNS}
    for name, contrast in study.contrasts.items():
        scored = [model for model in models if model.has(contrast.suite)]
        outcomes = {
            choice: [(model, outcome(name, variant, model)) for model in scored]
            for choice, variant in contrast.variants.items()
        }
        for choice, some in outcomes.items():
            for subject, result in _tests(some):
                effects.add("robust", contrast.suite, subject, name, contrast.measure, result, choice=choice)
        for model, found in outcomes[""]:
            values = found.values.to_numpy()
            numbers[f"{model.role}.{name}"] = _test(found).estimate
            ties = (abs(values) <= ROUNDING).sum(1).mean() if found.measure == "bits" else np.nan
            rows["accuracy"].append((name, model.label, values.shape[1], ties, *share_test(values > ROUNDING)[:3]))
            if fit := found.fit():
                rows["fits"] += fit.rows(contrast=name, model=model.label)
            for place, cell in selected_rows(name, contrast, model).groupby(
                ["condition", "region_number", "region"], sort=False
            ):
                by_item = cell.pivot(index="seed", columns="item", values="surprisal").to_numpy()
                rows["means"].append((name, model.label, *place, *mean_test(by_item)[:3]))
        for model in data.learning_curves():
            found = outcome(name, contrast, model)
            rows["learning"].append((name, model.label, found.measure, model.words_seen, *_test(found)[:3]))
    if (human := study.human_data) and not human.read and (trials := data.table("ratings")) is not None:
        responses = attentive(trials, human)
        for model in (model for model in models if all(map(model.has, responses["suite"].unique()))):
            fit = regress(with_surprisal(responses, model, by_region=human.by_region))
            rows["human"] += fit.rows(measure=human.measure, model=model.label)
            if data.claims and data.claims.served_by(model.role, HUMAN) and HUMAN not in study.contrasts:
                effects.add("robust", human.suite or "", model, HUMAN, human.measure, fit["surprisal"])
    tables = {
        data.setup.contrast_output(name): pd.DataFrame(some, columns=COLUMNS[name]) for name, some in rows.items()
    }
    return Results(tables | {"effects": effects.table(), "choices": effects.choices()}, numbers)
