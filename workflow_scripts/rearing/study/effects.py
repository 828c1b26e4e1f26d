"""The table of tests that each study gives, and that its claims are judged from."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from rearing.stats.estimates import ALPHA, Estimate, arm_test, holm, model_test
from rearing.study.claims import CONTINUED, Claims, Evidence
from rearing.study.data import Model

COLUMNS = [
    *("analysis", "stimuli", "role", "model", "test", "measure", "deciding"),
    *("estimate", "low", "high", "p", "p_adjusted", "flag", "words", "evidence", "family"),
]


class Subject(NamedTuple):
    """Whom a test is about, where that is no single model: a pair, people, or the authors' published means."""

    role: str
    label: str
    evidence: Evidence = "conceptual"
    words: int | None = None


class Effects:
    """Each estimate is turned so that a positive one is what knowledge of the grammar predicts."""

    def __init__(self, claims: Claims | None = None) -> None:
        self.claims = claims
        self.rows: list[dict[str, Any]] = []

    def add(
        self,
        analysis: str,
        stimuli: str,
        model: Model | Subject | tuple[str, str],
        test: str,
        measure: str,
        result: Estimate,
        *,
        deciding: bool = True,
        topic: str = "",
        choice: str = "",
    ) -> None:
        """With a `choice`, it is the same test under another reasonable analysis, which the verdict must survive.

        Of the tests that serve no claim, those of one `topic` are corrected together.
        """
        role, label, evidence, words = subject_of(model, stimuli) if isinstance(model, Model) else Subject(*model)
        labels = dict(zip(COLUMNS, (analysis, stimuli, role, label, test, measure, deciding), strict=False))
        about = {"words": words, "evidence": evidence, "family": topic or "other tests", "choice": choice}
        self.rows.append(labels | result._asdict() | about)

    def table(self) -> pd.DataFrame:
        return self._corrected([row for row in self.rows if not row["choice"]]).drop(columns="choice")

    def choices(self) -> pd.DataFrame:
        return self._corrected([row for row in self.rows if row["choice"]])

    def _corrected(self, rows: list[dict[str, Any]]) -> pd.DataFrame:
        """Holm's family is one model's robust tests that serve one claim. A test in several gets its largest p."""
        table = pd.DataFrame(rows, columns=[*COLUMNS, "choice"]).astype({"p": float, "words": float, "deciding": bool})
        corrected = (table["analysis"] == "robust") & table["deciding"]
        families: dict[tuple, list[int]] = {}
        for row in table[corrected].itertuples():
            served = self.claims.served_by(row.role, row.test) if self.claims else []
            names = [f"claim {number}" for number in served] or [row.family]
            table.loc[row.Index, "family"] = ", ".join(names)
            for name in names:
                families.setdefault((row.stimuli, row.role, row.choice, name), []).append(row.Index)
        adjusted = table["p"].to_numpy(copy=True)
        for members in families.values():
            adjusted[members] = np.maximum(adjusted[members], holm(table["p"].to_numpy()[members]))
        return table.assign(p_adjusted=adjusted, family=table["family"].where(corrected, ""))


def subject_of(model: Model, stimuli: str) -> Subject:
    evidence: Evidence = "reproduced" if stimuli == "authors" else "conceptual"
    evidence = "reanalysed" if model.run.imported else "reared" if model.corpus else evidence
    evidence = CONTINUED if model.is_continued else evidence
    return Subject(model.role, model.label, evidence, model.stands_for or model.card.get("words"))


def compare_models(one: Model, ones: np.ndarray, other: Model, others: np.ndarray) -> tuple[Subject, Estimate]:
    """One model's (seeds, items) less another's. Two networks trained here are arms, whose seeds must count."""
    trained = one.is_trained_network and other.is_trained_network
    if trained and [run.seed for run in one.runs] == [run.seed for run in other.runs]:
        result = arm_test(ones, others)
    else:
        result = model_test(ones, others)
    if trained and min(len(ones), len(others)) == 1:
        result = result.flagged("one seed an arm")
    evidence: Evidence = "reanalysed" if one.run.imported and other.run.imported else "conceptual"
    evidence = "reared" if one.corpus or other.corpus else evidence
    evidence = CONTINUED if one.is_continued or other.is_continued else evidence
    return Subject(f"{one.role} vs {other.role}", f"{one.label} less {other.label}", evidence), result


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
