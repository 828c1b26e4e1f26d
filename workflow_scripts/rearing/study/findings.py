"""What a claim's checks find in one model's tests."""

from collections.abc import Iterator, Mapping, Sequence
from fnmatch import fnmatchcase
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from rearing.errors import RearingError
from rearing.stats.estimates import ALPHA, holm
from rearing.study.claims import Check, Claims
from rearing.study.referee.outcome import FAILED, LEARNED, Outcome

REPLICATED, CONTRADICTED, INCONCLUSIVE, NOT_RUN = "replicated", "contradicted", "inconclusive", "not run"
NOT_LEARNED = "not learned"
# What decides a conjunction, and a disjunction, from the strongest down.
ALL_OF = (CONTRADICTED, NOT_RUN, NOT_LEARNED, INCONCLUSIVE, REPLICATED)
ANY_OF = (REPLICATED, NOT_RUN, INCONCLUSIVE, NOT_LEARNED, CONTRADICTED)
ENOUGH_WORDS = 0.8
Reviews = Mapping[tuple[str, str, str], Sequence[Outcome]]  # by role, test and what is expected of it


class Finding(NamedTuple):
    verdict: str
    what: str
    row: Any = None  # of the effects table
    too_small: bool = False
    outcomes: Sequence[Outcome] = ()  # of the engine's own checks
    rests_on: Sequence[Any] = ()  # each row that the verdict needs
    margin: float = 0


def judge_effect(row: Any, check: Check, margin: float) -> str:
    """An effect is absent only if its whole interval lies below the margin: a large p is not enough."""
    if row.flag:
        return INCONCLUSIVE
    turned = check.expect == "reversed" or (check.expect == "negligible" and row.estimate < 0)
    estimate, low, high = (-row.estimate, -row.high, -row.low) if turned else (row.estimate, row.low, row.high)
    # An accuracy has no p, since a formula has no chance level. Its interval alone is held against `above`.
    significant = row.p_adjusted < ALPHA or (pd.isna(row.p_adjusted) and bool(check.above))
    if check.expect in ("absent", "negligible"):
        holds, fails = high < margin, significant and low > margin
    elif check.above:
        holds, fails = significant and low > check.above, high < check.above
    else:
        holds = significant and estimate > 0
        fails = estimate < 0 if significant else low <= 0 and high < margin
    return REPLICATED if holds else CONTRADICTED if fails and not check.supports_only else INCONCLUSIVE


def after_the_checks(verdict: str, outcomes: Sequence[Outcome]) -> str:
    """A check can only take a verdict away, and one that was not made is not passed."""
    if any(one.check == LEARNED and one.status == FAILED for one in outcomes):
        return NOT_LEARNED
    return INCONCLUSIVE if verdict == REPLICATED and any(one.stops for one in outcomes) else verdict


def decisive(findings: list[Finding], at_least: int | None = None) -> Finding:
    """The finding whose verdict is that of all of them together, or of so many."""
    order = ANY_OF if at_least else ALL_OF
    ranked = sorted(findings, key=lambda finding: (order.index(finding.verdict), finding.row is None))
    chosen = ranked[min(at_least or 1, len(ranked)) - 1]
    needed = [chosen] if chosen.verdict == CONTRADICTED and not at_least else [chosen, *ranked[:at_least]]
    return chosen._replace(
        outcomes=[outcome for one in needed for outcome in one.outcomes],
        rests_on=[row for one in needed for row in one.rests_on],
    )


def player_of(claims: Claims, role: str, tests: Sequence[Any]) -> tuple[str | None, bool]:
    """Who plays a role, such as `larger` or `larger vs smaller`, and whether it is large enough."""

    def large_enough(player: str, part: str) -> bool:
        """An arm is as large as its model, and is held to the same size unless it has one of its own."""
        wanted = claims.role(part if claims.role(part).words else part.partition(".")[0])
        same = (player, player.partition(".")[0])
        sizes = (row.words >= ENOUGH_WORDS * wanted.words for row in tests if row.role in same)
        return not wanted.words or wanted.original in same or any(sizes)

    if " vs " in role:
        return role, all(large_enough(part, part) for part in role.split(" vs "))
    scored = {row.role for row in tests}
    players = [player for player in claims.players(role) if player in scored]
    player = next((player for player in players if large_enough(player, role)), None)
    return player or next(iter(players), None), player is not None


def _reads(check: Check, pattern: str, row: Any) -> bool:
    usable = row.measure == check.measure if check.measure and row.analysis == "published" else row.deciding
    return usable and fnmatchcase(row.test, pattern)


def consulted(checks: Sequence[Check], tests: Sequence[Any]) -> list[Any]:
    return [row for row in tests if any(_reads(check, one, row) for check in checks for one in check.tests)]


def findings(
    claims: Claims, role: str, checks: Sequence[Check], tests: Sequence[Any], reviews: Reviews
) -> Iterator[Finding]:
    """One for each check. The robust tests that they read are corrected as one family."""
    read = consulted(checks, tests)
    player, large_enough = player_of(claims, role, tests if " vs " in role else read)
    family = [row for row in read if row.role == player]
    adjusted = holm(np.array([row.p if row.analysis == "robust" else np.nan for row in family]))
    family = [row._replace(p_adjusted=np.fmax(p, row.p)) for row, p in zip(family, adjusted, strict=True)]
    for check in checks:
        found = []
        for pattern in check.tests:
            rows = [row for row in family if _reads(check, pattern, row)]
            for row in rows:
                if row.measure not in claims.margins:
                    raise RearingError(
                        f"The claims' `margins` need an entry for {row.measure}, the unit of {row.test}."
                    )
                margin = claims.margin(check, row.measure)
                verdict = judge_effect(row, check, margin) if large_enough else NOT_RUN
                outcomes = reviews.get((row.role, row.test, check.expect), ()) if large_enough else ()
                what = f"{row.model}, {row.test} ({row.measure})"
                verdict = after_the_checks(verdict, outcomes)
                found.append(Finding(verdict, what, row, not large_enough, outcomes, [row], margin))
            if not rows:
                found.append(Finding(NOT_RUN, f"{claims.name(role)}, {pattern}"))
        yield decisive(found, check.at_least)


def describe(finding: Finding) -> str:
    row = finding.row
    if row is None:
        return f"No scores for {finding.what}."
    found = (
        f"{finding.what}: {row.estimate:.3g} [{row.low:.3g}, {row.high:.3g}]"
        if pd.notna(row.low)
        else f"{finding.what}: no estimate"
    )
    if finding.too_small:
        if pd.isna(row.words) and " vs " not in row.role:
            return f"The claim is about a model of a certain size, and this one's `words` are not given. Here: {found}."
        size = f", on {row.words:,.0f} words" if pd.notna(row.words) else ""
        return f"The claim is about a model trained on more text. Here{size}: {found}."
    return f"{found}; {row.flag}." if row.flag else f"{found}, margin {finding.margin:g}."
