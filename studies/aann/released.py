"""The authors' own runs, from their means. Items cannot be resampled, so the run is the unit."""

from collections.abc import Iterator, Sequence
from functools import cache
from pathlib import Path

import numpy as np

from rearing.settings import read_yaml
from rearing.stats.estimates import Estimate, mean_test
from rearing.study.effects import Subject

from .measures import CHANCE, Comparison

RELEASED = Subject("released", "Misra & Mahowald’s networks", "reanalysed", 100_000_000)


@cache
def runs() -> dict[str, dict[str, np.ndarray]]:
    """By arm, each seed's `slor`, and its accuracy on each word order as a share."""
    return {
        arm: {key: np.array(values) / (1 if key == "slor" else 100) for key, values in means.items()}
        for arm, means in read_yaml(Path(__file__).with_name("published.yaml")).items()
    }


def their_mean(arm: str, key: str) -> float:
    """Their one random control stands beside both of ours."""
    values = runs().get(f"{arm}_large" if arm.endswith("random") else arm, {}).get(key)
    return np.nan if values is None else float(values.mean())


def released_tests(comparisons: Sequence[Comparison]) -> Iterator[tuple[str, str, Estimate]]:
    """Arms are paired by seed, as ours are."""
    for arm in ("unedited", "no_aann"):
        yield f"{arm} above chance", "accuracy by slor", mean_test(runs()[arm]["aann"] - CHANCE)
    for test, first, second, quantity, order in comparisons:
        if first in runs() and second in runs():
            one, other = ("aann", order) if quantity == "accuracy" else ("slor", "slor")
            yield test, f"{quantity} by slor", mean_test(runs()[first][one] - runs()[second][other])
