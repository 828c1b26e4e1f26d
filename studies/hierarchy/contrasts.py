"""Tests between conditions: the poster's regression, and comparisons of matrix verbs at matched linear distance."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from rearing.stats.estimates import Estimate, Units, mean_test, weighted_test
from rearing.stats.mixed import fit_mixed

SINGLE = ("bare", "ecm", "cp")
DOUBLE = ("double_ecm", "double_cp")
# The larger complement first.
PAIRS = (("ecm", "bare"), ("cp", "ecm"), ("cp", "bare"), ("double_ecm", "bare"), ("double_cp", "bare"))
# The VPs, TPs and CPs that the wh-word crosses below the matrix verb.
SIZES = {"bare": 1, "ecm": 2, "cp": 3, "double_ecm": 4, "double_cp": 6}
UNMATCHED = Estimate(flag="the design is not identified: the conditions share no linear distance")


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
    return fit_mixed("distance ~ condition + linear_distance", linked)[f"condition[T.{larger}]"]


def matched_verb_means(rows: pd.DataFrame, conditions: Sequence[str], outcome: str = "distance") -> pd.DataFrame:
    """Rows of condition and matrix verb, and a column for each seed.

    Only linear distances at which each condition occurs count, and each equally. Where the filter has emptied one of a
    verb's cells, its mean is adjusted by what that linear distance adds for the other verbs.
    """
    some = rows[rows["condition"].isin(conditions)].astype({outcome: float})
    some = some[some.groupby("linear_distance")["condition"].transform("nunique") == len(conditions)]
    cells = some.groupby(["condition", "matrix_verb", "seed", "linear_distance"])[outcome].mean().unstack()
    values, seen = cells.fillna(0).to_numpy(), cells.notna().to_numpy(float)
    shares = seen / seen.sum(1, keepdims=True)
    # Least squares of an effect for each row and one for each distance, with the rows' effects solved out.
    added = np.linalg.lstsq(np.diag(seen.sum(0)) - seen.T @ shares, values.sum(0) - values.sum(1) @ shares, 1e-9)[0]
    means = pd.Series((shares * (values - added)).sum(1), cells.index)
    return means.unstack("seed").dropna() if len(means) else pd.DataFrame()


def _weighted(rows: pd.DataFrame, weights: Mapping[str, float], outcome: str = "distance") -> Estimate:
    if (means := matched_verb_means(rows, list(weights), outcome)).empty:
        return UNMATCHED
    by_verb: dict[str, Units] = {condition: {} for condition in weights}
    for (condition, verb), values in zip(means.index, means.to_numpy(), strict=True):
        by_verb[condition][verb] = values
    return weighted_test([(weights[condition], verbs) for condition, verbs in by_verb.items()])


def matched_contrast(
    rows: pd.DataFrame, first: Sequence[str], second: Sequence[str], outcome: str = "distance"
) -> Estimate:
    return _weighted(rows, dict.fromkeys(first, 1 / len(first)) | dict.fromkeys(second, -1 / len(second)), outcome)


def size_slope(rows: pd.DataFrame) -> Estimate:
    """The distance that one more phrase adds, over all five conditions."""
    centred = np.array(list(SIZES.values())) - np.mean(list(SIZES.values()))
    return _weighted(rows, dict(zip(SIZES, centred / (centred @ centred), strict=True)))


def within_verbs(rows: pd.DataFrame, larger: str, smaller: str) -> Estimate:
    """Among the few matrix verbs that take both complements."""
    if (means := matched_verb_means(rows, [larger, smaller])).empty:
        return UNMATCHED
    return mean_test((means.loc[larger] - means.loc[smaller]).dropna().to_numpy().T)
