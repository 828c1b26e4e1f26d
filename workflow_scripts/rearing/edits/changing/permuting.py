"""Put a sentence's words in another order. Marks keep their places, and *don't* and *well-known* stay whole."""

import re
from collections.abc import Callable, Sequence

from rearing.corpus.parsed import Parsed
from rearing.edits.changing.pieces import (
    Piece,
    capitalised,
    has_own_capital,
    is_wordlike,
    opens_with_capital,
    uncapitalised,
    with_one_stop,
)
from rearing.edits.finding.match import Span

APOSTROPHES = ("'", "’")
CLIPPED = re.compile(r"em|tis|twas|n|cause|cos|till?|\d0s", re.IGNORECASE)  # as in 'em and the '90s


def written_words(sentence: Parsed) -> list[Span]:
    found: list[Span] = []
    words, gaps, in_quotes = sentence.words, sentence.gaps, False
    for index, word in enumerate(words):
        attached = bool(found) and found[-1][1] == index and not gaps[index]
        if not (belongs := is_wordlike(word)):
            leads = gaps[index + 1 : index + 2] == [""] and is_wordlike(words[index + 1])
            if word in APOSTROPHES and not attached:
                belongs = leads and (word == "’" or bool(CLIPPED.fullmatch(words[index + 1])))
            elif word in APOSTROPHES:
                belongs = sentence.tags[index] == "POS" or (not in_quotes and words[index - 1][-1] in "snSN")
            else:
                belongs = (
                    word in "$£€%&"
                    or (word in "#@" and leads)
                    or (attached and (word == "+" or (word in "-/" and leads)))
                )
            if word in ("‘", *APOSTROPHES) and not belongs:
                in_quotes = leads
        if belongs:
            found += [(found.pop()[0] if attached else index, index + 1)]
    return found


def permute_words(sentence: Parsed, spans: Sequence[Span], order: Callable[[int], Sequence[int]]) -> list[Piece]:
    """Reorder each span by `order`, which gives the word for each place. Of overlapping spans the longest counts."""
    units = written_words(sentence)
    moved: dict[int, int] = {}
    for start, end in sorted(spans, key=lambda span: (span[0] - span[1], span)):
        inside = [number for number, (first, last) in enumerate(units) if first < end and start < last]
        if not any(number in moved for number in inside):
            moved.update(zip(inside, (inside[place] for place in order(len(inside))), strict=True))
    words, gaps, cased = sentence.words, sentence.gaps, not sentence.text.isupper()
    # Of each written word, the part that can have a capital.
    heads = [next((word for word in range(*unit) if is_wordlike(words[word])), unit[0]) for unit in units]
    opens = [
        cased and (word == heads[0] or words[word][0].isupper()) and opens_with_capital(sentence, word)
        for word in heads
    ]
    pieces, position = [], 0
    for number, (first, last) in enumerate(units):
        pieces += [Piece(gaps[word], words[word], word) for word in range(position, first)]
        start, end = units[other := moved.get(number, number)]
        for word in range(start, end):
            text = words[word]
            if word == heads[other] and opens[number]:  # A capital that moved would show where the sentence began.
                text = capitalised(text)
            elif word == heads[other] and opens[other] and not has_own_capital(sentence, word):
                text = uncapitalised(text)
            pieces.append(Piece(gaps[first if word == start else word], text, word))
        position = last
    return with_one_stop(
        sentence, pieces + [Piece(gaps[word], words[word], word) for word in range(position, len(words))]
    )
