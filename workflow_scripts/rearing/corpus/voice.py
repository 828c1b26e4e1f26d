"""Count each verb's actives and passives, by the rule of Leong & Linzen's follow-up."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from rearing.corpus.parsed import Parsed, read_parsed
from rearing.corpus.store import open_split
from rearing.io.stored import read_card, read_metadata, write_measurement
from rearing.progress import Progress

VOICES = ("active", "passive", "other")
PASSIVE_SIGNS = frozenset({"nsubjpass", "csubjpass", "auxpass"})


def voices(sentence: Parsed) -> Iterator[tuple[int, str]]:
    """Yield each verb of a sentence, with the voice that its direct dependents show."""
    dependents = defaultdict(set)
    for head, relation in zip(sentence.heads, sentence.deps, strict=True):
        dependents[head].add(relation)
    for index, pos in enumerate(sentence.pos):
        if pos == "VERB":
            has = dependents[index]
            if "nsubj" in has and has & {"dobj", "ccomp"} and "dative" not in has:
                yield index, "active"
            else:
                yield index, "passive" if has & PASSIVE_SIGNS else "other"


def count_voices(corpus: Path, parse: list[Path], out: Path) -> None:
    train = open_split(corpus)
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    progress = Progress("sentences", len(train))
    for sentence in read_parsed(parse, train):
        for index, voice in voices(sentence):
            counts[sentence.lemmas[index].lower()][voice] += 1
        progress.update()
    rows = [(lemma, *(counts[lemma][voice] for voice in VOICES)) for lemma in sorted(counts)]
    write_measurement(
        out,
        pd.DataFrame(rows, columns=["lemma", *VOICES]),
        settings=read_metadata(parse[0])["settings"],
        inputs={"corpus": read_card(corpus)["checksum"]},
    )
