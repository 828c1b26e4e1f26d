"""Tests between conditions: the poster's regression, and comparisons of matrix verbs at matched linear distance."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from rearing.stats.estimates import Estimate, group_test
from rearing.stats.mixed import fit_linear

SINGLE = ("bare", "ecm", "cp")
DOUBLE = ("double_ecm", "double_cp")
# The larger complement first.
PAIRS = (("ecm", "bare"), ("cp", "ecm"), ("cp", "bare"), ("double_ecm", "bare"), ("double_cp", "bare"))


def regression(rows: pd.DataFrame, conditions: Sequence[str], larger: str, smaller: str) -> Estimate:
    """Distance on condition and linear distance, among the sentences whose tree links the wh-word and the verb."""
    linked = rows[rows["linked"] & rows["condition"].isin(conditions)]
    present = list(linked["condition"].unique())
    for condition in (larger, smaller):
        if condition not in present:
            return Estimate(flag=f"the filter leaves no sentence of the condition {condition}")
    linked = linked.assign(
        condition=pd.Categorical(linked["condition"], sorted(present, key=lambda name: name != smaller))
    )
    return fit_linear("distance ~ condition + linear_distance", linked)[f"condition[T.{larger}]"]


def matched_verb_means(rows: pd.DataFrame, conditions: Sequence[str], outcome: str = "distance") -> pd.DataFrame:
    """Rows of condition and matrix verb, and a column for each seed.

    Each mean gives equal weight to the linear distances at which each verb of each of these conditions occurs.
    """
    some = rows[rows["condition"].isin(conditions)].astype({outcome: float})
    cells = some.pivot_table(index=["condition", "matrix_verb", "seed"], columns="linear_distance", values=outcome)
    return cells.dropna(axis=1).mean(axis=1).dropna().unstack("seed")


def matched_contrast(
    rows: pd.DataFrame, first: Sequence[str], second: Sequence[str], outcome: str = "distance"
) -> Estimate:
    means = matched_verb_means(rows, [*first, *second], outcome)
    if means.empty:
        return Estimate(flag="the design is not identified: the conditions share no linear distance")

    def by_verb(conditions: Sequence[str]) -> dict[str, np.ndarray]:
        own = means[means.index.get_level_values("condition").isin(conditions)]
        return {verb: values.to_numpy() for verb, values in own.groupby("matrix_verb").mean().iterrows()}

    return group_test(by_verb(first), by_verb(second))
