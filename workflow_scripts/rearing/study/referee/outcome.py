"""What one check finds, and what that does to a verdict."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from rearing.stats.estimates import Estimate
from rearing.study.settings import UNITS

LEARNED, PARTS, LEAK, SURFACE, MARGIN, SPILLOVER, WORDS = CHECKS = (
    *("learned", "parts", "leak", "surface", "margin", "spillover", "words"),
)
# From the worst to the best. What is noted passes, with a caveat in the verdict's sentence.
FAILED, NOT_MADE, NOTED, PASSED = STATUSES = ("failed", "not made", "noted", "passed")
MOST_NAMED = 3


class Detail(NamedTuple):
    part: str
    found: Estimate
    unedited: float = float("nan")


class Outcome(NamedTuple):
    check: str
    status: str
    finding: str  # whole sentences
    remedy: str = ""  # what would decide the claim
    details: Sequence[Detail] = ()
    caveat: str = ""  # a shorter finding, for the paper's body

    @property
    def stops(self) -> bool:
        return self.status in (FAILED, NOT_MADE)


def worst_of_each(outcomes: Iterable[Outcome]) -> list[Outcome]:
    """Keep one outcome of each check, for a claim that has several tests."""
    ranked = sorted(outcomes, key=lambda one: (CHECKS.index(one.check), STATUSES.index(one.status)))
    return [one for place, one in enumerate(ranked) if not place or ranked[place - 1].check != one.check]


def amount(value: float, unit: str) -> str:
    return f"{_number(value, unit)} {UNITS.get(unit, unit)}"


def shown(found: Estimate, unit: str) -> str:
    return f"{amount(found.estimate, unit)} [{_number(found.low, unit)}, {_number(found.high, unit)}]"


def _number(value: float, unit: str) -> str:
    rounded = round(100 * value, 1) if unit == "accuracy" else round(value, 2)
    return f"{rounded + 0:.{1 if unit == 'accuracy' else 2}f}".replace("-", "−")


def some_of(names: Sequence[str]) -> str:
    named = [*names[:MOST_NAMED], *[f"{len(names) - MOST_NAMED} more"] * (len(names) > MOST_NAMED)]
    return " and ".join(filter(None, [", ".join(named[:-1]), named[-1]]))
