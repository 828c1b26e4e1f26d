"""The tables of the contrasts that a study declares."""

from itertools import combinations

import pandas as pd

from rearing.io.tables import column_key
from rearing.stats.estimates import ROUNDING, mean_test
from rearing.stats.mixed import Fit, fit_mixed
from rearing.study.contrasts import outcome, selected_rows
from rearing.study.data import Measurements, Model, Results
from rearing.study.effects import Effects, compare_models
from rearing.study.responses import attentive
from rearing.study.settings import HumanData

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
    study, effects, numbers = data.study, Effects(), {}
    models = [*data.models, *data.arms]
    rows: dict[str, list] = {name: [] for name in COLUMNS}
    for name, contrast in study.contrasts.items():
        outcomes = [(model, outcome(name, contrast, model)) for model in models if model.has(contrast.suite)]
        for model, found in outcomes:
            values = found.values.to_numpy()
            result = mean_test(values)
            if found.measure == "accuracy":  # A formula has no chance level to test against.
                result = result._replace(low=max(result.low, 0), high=min(result.high, 1), p=float("nan"))
            effects.add("robust", contrast.suite, model, name, found.measure, result)
            numbers[f"{model.role}.{name}"] = result.estimate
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
            if (one.run.edit or other.run.edit) and one.run.model != other.run.model:
                continue  # An arm is compared only within its own model.
            pair, result = compare_models(one, first.values.to_numpy(), other, second.values.to_numpy())
            effects.add("robust", contrast.suite, pair, name, first.measure, result)
        for model in data.learning_curves():
            found = outcome(name, contrast, model)
            rows["learning"].append(
                (name, model.label, found.measure, model.words_seen, *mean_test(found.values.to_numpy())[:3])
            )
    if (human := study.human_data) and not human.read and (trials := data.table("ratings")) is not None:
        responses = attentive(trials, human)
        for model in (model for model in models if all(map(model.has, responses["suite"].unique()))):
            rows["human"] += regress(human, responses, model).rows(measure=human.measure, model=model.label)
    tables = {
        data.setup.contrast_output(name): pd.DataFrame(some, columns=COLUMNS[name]) for name, some in rows.items()
    }
    return Results(tables | {"effects": effects.table()}, numbers)


def regress(human: HumanData, responses: pd.DataFrame, model: Model) -> Fit:
    """Responses on surprisal, which is averaged over seeds, with crossed intercepts for participants and items."""
    scores = pd.concat(
        model.scores(suite, model.bos("robust")).assign(suite=suite) for suite in responses["suite"].unique()
    )
    scores["region"] = scores["region"].map(column_key) if human.by_region else ""
    keys = ["suite", "item", "condition", "region"]
    surprisal = scores.groupby(["seed", *keys])["surprisal"].sum(skipna=False).groupby(keys).mean().dropna()
    rows = responses.merge(surprisal.reset_index())
    return fit_mixed("value ~ surprisal", rows.assign(item=rows["suite"] + "/" + rows["item"]), ["participant", "item"])
