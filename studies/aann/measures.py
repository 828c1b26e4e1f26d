"""Log-probability and SLOR of a phrase, in nats a token, and what follows from them for an item."""

from typing import NamedTuple

import numpy as np

from rearing.study.contrasts import ItemValues

FOILS = ("order_swap", "no_article", "no_modifier", "no_numeral")  # the contrasts of study.yaml
UNEDITED = "unedited"
CHANCE = 1 / (1 + len(FOILS))


class Comparison(NamedTuple):
    test: str
    first: str
    second: str
    quantity: str  # accuracy, or the target's score
    second_order: str = "aann"

    def quantities(self, analysis: str) -> list[str]:
        """The first decides. Robustly, the margin over the foils replaces the score."""
        return [self.quantity] if self.quantity == "accuracy" or analysis == "published" else ["margin", "score"]


class Forms(NamedTuple):
    target: np.ndarray  # its score, as (seeds, items)
    margins: np.ndarray  # its lead, as (seeds, items, foils)

    @property
    def correct(self) -> np.ndarray:
        """The target strictly beats all four foils. An item that lacks a score is neither right nor wrong."""
        return np.where(np.isnan(self.margins).any(-1), np.nan, (self.margins > 1e-9).all(-1))

    def quantity(self, name: str) -> np.ndarray:
        return self.correct if name == "accuracy" else self.target if name == "score" else self.margins.mean(-1)


Scored = dict[tuple[str, str], Forms]  # by word order and measure


def forms_by_state(scores: ItemValues) -> dict[str, Scored]:
    """Split the contrasts by the state of the prefix. SLOR comes first, where the model's corpus is known."""
    measures, found = ["slor"] * ("unigram_surprisal" in scores.rows) + ["logprob"], dict[str, Scored]()
    margins = {one: np.stack([scores.values(foil, one).T for foil in FOILS], -1) for one in measures}
    targets = {one: -scores.cells(FOILS[0], one)["target"] for one in measures}
    for (state, order), items in sorted(targets["logprob"].groupby(["prefix_state", "order"]).indices.items()):
        for one in measures:
            found.setdefault(state, {})[order, one] = Forms(targets[one].to_numpy().T[:, items], margins[one][:, items])
    return found
