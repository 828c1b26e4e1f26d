"""The tables of a researcher's own study."""

from itertools import combinations

import pandas as pd

from rearing.config.studies import HumanData, Study
from rearing.io.tables import column_key
from rearing.stats.estimates import ROUNDING, mean_test
from rearing.stats.mixed import Fit, fit_mixed
from rearing.studies.data import Measurements, Model, Results
from rearing.studies.effects import Effects, compare_models
from rearing.studies.own.contrasts import outcome, selected_rows

FIT_COLUMNS = ["term", "estimate", "se", "low", "high", "p", "observations", "status"]
INTERVAL = ["estimate", "low", "high"]
COLUMNS = {
    "fits": ["contrast", "model", *FIT_COLUMNS],
    "means": ["contrast", "model", "condition", "region_number", "region", *INTERVAL],
    "accuracy": ["contrast", "model", "items", "ties", *INTERVAL],
    "learning": ["contrast", "model", "measure", "words_seen", *INTERVAL],
    "human": ["measure", "model", *FIT_COLUMNS],
}


def analyse(data: Measurements) -> Results:
    study, effects, numbers = Study(**data.brief.settings), Effects(), {}
    rows: dict[str, list] = {name: [] for name in COLUMNS}
    for name, contrast in study.contrasts.items():
        outcomes = [(model, outcome(name, contrast, model)) for model in data.models if model.has(contrast.suite)]
        for model, found in outcomes:
            values = found.values.to_numpy()
            result = mean_test(values)
            if found.measure == "accuracy":  # A formula has no chance level to test against.
                result = result._replace(low=max(result.low, 0), high=min(result.high, 1), p=float("nan"))
            effects.add("robust", contrast.suite, model, name, found.measure, result)
            numbers[f"{data.brief.name}.{model.role}.{name}"] = result.estimate
            ties = (abs(values) <= ROUNDING).sum(1).mean() if found.measure == "bits" else float("nan")
            share, low, high, *_ = mean_test(values > ROUNDING)
            rows["accuracy"].append((name, model.label, values.shape[1], ties, share, max(low, 0), min(high, 1)))
            if fit := found.fit():
                rows["fits"] += fit.rows(contrast=name, model=model.label)
            for place, some in selected_rows(name, contrast, model).groupby(
                ["condition", "region_number", "region"], sort=False
            ):
                by_item = some.pivot(index="seed", columns="item", values="surprisal").to_numpy()
                rows["means"].append((name, model.label, *place, *mean_test(by_item)[:3]))
        for (other, second), (one, first) in combinations(outcomes, 2):
            pair, result = compare_models(one, first.values.to_numpy(), other, second.values.to_numpy())
            effects.add("robust", contrast.suite, pair, name, first.measure, result)
        for model in data.learning_curves():
            found = outcome(name, contrast, model)
            rows["learning"].append(
                (name, model.label, found.measure, model.words_seen, *mean_test(found.values.to_numpy())[:3])
            )
    if study.human and (responses := data.table("ratings")) is not None:
        for model in (model for model in data.models if model.has(study.human.suite)):
            rows["human"] += regress(study.human, responses, model).rows(measure=study.human.measure, model=model.label)
    tables = {name: pd.DataFrame(some, columns=COLUMNS[name]) for name, some in rows.items()}
    return Results(tables | {"effects": effects.table()}, numbers)


def regress(human: HumanData, responses: pd.DataFrame, model: Model) -> Fit:
    """Responses on surprisal, which is averaged over seeds, with crossed intercepts for participants and items."""
    scores = model.scores(human.suite, model.bos("robust"))
    scores["region"] = scores["region"].map(column_key) if human.by_region else ""
    keys = ["item", "condition", "region"]
    surprisal = scores.groupby(["seed", *keys])["surprisal"].sum(skipna=False).groupby(keys).mean().dropna()
    return fit_mixed("value ~ surprisal", responses.merge(surprisal.reset_index()), ["participant", "item"])
