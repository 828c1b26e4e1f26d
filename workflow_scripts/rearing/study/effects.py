"""The table of tests that each study gives, and that its claims are judged from."""

from typing import Any

import numpy as np
import pandas as pd

from rearing.stats.estimates import ALPHA, Estimate, arm_test, holm, model_test
from rearing.study.data import Model

COLUMNS = [
    *("analysis", "stimuli", "role", "model", "test", "measure", "deciding"),
    *("estimate", "low", "high", "p", "p_adjusted", "flag", "words"),
]


class Effects:
    """Each estimate is turned so that a positive one is what knowledge of the grammar predicts."""

    def __init__(self) -> None:
        self.rows: list[dict[str, Any]] = []

    def add(
        self,
        analysis: str,
        stimuli: str,
        model: Model | tuple[str, str],
        test: str,
        measure: str,
        result: Estimate,
        *,
        deciding: bool = True,
    ) -> None:
        """`model` may be a role and a label, for what is no single model."""
        role, label = (model.role, model.label) if isinstance(model, Model) else model
        words = (model.stands_for or model.card.get("words")) if isinstance(model, Model) else None
        labels = (analysis, stimuli, role, label, test, measure, deciding)
        self.rows.append({**dict(zip(COLUMNS, labels, strict=False)), **result._asdict(), "words": words})

    def table(self) -> pd.DataFrame:
        """Holm's correction runs over a model's deciding robust tests on one set of stimuli."""
        table = pd.DataFrame(self.rows, columns=COLUMNS).astype({"p": float, "words": float, "deciding": bool})
        table["p_adjusted"] = table["p"]
        family = table[(table["analysis"] == "robust") & table["deciding"]]
        for _, tests in family.groupby(["stimuli", "role"]):
            table.loc[tests.index, "p_adjusted"] = holm(tests["p"].to_numpy())
        return table


def compare_models(one: Model, ones: np.ndarray, other: Model, others: np.ndarray) -> tuple[tuple[str, str], Estimate]:
    """One model's (seeds, items) less another's. Two networks trained here are arms, whose seeds must count."""
    trained = one.is_trained_network and other.is_trained_network
    if trained and [run.seed for run in one.runs] == [run.seed for run in other.runs]:
        result = arm_test(ones, others)
    else:
        result = model_test(ones, others)
    if trained and min(len(ones), len(others)) == 1:
        result = result.flagged("one seed an arm")
    return (f"{one.role} vs {other.role}", f"{one.label} less {other.label}"), result


def is_present(effects: pd.DataFrame) -> pd.Series:
    return (effects["estimate"] > 0) & (effects["p_adjusted"] < ALPHA) & (effects["flag"] == "")


def flag(effects: pd.DataFrame, where: pd.Series, reason: str) -> None:
    effects.loc[where & (effects["flag"] == ""), "flag"] = reason


def flag_disagreement(effects: pd.DataFrame, among: pd.Series, negligible: float = 0) -> None:
    """Flag the tests whose measures disagree in sign, unless each is negligible and so agrees that there is nothing."""
    estimates = (
        effects["estimate"].where(among).groupby([effects[key] for key in ("analysis", "stimuli", "role", "test")])
    )
    least, most = estimates.transform("min"), estimates.transform("max")
    disagree = (least < 0) & (most > 0) & (np.maximum(-least, most) > negligible)
    flag(effects, among & disagree, "the measures disagree in sign")
