"""Detectors written in YAML as spaCy token or dependency patterns, run on the stored parse."""

import re
from collections.abc import Callable, Iterable
from functools import lru_cache
from itertools import groupby
from typing import Any

from rearing.corpus.parsed import Parsed, blank_vocabulary
from rearing.edits.finding.conditions import matcher, selector
from rearing.edits.finding.match import Detect, Match, Span
from rearing.edits.settings import TokenSlot
from rearing.errors import RearingError, suggest

OPTIONAL = re.compile(r"[?*]|\{0*,.*|\{0+\}")
NODE_KEYS = {"LEFT_ID", "REL_OP", "RIGHT_ID", "RIGHT_ATTRS"}
# An operator of a dependency pattern is a kin, an order, or a kin and then an order, as in ">++".
KIN: dict[str, Callable[[Parsed, int], Iterable[int]]] = {
    ">>": lambda sentence, word: (other for other in sentence.subtree(word) if other != word),
    "<<": lambda sentence, word: sentence.ancestors(word),
    ">": lambda sentence, word: sentence.children[word],
    "<": lambda sentence, word: [head] if (head := sentence.heads[word]) != word else [],
    "$": lambda sentence, word: sentence.children[sentence.heads[word]],
    "": lambda sentence, word: range(len(sentence.words)),
}
ORDER: dict[str, Callable[[int], bool]] = {
    "": lambda step: True,
    **dict.fromkeys((".", "+"), lambda step: step == 1),
    **dict.fromkeys((";", "-"), lambda step: step == -1),
    **dict.fromkeys((".*", "++"), lambda step: step > 0),
    **dict.fromkeys((";*", "--"), lambda step: step < 0),
}


def token_detector(where: str, slots: list[TokenSlot]) -> Detect:
    """Build a detector. A word counts only by the tokens that it fits, so spaCy matches each run of fits once."""
    tokens, slot_of = [token for slot in slots for token in slot.match], [s.slot for s in slots for _ in s.match]
    matcher("Matcher", where, tokens)
    operators = [next((value for key, value in token.items() if key.upper() == "OP"), "1") for token in tokens]
    selects = [selector(where, {key: value for key, value in token.items() if key.upper() != "OP"}) for token in tokens]
    of_fits = [
        {"ORTH": {"REGEX": f"^.{{{place}}}1"}} | ({} if operator in ("1", "!") else {"OP": operator})
        for place, operator in enumerate(operators)
    ]
    match_fits = matcher("Matcher", where, of_fits, greedy="LONGEST")
    needed = [not OPTIONAL.fullmatch(operator) for operator in operators]

    @lru_cache(maxsize=2**16)
    def in_run(fits: tuple[int, ...]) -> list[tuple[int, int, list[int]]]:
        from spacy.tokens import Doc

        doc = Doc(blank_vocabulary(), words=[f"{fit:0{len(tokens)}b}"[::-1] for fit in fits])
        return sorted(found[1:] for found in match_fits(doc, with_alignments=True))

    def detect(sentence: Parsed) -> list[Match]:
        fits: dict[int, int] = {}
        for place, select in enumerate(selects):
            words = select(sentence)
            if operators[place] == "!":
                words = sorted(set(range(len(sentence.words))) - set(words))
            if needed[place] and not words:
                return []
            for word in words:
                fits[word] = fits.get(word, 0) | 1 << place
        matches = []
        for _, numbered in groupby(enumerate(sorted(fits)), lambda pair: pair[1] - pair[0]):
            run = [word for _, word in numbered]
            for start, end, alignment in in_run(tuple(fits[word] for word in run)):
                spans: dict[str, Span] = {}
                for index, token in enumerate(alignment, run[0] + start):
                    if slot := slot_of[token]:
                        spans[slot] = (spans.get(slot, (index,))[0], index + 1)
                matches.append(Match((run[0] + start, run[0] + end), spans))
        return matches

    return detect


def _refuse_operator(where: str, node: dict[str, Any]) -> None:
    """Refuse an `OP` in a node. spaCy accepts it, but each node must still be one word that is there."""
    attributes = node.get("RIGHT_ATTRS")
    given = node | attributes if isinstance(attributes, dict) else node
    if any(str(key).upper() == "OP" for key in given):
        rest = ", ".join(
            f"{key}: {value}" for key, value in given.items() if str(key).upper() not in {*NODE_KEYS, "OP"}
        )
        raise RearingError(
            f"{where}: the node {node.get('RIGHT_ID')!r} has an `OP`, but a node of a dependency pattern is always one "
            "word that is there. To ask that a word has no such dependent, delete the node, and give the detector "
            f"`without: {{{node.get('LEFT_ID', 'SLOT')}: {{{rest}}}}}`. To exclude a value, use `NOT_IN`. For an "
            "optional node, make a `union` of two detectors."
        )
    for key in node.keys() - NODE_KEYS:
        raise RearingError(f"{where}: a node has the unknown key {key!r}. {suggest(str(key), sorted(NODE_KEYS))}")


def dependency_detector(where: str, pattern: list[dict[str, Any]]) -> Detect:
    """Build a detector that finds what spaCy's DependencyMatcher does. Each RIGHT_ID is a slot of one word."""
    for node in pattern:
        _refuse_operator(where, node)
    matcher("DependencyMatcher", where, pattern)
    names = [node["RIGHT_ID"] for node in pattern]
    selects = [selector(where, node["RIGHT_ATTRS"]) for node in pattern]
    links = []
    for node in pattern[1:]:
        kin = next(kin for kin in KIN if node["REL_OP"].startswith(kin))
        links.append((names.index(node["LEFT_ID"]), KIN[kin], ORDER[node["REL_OP"].removeprefix(kin)]))

    def detect(sentence: Parsed) -> list[Match]:
        candidates = []
        for select in reversed(selects):  # The anchor is often the commonest, such as any verb.
            if not (words := select(sentence)):
                return []
            candidates.append(words)
        found: list[tuple[int, ...]] = [(word,) for word in candidates.pop()]
        for left, kin, in_order in links:
            words = candidates.pop()
            found = [
                (*some, word)
                for some in found
                for word in kin(sentence, some[left])
                if word in words and in_order(word - some[left])
            ]
        return [
            Match((min(some), max(some) + 1), {name: (i, i + 1) for name, i in zip(names, some, strict=True)})
            for some in sorted(found)
        ]

    return detect
