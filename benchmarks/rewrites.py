"""A seeded sample of two recipes' rewrites of the `laptop` corpus, to be read, and the share of matches passed over."""

import random
import tempfile
from collections import Counter
from pathlib import Path

from benchmarks.recipes import recipes
from benchmarks.timing import experiment, snakemake
from rearing.corpus.parsed import read_parsed
from rearing.corpus.store import open_split
from rearing.edits.auditing.preview import marked
from rearing.edits.finding.detectors import build_detector
from rearing.workflow.inputs import Inputs

SAMPLE = 100


def main() -> None:
    snakemake("laptop", *(parse := Inputs(experiment("laptop")).parse("children")))
    for recipe in (recipe for recipe in recipes() if recipe.title in ("Swap the dative", "Active to passive")):
        with tempfile.TemporaryDirectory() as scratch:
            config = recipe.config(Path(scratch))
        ((action,),) = (edit.actions for edit in config.edits.values())
        detect, pairs, reasons, count = build_detector(action.detector, config.detectors), [], Counter(), 0
        for sentence in read_parsed(list(map(Path, parse)), open_split(Path("results/laptop/corpora/children"))):
            if matches := detect(sentence):
                text, _, passed_over = action.change(sentence, matches, "")
                pairs += [(sentence.text, text)] * (text != sentence.text)
                reasons.update(passed_over)
                count += len(matches)
        print(f"{recipe.title}: {reasons.total():,} of {count:,} matches are passed over: {dict(reasons)}")
        for number, pair in enumerate(random.Random(0).sample(pairs, SAMPLE), 1):
            print(number, list(marked(*pair))[1])
