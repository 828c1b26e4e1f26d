"""Look for a construction with no tags, since a detector cannot certify itself."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping

from rearing.edits.finding.match import built_in_detectors
from rearing.edits.settings import Detector

WORD = re.compile(r"\w+")
Search = Callable[[str], str | None]  # a sentence's first candidate


def search_pattern(name: str, declared: Mapping[str, Detector]) -> str | None:
    if name not in declared:
        return built_in_detectors()[name].search
    detector = declared[name]
    if detector.search or detector.where or detector.without:
        return detector.search
    parts = [search_pattern(part, declared) for part in (*detector.union, *detector.difference[:1])]
    return "|".join(f"(?:{part})" for part in parts) if parts and all(parts) else None


def has_own_search(name: str, declared: Mapping[str, Detector]) -> bool:
    """Say whether the config states a search for a detector or its parts. Built-in searches are known to be wide.

    A difference is meant to match less than its first part, whose search it borrows.
    """
    detector = declared.get(name)
    parts = detector.union if detector else ()
    return bool(detector and detector.search) or any(has_own_search(part, declared) for part in parts)


def pattern_search(pattern: str) -> Search:
    compiled = re.compile(pattern, re.IGNORECASE)
    return lambda text: found[0] if (found := compiled.search(text)) else None


def phrase_search(phrases: Iterable[str]) -> Search:
    """Search for the very words of a detector's hits, wherever else they stand. It serves one that has no search."""
    by_first_word = defaultdict(set)
    for words in map(WORD.findall, map(str.lower, phrases)):
        if words:
            by_first_word[words[0]].add(tuple(words))
    sizes = {first: sorted(set(map(len, known))) for first, known in by_first_word.items()}

    def search(text: str) -> str | None:
        words = WORD.findall(text.lower())
        for index, word in enumerate(words):
            for size in sizes.get(word, ()):
                if tuple(words[index : index + size]) in by_first_word[word]:
                    return " ".join(words[index : index + size])
        return None

    return search
