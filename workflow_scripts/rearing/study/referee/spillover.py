"""Spillover: what an edit does on the other suites that were scored. It is exploratory, and decides nothing."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from rearing.io.tables import column_key
from rearing.stats.estimates import ALPHA, holm
from rearing.stats.shares import of_two_shares
from rearing.study.referee.family import Family
from rearing.study.referee.measured import Measured
from rearing.study.referee.outcome import NOTED, PASSED, SPILLOVER, Detail, Outcome, shown, some_of
from rearing.study.referee.question import Question
from rearing.study.settings import Contrast
from rearing.suites.formula import parse_formula, references
from rearing.suites.suite import PAIR, PARADIGM

COLUMNS = ["model", "edit", "label", "suite", "test", "measure", "unedited", "edited", "estimate", "low", "high", "p"]
LISTED = [*COLUMNS, "p_adjusted", "searched", "evidence"]
ALWAYS_LISTED = 3
MOST_CONDITIONS = 200


def _for_another_suite(ours: Measured, suite: str) -> Contrast | None:
    """Carry a contrast over to a suite that has its conditions. Without its regions, it takes the whole sentence."""
    contrast, rows = ours.contrast, ours.family.scores(suite)[0]
    needed: dict[str, Iterable[str]] = dict(contrast.factors)
    if contrast.formula:
        needed["condition"] = {one.condition for one in references(parse_formula(contrast.formula))}

    def has(factor: str, levels: Iterable[str]) -> bool:
        return factor in rows and set(levels) <= set(rows[factor].unique())

    if not needed or not all(has(*one) for one in needed.items()):
        return None
    regions, own = (list(map(column_key, some["region"].unique())) for some in (rows, ours.rows))
    has_regions = set(map(column_key, contrast.regions)) <= set(regions)
    if contrast.formula and (regions != own or contrast.measure != "bits"):
        return None
    if not has_regions and contrast.pair and rows["condition"].nunique() > 2:
        return None  # Two conditions of a larger design differ in more than the critical words.
    # Any minimal pair is good and bad, so those names alone do not say that it tests the same.
    is_a_benchmark = PARADIGM in rows and rows[PARADIGM].nunique() > 1
    if contrast.pair == PAIR and (is_a_benchmark or not (has_regions if contrast.regions else regions == own)):
        return None
    return contrast.but(
        suite=suite,
        measure="bits",
        regions=contrast.regions if has_regions else [],
        where={factor: some for factor, some in contrast.narrowed_to.items() if has(column_key(factor), some)},
        by=[factor for factor in contrast.by if column_key(factor) in rows],
    )


def like(ours: Measured, suites: Iterable[str]) -> list[Measured]:
    """Measure the same contrast on each other suite that tests the same thing."""
    contrasts = (_for_another_suite(ours, one) for one in suites if one not in ours.suites and ours.family.has(one))
    return [Measured(ours.name, contrast, ours.family) for contrast in contrasts if contrast]


def _can_compare_sizes(question: Question, other: Question) -> bool:
    ours, theirs = question.measured.contrast, other.measured.contrast
    has_like_regions = ours.regions == theirs.regions or len(ours.interaction) > 1
    return ours.unit == theirs.unit and has_like_regions and ours.pair != PAIR


def _differs(question: Question, other: Question) -> float:
    """Give the p of a difference between the two. Where their sizes cannot be compared, only the sign counts."""
    if _can_compare_sizes(question, other):
        return question.tested([*other.parts(), *((-weights, values) for weights, values in question.parts())]).p
    return other.found.p if question.found.low > 0 > other.found.estimate else np.nan


def _way(question: Question, other: Question) -> str:
    """Say how an effect on another suite differs, once a test has shown that it does."""
    ours, theirs = question.found, other.found
    if not _can_compare_sizes(question, other) or (ours.estimate * theirs.estimate < 0 < theirs.low * theirs.high):
        return "reversed"
    return "smaller" if abs(theirs.estimate) < abs(ours.estimate) else "larger"


def check_spillover(question: Question, others: list[Measured]) -> Outcome:
    asked = [one for other in others if (one := replace(question, measured=other)).parts()]
    if not asked:
        return Outcome(SPILLOVER, PASSED, "")
    details, said = [], []
    for one in asked:
        name = one.measured.contrast.suite
        name += " (whole sentence)" * (one.measured.contrast.regions != question.measured.contrast.regions)
        details.append(Detail(name + f" (in {one.unit})" * (one.unit != question.unit), one.found))
        said.append(f"{name}, {shown(one.found, one.unit)}")
    finding = f"On the other suites with these conditions it is: {'; '.join(said)}."
    differ = holm(np.array([_differs(question, one) for one in asked], float)) < ALPHA
    if not (odd := [one for one, does in zip(asked, differ, strict=True) if does]):
        return Outcome(SPILLOVER, PASSED, finding, "", details)
    suites, ways = [one.measured.contrast.suite for one in odd], {_way(question, one) for one in odd}
    how = f"is {min(ways)}" if len(ways) == 1 else "differs in size" + " or sign" * ("reversed" in ways)
    some = "each" if len(odd) == len(asked) else len(odd)
    which = f"{some} of the {len(asked)} other suites" if odd[1:] else f"the suite {suites[0]}"
    caveat = f"The effect {how} on {which} with these conditions."
    return Outcome(SPILLOVER, NOTED, f"{finding} It differs on {some_of(suites)}.", "", details, caveat)


def _measures(family: Family, suite: str) -> Iterator[tuple[str, str, np.ndarray]]:
    """Yield each paradigm's accuracy, if it has predictions, and each condition's bits less its item's others'."""
    measured = Measured(suite, Contrast(suite=suite, predictions=True), family)
    sentences, stated = measured.sentences, family.models[0].predictions(suite)
    paradigms = measured.masks([PARADIGM]) if PARADIGM in sentences else {suite: measured.everything}
    codes, conditions = pd.factorize(sentences["condition"])
    sizes = measured.sizes[measured.item]
    costs = {}
    for code, condition in list(enumerate(conditions))[len(conditions) == 2 : MOST_CONDITIONS]:
        has_it = np.bincount(measured.item, (codes == code) & (sizes > 1), len(measured.items)) > 0
        weights = np.where(codes == code, 1, -1 / np.maximum(sizes - 1, 1))
        others = conditions[0] if len(conditions) == 2 else "the other conditions"
        costs[f"{condition} less {others}"] = has_it, measured.weighted(weights)
    for paradigm, mask in paradigms.items():
        if stated.get(paradigm):
            yield paradigm, "accuracy", measured.uncentred(mask)
        inside = np.bincount(measured.item, mask, len(measured.items)) > 0
        for name, (has_it, values) in costs.items():
            some = values[:, inside & has_it]
            yield f"{paradigm}: {name}" if len(paradigms) > 1 else name, "bits", some[:, ~np.isnan(some).any(0)]


def search(family: Family, suites: Iterable[str], labels: dict[str, str]) -> pd.DataFrame:
    """List each edit's effects that survive Holm's correction over the whole search, and at least its largest few."""
    rows, edits = [], list(filter(None, family.edits))
    for suite in filter(family.has, suites):
        for test, unit, values in (one for one in _measures(family, suite) if one[2].shape[1] > 1):
            means = values.mean(1, keepdims=True)
            for edit in edits:
                found = family.test([(family.effect(edit), values)])
                found = of_two_shares(found, values.shape[1]) if unit == "accuracy" else found
                before = family.by_item(family.without(edit), means).item()
                place = (family.models[0].label, edit, labels[edit], suite, test, unit)
                rows.append((*place, before, before + found.estimate, *found[:4]))
    table = pd.DataFrame(rows, columns=COLUMNS).astype({"estimate": float, "p": float})
    table = table.assign(p_adjusted=holm(table["p"].to_numpy()), searched=len(table), evidence="exploratory")
    keys = {"order": table["edit"].map(edits.index), "unsure": ~(table["p_adjusted"] < ALPHA)}
    ranked = table.assign(**keys, size=-table["estimate"].abs().round(9))
    ranked = ranked.sort_values(["order", "measure", "unsure", "size"], kind="stable")
    is_listed = ~ranked["unsure"] | (ranked.groupby(["edit", "measure"]).cumcount() < ALWAYS_LISTED)
    return ranked.loc[is_listed, LISTED]
