"""What trial-level ratings add: reliability, item-level correlations, and a test between classes."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from rearing.stats.correlation import pearson_test, split_half_reliability
from rearing.stats.estimates import Estimate
from rearing.stats.mixed import fit_mixed

from .drops import REFERENCE_CLASS, Drops

COLUMNS = ["stimuli", "statistic", "model", "estimate", "low", "high", "n"]


def rating_rows(trials: pd.DataFrame, kept: pd.DataFrame, drops: Mapping[str, Drops], stimuli: str) -> list[tuple]:
    """`kept` holds the trials on one suite, and `drops` each model's scores on it."""
    everyone, people = trials["participant"].nunique(), kept["participant"].nunique()
    cells = kept.pivot_table(index="participant", columns=["item", "voice"], values="rating")
    rows: list[tuple] = [
        (stimuli, "participants kept", "", people, np.nan, np.nan, everyone),
        (stimuli, "split-half reliability", "", split_half_reliability(cells.to_numpy()), np.nan, np.nan, people),
    ]
    means = kept.pivot_table(index="item", columns="voice", values="rating").reindex(columns=["active", "passive"])
    human = (means["active"] - means["passive"]).dropna()
    for label, model in drops.items():
        own = model.by_item.mean(axis=1).droplevel(["verb_class", "verb"])[human.index]
        rows.append((stimuli, "item-level r", label, *pearson_test(own.to_numpy(), human.to_numpy())[:3], len(human)))
    return rows


def class_difference(trials: pd.DataFrame, name: str = "Duration") -> Estimate:
    """A class's passive drop less the reference class's. The drop varies by participant, by verb and by frame."""
    rows = trials[trials["verb_class"].isin([name, REFERENCE_CLASS])]
    rows = rows.assign(
        active=(rows["voice"] == "active") - 0.5,
        tested=(rows["verb_class"] == name) - 0.5,
        sentence=rows["item"] + rows["voice"],
    )
    random = "(1 + active * tested || participant) + (1 + active || verb) + (1 + active || frame) + (1 | sentence)"
    return fit_mixed(f"score ~ active * tested + {random}", rows)["active:tested"]
