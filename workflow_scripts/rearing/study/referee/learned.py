"""Learned: an edit can weaken or spare only a preference that the model has without it, against each foil."""

from rearing.study.referee.outcome import FAILED, LEARNED, PASSED, Detail, Outcome, shown, some_of
from rearing.study.referee.question import Question

REMEDY = (
    "A model that has the preference would decide it: one with more text, or stimuli of commoner words. If the measure "
    "is no preference, give its contrast “preference: false”."
)


def check_learned(question: Question) -> Outcome | None:
    if question.holder is None:
        return None
    who = "The pilot" if question.family.is_pilot else "The unedited model"
    who = f"The model with “{question.facts(question.holder).label}”" if question.holder else who
    above = " above chance" * (question.unit == "accuracy")
    foils = (part for split in question.splits if split.are_foils for part in split.parts)
    details = [Detail(part.label, question.within(part.own).preference()) for part in foils]
    details, whole = [one for one in details if one.found.flag != "no data"], question.preference()
    # All must hold, so their number calls for no correction.
    if lacking := [one for one in details if not one.found.low > 0]:
        each = some_of([f"the foil “{one.part}”, at {shown(one.found, question.unit)}{above}" for one in lacking])
        return Outcome(LEARNED, FAILED, f"{who} has no preference against {each}.", REMEDY, details)
    found = f"{shown(whole, question.unit)}{above}"
    if not whole.low > 0:
        return Outcome(LEARNED, FAILED, f"{who} lacks the preference: {found}.", REMEDY, details)
    against = f", and against each of {len(details)} foils" * bool(details)
    return Outcome(LEARNED, PASSED, f"{who} has the preference, by {found}{against}.", "", details)
