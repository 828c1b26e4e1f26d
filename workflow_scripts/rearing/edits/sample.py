"""Seeded samples of a corpus."""

import shutil
from pathlib import Path

import numpy as np

from rearing.corpus.build import describe
from rearing.corpus.parsed import read_parsed
from rearing.corpus.settings import Corpus
from rearing.corpus.store import iter_rows, numbers, open_split, write_rows
from rearing.edits.finding.detectors import build_detector
from rearing.edits.settings import Detector
from rearing.errors import RearingError
from rearing.io.files import writing


def sample_corpus(
    name: str, corpus: Corpus, detectors: dict[str, Detector], parent: Path, parse: list[Path], out: Path, counts: Path
) -> None:
    """Random sentences up to the word count, in their first order, with all that the detector `keep` finds."""
    train = open_split(parent)
    sizes, words = numbers(train, "words"), corpus.words or 0
    if words > sizes.sum():
        raise RearingError(f"The sample {name} asks for {words:,} words, and {corpus.sample_of} has {sizes.sum():,}.")
    chosen = np.zeros(len(sizes), bool)
    if corpus.keep:
        detect = build_detector(corpus.keep, detectors)
        chosen = np.fromiter((bool(detect(sentence)) for sentence in read_parsed(parse, train)), bool)
    order = np.random.default_rng(corpus.seed).permutation(np.flatnonzero(~chosen))
    words_before = sizes[chosen].sum() + np.cumsum(sizes[order]) - sizes[order]
    chosen[order[words_before < words]] = True
    with writing(out, folder=True) as draft:
        write_rows(draft / "train.arrow", iter_rows(train, chosen))
        shutil.copyfile(parent / "heldout.arrow", draft / "heldout.arrow")
        describe(name, corpus, draft, counts)
