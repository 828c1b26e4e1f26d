"""English word forms, by lemminflect, with the agreement and the pronouns' cases that it leaves out."""

import re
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
    ("ox", "NNS"): "oxen",
}
PLURAL_WORDS = frozenset(
    {"we", "us", "they", "them", "'em", "you", "ye", "these", "those", "both", "many", "few", "several"}
)


class Agreement(NamedTuple):
    plural: bool = False  # *you* counts as plural
    speaker: bool = False


def agreement_shown_by(sentence: Parsed, verb: int) -> Agreement | None:
    """Tell what a verb's form, or its first auxiliary's, says of its subject. *Ran* says nothing."""
    finite = next((word for word in sentence.children[verb] if sentence.deps[word] in ("aux", "auxpass")), verb)
    word, tag = plain(sentence.words[finite]), sentence.tags[finite]
    if word in ("am", "'m"):
        return Agreement(speaker=True)
    if tag == "VBP" or word == "were":
        return Agreement(plural=True)
    return Agreement() if tag == "VBZ" or word == "was" else None


def agreement_of(sentence: Parsed, head: int) -> Agreement:
    word, tag, governor = plain(sentence.words[head]), sentence.tags[head], sentence.heads[head]
    if tag in ("WP", "WDT", "DT") and sentence.deps[head] in ("nsubj", "nsubjpass"):  # *Who* and *some* have no number.
        if shown := agreement_shown_by(sentence, governor):
            return shown
        if sentence.deps[governor] == "relcl":
            return agreement_of(sentence, sentence.heads[governor])
    joined = any(sentence.deps[i] == "cc" and sentence.words[i].lower() == "and" for i in sentence.children[head])
    counted = tag == "CD" and word not in ("one", "1")
    plural = joined or counted or tag in ("NNS", "NNPS") or word in PLURAL_WORDS
    return Agreement(plural, not plural and word in ("i", "me"))


def agreement_of_verb(sentence: Parsed, verb: int) -> Agreement | None:
    clause = sentence.heads[verb] if sentence.deps[verb] in ("aux", "auxpass") else verb
    subjects = (word for word in sentence.children[clause] if sentence.deps[word] in ("nsubj", "nsubjpass"))
    return next((agreement_of(sentence, word) for word in subjects), None) or agreement_shown_by(sentence, verb)


def plain(word: str) -> str:
    return word.lower().replace("’", "'")


def tag_for(tag: str, subject: Agreement | None) -> str:
    if subject and tag in ("VBZ", "VBP"):
        return "VBP" if subject.plural or subject.speaker else "VBZ"
    return {"NNP": "NN", "NNPS": "NNS"}.get(tag, tag)


@cache
def inflect(lemma: str, tag: str, subject: Agreement | None = None) -> str | None:
    """Give a lemma's form for a tag. `subject` chooses among the forms of *be* that share a tag."""
    from lemminflect import getInflection

    if " " in lemma:  # give up, ice cream
        first, _, rest = lemma.partition(" ") if tag.startswith("V") else lemma.rpartition(" ")
        form = inflect(first if tag.startswith("V") else rest, tag, subject)
        return form and (f"{form} {rest}" if tag.startswith("V") else f"{first} {form}")
    if (lemma, tag) == ("be", "VBD"):
        return "were" if subject and subject.plural else "was"
    if (lemma, tag) == ("be", "VBP"):
        return "am" if subject and subject.speaker else "are"
    if tag not in TAGS:
        return None
    if tag in ("NN", "VB", "JJ", "RB", "VBP"):
        return lemma
    is_long = tag[:2] in ("JJ", "RB") and len(re.findall("[aeiou]+", lemma.removesuffix("e"))) > 1
    forms = getInflection(lemma, tag, inflect_oov=not is_long)
    return USUAL.get((lemma, tag)) or next(
        iter(forms), f"{'more' if tag[-1] == 'R' else 'most'} {lemma}" if is_long else None
    )
