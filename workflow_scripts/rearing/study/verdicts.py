"""Judge a study's claims by its table of effects: for each model, and under each choice of analysis."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from copy import copy
from string import ascii_lowercase
from typing import Any, NamedTuple

import pandas as pd

from rearing.study.claims import CONTINUED, Check, Claim, Claims
from rearing.study.findings import (
    INCONCLUSIVE,
    NOT_LEARNED,
    NOT_RUN,
    REPLICATED,
    Finding,
    Reviews,
    consulted,
    decisive,
    describe,
    findings,
)
from rearing.study.referee.outcome import PASSED, Outcome, worst_of_each
from rearing.study.referee.stored import controls, forewarnings, reviews_in

SUPPORTED = "supported"  # what `replicated` is called for a study's own prediction
ONLY_CONTINUED = "The model was continued from trained weights, which says nothing of rearing from scratch."
WANTED = {
    "present": "significantly above {:g}",
    "reversed": "significantly below {:g}",
    "absent": "wholly below its margin",
    "negligible": "wholly within its margin of 0",
}
COLUMNS = [
    *("study", "claim", "analysis", "statement", "published", "estimate", "low", "high", "verdict", "note", "rule"),
    *("evidence", "part", "listed_under", "measure", "checks", "caveats", "would_decide", "unchecked", "counted"),
    "finding",
]
NO_CHECKS, CONTROL = "none apply", "as a control"
MORE_DATA = "More runs or items would decide it."


class Judgement(NamedTuple):
    verdict: str
    note: str
    evidence: str
    row: Any = None  # the test that decides it
    scored: bool = True
    outcomes: Sequence[Outcome] = ()
    rests_on: Sequence[Any] = ()


class Judge:
    """Under one analysis."""

    def __init__(
        self,
        claims: Claims,
        analysis: str,
        effects: pd.DataFrame,
        choices: pd.DataFrame,
        stimuli: Sequence[str],
        reviews: Reviews,
    ) -> None:
        self.reviews = reviews if analysis == "robust" else {}
        self.claims, self.analysis, self.stimuli = claims, analysis, stimuli
        self.tests, self.alternatives = (
            list(_both_ways(table[table["analysis"] == analysis]).itertuples()) for table in (effects, choices)
        )

    def checks(self, claim: Claim, role: str | None = None) -> list[Check]:
        return [one for one in claim.checks if one.only in (None, self.analysis) and role in (None, *one.roles)]

    def of_one_model(self, claim: Claim, role: str, player: str | None = None) -> Judgement:
        """The first set of stimuli decides. The next stands in only where that gives no scores at all."""
        checks, role = self.checks(claim, role), player or role
        for name in self.stimuli or [""]:
            tests, alternatives = (
                [row for row in rows if row.stimuli == name or row.stimuli not in self.stimuli]
                for rows in (self.tests, self.alternatives)
            )
            found = list(findings(self.claims, role, checks, tests, self.reviews))
            if scored := [one for one in found if one.row is not None]:
                finding, rest = decisive(found), decisive(scored)
                whose = f"{'Authors’' if name == 'authors' else name.capitalize()} stimuli. " if name else ""
                note = (whose if rest.row.stimuli == name else "") + describe(finding)
                if finding.row is None:
                    note += "" if rest.too_small else f" The rest is {self.word(claim, rest.verdict)}."
                    note += f" {describe(rest)}"
                judgement = Judgement(
                    finding.verdict, note, rest.row.evidence, finding.row, True, finding.outcomes, finding.rests_on
                )
                if rest.row.evidence == CONTINUED and claim.evidence != CONTINUED:
                    return judgement._replace(verdict=NOT_RUN, note=f"{ONLY_CONTINUED} {note}")
                own = consulted(checks, [row for row in alternatives if row.role == rest.row.role])
                return self._across(claim, judgement, self._under_choices(role, checks, tests, own))
        parts = [self.claims.role(part) for part in role.split(" vs ")]
        usual = "reared" if parts[0].words else "reproduced" if claim.published else "conceptual"
        return Judgement(NOT_RUN, claim.not_run, claim.evidence or parts[0].evidence or usual, scored=False)

    def _under_choices(
        self, role: str, checks: list[Check], tests: list[Any], alternatives: list[Any]
    ) -> dict[str, Finding]:
        """A test that a choice does not touch keeps its usual result."""
        found = {}
        for choice in dict.fromkeys(row.choice for row in alternatives):
            changed = {(row.role, row.test, row.measure): row for row in alternatives if row.choice == choice}
            rows = [changed.get((row.role, row.test, row.measure), row) for row in tests]
            found[choice] = decisive(list(findings(self.claims, role, checks, rows, self.reviews)))
        return found

    def _across(self, claim: Claim, usual: Judgement, by_choice: dict[str, Finding]) -> Judgement:
        if not by_choice or usual.verdict == NOT_RUN:
            return usual
        counts = Counter(self.word(claim, finding.verdict) for finding in by_choice.values())
        tally = ", ".join(f"{verdict} under {count}" for verdict, count in counts.most_common())
        note = f"{usual.note} Of {len(by_choice)} choices of analysis, it is {tally}."
        odd = next((choice for choice, finding in by_choice.items() if finding.verdict != usual.verdict), None)
        if odd is None or usual.verdict == INCONCLUSIVE:
            return usual._replace(note=note)
        return usual._replace(verdict=INCONCLUSIVE, note=f"{note} With {odd}: {describe(by_choice[odd])}")

    def rows(self, claim: Claim) -> Iterator[tuple[str, str, Judgement, str]]:
        """Part, statement, judgement and rule: of the whole claim, of each of its models, and of those beside them."""
        roles = [role for role in claim.roles if self.checks(claim, role)]
        parts = {role: self.of_one_model(claim, role) for role in roles}
        yield "", claim.statement, self._whole(claim, parts), self._rule(claim, roles)
        several = claim.roles if claim.roles[1:] else []
        letters = iter(ascii_lowercase)
        for role, letter in zip(several, letters, strict=False):
            if role in parts and any(part.verdict != NOT_RUN for part in parts.values()):
                yield letter, f"For {self.claims.name(role)} alone.", parts[role], self._rule(claim, [role])
        besides = [(role, other) for role in claim.roles for other in self.claims.role(role).beside]
        for (role, other), letter in zip(besides, letters, strict=False):
            if role not in parts or (parts[role].row is not None and parts[role].row.role == other):
                continue
            if (judgement := self.of_one_model(claim, role, other)).verdict != NOT_RUN:
                statement = f"The same, for {self.claims.name(other)}."
                yield letter, statement, judgement, self._rule(claim, [role], other)

    def _whole(self, claim: Claim, parts: dict[str, Judgement]) -> Judgement:
        """No model decides a claim about several alone."""
        if not parts:
            return Judgement(NOT_RUN, claim.not_run, claim.evidence or "conceptual")
        verdicts = {part.verdict for part in parts.values()}
        verdict = NOT_RUN if NOT_RUN in verdicts else INCONCLUSIVE if len(verdicts) > 1 else verdicts.pop()
        role, shown = min(
            parts.items(),
            key=lambda entry: (entry[1].verdict != verdict, entry[1].verdict == REPLICATED, not entry[1].scored),
        )
        if len(parts) == 1 or not any(part.scored for part in parts.values()):
            return shown
        note = shown.note if shown.scored else f"No scores for {self.claims.name(role)}."
        if len({part.verdict for part in parts.values()}) > 1:
            each = (f"{self.word(claim, part.verdict)} for {self.claims.name(one)}" for one, part in parts.items())
            note = f"It is {'; '.join(each)}. {note}"
        outcomes = [one for part in (shown, *parts.values()) for one in part.outcomes]
        rests_on = [row for part in parts.values() for row in part.rests_on]
        return shown._replace(verdict=verdict, note=note, outcomes=outcomes, rests_on=rests_on)

    @staticmethod
    def word(claim: Claim, verdict: str) -> str:
        return SUPPORTED if verdict == REPLICATED and not claim.published else verdict

    def _rule(self, claim: Claim, roles: list[str], player: str | None = None) -> str:
        parts = []
        for check in self.checks(claim):
            if who := " and ".join(self.claims.name(player or role) for role in check.roles if role in roles):
                measure = f" ({check.measure})" if check.measure and self.analysis == "published" else ""
                quantity = f"at least {check.at_least}" if check.at_least else "each"
                tests = f"{quantity} of [{'; '.join(check.tests)}]{measure}"
                bar = 0 - check.above if check.expect == "reversed" else check.above  # -0.0 would print its sign.
                parts.append(f"for {who}, {tests} is {WANTED[check.expect].format(bar)}")
        return f"{self.word(claim, REPLICATED).capitalize()} if {', and '.join(parts)}." if parts else ""


def _both_ways(effects: pd.DataFrame) -> pd.DataFrame:
    """So that a claim may name two models in either order."""
    pairs = effects[effects["role"].str.contains(" vs ")]
    if pairs.empty:
        return effects
    turned = pairs.assign(
        role=[" vs ".join(role.split(" vs ")[::-1]) for role in pairs["role"]],
        model=[" less ".join(model.split(" less ", 1)[::-1]) for model in pairs["model"]],
        estimate=-pairs["estimate"],
        low=-pairs["high"],
        high=-pairs["low"],
    )
    known, mirrored = (pd.MultiIndex.from_frame(some[["analysis", "role", "test"]]) for some in (pairs, turned))
    return pd.concat([effects, turned[~mirrored.isin(known)]], ignore_index=True)


def _of_the_checks(judgement: Judgement) -> tuple[str, str, str, str]:
    """Give the note with what the checks found, each one's status, their caveats, and what would decide the claim."""
    if judgement.verdict == NOT_RUN or not (outcomes := worst_of_each(judgement.outcomes)):
        return judgement.note, NO_CHECKS * (judgement.verdict != NOT_RUN and not judgement.row.flag), "", ""
    remedies = [one.remedy for one in outcomes if one.stops]  # Learned is the first check.
    if judgement.verdict == INCONCLUSIVE:
        remedy = " ".join(dict.fromkeys(remedies)) or MORE_DATA
    else:
        remedy = remedies[0] if judgement.verdict == NOT_LEARNED else ""
    found = [f"{one.check.capitalize()}: {one.finding}" for one in outcomes if one.finding]
    statuses = "; ".join(f"{one.check}: {one.status}" for one in outcomes)
    caveats = [one.caveat for one in sorted(outcomes, key=lambda one: not one.stops) if one.status != PASSED]
    return " ".join([judgement.note, *found, remedy]).strip(), statuses, "\n".join(caveats), remedy


