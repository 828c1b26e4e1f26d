"""Log-probability and SLOR of a phrase, in nats a token, and what follows from them for an item."""

import math
from typing import NamedTuple

import numpy as np
import pandas as pd

FOILS = ("order_swap", "no_article", "no_modifier", "no_numeral")
FORMS = ("target", *FOILS)
UNEDITED = "unedited"
CHANCE = 1 / len(FORMS)


class Comparison(NamedTuple):
    test: str
    first: str
    second: str
    quantity: str  # accuracy, or the target's score
    second_order: str = "aann"

    def quantities(self, analysis: str) -> list[str]:
        """The first decides. Robustly, the margin over the foils replaces the score."""
        return [self.quantity] if self.quantity == "accuracy" or analysis == "published" else ["margin", "score"]


def phrase_scores(scores: pd.DataFrame) -> pd.DataFrame:
    """The rows of the phrase, with `logprob` and, where the model has a unigram model, `slor`."""
    rows = scores[scores["region"] == "phrase"]
    unscored_first = (rows["prefix_state"] == "repaired") & ~rows["bos"]
    per_token = -math.log(2) / (rows["n_tokens"] - unscored_first)
    rows = rows.assign(logprob=rows["surprisal"] * per_token)
    if "unigram_surprisal" in rows:
        rows = rows.assign(slor=slor(rows["logprob"], rows["unigram_surprisal"] * per_token))
    return rows


def slor(model_term: pd.Series, unigram_term: pd.Series) -> pd.Series:
    """Each term is a mean natural-log probability."""
    return model_term - unigram_term


class Forms(NamedTuple):
    """(seeds, items, forms), with the target first."""

    values: np.ndarray

    @classmethod
    def of(cls, rows: pd.DataFrame, measure: str) -> "Forms":
        item, items = pd.factorize(rows["item"])
        values = np.full((rows["seed"].max() + 1, len(items), len(FORMS)), np.nan)
        values[rows["seed"], item, pd.Index(FORMS).get_indexer(rows["form"])] = rows[measure]
        return cls(values)

    @property
    def target(self) -> np.ndarray:
        return self.values[..., 0]

    @property
    def margins(self) -> np.ndarray:
        return self.values[..., :1] - self.values[..., 1:]

    @property
    def correct(self) -> np.ndarray:
        """The target strictly beats all four foils. An item that lacks a score is neither right nor wrong."""
        return np.where(np.isnan(self.values).any(-1), np.nan, (self.margins > 1e-9).all(-1))

    def quantity(self, name: str) -> np.ndarray:
        return self.correct if name == "accuracy" else self.target if name == "score" else self.margins.mean(-1)
