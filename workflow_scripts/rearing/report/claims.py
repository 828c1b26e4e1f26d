"""Judge a study's claims, resources/claims/STUDY.yaml, by its table of effects."""

from collections.abc import Iterator
from fnmatch import fnmatchcase
from typing import Any, Literal, NamedTuple

import pandas as pd

from rearing.config.base import Settings, read_yaml, validate
from rearing.layout import resource
from rearing.stats.estimates import ALPHA
from rearing.studies.data import ANALYSES, Analysis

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


class Role(Settings):
    """Whom a claim is about. The first of `played_by` that was trained on enough words plays the part."""

    name: str
    played_by: list[str] = []
    words: int = 0


class Check(Settings):
    roles: list[str]
    tests: list[str]  # or shell patterns
    expect: Literal["present", "reversed", "absent", "negligible"] = "present"
    above: float = 0  # how large a present effect must be
    at_least: int | None = None  # of the tests; by default, all
    supports_only: bool = False  # It asks more than the authors claimed, so failing it contradicts nothing.
    measure: str | None = None  # as published; the robust analysis has one deciding measure for each test
    only: Analysis | None = None


class Claim(Settings):
    statement: str
    published: str
    checks: list[Check] = []
    not_run: str = "The model or data that it needs is not part of this run."


class Claims(Settings):
    roles: dict[str, Role]
    margins: dict[str, float]  # by measure: an effect below this counts as absent
    claims: dict[int, Claim]


class Finding(NamedTuple):
    verdict: str
    what: str
    row: Any = None  # of the effects table
    too_small: bool = False


def load_claims(study: str) -> Claims:
    path = resource(f"claims/{study}.yaml")
    return validate(Claims, read_yaml(path), path)


def judge_effect(row: Any, check: Check, margin: float) -> str:
    """An effect is absent only if its whole interval lies below the margin: a large p is not enough."""
    if row.flag:
        return INCONCLUSIVE
    turned = check.expect == "reversed" or (check.expect == "negligible" and row.estimate < 0)
    estimate, low, high = (-row.estimate, -row.high, -row.low) if turned else (row.estimate, row.low, row.high)
    significant = row.p_adjusted < ALPHA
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


def _cast(claims: Claims, role: str, effects: pd.DataFrame, scored: set[str]) -> tuple[str | None, bool]:
    """Who of `scored` plays a role, such as `larger` or `larger vs smaller`, and whether it is large enough."""

    def large_enough(player: str, part: str) -> bool:
        words = effects.loc[effects["role"] == player, "words"].max()
        return not words < ENOUGH_WORDS * claims.roles[part].words

    if " vs " in role:
        return role, all(large_enough(part, part) for part in role.split(" vs "))
    players = [player for player in claims.roles[role].played_by or [role] if player in scored]
    player = next((player for player in players if large_enough(player, role)), None)
    return player or next(iter(players), None), player is not None


def _findings(claims: Claims, check: Check, analysis: str, effects: pd.DataFrame) -> Iterator[Finding]:
    usable = effects["measure"] == check.measure if check.measure and analysis == "published" else effects["deciding"]
    candidates = list(effects[usable].itertuples())
    by_pattern = {pattern: [row for row in candidates if fnmatchcase(row.test, pattern)] for pattern in check.tests}
    for role in check.roles:
        player, large_enough = _cast(claims, role, effects, {row.role for rows in by_pattern.values() for row in rows})
        found = []
        for pattern, matching in by_pattern.items():
            rows = [row for row in matching if row.role == player]
            for row in rows:
                verdict = judge_effect(row, check, claims.margins[row.measure]) if large_enough else NOT_RUN
                found.append(Finding(verdict, f"{row.model}, {row.test} ({row.measure})", row, not large_enough))
            if not rows:
                found.append(Finding(NOT_RUN, f"{_name(claims, role)}, {pattern}"))
        yield _decisive(found, check.at_least)


def _name(claims: Claims, role: str) -> str:
    return " less ".join(claims.roles[part].name for part in role.split(" vs "))


def _rule(claims: Claims, checks: list[Check], analysis: str) -> str:
    parts = []
    for check in checks:
        who = " and ".join(_name(claims, role) for role in check.roles)
        measure = f" ({check.measure})" if check.measure and analysis == "published" else ""
        quantity = f"at least {check.at_least}" if check.at_least else "each"
        tests = f"{quantity} of [{'; '.join(check.tests)}]{measure}"
        parts.append(f"for {who}, {tests} is {WANTED[check.expect].format(check.above)}")
    return f"Replicated if {', and '.join(parts)}." if parts else ""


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
        size = f", on {row.words:,.0f} words" if pd.notna(row.words) else ""
        return f"The claim is about a model trained on more text. Here{size}: {found}."
    return f"{found}; {row.flag}." if row.flag else f"{found}, margin {margins[row.measure]:g}."


def judge_claims(study: str, effects: pd.DataFrame) -> pd.DataFrame:
    """A row for each claim under each analysis that tests it."""
    claims = load_claims(study)
    rows = []
    for number, claim in claims.claims.items():
        for analysis in ANALYSES:
            checks = [check for check in claim.checks if check.only in (None, analysis)]
            if claim.checks and not checks:
                continue
            finding, note = Finding(NOT_RUN, ""), claim.not_run
            # The authors' stimuli decide. The project's own stand in only where those give no scores at all.
            for stimuli in sorted(effects["stimuli"].unique()):
                some = effects[(effects["analysis"] == analysis) & (effects["stimuli"] == stimuli)]
                findings = [found for check in checks for found in _findings(claims, check, analysis, some)]
                if any(found.row is not None for found in findings):
                    finding = _decisive(findings)
                    note = f"{'Own' if stimuli == 'own' else 'Authors’'} stimuli. {_describe(finding, claims.margins)}"
                    if finding.row is None:
                        rest = _decisive([found for found in findings if found.row is not None])
                        note += "" if rest.too_small else f" The rest is {rest.verdict}."
                        note += f" {_describe(rest, claims.margins)}"
                    break
            decided = finding.verdict != NOT_RUN
            interval = (finding.row.estimate, finding.row.low, finding.row.high) if decided else (float("nan"),) * 3
            rule = _rule(claims, checks, analysis)
            rows.append(
                (study, number, analysis, claim.statement, claim.published, *interval, finding.verdict, note, rule)
            )
    return pd.DataFrame(rows, columns=COLUMNS)
