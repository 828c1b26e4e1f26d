"""A sentence as words that can move: each with the space before it, and the place that it came from."""

import re
from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

from rearing.corpus.articles import indefinite_article
from rearing.corpus.parsed import Parsed

WORDLIKE = re.compile(r"[^\W_]")
OPENING_QUOTES = "“‘\"'„‚«»‹›"
OPENS_A_SENTENCE = frozenset(f"{OPENING_QUOTES}([:.?!¿¡")
CAPITALISES_NOUNS = ("de", "lb")
# The parser cannot tell *French soldiers* from *Tired soldiers* at the start of a sentence.
PEOPLES = re.compile(
    r"(?:English|British|Scot[tc]\w+|Irish|Welsh|French|Dutch|Spanish|Polish|Danish|Swedish|Finnish|Turkish|Jewish"
    r"|Greek|Swiss|Czech|Thai|Saxon|Norman|Arab\w*|Latin|Muslim|Islamic|Hindu|Buddhist|Catholic|Protestant|Soviet"
    r"|(?:Israel|Iraq|Pakistan|Saud|Somal)i|(?:Celt|Goth|Nord|Iceland|Hispan)ic"
    r"|(?:Rom|Germ|Mexic|Europe|Americ|Afric|Republic|Kore|Cub|Chile|Keny|Morocc|Afgh|Jamaic|Tibet|Troj)an"
    r"|(?:Chin|Japan|Portugu|Vietnam|Taiwan|Leban|Burm|Sudan|Vienn)ese"
    r"|(?!(?:Med|Civil|Guard|Pedestr|Equestr|Ruff|Comed|Merid|Utop|Amphib|Reptil|Mammal|Av)ian|\w+(?:[ct]ar|ic|or)ian)\w+ian"
    r"|Victorian|Unitarian)s?"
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
    """Tell whether a word keeps its capital anywhere, as a name, *I*, an acronym, *French* or a German noun does."""
    if not sentence.is_english:
        return _has_own_capital_in_another_language(sentence, word)
    text = sentence.words[word]
    is_letter = len(text) == 1 and (text == "I" or sentence.words[word + 1 : word + 2] == ["-"])  # or T-shirt
    is_name = sentence.tags[word].startswith("NNP") or bool(PEOPLES.fullmatch(text))
    return is_letter or is_name or any(map(str.isupper, text[1:]))


def _has_own_capital_in_another_language(sentence: Parsed, word: int) -> bool:
    text, kind = sentence.words[word], sentence.pos[word]
    if word and (is_wordlike(before := sentence.words[word - 1]) or before in (",", ";", "-")):
        return text != text.lower()  # Inside a sentence the text is a better guide than the tagger.
    if kind == "PROPN" or any(map(str.isupper, text[1:])):
        return True
    is_of_a_place = text.endswith("er") and sentence.lemmas[word] == text  # Berliner, Schweizer
    is_an_argument = sentence.deps[word] in ("sb", "oa", "da", "nsubj", "obj")  # Deutsche reisen gern.
    is_noun = kind == "NOUN" or (kind == "ADJ" and (is_of_a_place or is_an_argument))
    return is_noun and sentence.language in CAPITALISES_NOUNS


def opens_with_capital(sentence: Parsed, word: int) -> bool:
    """Tell whether whatever takes this word's place needs a capital, as it starts the sentence or a quoted one."""
    if not any(map(is_wordlike, sentence.words[:word])):
        return sentence.words[word][0].isdigit() or any(map(str.isupper, sentence.words[word]))
    if not sentence.words[word][0].isupper():
        return False
    before = sentence.words[word - 1][-1]
    opening_quote = before in OPENING_QUOTES and not sentence.gaps[word]
    if not sentence.is_english and word > 1 and is_wordlike(sentence.words[word - 2]):  # das Wort »Hund«
        opening_quote = False
    if has_own_capital(sentence, word):  # Then the capital itself tells nothing: “Come,” Tom said, “I know it.”
        return opening_quote and not is_resumed(sentence, word - 1)
    return before in OPENS_A_SENTENCE and not is_wordlike(sentence.words[word - 1])


def is_resumed(sentence: Parsed, quote: int) -> bool:
    """Tell whether the speech that this mark opens goes on from earlier speech in the sentence."""
    return sentence.words[quote] in sentence.words[:quote] and sentence.words[quote - 1] in (",", ";")


def capitalised(text: str) -> str:
    """Give a word a capital: *'em* gives *'Em*, and *iPhone* stays."""
    first = next((place for place, character in enumerate(text) if character.isalnum()), 0)
    return (
        text if text[first + 1 : first + 2].isupper() else text[:first] + text[first:][:1].upper() + text[first + 1 :]
    )


def uncapitalised(text: str) -> str:
    return text[:1].lower() + text[1:]


def with_articles_right(sentence: Parsed, pieces: list[Piece]) -> list[Piece]:
    """Choose *a* or *an* again, for an article that is new or that now stands before another word."""
    for place, piece in enumerate(pieces[:-1] if sentence.is_english else ()):
        if piece.text.lower() not in ("a", "an") or not (piece.is_new or sentence.tags[piece.source] == "DT"):
            continue
        following = next((one.text for one in pieces[place + 1 :] if is_wordlike(one.text)), "")
        as_before = not piece.is_new and following == next(filter(is_wordlike, sentence.words[piece.source + 1 :]), "")
        if pieces[place + 1].gap and following and not as_before:
            article = indefinite_article(following.lower() if sentence.text.isupper() else following)
            text = article.upper() if sentence.text.isupper() else piece.text[0] + article[1:]
            pieces[place] = piece._replace(text=text)
    return pieces


def with_possessives_right(sentence: Parsed, pieces: list[Piece]) -> list[Piece]:
    """Fit each possessive to its new noun: *the men's* becomes *the wugs'*, and *the dogs'* becomes *the dog's*."""
    for place, (owner, piece) in enumerate(pairwise(pieces) if "POS" in sentence.tags else (), 1):
        if sentence.tags[piece.source] == "POS" and owner.text.lower() != sentence.words[piece.source - 1].lower():
            is_plural = owner.text[-1] in "sS" and not owner.text.endswith("ss")
            ending = "" if is_plural else "S" if sentence.text.isupper() else "s"
            pieces[place] = piece._replace(text=piece.text[0] + ending) if not piece.is_new else piece
    return pieces


def with_one_stop(sentence: Parsed, pieces: list[Piece]) -> list[Piece]:
    """End the sentence with one stop, which the dot of a final *U.S.* is too."""
    old = next((word for word in reversed(range(len(sentence.words))) if is_wordlike(sentence.words[word])), None)
    new = next((place for place in reversed(range(len(pieces))) if is_wordlike(pieces[place].text)), None)
    if old is None or new is None or (was_dotted := sentence.words[old][-1] == ".") == (pieces[new].text[-1] == "."):
        return pieces
    marks = [piece.text for piece in pieces[new + 1 :]]
    if was_dotted and not any(set(mark) & set(".?!…") for mark in marks):
        if len(letter := sentence.words[old]) == 2:  # That of *So am I.* is only the stop.
            pieces = [one._replace(text=letter[0]) if one[1:3] == (letter, old) else one for one in pieces]
        return [*pieces[: new + 1], Piece("", ".", old, True), *pieces[new + 1 :]]
    return pieces[: new + 1] + pieces[new + 2 :] if marks[:1] == ["."] and not pieces[new + 1].gap else pieces
