"""Judge a study's claims by its table of effects."""

from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from typing import Any, NamedTuple

import pandas as pd

from rearing.errors import RearingError
from rearing.stats.estimates import ALPHA
from rearing.study.claims import Check, Claims

SUPPORTED = "supported"  # what `replicated` is called for a study's own prediction
REPLICATED, CONTRADICTED, INCONCLUSIVE, NOT_RUN = "replicated", "contradicted", "inconclusive", "not run"
# What decides a conjunction, and a disjunction, from the strongest down.
ALL_OF = (CONTRADICTED, NOT_RUN, INCONCLUSIVE, REPLICATED)
ANY_OF = (REPLICATED, NOT_RUN, INCONCLUSIVE, CONTRADICTED)
ENOUGH_WORDS = 0.8
WANTED = {
    "present": "significantly above {:g}",
    "reversed": "significantly below 0",
    "absent": "wholly below its margin",
    "negligible": "wholly within its margin of 0",
}
COLUMNS = ["study", "claim", "analysis", "statement", "published", "estimate", "low", "high", "verdict", "note", "rule"]


class Finding(NamedTuple):
    verdict: str
    what: str
    row: Any = None  # of the effects table
    too_small: bool = False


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


def _decisive(findings: list[Finding], at_least: int | None = None) -> Finding:
    """The finding whose verdict is that of all of them together, or of so many."""
    order = ANY_OF if at_least else ALL_OF
    ranked = sorted(findings, key=lambda finding: (order.index(finding.verdict), finding.row is None))
    return ranked[min(at_least or 1, len(ranked)) - 1]


def _player(claims: Claims, role: str, effects: pd.DataFrame, scored: set[str]) -> tuple[str | None, bool]:
    """Who of `scored` plays a role, such as `larger` or `larger vs smaller`, and whether it is large enough."""

    def large_enough(player: str, part: str) -> bool:
        words, wanted = effects.loc[effects["role"] == player, "words"].max(), claims.role(part)
        return not wanted.words or player == wanted.original or bool(words >= ENOUGH_WORDS * wanted.words)

    if " vs " in role:
        return role, all(large_enough(part, part) for part in role.split(" vs "))
    players = [player for player in claims.role(role).played_by or [role] if player in scored]
    player = next((player for player in players if large_enough(player, role)), None)
    return player or next(iter(players), None), player is not None


def _findings(claims: Claims, check: Check, analysis: str, effects: pd.DataFrame) -> Iterator[Finding]:
    usable = effects["measure"] == check.measure if check.measure and analysis == "published" else effects["deciding"]
    candidates = list(effects[usable].itertuples())
    by_pattern = {pattern: [row for row in candidates if fnmatchcase(row.test, pattern)] for pattern in check.tests}
    for role in check.roles:
        player, large_enough = _player(
            claims, role, effects, {row.role for rows in by_pattern.values() for row in rows}
        )
        found = []
        for pattern, matching in by_pattern.items():
            rows = [row for row in matching if row.role == player]
            for row in rows:
                if row.measure not in claims.margins:
                    raise RearingError(
                        f"The claims' `margins` need an entry for {row.measure}, the unit of {row.test}."
                    )
                verdict = judge_effect(row, check, claims.margins[row.measure]) if large_enough else NOT_RUN
                found.append(Finding(verdict, f"{row.model}, {row.test} ({row.measure})", row, not large_enough))
            if not rows:
                found.append(Finding(NOT_RUN, f"{_name(claims, role)}, {pattern}"))
        yield _decisive(found, check.at_least)


def _name(claims: Claims, role: str) -> str:
    return " less ".join(claims.role(part).name for part in role.split(" vs "))


def _rule(claims: Claims, checks: list[Check], analysis: str, success: str) -> str:
    parts = []
    for check in checks:
        who = " and ".join(_name(claims, role) for role in check.roles)
        measure = f" ({check.measure})" if check.measure and analysis == "published" else ""
        quantity = f"at least {check.at_least}" if check.at_least else "each"
        tests = f"{quantity} of [{'; '.join(check.tests)}]{measure}"
        parts.append(f"for {who}, {tests} is {WANTED[check.expect].format(check.above)}")
    return f"{success.capitalize()} if {', and '.join(parts)}." if parts else ""


def _describe(finding: Finding, margins: dict[str, float]) -> str:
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
    return f"{found}; {row.flag}." if row.flag else f"{found}, margin {margins[row.measure]:g}."


def _both_ways(effects: pd.DataFrame) -> pd.DataFrame:
    """So that a claim may name two models in either order."""
    pairs = effects[effects["role"].str.contains(" vs ")]
    if pairs.empty:
        return effects
    turned = pairs.assign(
        role=[" vs ".join(role.split(" vs ")[::-1]) for role in pairs["role"]],
        model=[f"the reverse of {model}" for model in pairs["model"]],
        estimate=-pairs["estimate"],
        low=-pairs["high"],
        high=-pairs["low"],
    )
    return pd.concat([effects, turned[~turned["role"].isin(pairs["role"])]], ignore_index=True)


def _judge(
    claims: Claims, checks: list[Check], analysis: str, effects: pd.DataFrame, stimuli: Sequence[str]
) -> tuple[Finding, str] | None:
    """The first set of stimuli decides. The next stands in only where that gives no scores at all."""
    for name in stimuli or [""]:
        some = effects[
            (effects["analysis"] == analysis) & ((effects["stimuli"] == name) | ~effects["stimuli"].isin(stimuli))
        ]
        findings = [found for check in checks for found in _findings(claims, check, analysis, some)]
        if scored := [found for found in findings if found.row is not None]:
            finding = _decisive(findings)
            whose = f"{'Authors’' if name == 'authors' else name.capitalize()} stimuli. " if name else ""
            note = whose + _describe(finding, claims.margins)
            if finding.row is None:
                rest = _decisive(scored)
                note += "" if rest.too_small else f" The rest is {rest.verdict}."
                note += f" {_describe(rest, claims.margins)}"
            return finding, note
    return None


def judge_claims(
    study: str, claims: Claims, effects: pd.DataFrame, analyses: Sequence[str], stimuli: Sequence[str] = ()
) -> pd.DataFrame:
    """A row for each claim under each analysis that tests it."""
    rows, effects = [], _both_ways(effects)
    for number, claim in claims.claims.items():
        for analysis in analyses:
            checks = [check for check in claim.checks if check.only in (None, analysis)]
            if claim.checks and not checks:
                continue
            finding, note = _judge(claims, checks, analysis, effects, stimuli) or (Finding(NOT_RUN, ""), claim.not_run)
            decided = finding.verdict != NOT_RUN
            interval = (finding.row.estimate, finding.row.low, finding.row.high) if decided else (float("nan"),) * 3
            success = REPLICATED if claim.published else SUPPORTED
            verdict = success if finding.verdict == REPLICATED else finding.verdict
            rule = _rule(claims, checks, analysis, success)
            rows.append(
                (study, number, analysis, claim.statement, claim.published or "", *interval, verdict, note, rule)
            )
    return pd.DataFrame(rows, columns=COLUMNS)
