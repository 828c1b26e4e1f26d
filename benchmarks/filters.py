"""Each filter of studies/fict: the share of its own paradigms that it catches, and of the `laptop` corpus."""

from collections import defaultdict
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

# docs/studies.md gives the cause for each that is below 95%.
AT_LEAST = defaultdict(lambda: 0.95, {"fict-det-adj-noun": 0.92, "fict-binding-domain": 0.9})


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
    recalls: dict[str, list[float]] = {}
    for edit, _, missed, count in caught(Parser(laptop.config.parser)):
        recalls.setdefault(edit, []).append(1 - len(missed) / count)
    for edit, hits in zip(detectors, matched.T, strict=True):
        share = lengths[hits].sum() / lengths.sum()
        percents = ", ".join(f"{100 * recall:.1f}" for recall in recalls[edit])
        print(f"| `{edit}` | {percents} | {hits.sum():,} | {share:.3%} |", flush=True)
    if weak := [edit for edit, some in recalls.items() if np.mean(some) < AT_LEAST[edit]]:
        raise SystemExit(f"These catch too little of their paradigms: {', '.join(weak)}")
