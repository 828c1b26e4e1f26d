"""A reared model's runs on each of its texts, with one way to test them whether they are a design or separate arms."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache

import numpy as np
import pandas as pd

from rearing.stats.estimates import Estimate, crossed, from_components, of_mean, welch
from rearing.stats.factorial import Factorial, Part
from rearing.study.data import Measurements, Model
from rearing.study.design import Design
from rearing.study.setup import PILOT


class Family(ABC):
    """Weights are over the family's terms, and values are (runs, items), with the runs of `models` in order."""

    is_pilot = False  # whether no edited run is there yet

    def __init__(self, role: str, models: Sequence[Model], edits: Sequence[str]) -> None:
        self.role, self.models, self.edits = role, models, edits
        self.scores = cache(self._scores)

    @abstractmethod
    def level(self, edit: str) -> np.ndarray:
        """Give the weights of the mean with this edit, or with none."""

    def effect(self, edit: str, on: Sequence[str] = (), off: Sequence[str] = ()) -> np.ndarray:
        return self.level(edit) - self.level("")

    def without(self, edit: str) -> np.ndarray:
        """Give the weights of the mean that this edit's effect starts from."""
        return self.level("")

    @abstractmethod
    def by_item(self, weights: np.ndarray, values: np.ndarray) -> np.ndarray: ...

    @abstractmethod
    def test(self, parts: Sequence[Part]) -> Estimate:
        """Test a sum of parts, each with items of its own."""

    @property
    def has_replicates(self) -> bool:
        return all(len(model.runs) > 1 for model in self.models)

    def has(self, suite: str) -> bool:
        return all(model.has(suite) for model in self.models)

    def _scores(self, suite: str) -> tuple[pd.DataFrame, np.ndarray]:
        """Read the first run's table, and only the surprisals of the rest, since all have the same rows."""
        first = self.models[0]
        rows = replace(first, folders=first.folders[:1]).scores(suite, first.bos("robust"))
        return rows, np.vstack([model.surprisals(suite) for model in self.models])


class Designed(Family):
    def __init__(self, model: Model, design: Design) -> None:
        super().__init__(model.role, [model], ["", *design.names])
        self.design, self.fit = design, Factorial(design.matrix(run.number or 0 for run in model.runs), design.looks)
        self._level = cache(lambda edit: design.mean([edit]) if edit else design.arm())
        self._effect = cache(design.effect)

    def level(self, edit: str) -> np.ndarray:
        return self._level(edit)

    def effect(self, edit: str, on: Sequence[str] = (), off: Sequence[str] = ()) -> np.ndarray:
        return self._effect(edit, tuple(on), tuple(off)) if edit else 0 * self.level("")

    def without(self, edit: str) -> np.ndarray:
        return self.level(edit) - self.effect(edit)

    def by_item(self, weights: np.ndarray, values: np.ndarray) -> np.ndarray:
        return self.fit.weights(weights) @ values

    def test(self, parts: Sequence[Part]) -> Estimate:
        return self.fit.test_of_sum(parts)


class Arms(Family):
    def __init__(self, role: str, arms: Mapping[str, Model], planned: Sequence[str] = ()) -> None:
        """Take the models by edit, with the unedited one under "". `planned` edits have no runs yet."""
        super().__init__(role, list(arms.values()), [*arms, *planned])
        self.is_pilot, self.ends = bool(planned), np.cumsum([len(model.runs) for model in self.models])[:-1]

    def level(self, edit: str) -> np.ndarray:
        return np.array([one == edit for one in self.edits[: len(self.models)]], float)

    def _weighted(self, weights: np.ndarray, values: np.ndarray) -> dict[int, np.ndarray]:
        return {arm: weights[arm] * some for arm, some in enumerate(np.split(values, self.ends)) if weights[arm]}

    def by_item(self, weights: np.ndarray, values: np.ndarray) -> np.ndarray:
        return np.sum([some.mean(0) for some in self._weighted(weights, values).values()], axis=0)

    def test(self, parts: Sequence[Part]) -> Estimate:
        tables = [self._weighted(*part) for part in parts]
        if len({tuple(run.seed for run in self.models[arm].runs) for some in tables for arm in some}) == 1:
            tables = [{0: np.sum(list(some.values()), axis=0)} for some in tables]  # paired by seed
        by_seed: dict[int, np.ndarray] = {}
        for arm, values in (entry for some in tables for entry in some.items()):
            by_seed[arm] = by_seed.get(arm, 0) + values.mean(1)
        over_items = [crossed(np.sum([v.mean(0) for v in some.values()], axis=0), *some.values())[0] for some in tables]
        over_seeds = [of_mean(means) for means in by_seed.values() if len(means) > 1]
        estimate = sum(means.mean() for means in by_seed.values())
        return from_components(estimate, [welch(some) for some in (over_items, over_seeds) if some])


def families(data: Measurements) -> Iterator[tuple[Family, dict[str, str]]]:
    """Yield each model that has edited texts, with the edit of each of its roles. A pilot stands in for a design."""
    setup, plain = data.setup, {model.role: model for model in data.models}
    for role in dict.fromkeys(text.of for text in setup.texts.values()):
        edits = {name: text.edit for name, text in setup.texts.items() if text.of == role}
        arms = {edits[one.role]: one for one in (*data.models, *data.arms) if one.role in edits}
        designed = next((model for model in data.designed if model.role == role), None)
        planned = list(filter(None, edits.values()))
        if designed and setup.design and len(designed.runs) == setup.design.runs:
            yield Designed(designed, setup.design), edits
        elif any(arms):
            yield Arms(role, arms), {name: edit for name, edit in edits.items() if edit in arms}
        elif pilot := plain.get(PILOT.format(role), plain.get(role)):
            yield Arms(role, {"": pilot}, planned), edits
