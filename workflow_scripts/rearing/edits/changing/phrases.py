"""The words that each slot of a match stands for, and why some matches cannot be rewritten cleanly."""

from collections.abc import Collection
from itertools import pairwise

from rearing.corpus.parsed import Parsed
from rearing.edits.changing.pieces import is_wordlike
from rearing.edits.finding.match import Match, Span

# Each opening mark, and those that can close it.
PAIRS = {
    pair[0]: set(pair[1:])
    for pair in ("“”", "‘’", "()", "[]", '""', "''", "„“”", "‚‘’", "«»", "»«»", "‹›", "›‹", "「」")
}
MARKS = frozenset(PAIRS).union(*PAIRS.values())
ENDS_A_CLAUSE = frozenset({*".?!;:—。？！；：", "--", "..."})
ASIDES = ("appos", "relcl", "acl", "advcl", "acl:relcl", "app", "rc")  # in spaCy's English, in UD, and in its German


class Unclean(Exception):
    """A match cannot be rewritten cleanly, and the message says why."""


def head_of(sentence: Parsed, span: Span) -> int:
    words = range(*span)
    return next(word for word in reversed(words) if sentence.heads[word] == word or sentence.heads[word] not in words)


def _is_mark(sentence: Parsed, word: int) -> bool:
    """Tell whether a token is punctuation. The apostrophe of *the boys' ball* belongs to its word, as do $ and %."""
    text = sentence.words[word]
    if text in MARKS and not sentence.is_english:  # Its tagger often takes a quote for a noun.
        return True
    return not is_wordlike(text) and sentence.tags[word] not in ("POS", "$", "NN", "SYM", "CC")


def _is_balanced(sentence: Parsed, start: int, end: int) -> bool:
    waiting: list[set[str]] = []
    for word in range(start, end):
        if (mark := sentence.words[word]) in MARKS and _is_mark(sentence, word):
            if waiting and mark in waiting[-1]:
                waiting.pop()
            elif mark in PAIRS:
                waiting.append(PAIRS[mark])
            else:
                return False
    return not waiting


def phrase_span(sentence: Parsed, slot: Span) -> Span:
    """Give a slot's subtree, less the marks at its edges, such as the final stop. Its own quotes or brackets stay."""
    words = {other for word in range(*slot) for other in sentence.subtree(word)}
    solid = [word for word in words if not _is_mark(sentence, word) or slot[0] <= word < slot[1]]
    start, end = min(solid), max(solid) + 1
    if any(word not in words and not _is_mark(sentence, word) for word in range(start, end)):
        raise Unclean("a subtree with a gap")
    if any(_is_mark(sentence, word) and sentence.words[word] in ENDS_A_CLAUSE for word in range(start, end)):
        raise Unclean("a stop or dash inside a phrase")
    before, after = sentence.words[start - 1] if start else "", "".join(sentence.words[end : end + 1])
    if after in PAIRS.get(before, ()) and not sentence.gaps[start] and not sentence.gaps[end]:
        return start - 1, end + 1
    for span in ((start, end), (start, end + (after in MARKS)), (start - (before in MARKS), end)):
        if _is_balanced(sentence, *span):
            return span
    raise Unclean("an open quote or bracket in a phrase")


def ends_in_an_aside(sentence: Parsed, span: Span) -> bool:
    """Tell whether a phrase ends as *Tom, the baker* does, and so would need a closing comma wherever it went."""
    for comma in (word for word in range(*span) if sentence.words[word] == ","):
        after = (word for word in range(comma + 1, span[1]) if span[0] <= sentence.heads[word] < comma)
        if any(sentence.deps[word] in ASIDES for word in after):
            return True
    return False


def slot_spans(sentence: Parsed, match: Match, phrases: Collection[str]) -> dict[str, Span]:
    """Give the slots' spans from left to right. No word may stand between them."""
    spans = {
        slot: phrase_span(sentence, span) if slot in phrases else span
        for slot, span in match.slots.items()
        if span[0] < span[1]
    }
    if not spans:
        raise Unclean("no slot has a word")
    spans = dict(sorted(spans.items(), key=lambda entry: entry[1]))
    if any(left[1] > right[0] for left, right in pairwise(spans.values())):
        raise Unclean("overlapping slots")
    if any(left[1] < right[0] for left, right in pairwise(spans.values())):
        raise Unclean("words between the slots")
    return spans


def is_inside_a_word(sentence: Parsed, boundary: int) -> bool:
    """Tell whether a boundary parts a written word, as between *do* and *n't*, or at the hyphen of *well-known*."""
    if not 0 < boundary < len(sentence.words) or sentence.gaps[boundary]:
        return False
    return all(sentence.words[word] == "-" or not _is_mark(sentence, word) for word in (boundary - 1, boundary))
