"""What a bit of surprisal costs a reader, and how much better held-out times are predicted with it.

Words of one text are not independent, so a whole item, such as a story, is what is left out and resampled.
"""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from rearing.stats.estimates import Estimate, from_components, mean_test
from rearing.stats.mixed import without_aliased
from rearing.study.human import CELL, SPILLOVER, with_openings

FOLDS = 10
GAIN, TOTAL = "held-out gain", "total"
SURPRISALS, LENGTHS, FREQUENCIES = (
    [name, *(f"{name}_back_{back}" for back in SPILLOVER)] for name in ("surprisal", "length", "frequency")
)
PLACES = ["position", "is_first", "is_second"]
FULL = "full"
FITS = {
    "alone": (SURPRISALS[:1], []),
    "without frequency": (SURPRISALS, [*LENGTHS, *PLACES]),
    FULL: (SURPRISALS, [*LENGTHS, *FREQUENCIES, *PLACES]),
}


def by_region(trials: pd.DataFrame, skip_first: int) -> pd.DataFrame:
    """Each region's mean time, once each participant's own pace is taken out."""
    trials = with_openings(trials[trials["position"] > skip_first]).dropna(subset=SURPRISALS)
    pace = trials.groupby("participant")["value"].transform("mean") - trials["value"].mean()
    columns = [*SURPRISALS, *FITS[FULL][1], "value"]
    return trials.assign(value=trials["value"] - pace).groupby(CELL, sort=False)[columns].mean().reset_index()


def _matrix(regions: pd.DataFrame, terms: list[str]) -> np.ndarray:
    return np.column_stack([np.ones(len(regions)), regions[terms].to_numpy(float)])


def _slopes(x: np.ndarray, y: np.ndarray, items: list[np.ndarray]) -> tuple[np.ndarray, np.ndarray]:
    """Least squares, and the same with each item left out."""
    squares, products = x.T @ x, x.T @ y
    without = [np.linalg.lstsq(squares - x[rows].T @ x[rows], products - x[rows].T @ y[rows])[0] for rows in items]
    return np.linalg.lstsq(x, y)[0], np.array(without)


def _heldout_likelihood(x: np.ndarray, y: np.ndarray, fold: np.ndarray) -> np.ndarray:
    """Of each observation, in nats, under a normal model that was fitted to the other folds."""
    found = np.zeros(len(y))
    for held in (fold == one for one in np.unique(fold)):
        errors = y - x @ np.linalg.lstsq(x[~held], y[~held])[0]
        variance = (errors[~held] ** 2).mean()
        found[held] = -(np.log(2 * np.pi * variance) + errors[held] ** 2 / variance) / 2
    return found


def reading_time_fits(regions: pd.DataFrame) -> Iterator[tuple[str, str, Estimate]]:
    """Fit, term and estimate. A slope is in the response's unit for each bit, and the gain in nats for each region."""
    if regions.empty:
        return
    item, y = regions.groupby(["suite", "item"]).ngroup().to_numpy(), regions["value"].to_numpy()
    items = list(pd.Series(item).groupby(item).indices.values())
    for fit, (wanted, covariates) in FITS.items():
        controls = without_aliased(covariates, regions)
        terms = without_aliased([*controls, *wanted], regions)
        if "surprisal" not in terms or len(regions) <= 2 * (len(terms) + 1):
            continue
        slopes, without = _slopes(x := _matrix(regions, terms), y, items)
        parts = {term: [1 + terms.index(term)] for term in wanted if term in terms}
        parts |= {TOTAL: [place for (place,) in parts.values()]} if wanted[1:] else {}
        for term, places in parts.items():
            variance = (len(items) - 1) * without[:, places].sum(1).var()  # the jackknife's
            yield fit, term, from_components(slopes[places].sum(), [(variance, len(items) - 1)])
        if items[1:]:
            ours, baseline = (_heldout_likelihood(one, y, item % FOLDS) for one in (x, _matrix(regions, controls)))
            gain, sizes = ours - baseline, np.bincount(item)
            yield fit, GAIN, mean_test(gain.mean() + (np.bincount(item, gain) - gain.mean() * sizes) / sizes.mean())
