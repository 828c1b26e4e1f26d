"""Build a detector by its name: built in, a pattern, or a union or difference of others."""

from collections.abc import Mapping

from rearing.corpus.parsed import Parsed
from rearing.edits.finding.conditions import selector
from rearing.edits.finding.match import Detect, Match, built_in_detectors, slot_span
from rearing.edits.finding.patterns import dependency_detector, token_detector
from rearing.edits.finding.search import Search, pattern_search
from rearing.edits.settings import Detector


def _search_detector(search: Search) -> Detect:
    return lambda sentence: [Match((0, len(sentence.words)), {})] if search(sentence.text) else []


def build_detector(name: str, declared: Mapping[str, Detector]) -> Detect:
    if name not in declared:
        return built_in_detectors()[name].detect
    detector, where = declared[name], f"detectors.{name}"
    parts = [build_detector(part, declared) for part in (*detector.union, *detector.difference)]
    if detector.tokens:
        parts = [token_detector(where, detector.tokens)]
    elif detector.dependency:
        parts = [dependency_detector(where, detector.dependency)]
    elif not detector.has_a_pattern:
        parts = [_search_detector(pattern_search(str(detector.search)))]
    included, excluded = (parts[:1], parts[1:]) if detector.difference else (parts, [])
    allowed = {slot: {lemma.lower() for lemma in lemmas} for slot, lemmas in detector.where.items()}
    unwanted = {slot: selector(f"{where}.without.{slot}", some) for slot, some in detector.without.items()}

    def is_wanted(sentence: Parsed, match: Match) -> bool:
        for slot, lemmas in allowed.items():
            if " ".join(sentence.lemmas[slice(*slot_span(match, slot))]).lower() not in lemmas:
                return False
        for slot, select in unwanted.items():
            words = range(*match.slots.get(slot, (0, 0)))
            if any(sentence.heads[other] in words and other not in words for other in select(sentence)):
                return False
        return True

    def detect(sentence: Parsed) -> list[Match]:
        matches = [match for part in included for match in part(sentence) if is_wanted(sentence, match)]
        # Edits act on whole sentences, so a difference spares each sentence in which the others find anything.
        return [] if matches and any(part(sentence) for part in excluded) else matches

    return detect
