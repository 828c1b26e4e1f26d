"""A factorial design: which edits each run gets, and what its runs can tell apart."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import product
from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import BeforeValidator, Field, NonNegativeInt, PositiveInt

from rearing.edits.doses import Dose, dosed_names
from rearing.errors import RearingError
from rearing.settings import Name, Settings, require
from rearing.stats.arrays import Level, Terms, centred_products, design_rows, grown_rows, next_size

MOST_RUNS = 640
NOTABLE_ALIAS = 0.01

Factor = Annotated[
    list[Name], BeforeValidator(lambda one: one if isinstance(one, list) else [one]), Field(min_length=1)
]


class Design(Settings):
    edits: list[Factor] = Field(min_length=1)  # The edits of an inner list exclude each other, as doses do.
    runs: int = Field(ge=4, le=MOST_RUNS)
    interactions: list[tuple[Name, Name]] = []
    looks: Literal[1, 2, 3] = 1  # how often the results may be judged, with a doubling between
    pilot: bool = False  # whether each model's own `seeds` are trained too, on unedited text
    snapshots: bool = True  # whether each run is scored at its model's `snapshots` too
    suites: list[Name] = []  # to score and archive for later questions
    reserve: float = Field(0, ge=0, lt=0.5)  # a share of the tokens, set aside for edits that may be added
    added_after: dict[Name, PositiveInt] = {}  # for each edit that was added, the runs that the design had before
    first_seed: NonNegativeInt = 1001
    rows: list[list[NonNegativeInt]] = []  # for each run, each factor's level: 0 for no edit, 1 for its first, ...
    pending: list[int] = []  # the runs, counted from 1, that are yet to be trained

    def resolved(self, where: str, doses: Mapping[str, Dose | None]) -> Self:
        """With each dose by its name, and with its rows."""
        factors = [dosed_names(factor, doses) for factor in self.edits]
        names = [edit for factor in factors for edit in factor]
        for edit in names:
            require(f"{where}.edits", edit, doses, "edit")
            if names.count(edit) > 1:
                raise RearingError(f"{where}.edits: it names {edit} twice.")
        pairs = (product(*(dosed_names([edit], doses) for edit in pair)) for pair in self.interactions)
        design = self.but(edits=factors, interactions=list({frozenset(p): p for some in pairs for p in some}.values()))
        for pair in design.interactions:
            for edit in pair:
                require(f"{where}.interactions", edit, names, "edit of the design called")
            if design.level(pair[0])[0] == design.level(pair[1])[0]:
                raise RearingError(f"{where}.interactions: {' and '.join(pair)} are never in the same run.")
        added = {one: runs for edit, runs in self.added_after.items() for one in dosed_names([edit], doses)}
        design = design.but(added_after=added)
        design._check_additions(f"{where}.added_after")
        return design.but(rows=design._checked_rows(where))

    def _check_additions(self, where: str) -> None:
        for edit in self.added_after:
            require(where, edit, self.names, "edit of the design called")
        by_factor = [{self.added_after.get(edit, 0) for edit in factor} for factor in self.edits]
        if any(len(some) > 1 for some in by_factor) or self.joined[0] or self.joined != sorted(self.joined):
            raise RearingError(
                f"{where}: an added edit is a factor of its own. List it last in `edits`, after the older."
            )
        if self.joined[-1] >= self.runs:
            raise RearingError(
                f"{where}: none of the {self.runs} runs is left to try it. Raise `runs`, say to {2 * self.runs}."
            )

    @property
    def joined(self) -> list[int]:
        """Give for each factor the number of runs that came before it."""
        return [self.added_after.get(factor[0], 0) for factor in self.edits]

    @property
    def first_factors(self) -> int:
        return self.joined.count(0)

    def _checked_rows(self, where: str) -> list[list[int]]:
        terms = self.terms
        if self.added_after and not self.rows:
            if (grown := grown_rows(terms, self.joined, self.runs)) is None:
                raise RearingError(f"{where}.added_after: the earlier edits had no design of so many runs.")
            if not terms.can_be_tested(grown):
                raise RearingError(f"{where}.runs: {self.runs} are too few to test the added edits. Raise it.")
            return grown.tolist()
        if not self.rows:
            if (rows := design_rows(terms, self.runs)) is None:
                raise RearingError(
                    f"{where}.runs: no design of {self.runs} runs can test its {terms.count - 1} effects. "
                    f"The next that can has {next_size(terms, self.runs)}."
                )
            return rows.tolist()
        fitting = (len(row) == len(terms.sizes) and np.less(row, terms.sizes).all() for row in self.rows)
        if len(self.rows) != self.runs or not all(fitting):
            raise RearingError(f"{where}.rows: give {self.runs} rows, each with a level of each of its factors.")
        if not terms.can_be_tested(np.array(self.rows)):
            raise RearingError(f"{where}.rows: they cannot tell each effect from the others and leave one to spare.")
        return self.rows

    @property
    def names(self) -> list[str]:
        return [edit for factor in self.edits for edit in factor]

    @property
    def numbers(self) -> list[int]:
        return [number for number in range(1, self.runs + 1) if number not in self.pending]

    def level(self, edit: str) -> Level:
        return next((index, factor.index(edit) + 1) for index, factor in enumerate(self.edits) if edit in factor)

    def edits_of(self, levels: Iterable[int]) -> list[str]:
        return [factor[level - 1] for factor, level in zip(self.edits, levels, strict=True) if level]

    def partners(self, edit: str) -> list[str]:
        """The edits whose interaction with this one is estimated."""
        return [pair[pair[0] == edit] for pair in self.interactions if edit in pair]

    @property
    def terms(self) -> Terms:
        pairs = tuple((self.level(one), self.level(other)) for one, other in self.interactions)
        return Terms(tuple(len(factor) + 1 for factor in self.edits), pairs)

    def matrix(self, numbers: Iterable[int] | None = None) -> np.ndarray:
        rows = np.array(self.rows)
        return self.terms.matrix(rows if numbers is None else rows[[number - 1 for number in numbers]])

    def mean(self, on: Iterable[str] = (), off: Iterable[str] = ()) -> np.ndarray:
        """The terms' weights for the mean with these edits on, those edits' factors off, and the rest as they come."""
        rows = np.array(self.rows)
        for edit in off:
            rows[:, self.level(edit)[0]] = 0
        for factor, level in map(self.level, on):
            rows[:, factor] = level
        return self.terms.matrix(rows).mean(0)

    def arm(self, *edits: str) -> np.ndarray:
        """The same for a run with these edits and no other."""
        return self.mean(edits, self.names)

    def effect(self, edit: str, on: Iterable[str] = (), off: Iterable[str] = ()) -> np.ndarray:
        return self.mean([*on, edit], off) - self.mean(on, [*off, edit])

    def aliases(self) -> Iterator[tuple[str, str, str, float]]:
        """An edit, two edits whose interaction is not estimated, and the share of it that would pass for its effect."""
        left_out, names = self.terms.left_out, dict(zip(self.terms.levels, self.names, strict=True))
        passed: Any = np.linalg.pinv(self.matrix()) @ centred_products(np.array(self.rows), left_out)
        for edit in self.names:
            for (one, other), share in zip(left_out, self.effect(edit) @ passed, strict=True):
                if abs(share) > NOTABLE_ALIAS:
                    yield edit, names[one], names[other], round(float(share), 6)

    @property
    def aliasing(self) -> str:
        return self.aliasing_in_words({})

    def aliasing_in_words(self, labels: Mapping[str, str]) -> str:
        """Say which effect is the most aliased. An edit that has no label goes by its name."""
        opening = "Each effect is an average over the other edits"
        if not (aliases := list(self.aliases())):
            return f"{opening}, and none is aliased with an interaction of two."
        *edits, share = max(aliases, key=lambda alias: abs(alias[3]))
        edit, one, other = (f"“{labels[name]}”" if name in labels else name for name in map(str, edits))
        return (
            f"{opening}, and {len({alias[0] for alias in aliases})} are aliased with interactions that are not "
            f"estimated. At the worst, {abs(share):.0%} of an interaction of {one} with {other} would pass for an "
            f"effect of {edit}."
        )
