"""What each edit of a design does to each of a study's contrasts. An effect is an average over the other edits."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations, product

import numpy as np
import pandas as pd

from rearing.stats.estimates import Estimate
from rearing.stats.factorial import Part
from rearing.stats.shares import of_two_shares
from rearing.study.contrasts import selected_rows, values_by_level
from rearing.study.data import Measurements, Model
from rearing.study.effects import Effects, Subject, subject_of
from rearing.study.referee import family
from rearing.study.referee.measured import Measured
from rearing.study.settings import BEYOND, BY_TOKEN, ELSEWHERE, ON_TARGETS, Contrast
from rearing.study.targets import ALL_OTHERS, ALL_TARGETS, TARGETS_OF, aimed_at

Test = tuple[Subject, str, Estimate]


class Designed:
    """One model's runs of the study's design."""

    def __init__(self, data: Measurements, model: Model) -> None:
        assert data.setup.design
        self.data, self.model, self.design = data, model, data.setup.design
        self.runs = family.Designed(model, self.design)
        self.fit = self.runs.fit
        self.who, self.labels = subject_of(model, ""), data.setup.edit_labels

    def _marked(self, result: Estimate) -> Estimate:
        """A look at a design that is partly done decides nothing."""
        done = len(self.model.runs)
        return result.flagged(f"{done} of {self.design.runs} runs") if done < self.design.runs else result

    def mean(self, weights: np.ndarray, values: np.ndarray, unit: str) -> Estimate:
        found = self._marked(self.fit.test(weights, values))
        estimate, low, high = np.clip(found[:3], 0, 1)
        return Estimate(estimate, low, high, flag=found.flag) if unit == "accuracy" else found

    def difference(self, parts: Sequence[Part], unit: str) -> Estimate:
        found = self._marked(self.fit.test_of_sum(parts))
        return of_two_shares(found, parts[0][1].shape[1]) if unit == "accuracy" else found

    def _arm(self, edit: str) -> Subject:
        if not edit:
            return self.who
        return self.who._replace(role=f"{self.who.role}.{edit}", label=f"{self.who.label}, {self.labels[edit]}")

    def _pair(self, one: str, other: str) -> Subject:
        first, second = self._arm(one), self._arm(other)
        return first._replace(role=f"{first.role} vs {second.role}", label=f"{first.label} less {second.label}")

    def _compared_edits(self) -> list[tuple[str, str]]:
        """The levels of one factor, and any two edits that a claim compares."""
        edits = {self._arm(edit).role: edit for edit in self.design.names}
        claimed = self.data.claims.pairs if self.data.claims else []
        pairs = [pair for factor in self.design.edits for pair in combinations(factor, 2)]
        pairs += [(edits[one], edits[other]) for one, other in claimed if one in edits and other in edits]
        return list({frozenset(pair): pair for pair in pairs}.values())

    def tests(self, test: str, values: np.ndarray, unit: str) -> Iterator[Test]:
        """Under the names that separate arms would have, so that one claims.yaml serves both."""
        design = self.design
        yield self.who, test, self.mean(design.arm(), values, unit)
        for edit in design.names:
            yield self._arm(edit), test, self.mean(design.mean([edit]), values, unit)
            effects = {test: design.effect(edit)}
            for other in design.partners(edit):
                present, absent = design.effect(edit, on=[other]), design.effect(edit, off=[other])
                effects |= {f"{test} with {other}": present, f"{test} without {other}": absent}
                effects[f"{test} by {other}"] = present - absent
            if design.partners(edit)[1:]:  # With one partner, `without` says the same.
                effects[f"{test} alone"] = design.arm(edit) - design.arm()
            for name, weights in effects.items():
                yield self._pair(edit, ""), name, self.difference([(weights, values)], unit)
        for one, other in self._compared_edits():
            weights = design.effect(one) - design.effect(other)
            yield self._pair(one, other), test, self.difference([(weights, values)], unit)

    def target_tests(self, name: str, contrast: Contrast, levels: dict[str, np.ndarray]) -> Iterator[Test]:
        unit, pooled = contrast.unit, dict[str, list[Part]]()
        for edit, aimed, own, rest in self._targets(name, contrast, levels):
            loss, pair = -self.design.effect(edit), self._pair("", edit)
            tests = {test: [(loss, some)] for test, some in ((ON_TARGETS, own), (ELSEWHERE, rest)) if some is not None}
            if own is not None and rest is not None:
                tests[BEYOND] = [(loss, own), (-loss, rest)]
            for test, parts in tests.items():
                yield pair, f"{name} {test}", self.difference(parts, unit)
                pooled.setdefault(test, []).extend(parts if aimed else [])
            for level in aimed if (bar := contrast.learned_above) is not None else ():
                if self.mean(self.design.mean(off=[edit]), levels[level], unit).estimate > (bar or 0):
                    left = self.mean(self.design.mean([edit]), levels[level], unit)
                    yield self.who, f"{name} left on {level} by {edit}", left
        edits = len(pooled.get(ON_TARGETS, ()))
        for test, parts in ((test, parts) for test, parts in pooled.items() if parts):
            yield self.who, f"{name} {test}", self.difference([(w / edits, values) for w, values in parts], unit)

    def _targets(
        self, name: str, contrast: Contrast, levels: dict[str, np.ndarray]
    ) -> Iterator[tuple[str, list[str], np.ndarray | None, np.ndarray | None]]:
        """Each edit, the levels that it is aimed at, their values, and the others' values."""
        names = pd.Index(list(levels))
        for edit in self.design.names:
            aimed = aimed_at(name, contrast, edit, names)
            own, rest = (
                np.hstack([levels[n] for n in names[side]]) if side.any() else None for side in (aimed, ~aimed)
            )
            yield edit, list(names[aimed]), own, rest

    def _values(self, name: str, contrast: Contrast) -> tuple[np.ndarray, dict[str, np.ndarray]]:
        """Measure all runs at once. The first also goes the plain way, which reports any mistake in the contrast."""
        first = replace(self.model, folders=self.model.folders[:1])
        plain = values_by_level(name, contrast, first, selected_rows(name, contrast, first))
        if contrast.measure not in BY_TOKEN:
            measured = Measured(name, contrast, self.runs)
            whole = measured.uncentred(measured.everything)
            if whole.shape[1] == plain[0].shape[1]:  # Otherwise a later run lacks a score.
                return whole, {level: measured.uncentred(measured.levels[level]) for level in plain[1]}
        return values_by_level(name, contrast, self.model, selected_rows(name, contrast, self.model))

    def add(self, name: str, contrast: Contrast, choice: str, effects: Effects) -> Iterator[tuple[str, tuple]]:
        """Add the contrast's tests to `effects`, and give the rows of the other tables, each with its table's name."""
        whole, levels = self._values(name, contrast)
        measures = {name: whole} | {f"{name} {level}": some for level, some in levels.items() if not contrast.targets}
        tests = [test for measure, values in measures.items() for test in self.tests(measure, values, contrast.unit)]
        tests += self.target_tests(name, contrast, levels) if contrast.targets else []
        for subject, test, result in tests:
            effects.add("robust", contrast.suite, subject, test, contrast.unit, result, choice=choice)
        if choice:
            return
        for measure, values in measures.items():
            yield from self._measure_rows(name, contrast, measure, values, self._claimed(measure))
        for edit, aimed, own, rest in self._targets(name, contrast, levels) if contrast.targets else ():
            if own is not None:
                about = product((self._pair(edit, "").role, self.who.role), (ON_TARGETS, BEYOND))
                claimed = {edit for role, test in about if self._is_claimed(role, f"{name} {test}")}
                yield from self._measure_rows(name, contrast, f"{name} on targets of {edit}", own, claimed, edit)
            for level, some in {ALL_TARGETS: own, ALL_OTHERS: rest, **levels}.items():
                if some is not None:
                    place = (name, self.who.label, edit, self.labels[edit], level, level in (ALL_TARGETS, *aimed))
                    change = self.difference([(self.runs.effect(edit), some)], contrast.unit)
                    yield "targets", (*place, contrast.unit, *self._off_and_on(edit, some), *change[:3])

    def point_in_training(self, name: str, contrast: Contrast) -> Iterator[tuple[str, tuple]]:
        """Give the rows of the learning curves for these runs, which are all finished or all at one snapshot."""
        design, unit, words = self.design, contrast.unit, self.model.words_seen
        whole, levels = self._values(name, contrast)
        for edit, weights in {"": design.arm(), **{edit: design.mean([edit]) for edit in design.names}}.items():
            yield "learning", (name, self._arm(edit).label, unit, words, *self.mean(weights, whole, unit)[:3])
        measures = {name: whole} | {f"{name} {level}": some for level, some in levels.items() if not contrast.targets}
        cells = [(measure, edit, values) for measure, values in measures.items() for edit in design.names]
        for edit, _, own, _ in self._targets(name, contrast, levels) if contrast.targets else ():
            cells += [] if own is None else [(f"{name} on targets of {edit}", edit, own)]
        for measure, edit, values in cells:
            place = (measure, self.who.label, edit, self.labels[edit], unit, self.model.run.snapshot, words)
            change = self.difference([(design.effect(edit), values)], unit)
            yield "design_learning", (*place, *self._off_and_on(edit, values), *change)

    def _off_and_on(self, edit: str, values: np.ndarray) -> list[float]:
        means = (self.runs.without(edit), self.runs.level(edit))
        return [self.fit.weights(weights) @ values.mean(1) for weights in means]

    def _is_claimed(self, role: str, test: str) -> bool:
        return bool(self.data.claims and self.data.claims.served_by(role, test))

    def _claimed(self, test: str) -> set[str]:
        """The edits whose effect on this test some claim is about."""
        return {edit for edit in self.design.names if self._is_claimed(self._pair(edit, "").role, test)}

    def _measure_rows(
        self, name: str, contrast: Contrast, measure: str, values: np.ndarray, claimed: set[str], target_of: str = ""
    ) -> Iterator[tuple[str, tuple]]:
        design, label, unit, doses = self.design, self.who.label, contrast.unit, self.data.setup.doses
        variance, freedom = self.fit.run_variance(values)
        part = measure.removeprefix(name)
        yield (
            "variances",
            (measure, label, self.model.run.model, contrast.definition + part, unit, variance**0.5, freedom),
        )
        for run, mean in zip(self.model.runs, values.mean(1), strict=True):
            yield "runs", (measure, label, run.number, run.seed, " ".join(design.edits_of(run.levels)), unit, mean)
        title = contrast.label or name.replace("_", " ")
        title += f"{TARGETS_OF}{self.labels[target_of]}" if target_of else part and f":{part.replace('_', ' ')}"
        series = set()
        for edit in design.names:
            change = self.difference([(design.effect(edit), values)], unit)
            about = (edit, self.labels[edit], edit in claimed, edit in self.data.setup.controls, unit)
            yield "design", (measure, title, label, *about, *change)
            if (dose := doses.get(edit)) and not contrast.targets:
                points = {dose.amount: design.mean([edit])}
                if dose.unedited is not None and dose.of not in series:
                    points[dose.unedited] = design.mean(off=[edit])
                series.add(dose.of)
                for amount, weights in points.items():
                    found = self.mean(weights, values, unit)
                    yield "doses", (measure, label, dose.label, dose.unit, amount, unit, *found[:3])
