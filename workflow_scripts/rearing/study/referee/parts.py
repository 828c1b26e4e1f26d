"""Parts: a mean over foils or paradigms must not rest on one of them, or hide one that goes the other way."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from rearing.stats.estimates import ALPHA, Estimate, holm
from rearing.study.referee.outcome import FAILED, NOTED, PARTS, PASSED, Detail, Outcome, shown, some_of
from rearing.study.referee.question import Question
from rearing.study.referee.splits import Part, Selection, Split

REMEDY = "A claim about each part, or more runs if the parts are only uncertain, would decide it."


class Piece(NamedTuple):
    """One part, of all terms of a question or of one."""

    label: str
    split: Split
    part: Part
    term: int | None
    found: Estimate
    unedited: Estimate


def _pieces(question: Question) -> Iterator[Piece]:
    """A mean over edits is split by edit too, and within each."""
    everything = question.measured.everything
    terms: dict[int | None, str] = {None: ""}
    splits = list(question.splits)
    if question.terms[1:]:
        terms = {place: question.facts(term.edit).label for place, term in enumerate(question.terms)}
        splits.append(Split([Part("", Selection(everything), Selection(~everything))], are_foils=False))
    for split in splits:
        pieces = []
        for term, prefix in terms.items():
            inside = question.mask(question.terms[term or 0])
            for part in (part for part in split.parts if (inside & part.own.mask).any()):
                own = question.within(part.own, term, alone=True)
                before = Estimate() if question.holder is None else own.preference()
                label = ": ".join(filter(None, (prefix, part.label)))
                pieces.append(Piece(f"“{label}”", split, part, term, own.found, before))
        pieces = [piece for piece in pieces if not np.isnan(piece.found.estimate)]
        yield from pieces if pieces[1:] else ()


def _significant(found: list[Estimate]) -> np.ndarray:
    return holm(np.array([one.p for one in found], float)) < ALPHA


def _each(pieces: list[Piece], unit: str) -> str:
    """Name a whole edit before the paradigms of any, and otherwise the largest first."""
    first, *more = sorted(pieces, key=lambda one: (bool(one.part.label), -round(abs(one.found.estimate), 9)))
    return f"{first.label}, at {shown(first.found, unit)}" + f", and for {len(more)} more" * bool(more)


def _disagreement(question: Question, pieces: list[Piece]) -> Iterator[tuple[str, str]]:
    clear = [piece for piece, sure in zip(pieces, _significant([one.found for one in pieces]), strict=True) if sure]
    margin, unit, whole = question.margin, question.unit, question.found
    if question.expects_nothing:
        is_two_sided = question.check.expect == "negligible"
        if beyond := [one for one in clear if one.found.low > margin or (is_two_sided and one.found.high < -margin)]:
            yield FAILED, f"Its parts disagree: the mean hides an effect for {_each(beyond, unit)}."
    elif opposite := [one for one in clear if one.found.estimate < 0]:
        status = FAILED if any(one.found.low < -margin for one in opposite) else NOTED
        yield status, f"Its parts disagree: it goes the other way for {_each(opposite, unit)}."
    elif idle := [one for one in pieces if one.found.high < (whole.low if one.found.low <= 0 else whole.low / 4)]:
        yield NOTED, f"Its parts disagree: there is little or none for {_each(idle, unit)}."


def _carrier(question: Question, pieces: list[Piece]) -> Iterator[tuple[str, str]]:
    """Leave out the part with the largest effect. The mean rests on it if under half is left."""
    whole = question.found
    for split in {id(piece.split): piece.split for piece in pieces}.values():
        largest = max((one for one in pieces if one.split is split), key=lambda piece: piece.found.estimate)
        rest = question.within(largest.part.rest, largest.term).found
        # Among a suite's many factors, one would seem to carry a weak effect by chance.
        if rest.estimate < whole.estimate / 2 and (rest.high < whole.estimate or not split.is_incidental):
            status = NOTED if rest.low > 0 and rest.high >= question.margin else FAILED
            how = "It rests on" if status == FAILED else "Most of it comes from"
            yield status, f"{how} one part, {largest.label}. Without that it is {shown(rest, question.unit)}."


def _unlearned(question: Question, pieces: list[Piece]) -> Iterator[tuple[str, str]]:
    """The claim must hold without the paradigms that the unedited model gets wrong."""
    clear = zip(pieces, _significant([piece.unedited for piece in pieces]), strict=True)
    wrong = [piece for piece, sure in clear if sure and piece.unedited.estimate < 0 and not piece.split.are_foils]
    rest = question
    for piece in wrong:
        rest = rest.within(piece.part.rest, piece.term)
    if wrong and not np.isnan(rest.found.estimate):
        names = some_of(list(dict.fromkeys(f"“{one.part.label}”" if one.part.label else one.label for one in wrong)))
        others = shown(rest.found, question.unit)
        found = f"The unedited model is below chance on {names}. On the other parts it is {others}."
        yield NOTED if question.holds(rest.found) or not question.holds(question.found) else FAILED, found


def check_parts(question: Question) -> Outcome:
    if not (pieces := list(_pieces(question))):
        return Outcome(PARTS, PASSED, "")
    has_effect = not question.expects_nothing and question.found.low > 0
    found = sorted(_carrier(question, pieces), key=lambda one: one[0] != FAILED)[:1] if has_effect else []
    found += [one for one in _disagreement(question, pieces) if one[0] == FAILED or (has_effect and not found)]
    found += _unlearned(question, pieces)
    details = [Detail(piece.label[1:-1], piece.found, piece.unedited.estimate) for piece in pieces]
    if not found:
        return Outcome(PARTS, PASSED, f"None of its {len(pieces)} parts carries it or goes against it.", "", details)
    has_failed = any(status == FAILED for status, _ in found)
    sentences = " ".join(sentence for _, sentence in found)
    return Outcome(PARTS, FAILED if has_failed else NOTED, sentences, REMEDY * has_failed, details)
