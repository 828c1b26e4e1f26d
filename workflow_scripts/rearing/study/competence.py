"""The competence report: a model's accuracy on each paradigm and contrast, against chance and other models."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache
from typing import NamedTuple

import numpy as np
import pandas as pd

from rearing.errors import RearingError
from rearing.progress import log
from rearing.stats.accuracy import judge_suite
from rearing.stats.estimates import ROUNDING, Estimate
from rearing.stats.shares import mean_share_test, share_test
from rearing.study.checks import NO_ACCURACY
from rearing.study.contrasts import can_measure, selected_rows, suites_of, values_by_level
from rearing.study.data import Measurements, Model, Results
from rearing.study.settings import Contrast
from rearing.suites.formula import evaluate, has_a_threshold, parse_formula

CONTRASTS, WHOLE_SUITE = "contrasts", "(mean)"
LEARNED, UNDECIDED, BELOW = "above chance", "not shown", "below chance"
GUESSES = 100_000
ABOUT = ["model", "reference", "suite", "test", "items", "seeds", "words_seen", "chance"]
COLUMNS = [*ABOUT, "estimate", "low", "high", "worst_seed", "best_seed", "status"]


class Accuracy(NamedTuple):
    suite: str
    test: str
    chance: float
    items: int
    by_seed: np.ndarray
    found: Estimate


@cache
def chance_of(formulas: tuple[str, ...]) -> float:
    """Give the share of items on which all the formulas would hold if each surprisal were drawn at random."""
    if any(map(has_a_threshold, formulas)):  # Its chance would rest on how widely surprisals vary.
        return np.nan
    draw = np.random.default_rng(0)
    surprisal = cache(lambda reference: draw.normal(size=GUESSES))
    return round(float(np.mean(np.all([evaluate(parse_formula(one), surprisal) for one in formulas], axis=0))), 2)


def _accuracy(suite: str, test: str, chance: float, correct: np.ndarray) -> Accuracy:
    return Accuracy(suite, test, chance, correct.shape[1], correct.mean(1), share_test(correct))


def _of_suite(suite: str, model: Model) -> Iterator[Accuracy]:
    """Give each paradigm's accuracy, and then their mean."""
    predictions, scores = model.predictions(suite), model.scores(suite, model.bos("robust"), or_pll=True)
    if not any(predictions.values()):
        raise RearingError(f"competence.suites: {suite} {NO_ACCURACY}")
    judged = {
        seed: judge_suite(some, predictions).set_index(["paradigm", "item"]) for seed, some in scores.groupby("seed")
    }
    correct = pd.DataFrame({seed: items["correct"] for seed, items in judged.items()}).dropna().astype(float)
    paradigms = [
        _accuracy(suite, paradigm, chance_of(tuple(predictions[paradigm])), some.to_numpy().T)
        for paradigm, some in correct.groupby("paradigm", sort=False)
    ]
    yield from paradigms
    if len(paradigms) > 1:
        by_seed, chance = (
            np.mean([one.by_seed for one in paradigms], axis=0),
            np.mean([one.chance for one in paradigms]),
        )
        tables = [some.to_numpy().T for _, some in correct.groupby("paradigm", sort=False)]
        yield Accuracy(suite, WHOLE_SUITE, float(chance), len(correct), by_seed, mean_share_test(tables))


def _of_contrast(name: str, contrast: Contrast, model: Model) -> Iterator[Accuracy]:
    """Give the share of items that go the way of the grammar. An item with no effect at all counts half."""
    if not can_measure(contrast, rows := selected_rows(name, contrast, model)):
        return
    whole, levels = values_by_level(name, contrast, model, rows)
    title = contrast.label or name
    for test, values in ({f"{title}: {level}": some for level, some in levels.items()} or {title: whole}).items():
        if contrast.predictions:
            stated = (one for suite in suites_of(contrast, model) for one in model.predictions(suite).values() if one)
            yield _accuracy(CONTRASTS, test, float(np.mean([chance_of(tuple(one)) for one in stated])), values)
        elif contrast.formula:
            yield _accuracy(CONTRASTS, test, chance_of((contrast.formula,)), values)
        else:
            yield _accuracy(CONTRASTS, test, 0.5, (values > ROUNDING) + (abs(values) <= ROUNDING) / 2)


def _rows(data: Measurements, model: Model, *, is_reference: bool = False) -> Iterator[tuple]:
    setup, wanted = data.setup, data.study.competence
    assert wanted
    if is_reference or model.run.snapshot:
        model = replace(model, suites=setup.samples | ({} if is_reference else setup.suites))
    else:
        model = replace(model, suites=setup.competence_suites)
    if lacking := [suite for suite in setup.samples if not model.has(suite)]:
        log.warning("%s has no scores on %s, so the competence report lacks them.", model.label, ", ".join(lacking))
    found = [one for suite in wanted.suites if model.has(suite) for one in _of_suite(suite, model)]
    for name, contrast in (data.study.contrasts | wanted.contrasts).items():
        if all(map(model.has, suites_of(contrast, model))):
            found += _of_contrast(name, contrast, model)
    for suite, test, chance, items, by_seed, result in found:
        status = LEARNED if result.low > chance else BELOW if result.high < chance else UNDECIDED
        about = (model.label, is_reference, suite, test, items, len(by_seed), model.words_seen, chance)
        yield (*about, *result[:3], by_seed.min(), by_seed.max(), status)


def learned_at(words_seen: Sequence[float], statuses: Sequence[str]) -> float:
    """Give the first point in training from which each later one is above chance, or NaN if the last is not."""
    first = np.nan
    for words, status in sorted(zip(words_seen, statuses, strict=True)):
        first = np.fmin(first, words) if status == LEARNED else np.nan
    return float(first)


def analyse(data: Measurements) -> Results:
    def table(models: list[Model], *, is_reference: bool = False) -> pd.DataFrame:
        rows = [row for model in models for row in _rows(data, model, is_reference=is_reference)]
        return pd.DataFrame(rows, columns=COLUMNS).astype({"words_seen": float, "reference": bool})

    finished = table(data.models)
    snapshots = table([model for model in data.learning_curves() if model.run.snapshot])
    curves = pd.concat([snapshots, finished[finished["model"].isin(snapshots["model"])]], ignore_index=True)
    keys = ["model", "suite", "test"]
    points = {key: learned_at(list(some["words_seen"]), list(some["status"])) for key, some in curves.groupby(keys)}
    finished["learned_at"] = [points.get(key, np.nan) for key in finished[keys].itertuples(index=False, name=None)]
    report = pd.concat([finished, table(data.references, is_reference=True)], ignore_index=True)

    numbers: dict[str, float] = {}
    last_of_each_suite = report[report["suite"] != CONTRASTS].drop_duplicates(["model", "suite"], keep="last")
    for model in (*data.models, *data.references):
        own = last_of_each_suite[last_of_each_suite["model"] == model.label]
        facts = {"words": model.card.get("words") or np.nan, "seeds": len(model.runs)}
        facts |= dict(zip(own["suite"], 100 * own["estimate"], strict=True))
        numbers |= {f"{model.role}.competence.{name}": value for name, value in facts.items()}
        numbers |= facts if [model] == data.models[:1] else {}
    return Results({"competence": report, "competence_curves": curves}, numbers)