class _Count:
    """A count of verdicts takes each contrast once, and a control apart."""

    def __init__(self, of_controls: set[int], definitions: Mapping[str, str]) -> None:
        self.of_controls, self.definitions, self.first = of_controls, definitions, dict[tuple, int]()

    def defined(self, test: str) -> tuple[str, str]:
        """Name a test by what it measures, since two contrasts may differ only in their names."""
        name, _, rest = test.partition(" ")
        return self.definitions.get(name, name), rest

    def __call__(self, number: int, judgement: Judgement) -> str:
        if judgement.verdict == NOT_RUN:
            return ""
        if number in self.of_controls:
            return CONTROL
        keys = [
            (judgement.verdict, frozenset(row.role.split(" vs ")), self.defined(row.test), row.measure)
            for row in judgement.rests_on
        ]
        earliest = max(self.first.setdefault(key, number) for key in keys)
        return f"with claim {earliest}" * (earliest != number)


def judge_claims(
    study: str,
    claims: Claims,
    effects: pd.DataFrame,
    analyses: Sequence[str],
    stimuli: Sequence[str] = (),
    choices: pd.DataFrame | None = None,
    checks: pd.DataFrame | None = None,
    definitions: Mapping[str, str] | None = None,
    in_words: Callable[[Any], str] = lambda row: "",
) -> pd.DataFrame:
    """Rows for each claim under each analysis that tests it. The row of the whole claim has no `part`."""
    choices, reviews, warnings = effects[:0] if choices is None else choices, reviews_in(checks), forewarnings(checks)
    judges = {
        Judge(claims, name, effects, choices, stimuli, reviews): _Count(controls(checks), definitions or {})
        for name in analyses
    }
    rows = []
    for number, claim in claims.claims.items():
        for judge in (judge for judge in judges if judge.checks(claim) or not claim.checks):
            lenient = copy(judge)
            lenient.reviews = {}
            unchecked = {part: one.verdict for part, _, one, _ in lenient.rows(claim)} if judge.reviews else {}
            for part, statement, judgement, rule in judge.rows(claim):
                verdict, row = judgement.verdict, judgement.row
                note, *reviewed = _of_the_checks(judgement)
                note += f" Before the edited runs: {warnings[number]}" if number in warnings else ""
                interval = (row.estimate, row.low, row.high) if verdict != NOT_RUN else (float("nan"),) * 3
                labels = (study, number, judge.analysis, statement, claim.published or "")
                about = (judgement.evidence, part, claim.listed_under, row.measure if verdict != NOT_RUN else "")
                reviewed += [
                    judge.word(claim, unchecked.get(part, verdict)),
                    "" if part else judges[judge](number, judgement),
                    in_words(row) if verdict != NOT_RUN else "",
                ]
                rows.append((*labels, *interval, judge.word(claim, verdict), note, rule, *about, *reviewed))
    table = pd.DataFrame(rows, columns=COLUMNS)
    # A claim on which the analyses agree is one verdict, and is counted as the last of them says.
    return table.assign(counted=table.groupby(["claim", "part", "verdict"])["counted"].transform("last"))
