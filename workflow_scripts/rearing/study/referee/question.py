"""What a claim asks of one test: which texts it compares, on which sentences, and in which direction."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from rearing.stats.estimates import Estimate
from rearing.stats.factorial import Part
from rearing.stats.shares import of_two_shares
from rearing.study.claims import Check
from rearing.study.referee.family import Family
from rearing.study.referee.measured import Measured
from rearing.study.referee.splits import Selection, Split
from rearing.study.settings import BEYOND, ELSEWHERE, ON_TARGETS
from rearing.study.targets import aimed_at
from rearing.study.texts import EditFacts


class Term(NamedTuple):
    """The value with one edit less that with another. No edit is "", and a value alone has no `low`."""

    high: str
    low: str | None
    levels: tuple[str, ...] | None = None  # of the contrast's `by`
    less_at: tuple[str, ...] = ()  # levels on which the same is taken again, and subtracted
    narrowed: Selection | None = None

    @property
    def edit(self) -> str:
        return self.low or self.high


@dataclass(frozen=True)
class Question:
    """Its quantity is the mean of its terms, and has the sign that the claim expects."""

    role: str
    test: str
    check: Check
    margin: float
    measured: Measured
    splits: Sequence[Split]
    edits: Mapping[str, EditFacts]
    terms: Sequence[Term]
    sign: int = 1  # of a value alone
    given: tuple[str, str] = ("", "")  # `with`, `without` or `by`, and another edit

    @property
    def family(self) -> Family:
        return self.measured.family

    @property
    def unit(self) -> str:
        return self.measured.unit

    @property
    def is_level(self) -> bool:
        return self.terms[0].low is None

    @property
    def expects_nothing(self) -> bool:
        return self.check.expect in ("absent", "negligible")

    @property
    def edit(self) -> str:
        return self.terms[0].edit

    def facts(self, edit: str) -> EditFacts:
        return self.edits.get(edit) or EditFacts(label="the unedited text")

    def weights(self, term: Term) -> np.ndarray:
        if term.low is None:
            return self.sign * self.family.level(term.high)
        how, other = self.given
        on, off = (
            self.family.effect(term.high, *some) - self.family.effect(term.low, *some)
            for some in ((([other], ()), ((), [other])) if how else ((), ()))
        )
        return {"without": off, "by": on - off}.get(how, on)

    def mask(self, term: Term) -> np.ndarray:
        return self.measured.at(term.levels) & (term.narrowed.mask if term.narrowed else True)

    def parts(self, weights: np.ndarray | None = None) -> list[Part]:
        """With `weights`, take those on the same sentences, and subtract nothing."""
        found = []
        for term in self.terms:
            own = self.weights(term) if weights is None else weights
            formula = term.narrowed.formula if term.narrowed else ""
            if (values := self.measured.values(self.mask(term), formula)).size:
                found.append([(own, values)])
                if term.less_at and weights is None:
                    rest = self.measured.at(term.less_at)
                    alike = self.measured.values(rest & (term.narrowed.mask if term.narrowed else True), formula)
                    found[-1].append((-own, alike if alike.size else self.measured.values(rest, formula)))
        return [(own / len(found), values) for some in found for own, values in some if values.size]

    def tested(self, parts: Sequence[Part]) -> Estimate:
        if not parts:
            return Estimate(flag="no data")
        found = self.family.test(parts)
        return of_two_shares(found, parts[0][1].shape[1]) if self.unit == "accuracy" else found

    @cached_property
    def found(self) -> Estimate:
        return self.tested(self.parts())

    def at(self, weights: np.ndarray) -> Estimate:
        return self.tested(self.parts(weights))

    def holds(self, found: Estimate) -> bool:
        if not self.expects_nothing:
            chance = self.measured.chance.mean() * self.is_level
            return found.low > (self.check.above - chance if self.check.above else 0)
        return found.high < self.margin and (self.check.expect == "absent" or found.low > -self.margin)

    def within(self, selection: Selection, only: int | None = None, *, alone: bool = False) -> Self:
        """Narrow each term, or `only` one. With `alone` the others go."""
        terms = []
        for place, term in enumerate(self.terms):
            if only in (None, place):
                mask = selection.mask & (term.narrowed.mask if term.narrowed else True)
                terms.append(term._replace(narrowed=Selection(mask, selection.formula)))
            elif not alone:
                terms.append(term)
        return replace(self, terms=terms)

    def with_edit(self, edit: str) -> Self:
        """Ask the same of another edit."""
        terms = [term._replace(low=edit) if term.low else term._replace(high=edit) for term in self.terms]
        return replace(self, terms=terms)

    @cached_property
    def holder(self) -> str | None:
        """Name the text whose model must have the preference, if the claim is that an edit weakens or spares it."""
        high, low = self.terms[0][:2]
        if self.is_level:
            is_at_stake = self.facts(high).takes_away
        elif self.check.expect == "negligible":
            is_at_stake = any(edit and not self.facts(edit).only_adds for edit in (high, str(low)))
        else:
            is_at_stake = bool(low)
        holder = high if self.facts(high).only_adds and not self.family.is_pilot else ""
        is_taught_later = self.family.is_pilot and self.facts(high).only_adds
        is_there = holder in self.family.edits and not is_taught_later
        return holder if is_at_stake and is_there and self.measured.contrast.preference else None

    @cached_property
    def direction(self) -> int:
        """Give -1 where the claim is that the opposite preference remains."""
        return -1 if self.sign < 0 and "" in self.family.edits and self.at(self.family.level("")).estimate < 0 else 1

    def preference(self) -> Estimate:
        """Test the preference before the edit."""
        found = self.at(self.direction * self.family.level(self.holder or ""))
        if found.estimate > 0 >= found.low and not self.holder and not self.family.is_pilot:
            # A design has few runs near the unedited text. Half of them lack this edit.
            wider = self.at(self.direction * self.family.without(self.edit))
            return wider if wider.low > 0 else found
        return found

    @property
    def says_it_remains(self) -> bool:
        facts = self.facts(self.edit)
        is_kept = self.is_level and not self.expects_nothing and self.sign == self.direction
        return is_kept and facts.takes_away and not facts.is_control


def read_terms(measured: Measured, edits: Sequence[str], rest: str, check: Check) -> tuple[list[Term], tuple[str, str]]:
    """Read a test's name after its contrast's. `edits` are those of its role, or of the two that it compares."""
    contrast, known, given = measured.contrast, measured.family.edits, ("", "")
    high, low = (*edits, None)[:2]
    if (
        rest not in measured.levels
        and (paired := re.fullmatch(r"(.*?) ?\b(with|without|by) (\S+)", rest))
        and low is not None
    ):
        rest, given = paired[1], (paired[2], paired[3])
    if not rest or (rest in measured.levels and not contrast.targets):
        terms = [Term(str(high), low, (rest,) if rest else None)]
    elif (left := re.fullmatch(r"left on (.*) by (\S+)", rest)) and left[2] in known:
        terms = [Term(left[2], None, (left[1],))]
    elif contrast.targets and rest in (ON_TARGETS, ELSEWHERE, BEYOND):
        pairs = [(str(high), low)] if low is not None else [("", edit) for edit in known if edit in contrast.targets]
        terms, names = [], pd.Index(list(measured.levels))
        for one, other in pairs:
            aimed = aimed_at(measured.name, contrast, other or one, names)
            own, others = tuple(names[aimed]), tuple(names[~aimed])
            terms.append(Term(one, other, others if rest == ELSEWHERE else own, others if rest == BEYOND else ()))
        terms = [term for term in terms if term.levels]
    else:
        terms = []
    if check.expect == "reversed":
        terms = [term if term.low is None else term._replace(high=term.low, low=term.high) for term in terms]
    return terms, given
