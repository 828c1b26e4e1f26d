"""English word forms, by lemminflect, with the agreement and the pronouns' cases that it leaves out."""

from functools import cache
from typing import NamedTuple

from rearing.corpus.parsed import Parsed

TAGS = ("NN", "NNS", "VB", "VBD", "VBG", "VBN", "VBP", "VBZ", "JJ", "JJR", "JJS", "RB", "RBR", "RBS")
ACCUSATIVE = {"i": "me", "he": "him", "she": "her", "we": "us", "they": "them", "thou": "thee"}
CASES = {"acc": ACCUSATIVE, "nom": {after: before for before, after in ACCUSATIVE.items()} | {"'em": "they"}}
# Where the first of lemminflect's forms is not the usual one.
USUAL = {
    ("bear", "VBN"): "borne",
    ("wake", "VBN"): "woken",
    ("get", "VBN"): "got",
    ("person", "NNS"): "people",
    ("fish", "NNS"): "fish",
}
PLURAL_WORDS = frozenset({"we", "us", "they", "them", "'em", "you", "these", "those", "both", "many", "few", "several"})


class Agreement(NamedTuple):
    plural: bool = False  # *you* counts as plural
    speaker: bool = False


def agreement_of(sentence: Parsed, head: int) -> Agreement:
    word, tag = sentence.words[head].lower(), sentence.tags[head]
    joined = any(sentence.deps[i] == "cc" and sentence.words[i].lower() == "and" for i in sentence.children[head])
    counted = tag == "CD" and word not in ("one", "1")
    plural = joined or counted or tag in ("NNS", "NNPS") or word in PLURAL_WORDS
    return Agreement(plural, not plural and word in ("i", "me"))


@cache
def inflect(lemma: str, tag: str, subject: Agreement | None = None) -> str | None:
    """With a `subject`, a verb in the present or the past agrees with it."""
    from lemminflect import getInflection

    tag = {"NNP": "NN", "NNPS": "NNS"}.get(tag, tag)
    if subject and tag in ("VBZ", "VBP"):
        tag = "VBP" if subject.plural or subject.speaker else "VBZ"
    if lemma == "be" and tag in ("VBD", "VBP"):
        return (
            ("were" if subject and subject.plural else "was")
            if tag == "VBD"
            else ("am" if subject and subject.speaker else "are")
        )
    if tag not in TAGS:
        return None
    if tag in ("NN", "VB", "JJ", "RB", "VBP"):
        return lemma
    return USUAL.get((lemma, tag)) or next(iter(getInflection(lemma, tag)), None)
