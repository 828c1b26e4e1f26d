"""Write the word lists of studies/fict from BLiMP's paradigms: `python -m benchmarks.fict_words`."""

import json
from collections.abc import Callable, Iterator
from pathlib import Path

from rearing.corpus.parser import Parser
from rearing.sources.download import fetch_matching

HEADER = (
    "# {}, in BLiMP (Warstadt et al. 2020, CC BY 4.0).\n# Each as written there and as spaCy lemmatises it there.\n"
)


def differing(pair: dict[str, str]) -> int:
    """The place of the good sentence's first word that the bad one lacks."""
    words = zip(pair["sentence_good"].split(), pair["sentence_bad"].split(), strict=False)
    return next((place for place, (good, bad) in enumerate(words) if good != bad), -1)


def participle(pair: dict[str, str]) -> int:
    """The last word of the verb phrase, or the one before a stranded preposition."""
    words = pair["sentence_good"].rstrip(".").split()
    last = (words.index("by") if "by" in words else len(words)) - 1
    return last - (words[last] in ("about", "at", "for", "from", "like", "to", "with"))


def lemmas(parser: Parser, pattern: str, place: Callable[[dict[str, str]], int]) -> Iterator[str]:
    pairs = [json.loads(line) for file in fetch_matching(f"blimp/{pattern}.jsonl") for line in file.open()]
    for pair, parsed in zip(pairs, parser(pair["sentence_good"] for pair in pairs), strict=True):
        word = pair["sentence_good"].split()[place(pair)].rstrip(".")
        yield from (word, *(lemma for one, lemma in zip(parsed.words, parsed.lemmas, strict=True) if one == word))


if __name__ == "__main__":
    parser, agreement = Parser("en_core_web_sm"), "*regular_plural_subject_verb_agreement_"
    lists = {
        ("subjects", "The subjects of the four paradigms of plural agreement"): [
            *lemmas(parser, f"{agreement}1", lambda pair: len(pair["one_prefix_prefix"].split()) - 1),
            *lemmas(parser, f"{agreement}2", differing),
        ],
        ("nouns", "The nouns of the four paradigms of a demonstrative and its noun"): [
            *lemmas(parser, "determiner_noun_agreement_?", lambda _: -1),
            *lemmas(parser, "determiner_noun_agreement_irregular_?", lambda _: -1),
        ],
        ("verbs", "The verbs of the two paradigms of passives"): list(lemmas(parser, "passive_?", participle)),
    }
    for (name, title), words in lists.items():
        text = HEADER.format(title) + "".join(f"{word}\n" for word in sorted({word.lower() for word in words}))
        Path(f"studies/fict/words/{name}.txt").write_text(text, encoding="utf-8")
