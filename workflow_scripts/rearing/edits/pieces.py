"""A sentence as words that can move: each with the space before it, and the place that it came from."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from rearing.corpus.articles import indefinite_article
from rearing.corpus.parsed import Parsed

WORDLIKE = re.compile(r"[^\W_]")
OPENS_A_SENTENCE = frozenset("“‘\"'([:.?!")
PEOPLES = re.compile(
    r"(?:English|British|Scot[tc]\w+|Irish|Welsh|French|Dutch|Spanish|Polish|Danish|Swedish|Turkish|Jewish|Greek|Swiss"
    r"|Arab\w*|Latin|Muslim|Catholic|Soviet|Roman|German|Mexican|European|American|African|Republican"
    r"|Chinese|Japanese|Portuguese|(?:Ind|As|Ital|Russ|Pers|Egypt|Canad|Austr\w*|Christ|Victor)ian)s?"
)


class Piece(NamedTuple):
    gap: str
    text: str
    source: int  # the word that it was, or for a new word, the one whose region it joins
    is_new: bool = False


def pieces_of(sentence: Parsed) -> list[Piece]:
    return list(map(Piece, sentence.gaps, sentence.words, range(len(sentence.words))))


def text_of(pieces: Iterable[Piece]) -> str:
    return "".join([piece.gap + piece.text for piece in pieces]).strip()


def is_wordlike(text: str) -> bool:
    return text.isalnum() or bool(WORDLIKE.search(text))


def has_own_capital(sentence: Parsed, word: int) -> bool:
    """A name, *I*, an acronym, or a word such as *French*."""
    text = sentence.words[word]
    return text == "I" or sentence.tags[word].startswith("NNP") or text[1:2].isupper() or bool(PEOPLES.fullmatch(text))


def opens_with_capital(sentence: Parsed, word: int) -> bool:
    """Whether whatever takes this word's place needs a capital: it starts the sentence, or a quoted one."""
    if not sentence.words[word][0].isupper():
        return False
    if not any(map(is_wordlike, sentence.words[:word])):
        return True
    before = sentence.words[word - 1][-1]
    opening_quote = before in "“‘\"'" and not sentence.gaps[word]
    if has_own_capital(sentence, word):  # Then the capital itself tells nothing: “Come,” Tom said, “I know it.”
        return opening_quote and not is_resumed(sentence, word - 1)
    return before in OPENS_A_SENTENCE and not is_wordlike(sentence.words[word - 1])


def is_resumed(sentence: Parsed, quote: int) -> bool:
    """Whether the speech that this mark opens goes on from earlier speech in the sentence."""
    return sentence.words[quote] in sentence.words[:quote] and sentence.words[quote - 1] in (",", ";")


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def uncapitalised(text: str) -> str:
    return text[:1].lower() + text[1:]


def with_articles_right(sentence: Parsed, pieces: list[Piece]) -> list[Piece]:
    """Only an article that is new, or that now stands before another word, is touched."""
    for place, piece in enumerate(pieces[:-1]):
        if piece.text.lower() not in ("a", "an") or not (piece.is_new or sentence.tags[piece.source] == "DT"):
            continue
        following = text_of(pieces[place + 1 : place + 3])
        as_before = not piece.is_new and sentence.words[piece.source + 1 : piece.source + 2] == [pieces[place + 1].text]
        if pieces[place + 1].gap and not as_before:
            article = indefinite_article(following.lower() if sentence.text.isupper() else following)
            text = article.upper() if sentence.text.isupper() else piece.text[0] + article[1:]
            pieces[place] = piece._replace(text=text)
    return pieces
