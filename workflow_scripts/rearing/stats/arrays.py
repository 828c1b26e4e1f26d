"""Which level of each factor each run of a design gets."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import combinations, count, product
from random import Random

import numpy as np

# The first rows of Plackett & Burman (1946). Each further row is the one before, turned by one place.
GENERATORS = {4: "++-", 12: "++-+++---+-", 20: "++--++++-+-+----++-"}
SWEEPS = 4
# The level of each of so many equally spaced looks at the data that keeps 5% over all of them (Pocock 1977).
ALPHA_AT_A_LOOK = {1: 0.05, 2: 0.0294, 3: 0.0221}

Level = tuple[int, int]  # a factor, and one of its levels. Level 0 is the unedited text.


@dataclass(frozen=True)
class Terms:
    """Lists what must be estimated: the mean, each level against level 0, and some interactions of two levels."""

    sizes: tuple[int, ...]  # of each factor
    interactions: tuple[tuple[Level, Level], ...] = ()

    @cached_property
    def levels(self) -> list[Level]:
        return [(factor, level) for factor, size in enumerate(self.sizes) for level in range(1, size)]

    @property
    def count(self) -> int:
        return 1 + len(self.levels) + len(self.interactions)

    @cached_property
    def left_out(self) -> list[tuple[Level, Level]]:
        """List the interactions that are taken to be nothing."""
        named = set(map(frozenset, self.interactions))
        pairs = combinations(self.levels, 2)
        return [pair for pair in pairs if pair[0][0] != pair[1][0] and frozenset(pair) not in named]

    def matrix(self, rows: np.ndarray) -> np.ndarray:
        """Give the design matrix (runs, terms), of 0 and 1."""
        products = indicators(rows, [one for one, _ in self.interactions]) * indicators(
            rows, [other for _, other in self.interactions]
        )
        return np.hstack([np.ones((len(rows), 1)), indicators(rows, self.levels), products])

    def can_be_tested(self, rows: np.ndarray) -> bool:
        return len(rows) > self.count and np.linalg.matrix_rank(self.matrix(rows)) == self.count


def indicators(rows: np.ndarray, levels: Sequence[Level]) -> np.ndarray:
    return (rows[:, [factor for factor, _ in levels]] == [level for _, level in levels]).astype(float)


def centred_products(rows: np.ndarray, pairs: Sequence[tuple[Level, Level]]) -> np.ndarray:
    """Give the part of each interaction that is no main effect, as (runs, pairs)."""
    ones, others = (indicators(rows, [pair[side] for pair in pairs]) for side in (0, 1))
    return (ones - ones.mean(0)) * (others - others.mean(0))


def orthogonal_array(runs: int) -> np.ndarray | None:
    """Build an array (runs, runs - 1) of 0 and 1. If it is a smaller one folded over, the fold's columns come first."""
    if generator := GENERATORS.get(runs):
        first = np.array([sign == "+" for sign in generator], int)
        return np.array([*(np.roll(first, turn) for turn in range(runs - 1)), 0 * first])
    if runs % 8 or (half := orthogonal_array(runs // 2)) is None:
        return None
    whole = np.hstack([np.ones((len(half), 1), int), half])
    return np.block([[whole, half], [1 - whole, half]])


def _faults(terms: Terms, rows: np.ndarray) -> tuple[int, float, float]:
    """Give the number of lost terms, the summed variance, and the bias that the interactions left out can cause.

    Rounded, so that each processor breaks ties alike.
    """
    if lost := terms.count - int(np.linalg.matrix_rank(terms.matrix(rows))):
        return lost, 0, 0
    columns = np.hstack([indicators(rows, terms.levels), centred_products(rows, terms.interactions)])
    columns -= columns.mean(0)
    inverse = np.linalg.inv(columns.T @ columns)
    aliases = inverse @ columns.T @ centred_products(rows, terms.left_out)
    return 0, round(inverse.trace(), 6), round((aliases**2).sum(), 6)


def _from_array(terms: Terms, array: np.ndarray) -> np.ndarray | None:
    """Give each factor as many columns as its levels have bits, and exchange columns while that helps."""
    bits = [(size - 1).bit_length() for size in terms.sizes]
    if sum(bits) > array.shape[1]:
        return None
    ends = np.cumsum(bits)

    def rows_of(order: list[int]) -> np.ndarray:
        codes = (array[:, order[end - some : end]] @ 2 ** np.arange(some) for some, end in zip(bits, ends, strict=True))
        return np.stack(list(codes), 1) % terms.sizes

    order = list(range(array.shape[1]))
    least = _faults(terms, rows_of(order))
    for _ in range(SWEEPS):
        before = least
        for slot, other in (pair for pair in combinations(range(len(order)), 2) if pair[0] < sum(bits)):
            tried = order.copy()
            tried[slot], tried[other] = order[other], order[slot]
            if (faults := _faults(terms, rows_of(tried))) < least:
                order, least = tried, faults
        if least == before:
            break
    # In a random order, so that no edit goes with the machine or the week in which a run is trained.
    draw = Random(len(array))
    return None if least[0] else rows_of(order)[np.argsort([draw.random() for _ in array])]


def _doubled(terms: Terms, rows: np.ndarray) -> np.ndarray:
    """Give the same runs, and then those again with all two-level factors turned, or one, or none."""
    two = [factor for factor, size in enumerate(terms.sizes) if size == 2]
    choices = [two, *([factor] for factor in two), []]
    folds = [np.vstack([rows, rows ^ np.isin(np.arange(len(terms.sizes)), turned)]) for turned in choices]
    return min(folds, key=lambda fold: (*_faults(terms, fold), -len(np.unique(fold, axis=0))))


@cache
def design_rows(terms: Terms, runs: int) -> np.ndarray | None:
    """Give the levels as (runs, factors), or None if no array of this size leaves a degree of freedom for error.

    A design of twice the runs begins with these, so doubling wastes none.
    """
    if runs <= terms.count or (array := orthogonal_array(runs)) is None:
        return None
    half = design_rows(terms, runs // 2)
    return _from_array(terms, array) if half is None else _doubled(terms, half)


def next_size(terms: Terms, runs: int) -> int:
    """Find the fewest runs, from these up, that a design can have."""
    return next(size for size in count(runs) if design_rows(terms, size) is not None)


def grown_rows(terms: Terms, joined: Sequence[int], runs: int) -> np.ndarray | None:
    """Give the rows of a design whose factors joined after so many runs, or None if the first ones had no design.

    Earlier rows stay as they were. Each later one takes the levels of the new factors that it can say most about.
    """

    def among(factors: int) -> Terms:
        pairs = tuple(pair for pair in terms.interactions if max(pair)[0] < factors)
        return Terms(terms.sizes[:factors], pairs)

    first, size = list(joined).count(0), min(filter(None, joined))
    if design_rows(among(first), size) is None:
        return None
    rows = np.zeros((runs, len(joined)), int)
    whole = design_rows(among(first), size * 2 ** (-(-runs // size) - 1).bit_length())
    assert whole is not None
    rows[:, :first] = whole[:runs]
    for number in range(size, runs):
        known = among(factors := sum(start <= number for start in joined))
        choices = np.array([[*rows[number, :first], *new] for new in product(*map(range, known.sizes[first:]))])
        so_far, tried = known.matrix(rows[:number]), known.matrix(choices)
        doubt = tried @ np.linalg.inv(so_far.T @ so_far + np.eye(known.count) / 100) * tried
        rows[number, :factors] = choices[doubt.sum(1).round(6).argmax()]
    return rows
