"""Rewrite a span by reordering its slots. The text between slots, and all outside the span, stays as it is."""

import re
from collections.abc import Sequence
from itertools import pairwise

from rearing.corpus.articles import indefinite_article
from rearing.corpus.parsed import Parsed
from rearing.edits.changing.pieces import has_own_capital
from rearing.edits.finding.match import Match, slot_span
from rearing.errors import RearingError

ARTICLE = re.compile(r"(?<![\w-])(an?) (?=(\S+))", re.IGNORECASE)


def rewrite(sentence: Parsed, matches: Sequence[Match], order: Sequence[str]) -> str:
    text, untouched_to = sentence.text, len(sentence.words)
    # From right to left, so that the character offsets of the matches still to come hold.
    for match in sorted(matches, key=lambda match: match.span, reverse=True):
        if match.span[1] <= untouched_to:
            text, untouched_to = _reorder(text, sentence, match, order), match.span[0]
    return text


def _reorder(text: str, sentence: Parsed, match: Match, order: Sequence[str]) -> str:
    moved = [slot_span(match, slot) for slot in order]
    places = sorted(moved)
    if any(left[1] > right[0] for left, right in pairwise(places)):
        raise RearingError(f"The slots {', '.join(order)} overlap in {sentence.text!r}, so they cannot be reordered.")
    phrases = [sentence.phrase(*span) for span in moved]
    first, word = places[0][0], sentence.words[places[0][0]]
    start, end = sentence.spans[first][0], sentence.spans[places[-1][1] - 1][1]
    opens_sentence = not any(character.isalnum() for character in text[:start])
    own_capital = has_own_capital(sentence, first)
    if word[0].isupper() and (opens_sentence or not own_capital) and not sentence.text.isupper():
        if not own_capital:
            old = moved.index(places[0])
            phrases[old] = phrases[old][0].lower() + phrases[old][1:]
        phrases[0] = phrases[0][0].upper() + phrases[0][1:]
    gaps = [text[sentence.spans[a[1] - 1][1] : sentence.spans[b[0]][0]] or " " for a, b in pairwise(places)]
    span = "".join(phrase + gap for phrase, gap in zip(phrases, [*gaps, ""], strict=True))
    # An article just before the span now stands before another word too.
    reach = sentence.spans[first - 1][0] if first and sentence.words[first - 1].lower() in ("a", "an") else start

    def agreeing(found: re.Match[str]) -> str:
        if not reach <= found.start() < start + len(span):
            return found[0]
        article = indefinite_article(found[2].lower() if sentence.text.isupper() else found[2])
        return f"{article.upper() if sentence.text.isupper() else found[1][0] + article[1:]} "

    text = text[:start] + span + text[end:]
    return ARTICLE.sub(agreeing, text) if sentence.is_english else text
