"""Detectors written in YAML as spaCy token or dependency patterns, run on the stored parse."""

from functools import cache, lru_cache
from typing import Any

from rearing.corpus.parsed import Parsed
from rearing.edits.match import Detect, Match, Span
from rearing.edits.settings import TokenSlot
from rearing.errors import RearingError


@cache
def _vocabulary() -> Any:
    import spacy

    return spacy.blank("en").vocab


@lru_cache(maxsize=1)
def _doc(sentence: Parsed) -> Any:
    from spacy.tokens import Doc

    spaces = [sentence.text[end : end + 1] == " " for _, end in sentence.spans]
    annotations = {
        name: getattr(sentence, name) for name in ("words", "tags", "pos", "lemmas", "morphs", "heads", "deps")
    }
    return Doc(_vocabulary(), spaces=spaces, **annotations)


def _matcher(kind: str, name: str, pattern: list[dict[str, Any]], **options: str) -> Any:
    import spacy.matcher

    matcher = getattr(spacy.matcher, kind)(_vocabulary(), validate=True)
    try:
        matcher.add(name, [pattern], **options)
    except (ValueError, KeyError, TypeError) as error:
        raise RearingError(f"detectors.{name} is not a valid spaCy pattern: {' '.join(str(error).split())}") from error
    return matcher


def token_detector(name: str, slots: list[TokenSlot]) -> Detect:
    matcher = _matcher("Matcher", name, [token for slot in slots for token in slot.match], greedy="LONGEST")
    slot_of = [slot.slot for slot in slots for _ in slot.match]

    def detect(sentence: Parsed) -> list[Match]:
        matches = []
        for _, start, end, alignment in matcher(_doc(sentence), with_alignments=True, allow_missing=True):
            spans: dict[str, Span] = {}
            for index, token in enumerate(alignment, start):
                if slot := slot_of[token]:
                    spans[slot] = (spans.get(slot, (index,))[0], index + 1)
            matches.append(Match((start, end), spans))
        return sorted(matches, key=lambda match: match.span)

    return detect


def dependency_detector(name: str, pattern: list[dict[str, Any]]) -> Detect:
    """Each RIGHT_ID is a slot of one word."""
    matcher = _matcher("DependencyMatcher", name, pattern)

    def detect(sentence: Parsed) -> list[Match]:
        return [
            Match(
                (min(words), max(words) + 1),
                {node["RIGHT_ID"]: (i, i + 1) for node, i in zip(pattern, words, strict=True)},
            )
            for _, words in matcher(_doc(sentence))
        ]

    return detect
