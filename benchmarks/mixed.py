"""`rearing.lmer` on large designs. Each is fitted in a process of its own, so that the peak of memory is its own."""

from functools import partial

import numpy as np
import pandas as pd

import rearing
from benchmarks.timing import alone, seconds

CROSSED = "y ~ x + (1 + x | participant) + (1 + x | item)"
DESIGNS = {
    "67,000 groups of two": ("y ~ x + (1 | participant)", 67_000, 2, 2),
    "100,000 trials of 1,000 participants on 100 items, with crossed slopes": (CROSSED, 1000, 100, 100),
    "The same, each on 100 of 400 items": (CROSSED, 1000, 400, 100),
}


def fit(formula: str, participants: int, items: int, trials_each: int) -> float:
    random = np.random.default_rng(0)
    participant = np.repeat(np.arange(participants), trials_each)
    item = random.permuted(np.tile(np.arange(items), (participants, 1)), axis=1)[:, :trials_each].ravel()
    x = random.normal(size=len(item))
    effects = random.normal(size=(participants, 2))[participant] + random.normal(size=(items, 2))[item]
    y = effects[:, 0] + 0.3 * effects[:, 1] * x + random.normal(size=len(item))
    trials = pd.DataFrame({"participant": participant, "item": item, "x": x, "y": y})
    return seconds(lambda: rearing.lmer(formula, trials))


def main() -> None:
    for title, design in DESIGNS.items():
        taken, megabytes = alone(partial(fit, *design))
        print(f"{title}: {taken:.1f} s, {megabytes:,.0f} MB", flush=True)
