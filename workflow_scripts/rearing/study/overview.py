"""The tables of corpora, models, training curves and benchmark accuracy."""

import pandas as pd

from rearing.io.stored import read_measurement
from rearing.stats.accuracy import judge_suite
from rearing.study.data import Measurements, Results

FACTS = (
    "family",
    "parameters",
    "words",
    "tokens",
    "tokens_seen",
    "heldout_loss",
    "precision",
    "trained_with_bos",
    "revision",
)
COLUMNS = {
    "corpora": ["corpus", "label", "split", "source", "documents", "sentences", "words"],
    "training": ["run", "model", "edit", "step", "tokens", "train_loss", "heldout_loss"],
    "benchmarks": ["run", "model", "suite", "paradigm", "items", "accuracy", "ties"],
}


def analyse(data: Measurements) -> Results:
    models = []
    parts: dict[str, list[pd.DataFrame]] = {name: [] for name in COLUMNS}
    parts["corpora"] = [read_measurement(path).assign(label=label) for label, path in data.files("corpora").items()]
    curves = data.files("curves")
    for model in data.variants:
        for run, card in zip(model.runs, model.cards, strict=True):
            recipe, labels = card.get("recipe", {}), {"run": run.id, "model": model.label}
            models.append(
                labels
                | {fact: card.get(fact) for fact in FACTS}
                | {key: recipe.get(key) for key in ("optimizer", "learning_rate", "schedule", "epochs")}
                | {"unknown_words": sum(card.get("unknown_words", {}).values())}
                | {"missing_suites": " ".join(card.get("missing_suites", []))}
            )
            if run.id in curves:
                parts["training"].append(read_measurement(curves[run.id]).assign(**labels, edit=card.get("edit", "")))
        for suite in filter(model.has, data.setup.suites):
            for seed, scores in model.scores(suite, model.bos("robust"), or_pll=True).groupby("seed"):
                items = judge_suite(scores, model.predictions(suite)).groupby("paradigm")
                summary = items.agg(items=("correct", "size"), accuracy=("correct", "mean"), ties=("tie", "sum"))
                parts["benchmarks"].append(
                    summary.reset_index().assign(run=model.runs[seed].id, model=model.label, suite=suite)
                )
    tables = {
        name: pd.concat(some, ignore_index=True)[COLUMNS[name]] if some else pd.DataFrame(columns=COLUMNS[name])
        for name, some in parts.items()
    }
    words = tables["corpora"].query("split == 'train'").groupby("corpus")["words"].sum()
    return Results(
        tables | {"models": pd.DataFrame(models)}, {f"corpus.{name}.words": count for name, count in words.items()}
    )
