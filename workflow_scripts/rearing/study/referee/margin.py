"""Margin: a claim of "enough" or "unchanged" needs a margin below the effect that it is held against."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from rearing.study.referee.outcome import FAILED, MARGIN, PASSED, Detail, Outcome, amount, shown
from rearing.study.referee.question import Question, Term


def _effect(question: Question, edit: str, levels: tuple[str, ...] | None) -> Detail:
    term = Term(edit, "", levels) if question.facts(edit).only_adds else Term("", edit, levels)
    found = replace(question, terms=[term], given=("", "")).found
    return Detail(f"the effect of “{question.facts(edit).label}”", found.scaled(-1) if found.estimate < 0 else found)


def _largest_shown(effects: Iterable[Detail]) -> list[Detail]:
    return sorted((one for one in effects if one.found.low > 0), key=lambda one: one.found.estimate)[-1:]


def _of_claims(others: Iterable[Question]) -> Iterator[Detail]:
    for other in others:
        whose = "the edits" if other.terms[1:] else f"“{other.facts(other.edit).label}”"
        yield Detail(f"the effect of {whose} on {other.test}", other.found)


def _held_against(question: Question, others: Sequence[Question]) -> list[Detail]:
    """Find the nearest effect: the whole dose's, or else one that is shown on this measure, or by this edit."""
    facts, levels, edits = question.facts(question.edit), question.terms[0].levels, question.family.edits
    if fuller := [edit for edit in edits if question.facts(edit).is_more_of(facts)]:
        return [max((_effect(question, edit, levels) for edit in fuller), key=lambda one: one.found.estimate)]
    claimed = [one for one in others if one.family is question.family and one.unit == question.unit]
    claimed = [one for one in claimed if not one.is_level and not one.expects_nothing]
    claimed = [one for one in claimed if (one.test, one.edit) != (question.test, question.edit)]
    matched = (edit for edit in edits if set(question.facts(edit).removes) & set(facts.matches_in_size))
    nearest_first = (
        [
            *_of_claims(one for one in claimed if one.test == question.test),
            *(_effect(question, e, levels) for e in matched),
        ],
        _of_claims(one for one in claimed if one.measured is question.measured),
        _of_claims(one for one in claimed if one.edit == question.edit),
    )
    return next(filter(None, map(_largest_shown, nearest_first)), [])


def check_margin(question: Question, others: Sequence[Question]) -> Outcome | None:
    """`others` are all that the study's claims ask."""
    if not question.expects_nothing or not question.edit:
        return None
    effects = [] if question.family.is_pilot or question.is_level else _held_against(question, others)
    if question.holder is not None and (whole := question.preference()).low > 0:
        effects.append(Detail("the whole preference", whole))
    if not effects:
        return None
    least, margin = min(effects, key=lambda one: one.found.estimate), amount(question.margin, question.unit)
    against = f"{least.part}, {shown(least.found, question.unit)}"
    if question.margin < least.found.estimate:
        return Outcome(MARGIN, PASSED, f"Its margin, {margin}, is below {against}.", "", effects)
    remedy = f"A margin below {amount(least.found.estimate, question.unit)}, fixed before new runs, would decide it."
    if not least.found.low > 0:
        remedy = "A measure on which the whole edit has an effect would decide it."
    finding = f"It could hardly fail: its margin, {margin}, is no smaller than {against}."
    return Outcome(MARGIN, FAILED, finding, remedy, effects)
