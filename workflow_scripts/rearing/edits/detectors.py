"""Build a detector by its name: built in, a pattern, or a union or difference of others."""

from collections.abc import Mapping

from rearing.config.corpora import Detector
from rearing.corpus.parsed import Parsed
from rearing.edits.constructions import DETECTORS
from rearing.edits.match import Detect, Match
from rearing.edits.patterns import dependency_detector, token_detector
from rearing.errors import RearingError, suggest


def build_detector(name: str, declared: Mapping[str, Detector]) -> Detect:
    if name not in declared:
        return DETECTORS[name]
    detector = declared[name]
    parts = [build_detector(part, declared) for part in (*detector.union, *detector.difference)]
    if detector.tokens:
        parts = [token_detector(name, detector.tokens)]
    elif detector.dependency:
        parts = [dependency_detector(name, detector.dependency)]
    included, excluded = (parts[:1], parts[1:]) if detector.difference else (parts, [])
    allowed = {slot: {lemma.lower() for lemma in lemmas} for slot, lemmas in detector.where.items()}

    def detect(sentence: Parsed) -> list[Match]:
        matches = [
            match
            for part in included
            for match in part(sentence)
            if all(
                " ".join(sentence.lemmas[slice(*slot_span(match, slot))]).lower() in allowed[slot] for slot in allowed
            )
        ]
        # Edits act on whole sentences, so a difference spares each sentence in which the others find anything.
        return [] if matches and any(part(sentence) for part in excluded) else matches

    return detect


def slot_span(match: Match, slot: str) -> tuple[int, int]:
    if slot not in match.slots:
        raise RearingError(f"A match has no slot {slot!r}. {suggest(slot, match.slots)}")
    return match.slots[slot]
