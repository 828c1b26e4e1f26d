"""Attention checks: who rated too many fillers on the wrong side of the scale."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from rearing.errors import RearingError
from rearing.study.settings import HumanData

ATTENTION = {"acceptable": 1, "unacceptable": -1}  # the side of the midpoint on which a filler belongs
MOST_ERRORS = 15  # Leong & Linzen's
STRAY_TIMES = 5  # A rating so far beyond the rest is a code, such as 99 for a missing one.
SLIDER = (0, 100)


class Checked(NamedTuple):
    excluded: list[str]  # participants
    rule: str = ""  # in words, if there are fillers


def _ends(ratings: pd.Series) -> tuple[float, float]:
    """Read a scale from its ratings. People may leave a slider's ends unused, or the 1 of a numbered scale."""
    low, high = ratings.min(), ratings.max()
    return SLIDER if SLIDER[0] <= low and SLIDER[1] / 2 < high <= SLIDER[1] else (min(low, 1), high)


def check_attention(trials: pd.DataFrame, human: HumanData) -> Checked:
    file, fillers = human.path or human.source, trials[trials["attention"] != ""]
    worst, best = human.scale or _ends(trials["value"])
    if human.scale and len(outside := trials[~trials["value"].between(*sorted(human.scale))]):
        raise RearingError(
            f"{file}: participant {outside['participant'].iloc[0]} gives {outside['value'].iloc[0]:g}, and human.scale "
            f"runs from {worst:g} to {best:g}. Leave the cell of a missing response empty."
        )
    if fillers.empty:
        return Checked([])
    usual = max(trials["value"].abs().quantile(0.9), 1)
    if not human.scale and len(stray := trials[trials["value"].abs() > STRAY_TIMES * usual]):
        raise RearingError(
            f"{file}: participant {stray['participant'].iloc[0]} gives {stray['value'].iloc[0]:g}, and nearly all "
            f"ratings are within {usual:g}. Leave the cell of a missing response empty, or give human.scale."
        )
    midpoint = (worst + best) / 2 if human.midpoint is None else human.midpoint
    wrong = (fillers["value"] - midpoint) * np.sign(best - worst) * fillers["attention"].map(ATTENTION) < 0
    if human.scale is None and human.midpoint is None:
        _require_a_plausible_scale(file, wrong.groupby(fillers["attention"]).mean(), worst, best)
    counts = wrong.groupby(fillers["participant"], sort=False).agg(["sum", "size"])
    limits = human.max_errors or np.ceil(counts["size"] / 2).clip(upper=MOST_ERRORS)
    errors = human.max_errors or f"half of their fillers, or {MOST_ERRORS},"
    rule = f"To fail is to put {errors} on the wrong side of {midpoint:g}, on a `scale` from {worst:g} to {best:g}."
    return Checked(list(counts.index[counts["sum"] >= limits]), rule)


def refuse_idle_checks(trials: pd.DataFrame, human: HumanData) -> None:
    """Refuse a `midpoint` or a `max_errors` that does not fit these responses."""
    file, fillers = human.path or human.source, trials[trials["attention"] != ""]
    for key in (key for key in ("midpoint", "max_errors") if fillers.empty and getattr(human, key) is not None):
        raise RearingError(
            f"{file} has no filler, so human.{key} would have no effect. Mark each `acceptable` or `unacceptable` in "
            "a column `attention`."
        )
    low, high = sorted(human.scale or _ends(trials["value"]))
    if human.midpoint is not None and not low < human.midpoint < high:
        raise RearingError(f"{file}: human.midpoint is {human.midpoint:g}, and ratings run from {low:g} to {high:g}.")
    if human.max_errors and human.max_errors > (most := fillers["participant"].value_counts().max()):
        raise RearingError(
            f"{file}: human.max_errors is {human.max_errors}, and no participant rated more than {most} fillers, so "
            "it could exclude nobody."
        )


def _require_a_plausible_scale(file: object, share_wrong: pd.Series, worst: float, best: float) -> None:
    """If most ratings of one kind of filler seem wrong, the scale is reversed, or a stray number has stretched it."""
    if share_wrong.max() > 0.5:
        raise RearingError(
            f"{file}: the ratings seem to run from {worst:g} to {best:g}, and by that {share_wrong.max():.0%} of the "
            f"{share_wrong.idxmax()} fillers are rated wrongly. Give the worst rating and the best under `human`, as "
            "in `scale: [1, 7]`, or `scale: [7, 1]` if 1 is the best."
        )
