"""The built-in detectors, written from the descriptions in Misra & Mahowald 2024 and Leong & Linzen's follow-up."""

import re
from collections.abc import Sequence

from rearing.corpus.parsed import Parsed
from rearing.corpus.voice import voices
from rearing.edits.finding.match import BuiltIn, Detect, Match, Span

ARTICLES = frozenset({"a", "an", "another", "-a", "-an"})
QUANTITIES = frozenset({"few", "dozen", "couple"})
PLURALS = frozenset({"NNS", "NNPS"})

# Each word becomes one letter, so that a place in the string is a place in the sentence.
LETTER_OF_TAG = {
    "DT": "D",
    "JJ": "J",
    "JJR": "K",
    "JJS": "L",
    "VBN": "V",
    "CD": "d",
    "NN": "n",
    "NNS": "s",
    "NNPS": "p",
    "RB": "r",
    "CC": "c",
    "IN": "i",
    "TO": "t",
    "UH": "u",
    "HYPH": "-",
    ",": ",",
    "ARTICLE": "A",
    "FEW": "F",
    "RECORD": "R",
}
LETTER_OF_WORD = {
    **dict.fromkeys(ARTICLES, "A"),
    **dict.fromkeys((*QUANTITIES, "several", "many", "more"), "F"),
    "record": "R",
}
AFTER_DETERMINER = r"""
    (?P<adjective> [-,]? (?: [rci]* (?:ncn|n-)* [JKLVR] [-,]? )+  r* [-,]? u? [nc]* )
    (?P<numeral>   (?: [dF] (?: [tc,-] [-,]? )? )+ )
    (?P<noun>      [-,]? [KJV]? A? (?: s | p | ns | nis ) )
"""
AANN = re.compile(f"(?P<article>A){AFTER_DETERMINER}", re.VERBOSE)
DT_ANN = re.compile(f"(?P<article>[AD]){AFTER_DETERMINER}", re.VERBOSE)
HAS_ARTICLE = re.compile(r"\b(?:an?|another)\b", re.IGNORECASE)


def match_tags(pattern: re.Pattern[str], words: Sequence[str], tags: Sequence[str]) -> list[Match]:
    letters = "".join(
        [LETTER_OF_WORD.get(w.lower()) or LETTER_OF_TAG.get(t, ".") for w, t in zip(words, tags, strict=True)]
    )

    def without_marks(start: int, end: int) -> Span:
        inner = letters[start:end]
        return end - len(inner.lstrip("-,")), start + len(inner.rstrip("-,"))

    return [
        Match(found.span(), {slot: without_marks(*found.span(slot)) for slot in pattern.groupindex})
        for found in pattern.finditer(letters)
    ]


def _by_tags(pattern: re.Pattern[str], *, needs_article: bool = True) -> Detect:
    def detect(sentence: Parsed) -> list[Match]:
        if needs_article and not HAS_ARTICLE.search(sentence.text):
            return []
        return match_tags(pattern, sentence.words, sentence.tags)

    return detect


def _linking(**slots: int) -> Match:
    return Match((min(slots.values()), max(slots.values()) + 1), {name: (i, i + 1) for name, i in slots.items()})


def a_few(sentence: Parsed) -> list[Match]:
    """A plural noun with an indefinite article to its left in its subtree: *a few days*, *a couple bottles*."""
    if not HAS_ARTICLE.search(sentence.text):
        return []
    return [
        _linking(article=article, noun=noun)
        for article, word in enumerate(sentence.words)
        if word.lower() in ARTICLES
        for noun in sentence.ancestors(article)
        if noun > article and sentence.tags[noun] in PLURALS
    ]


def measure_singular(sentence: Parsed) -> list[Match]:
    """A counted plural subject whose verb, or that verb's first auxiliary, is singular: *five dollars is plenty*."""
    if PLURALS.isdisjoint(sentence.tags):
        return []
    matches = []
    for noun, (tag, relation) in enumerate(zip(sentence.tags, sentence.deps, strict=True)):
        if tag in PLURALS and relation == "nsubj":
            head = sentence.heads[noun]
            verb = next((i for i, h in enumerate(sentence.heads) if h == head and sentence.deps[i] == "aux"), head)
            if sentence.tags[verb] == "VBZ" or sentence.words[verb].lower() == "was":
                numerals = (
                    index
                    for index, word in enumerate(sentence.words)
                    if (sentence.deps[index] == "nummod" or word.lower() in QUANTITIES)
                    and noun in sentence.ancestors(index)
                )
                if (numeral := next(numerals, None)) is not None:
                    matches.append(_linking(numeral=numeral, noun=noun, verb=verb))
    return matches


def _after_article(tags: frozenset[str]) -> Detect:
    def detect(sentence: Parsed) -> list[Match]:
        if not HAS_ARTICLE.search(sentence.text):
            return []
        return [
            _linking(article=index, word=index + 1)
            for index, word in enumerate(sentence.words[:-1])
            if word.lower() in ARTICLES and sentence.tags[index + 1] in tags
        ]

    return detect


def passive(sentence: Parsed) -> list[Match]:
    return [_linking(verb=index) for index, voice in voices(sentence) if voice == "passive"]


# Searches of the bare text, for candidates that a wrong tag or arc hid from the detector.
_NUMBER = (
    r"(?:\d[\d,.]*|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|[a-z]+teen"
    r"|(?:twen|thir|for|fif|six|seven|eigh|nine)ty(?:-[a-z]+)?|hundred|thousand|million|billion|few|dozen|couple|many)"
)
_PLURAL = r"(?:[a-z]{2,}s|people|men|women|children|feet)\b"
_MODIFIERS = r"(?:[a-z-]+,? ){0,2}(?!(?:of|in|on|for|to|with|at|by|from|and|or|the|than)\b)[a-z-]+"
_PHRASE = ("article", "adjective", "numeral", "noun")
DETECTORS = {
    "aann": BuiltIn(_by_tags(AANN), _PHRASE, rf"\b(?:an?|another) {_MODIFIERS} {_NUMBER} {_PLURAL}"),
    "dt_ann": BuiltIn(
        _by_tags(DT_ANN, needs_article=False),
        _PHRASE,
        rf"\b(?:an?|another|the|these|those|some|all) {_MODIFIERS} {_NUMBER} {_PLURAL}",
    ),
    "a_few": BuiltIn(a_few, ("article", "noun"), rf"\b(?:an?|another) {_NUMBER} (?:more )?{_PLURAL}"),
    "measure_singular": BuiltIn(
        measure_singular, ("numeral", "noun", "verb"), rf"\b{_NUMBER} {_PLURAL} (?:is|was|has|does|seems)\b"
    ),
    "article_adjective": BuiltIn(_after_article(frozenset({"JJ", "JJR", "JJS"})), ("article", "word")),
    "article_numeral": BuiltIn(
        _after_article(frozenset({"CD"})), ("article", "word"), rf"\b(?:an?|another) {_NUMBER}\b"
    ),
    "passive": BuiltIn(passive, ("verb",)),
}
