"""Which items meet their predictions."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache

import numpy as np
import pandas as pd

from rearing.progress import log
from rearing.suites.formula import MINIMAL_PAIR, PER_TOKEN_PAIR, TIE_WITHIN, Reference, evaluate, parse_formula
from rearing.suites.suite import PAIR, PARADIGM


def judge_items(scores: pd.DataFrame, formulas: Sequence[str]) -> pd.DataFrame:
    """Mark each item `correct` if all formulas hold. A minimal pair may be a `tie`, which is not correct.

    An item that lacks a score which its formulas need is left out, since it is neither right nor wrong.
    """
    item, items = pd.factorize(scores["item"])
    scored = np.ones(len(items), bool)

    @cache
    def surprisal(reference: Reference) -> np.ndarray:
        inside = (scores["condition"] == reference.condition).to_numpy()
        if reference.region is not None:
            inside = inside & (scores["region_number"].to_numpy() == reference.region)
        totals: np.ndarray = np.bincount(item, np.where(inside, scores["surprisal"], 0), len(items))
        if reference.per_token:
            # Without a start token, nothing predicts the first token.
            unscored = np.bincount(item, inside & ~scores["bos"].to_numpy(bool), len(items)) > 0
            tokens = np.bincount(item, np.where(inside, scores["n_tokens"].astype(float), 0), len(items)) - unscored
            totals = totals / np.where(tokens > 0, tokens, np.nan)
        scored[np.isnan(totals)] = False
        return totals

    correct, tie = np.ones(len(items), bool), np.zeros(len(items), bool)
    for formula in formulas:
        correct &= evaluate(parse_formula(formula), surprisal)
        if formula in (MINIMAL_PAIR, PER_TOKEN_PAIR):
            good, bad = (surprisal(Reference(None, name, formula == PER_TOKEN_PAIR)) for name in PAIR)
            tie = np.abs(good - bad) <= TIE_WITHIN
    if not scored.all():
        log.warning(
            "%d of %d items have no score, such as %s, and are left out.",
            (~scored).sum(),
            len(items),
            items[~scored][0],
        )
    return pd.DataFrame({"item": items, "correct": correct, "tie": tie})[scored].reset_index(drop=True)


def judge_suite(scores: pd.DataFrame, predictions: Mapping[str, Sequence[str]]) -> pd.DataFrame:
    """Judge one model's scores under one convention, by each paradigm's own predictions."""
    judged = [
        judge_items(some, predictions[paradigm]).assign(paradigm=paradigm)
        for paradigm, some in (scores.groupby(PARADIGM, sort=False) if predictions else ())
        if predictions[paradigm]
    ]
    return (
        pd.concat(judged, ignore_index=True) if judged else pd.DataFrame(columns=["item", "correct", "tie", PARADIGM])
    )


def summarise(scores: pd.DataFrame, predictions: Mapping[str, Sequence[str]]) -> Iterator[str]:
    judged = judge_suite(scores, predictions)
    for paradigm, items in judged.groupby(PARADIGM, sort=False):
        correct, ties = items["correct"].sum(), items["tie"].sum()
        tied = f", {ties} tied" if list(predictions[paradigm]) in ([MINIMAL_PAIR], [PER_TOKEN_PAIR]) else ""
        yield f"{paradigm}: accuracy {correct / len(items):.3f} ({correct} of {len(items)} items correct{tied})"
    if len(means := judged.groupby(PARADIGM)["correct"].mean()) > 1:
        yield f"The mean accuracy of the {len(means)} paradigms is {means.mean():.3f}."
