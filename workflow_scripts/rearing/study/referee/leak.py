"""Leak: a claim that something is learned without evidence needs a bound on the evidence that the edit missed."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from rearing.io.stored import read_measurement
from rearing.study.referee.outcome import FAILED, LEAK, NOT_MADE, NOTED, PASSED, Detail, Outcome, shown
from rearing.study.referee.question import Question
from rearing.study.texts import EditFacts

# What doubling the leak may add. A preference that came all from the leak, as its square root, would gain 0.41.
HARMLESS_SHARE = 0.25
WIDE_FILTER = "A wide filter, which also removes all that the search finds, would decide it"
GONE = ("removed", "removed after rewriting", "rewritten")


class Audit(NamedTuple):
    matched: int
    kept: int  # of those
    missed: int  # sentences in which the search still finds a candidate
    unseen: float = 0  # the share of a treebank's instances that the edit's best detector misses


def read_audit(path: Path | None, edit: str, facts: EditFacts, on_trees: pd.DataFrame | None = None) -> Audit | None:
    if not path or not path.exists():
        return None
    counts = read_measurement(path)
    counts = counts[counts["edit"] == edit] if "edit" in counts else counts
    own = counts[counts["detector"].isin(facts.removes)].groupby("count")["sentences"]
    if "candidates left" not in own.groups:
        return None
    matched, total = int(own.max()["matched"]), own.sum()
    kept = total.get("spared", matched - counts.loc[counts["count"].isin(GONE), "sentences"].sum())
    unseen = 0.0
    if on_trees is not None and len(audited := on_trees[on_trees["detector"].isin(facts.removes)]):
        found = audited.groupby("detector")[["both", "missed"]].sum()
        unseen = float((found["missed"] / found.sum(axis=1)).min())
    return Audit(matched, max(int(kept), 0), int(total["candidates left"]), unseen)


def _bounded(finding: str, by: Audit, details: Sequence[Detail] = ()) -> Outcome:
    """Pass the check, with a caveat if people's trees show instances that even the search does not find."""
    if not by.unseen:
        return Outcome(LEAK, PASSED, finding, "", details)
    caveat = f"By the treebank, the widest filter still misses {by.unseen:.0%} of the instances."
    return Outcome(LEAK, NOTED, f"{finding} {caveat}", "", details, caveat)


def check_leak(question: Question, audit_of: Callable[[str], Audit | None]) -> Outcome | None:
    facts, audit = question.facts(question.edit), audit_of(question.edit)
    if not facts.has_detector:
        return Outcome(LEAK, NOTED, "The edit has no detector, so no audit says what it leaves.")
    if not audit:
        remedy = "A new run of the edit, which counts them, would decide it." if facts.removes else f"{WIDE_FILTER}."
        unknown = Outcome(LEAK, NOT_MADE, "The instances that survive the edit were not counted.", remedy)
        return None if question.family.is_pilot else unknown
    if facts.keeps_some:
        dose = f"{audit.kept:,} of {audit.matched:,} matches are kept, and {audit.missed:,} more may survive"
        return Outcome(LEAK, NOTED, f"This is a claim about a dose: {dose}.")
    if not (leak := audit.kept + audit.missed):
        search = "its search" if facts.searches else "a search for the very words of its hits"
        return _bounded(f"The edit removes {audit.matched:,} sentences, and {search} finds none left.", audit)
    dose = f"{audit.matched - audit.kept:,} sentences are gone, and the audit finds {leak:,} that may survive"
    others = {edit: found for edit in question.family.edits if edit != question.edit and (found := audit_of(edit))}
    wide = [edit for edit, one in others.items() if not one.kept + one.missed and question.facts(edit).covers(facts)]
    put_back = [
        edit
        for edit, one in others.items()
        if question.facts(edit).removes == facts.removes and one.kept >= leak + audit.kept
    ]
    put_back = sorted(put_back, key=lambda edit: others[edit].kept)[: question.is_level]
    if not wide and not put_back:
        remedy = f"{WIDE_FILTER}{f', or a dose that puts {leak:,} back' * question.is_level}."
        return Outcome(LEAK, FAILED, f"The leak has no bound, so this is a claim about a dose: {dose}.", remedy)
    if question.family.is_pilot:
        return None
    is_bounded, finding, detail = (
        _under(question, wide) if wide else _put_back(question, put_back[0], others[put_back[0]].kept)
    )
    if is_bounded:
        widest = min((others[edit] for edit in wide), key=lambda one: one.unseen, default=audit._replace(unseen=0))
        return _bounded(f"The audit finds {leak:,} sentences that may survive. {finding}", widest, [detail])
    remedy = "More runs under the wide filter would decide it." if wide else f"{WIDE_FILTER}."
    return Outcome(LEAK, FAILED, f"This is a claim about a dose: {dose}. {finding}", remedy, [detail])


def _under(question: Question, wide: list[str]) -> tuple[bool, str, Detail]:
    """Ask the same under each wide filter. The worst decides, so that more of them give no more chances."""
    asked = (Detail(question.facts(edit).label, question.with_edit(edit).found) for edit in wide)
    worst = min(asked, key=lambda one: question.holds(one.found))
    finding = f"Under the wide filter “{worst.part}” it is {shown(worst.found, question.unit)}."
    return question.holds(worst.found), finding, worst


def _put_back(question: Question, edit: str, count: int) -> tuple[bool, str, Detail]:
    """That more instances add nothing shows little if the leak was already enough, so all of them must add more."""
    family, sign = question.family, question.sign
    without, with_some = (sign * family.level(one) for one in (question.edit, edit))
    gain = question.at(with_some - without)
    finding = f"Putting {count:,} back adds {shown(gain, question.unit)}"
    if not question.at(with_some - (1 + HARMLESS_SHARE) * without).high < 0:
        return False, f"{finding}, so the leak may matter.", Detail("put back", gain)
    if "" not in family.edits or not question.at(-sign * family.effect(edit)).low > 0:
        return False, f"{finding}, but all the rest add no more, so the leak may be enough.", Detail("put back", gain)
    return True, f"{finding}, which is under a quarter of what remains.", Detail("put back", gain)
