"""How accurate the detectors are, against other people's labels."""

import csv
from typing import NamedTuple

import conllu
import spacy

from rearing.corpus.parser import Parser
from rearing.corpus.voice import voices
from rearing.io.text import tidy
from rearing.sources.download import fetch_named
from resources.constructions import AANN, DETECTORS, match_tags

GOLD_PASSIVE_SIGNS = {"aux:pass", "nsubj:pass", "csubj:pass"}


class Tally(NamedTuple):
    right: int
    found: int
    gold: int

    @classmethod
    def of(cls, found: set, gold: set) -> "Tally":
        return cls(len(found & gold), len(found), len(gold))

    def __str__(self) -> str:
        right, found, gold = self
        return f"precision {right}/{found} = {right / found:.3f}, recall {right}/{gold} = {right / gold:.3f}"


def aann_accuracy(sample: str, parser: Parser | None = None) -> Tally:
    """On Misra & Mahowald's labelled sentences: with the tags in their file, or with a parser's own."""
    # Untidied, because a double space has a tag of its own in these files.
    with fetch_named(f"misra2024/detector_{sample}.csv").open(encoding="utf-8", newline="") as file:
        rows = dict(enumerate(csv.DictReader(file)))
    if parser:
        parsed = parser(tidy(row["sentence"]) for row in rows.values())
        found = {number for number, sentence in zip(rows, parsed, strict=True) if DETECTORS["aann"].detect(sentence)}
    else:
        tokenize, found = spacy.blank("en").tokenizer, set()
        for number, row in rows.items():
            words, tags = [token.text for token in tokenize(row["sentence"])], row["pos"].split()
            shared = min(len(words), len(tags))  # They differ in one sentence of the 2,000.
            if match_tags(AANN, words[:shared], tags[:shared]):
                found.add(number)
    return Tally.of(found, {number for number, row in rows.items() if row["aann"] == "1"})


def passive_accuracy(split: str, parser: Parser) -> dict[str, Tally]:
    """On the words of UD English-EWT, against two readings of its gold trees."""
    text = fetch_named(f"ud_ewt/en_ewt-ud-{split}.conllu").read_text(encoding="utf-8")
    sentences = [[word for word in tokens if isinstance(word["id"], int)] for tokens in conllu.parse(text)]
    parsed = parser([word["form"] for word in words] for words in sentences)
    found = {(n, i) for n, sentence in enumerate(parsed) for i, voice in voices(sentence) if voice == "passive"}
    words = [(n, word) for n, sentence in enumerate(sentences) for word in sentence]
    clauses = {(n, word["head"] - 1) for n, word in words if word["deprel"] in GOLD_PASSIVE_SIGNS}
    participles = {(n, word["id"] - 1) for n, word in words if (word["feats"] or {}).get("Voice") == "Pass"}
    return {"passive clauses": Tally.of(found, clauses), "all Voice=Pass verbs": Tally.of(found, participles)}


def main() -> None:
    parser = Parser("en_core_web_sm")
    for sample in ("dev", "test"):
        print(f"AANN, {sample} sample, the authors' tags: {aann_accuracy(sample)}")
        print(f"AANN, {sample} sample, en_core_web_sm: {aann_accuracy(sample, parser)}")
    for split in ("dev", "test"):
        for reading, tally in passive_accuracy(split, parser).items():
            print(f"Passives, EWT {split}, {reading}: {tally}")
