"""The parts that a contrast's mean is taken over: its foils, its paradigms, and the levels of its other factors."""

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from rearing.io.tables import column_key
from rearing.study.referee.measured import Measured
from rearing.suites.formula import Chain, Node, Reference, parse_formula, references
from rearing.suites.suite import PARADIGM

NO_FACTOR = re.compile(r"model|item|condition|region|region_number|role|bos|seed|opens_sentence|n_\w+|\w*surprisal")
FEWEST_ITEMS, MOST_LEVELS = 4, 100  # of a factor that the contrast does not name


class Selection(NamedTuple):
    mask: np.ndarray
    formula: str = ""


class Part(NamedTuple):
    label: str
    own: Selection
    rest: Selection


class Split(NamedTuple):
    parts: list[Part]
    are_foils: bool
    is_incidental: bool = False  # whether it only groups items, by a factor that the contrast does not name


def splits_of(measured: Measured) -> list[Split]:
    sentences, found, seen = measured.sentences, list(_of_a_formula(measured)), set()
    named = ["suite", PARADIGM, *map(column_key, measured.contrast.groups)]
    factors = [name for name in sentences if not NO_FACTOR.fullmatch(name) and name not in measured.compared]
    for factor in sorted(factors, key=lambda name: name not in named):
        codes, levels = pd.factorize(sentences[factor])
        if len(levels) < 2 or codes.tobytes() in seen:
            continue
        seen.add(codes.tobytes())
        if len(np.unique(measured.item * (len(levels) + 1) + codes + 1)) > len(measured.items):
            found += _within_items(measured, factor)
        elif factor in named or len(levels) <= min(MOST_LEVELS, len(measured.items) / FEWEST_ITEMS):
            parts = [Part(name, Selection(mask), Selection(~mask)) for name, mask in measured.masks([factor]).items()]
            found.append(Split(parts, factor == "foil", factor not in (*named, "foil")))
    is_explained = any(split.are_foils for split in found) or len(measured.compared) > 1
    return found if is_explained else [*found, *_within_items(measured, "condition")]


def _within_items(measured: Measured, factor: str) -> Iterator[Split]:
    """Split the cells that average over this factor. A cell that does not, such as the good sentence's, stays whole."""
    if not measured.compared:
        return
    cells = measured.sentences[factor].groupby([measured.item, measured.cell])
    averaged = (cells.transform("nunique") > 1).to_numpy()
    parts, is_crossed = [], True
    for name, mask in measured.masks([factor]).items():
        if (mask & averaged).any():
            touched = np.isin(measured.cell, measured.cell[mask & averaged])
            parts.append(Part(name, Selection(mask | ~touched), Selection(~mask | ~touched)))
            is_crossed &= bool(touched.all())
    if parts:
        # Of an interaction, a factor that crosses all cells gives its paradigms, such as the distances of a gap.
        yield Split(parts, are_foils=len(measured.compared) == 1 or not is_crossed)


def _of_a_formula(measured: Measured) -> Iterator[Split]:
    """Each comparison that must hold is a foil."""
    stated = {measured.contrast.formula}
    if measured.contrast.predictions:
        predictions = (measured.family.models[0].predictions(suite) for suite in measured.suites)
        stated = {" & ".join(f"[{one}]" for one in some) for each in predictions for some in each.values() if some}
    formula = stated.pop() if len(stated) == 1 else None
    if not formula or len(tests := list(_conjuncts(parse_formula(formula)))) < 2:
        return
    conditions = [list(dict.fromkeys(one.condition for one in references(parse_formula(test)))) for test in tests]
    shared, parts = set.intersection(*map(set, conditions)), []
    for place, test in enumerate(tests):
        label = " ".join(one for one in conditions[place] if one not in shared) or f"comparison {place + 1}"
        others = " & ".join(f"[{other}]" for other in tests[:place] + tests[place + 1 :])
        parts.append(Part(label, Selection(measured.everything, test), Selection(measured.everything, others)))
    yield Split(parts, are_foils=True)


def _conjuncts(node: Node) -> Iterator[str]:
    if isinstance(node, Chain) and {sign for sign, _ in node.rest} == {"&"}:
        for operand in (node.first, *(operand for _, operand in node.rest)):
            yield from _conjuncts(operand)
    else:
        yield _written(node)


def _written(node: Node) -> str:
    if isinstance(node, Reference):
        return f"({node.region or ('mean' if node.per_token else '*')};%{node.condition}%)"
    if isinstance(node, Chain):
        return f"[{_written(node.first)}{''.join(f' {sign} {_written(operand)}' for sign, operand in node.rest)}]"
    return np.format_float_positional(node)
