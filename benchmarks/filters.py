"""Each filter of studies/fict: the share of its own paradigms that it catches, and of the `laptop` corpus."""

from collections.abc import Iterator
from fnmatch import fnmatchcase
from pathlib import Path

import numpy as np

from benchmarks.timing import experiment, snakemake
from rearing.corpus.parsed import Parsed, read_parsed
from rearing.corpus.parser import Parser
from rearing.corpus.store import open_split
from rearing.edits.finding.detectors import build_detector
from rearing.edits.finding.match import Detect
from rearing.suites.reader import read_suite
from rearing.workflow.inputs import Inputs


def filters() -> dict[str, Detect]:
    config = experiment("laptop").config
    targets = config.studies["fict"].contrasts["accuracy"].targets
    return {edit: build_detector(config.edits[edit].detectors[0], config.detectors) for edit in targets}


def caught(parser: Parser, every: int = 1) -> Iterator[tuple[str, str, list[Parsed], int]]:
    """For each filter and each of its paradigms: the good sentences that it misses, and how many there are."""
    targets = experiment("laptop").config.studies["fict"].contrasts["accuracy"].targets
    good: dict[str, list[str]] = {}
    for sentence in read_suite(Path("resources/suites/blimp.yaml")).sentences:
        if sentence.condition == "good":
            good.setdefault(sentence.factors["paradigm"], []).append(sentence.text)
    for edit, detect in filters().items():
        for paradigm in (name for name in good if any(fnmatchcase(name, pattern) for pattern in targets[edit])):
            texts = good[paradigm][::every]
            yield edit, paradigm, [sentence for sentence in parser(texts) if not detect(sentence)], len(texts)


def main() -> None:
    laptop = experiment("laptop")
    parse, tokens = Inputs(laptop).parse("children"), "results/laptop/tokens/children.bpe_4k"
    snakemake("laptop", *parse, tokens)
    detectors, lengths = filters(), np.load(f"{tokens}/sentence_lengths.npy")
    sentences = read_parsed(list(map(Path, parse)), open_split(Path("results/laptop/corpora/children")))
    matched = np.array([[bool(detect(sentence)) for detect in detectors.values()] for sentence in sentences])
    recalls: dict[str, list[str]] = {}
    for edit, _, missed, count in caught(Parser(laptop.config.parser)):
        recalls.setdefault(edit, []).append(f"{100 - 100 * len(missed) / count:.1f}")
    for edit, hits in zip(detectors, matched.T, strict=True):
        share = lengths[hits].sum() / lengths.sum()
        print(f"| `{edit}` | {', '.join(recalls[edit])} | {hits.sum():,} | {share:.3%} |", flush=True)
