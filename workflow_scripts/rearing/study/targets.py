"""What each edit costs on the levels that it is aimed at, and on the rest. The run is the unit, and items are fixed."""

from collections.abc import Iterator, Mapping
from fnmatch import fnmatchcase
from itertools import combinations
from typing import NamedTuple

import numpy as np
import pandas as pd

from rearing.errors import RearingError, suggest
from rearing.stats.estimates import Estimate, clustered_test, mean_test, model_test, welch_test
from rearing.study.effects import Subject
from rearing.study.settings import BEYOND, ELSEWHERE, ON_TARGETS, Contrast

ALL_TARGETS, ALL_OTHERS = "(its targets)", "(the rest)"
TARGETS_OF = ": targets of "  # in the title of a measure that holds those of one edit alone


class Family(NamedTuple):
    """A model and its arms."""

    subject: Subject
    means: dict[str, pd.DataFrame]  # seeds by levels, for each edit, and under "" for none


def aimed_at(name: str, contrast: Contrast, edit: str, levels: pd.Index) -> np.ndarray:
    chosen = np.zeros(len(levels), bool)
    for pattern in contrast.targets.get(edit, ()):
        if not any(fitting := [fnmatchcase(level, pattern) for level in levels]):
            where = f"The contrast {name}, under targets.{edit},"
            raise RearingError(f"{where} finds no {contrast.by[0]} {pattern!r}. {suggest(pattern, levels)}")
        chosen |= fitting
    return chosen


class Targets:
    def __init__(self, name: str, contrast: Contrast, labels: Mapping[str, str]) -> None:
        self.name, self.contrast, self.labels = name, contrast, labels

    def _arms(self, family: Family) -> Iterator[tuple[str, np.ndarray, np.ndarray, np.ndarray]]:
        """Each edit, the (seeds, levels) without it and with it, and which levels are its targets."""
        unedited = family.means[""]
        for edit, edited in ((edit, table) for edit, table in family.means.items() if edit):
            aimed = aimed_at(self.name, self.contrast, edit, unedited.columns)
            yield edit, unedited.to_numpy(), edited[unedited.columns].to_numpy(), aimed

    def tests(self, families: list[Family]) -> Iterator[tuple[Subject, str, Estimate]]:
        for family in families:
            yield from self._of_one(family)
        for second, first in combinations(families, 2):
            if (one := first.subject).evidence == (other := second.subject).evidence:
                pair = Subject(f"{one.role} vs {other.role}", f"{one.label} less {other.label}", one.evidence)
                ones, others = first.means[""], second.means[""][first.means[""].columns]
                yield pair, f"{self.name} over {self.contrast.by[0]}", model_test(ones.to_numpy(), others.to_numpy())

    def _of_one(self, family: Family) -> Iterator[tuple[Subject, str, Estimate]]:
        who, levels, arms = family.subject, family.means[""].columns, list(self._arms(family))
        for test, side in ((ON_TARGETS, True), (ELSEWHERE, False)):
            losses = []
            for edit, before, after, aimed in (arm for arm in arms if (arm[3] == side).any()):
                one, other = before[:, aimed == side], after[:, aimed == side]
                pair = who._replace(role=f"{who.role} vs {who.role}.{edit}", label=f"{who.label}, {self._label(edit)}")
                yield pair, f"{self.name} {test}", welch_test(one.mean(1), other.mean(1))
                losses += [one - other] if aimed.any() else []
            if losses:
                pooled = clustered_test(losses)
                yield who, f"{self.name} {test}", pooled if len(losses[0]) > 1 else pooled.flagged("one seed an arm")
        for edit, before, after, aimed in (arm for arm in arms if arm[3].any() and not arm[3].all()):
            one, other = (runs[:, aimed].mean(1) - runs[:, ~aimed].mean(1) for runs in (before, after))
            pair = who._replace(role=f"{who.role} vs {who.role}.{edit}", label=f"{who.label}, {self._label(edit)}")
            yield pair, f"{self.name} {BEYOND}", welch_test(one, other)
        for edit, before, after, aimed in arms if (bar := self.contrast.learned_above) is not None else ():
            for place in np.flatnonzero(aimed & (before.mean(0) > bar)):
                yield who, f"{self.name} left on {levels[place]} by {edit}", mean_test(after[:, place])

    def _label(self, edit: str) -> str:
        return self.labels.get(edit, edit)

    def rows(self, family: Family) -> Iterator[tuple]:
        """For each edit and level, and for its targets and the rest as wholes: the change that the edit makes."""
        levels = family.means[""].columns
        for edit, before, after, aimed in self._arms(family):
            groups = {ALL_TARGETS: aimed, ALL_OTHERS: ~aimed} | {level: levels == level for level in levels}
            for level, chosen in ((level, chosen) for level, chosen in groups.items() if chosen.any()):
                one, other = before[:, chosen].mean(1), after[:, chosen].mean(1)
                place = (self.name, family.subject.label, edit, self._label(edit), level, bool(aimed[chosen].all()))
                yield (*place, self.contrast.unit, one.mean(), other.mean(), *welch_test(other, one)[:3])
