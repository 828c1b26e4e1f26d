"""Put a sentence's words in another order. Marks keep their places, and *don't* and *well-known* stay whole."""

from collections.abc import Callable, Sequence

from rearing.corpus.parsed import Parsed
from rearing.edits.match import Span
from rearing.edits.pieces import Piece, capitalised, has_own_capital, is_wordlike, opens_with_capital, uncapitalised


def written_words(sentence: Parsed) -> list[Span]:
    found: list[Span] = []
    words, gaps = sentence.words, sentence.gaps
    for index, word in enumerate(words):
        attached = bool(found) and found[-1][1] == index and not gaps[index]
        if is_wordlike(word) or word in "$£€%&":
            found += [(found.pop()[0] if attached else index, index + 1)]
        elif attached and (sentence.tags[index] == "POS" or (word in "-/" and gaps[index + 1 : index + 2] == [""])):
            found[-1] = (found[-1][0], index + 1)
    return found


def permute_words(sentence: Parsed, spans: Sequence[Span], order: Callable[[int], Sequence[int]]) -> list[Piece]:
    """`order` gives, for a number of words, the one for each place. Of overlapping spans the longest counts."""
    units = written_words(sentence)
    moved: dict[int, int] = {}
    for start, end in sorted(spans, key=lambda span: (span[0] - span[1], span)):
        inside = [number for number, (first, last) in enumerate(units) if first < end and start < last]
        if not any(number in moved for number in inside):
            moved.update(zip(inside, (inside[place] for place in order(len(inside))), strict=True))
    words, gaps, cased = sentence.words, sentence.gaps, not sentence.text.isupper()
    opens = [cased and words[first][0].isupper() and opens_with_capital(sentence, first) for first, _ in units]
    pieces, position = [], 0
    for number, (first, last) in enumerate(units):
        pieces += [Piece(gaps[word], words[word], word) for word in range(position, first)]
        start, end = units[other := moved.get(number, number)]
        text = words[start]
        if opens[number]:  # A capital that moved with its word would show where the sentence began.
            text = capitalised(text)
        elif opens[other] and not has_own_capital(sentence, start):
            text = uncapitalised(text)
        pieces.append(Piece(gaps[first], text, start))
        if end > start + 1:
            pieces += [Piece(gaps[word], words[word], word) for word in range(start + 1, end)]
        position = last
    return pieces + [Piece(gaps[word], words[word], word) for word in range(position, len(words))]
