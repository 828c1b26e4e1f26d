"""Surface: what remains after an edit must exceed what an n-gram model of the same text shows."""

import math
from collections.abc import Mapping
from dataclasses import replace

from scipy.special import expit

from rearing.study.contrasts import suites_of
from rearing.study.data import Model
from rearing.study.referee.family import Arms
from rearing.study.referee.measured import Measured
from rearing.study.referee.outcome import FAILED, NOT_MADE, PASSED, SURFACE, Detail, Outcome, shown
from rearing.study.referee.question import Question

# If an n-gram gives the right sentence this probability in a forced choice, a larger lead is only more confidence.
SOLVED = 0.95
NATS = {"bits": math.log(2), "slor": 1, "logprob": 1}
REMEDY = "Stimuli with more words between the cue and the critical word than an n-gram spans would decide it."


def check_surface(question: Question, ngrams: Mapping[str, Model]) -> Outcome | None:
    """`ngrams` are by edit, with that of the unedited text under ""."""
    family, ours, asked = question.family, question.measured, {}
    if not family.models[0].is_trained_network:
        return None
    for edit in ("", question.edit):
        if (ngram := ngrams.get(edit)) and all(map(ngram.has, suites_of(ours.contrast, ngram))):
            theirs = Measured(ours.name, ours.contrast, Arms(ngram.role, {question.edit: ngram}))
            asked[edit] = replace(question, measured=theirs)
    if not (baseline := asked.get(question.edit)):
        unknown = "No n-gram model was scored on the same text."
        return (
            None
            if family.is_pilot
            else Outcome(
                SURFACE,
                NOT_MADE,
                unknown,
                "A new run of the study, which fits one and trains no network again, would decide it.",
            )
        )
    (term,) = question.terms
    its_own = baseline.measured.by_item(baseline.mask(term)).iloc[0]
    lead = ours.by_item(question.mask(term)) - its_own
    # Before the edited runs, the most that could remain is all that the pilot has.
    weights = question.sign * family.level("" if family.is_pilot else question.edit)
    found, name = question.tested([(weights, lead.dropna(axis=1).to_numpy())]), ngrams[question.edit].label
    details = [Detail(f"{name}, {question.facts(edit).label}", one.found) for edit, one in asked.items()]
    details.append(Detail(f"beyond the {name}", found))
    above, who = " above chance" * (question.unit == "accuracy"), "pilot" if family.is_pilot else "network"
    shows = f"A {name} of the same text shows {shown(baseline.found, question.unit)}{above}"
    if expit(question.sign * its_own * NATS.get(question.unit, 0)).mean() > SOLVED:
        return Outcome(SURFACE, FAILED, f"{shows}, so neighbouring words settle these items.", REMEDY, details)
    finding = f"{shows}, and the {who}'s lead over it is {shown(found, question.unit)}."
    has_lead = found.low > 0
    return Outcome(SURFACE, PASSED if has_lead else FAILED, finding, REMEDY * (not has_lead), details)
