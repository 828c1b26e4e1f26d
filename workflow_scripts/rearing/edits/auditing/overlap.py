"""How many test sentences occur in the training text, before and after each edit. Case and marks do not count."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np

from rearing.edits.changing.patching import sentences_file
from rearing.edits.finding.search import WORD
from rearing.edits.job import stored_texts
from rearing.edits.patch import read_patches, splice
from rearing.io.files import read_json
from rearing.io.spreadsheet import write_csv
from rearing.progress import Progress, log
from rearing.suites.suite import Suite

OPENING = 3
COLUMNS = ["corpus", "edit", "suite", "sentences", "before", "after", "example"]
Words = tuple[str, ...]
Stimuli = dict[str, dict[Words, str]]  # by suite


def _stimuli(files: Iterable[Path]) -> Stimuli:
    return {
        file.stem: {tuple(WORD.findall(one.text.lower())): one.text for one in Suite.load(file).sentences}
        for file in files
    }


def _occurrences(stimuli: Stimuli, texts: Iterable[tuple[int, str]]) -> dict[Words, set[int]]:
    """Find the numbers of the sentences that hold each, whole or as a part, such as a quotation."""
    by_opening, found = defaultdict(set), defaultdict(set)
    for words in (words for some in stimuli.values() for words in some if words):
        by_opening[words[:OPENING]].add(words)
    sizes, progress = set(map(len, by_opening)), Progress("sentences searched")
    for number, text in texts:
        words = tuple(WORD.findall(text.lower()))
        for size in sizes:
            for start, opening in enumerate(zip(*(words[shift:] for shift in range(size)), strict=False)):
                for stimulus in by_opening.get(opening, ()):
                    if words[start : start + len(stimulus)] == stimulus:
                        found[stimulus].add(number)
        progress.update()
    return found


class Edited(NamedTuple):
    corpus: Path
    tokens: Path
    patches: Path
    edit: str
    suites: Path | None  # if the edit changes them too


def _rows(suites: list[Path], texts: list[Edited]) -> Iterator[tuple]:
    plain = _stimuli(suites)
    unedited = cache(lambda corpus: _occurrences(plain, enumerate(stored_texts(corpus))))
    for corpus, tokens, patches, edit, own in texts:
        lengths, before = np.load(tokens / "sentence_lengths.npy"), unedited(corpus)
        stimuli = _stimuli(own / path.name for path in suites) if own else plain
        new = _occurrences(stimuli, enumerate(read_json(sentences_file(patches, edit)), len(lengths)))
        old = _occurrences(stimuli, enumerate(stored_texts(corpus))) if own else before
        present = np.bincount(splice(lengths, *read_patches(patches, [edit]), edit).sentences)
        found = chain(old.items(), new.items())
        after = {words for words, rows in found if any(row < len(present) and present[row] for row in rows)}
        for suite, some in plain.items():
            if seen := [text for words, text in stimuli[suite].items() if words in after]:
                where = f"{corpus.name} with the edit {edit}"
                log.warning("%s holds %d sentences of %s, such as: %s", where, len(seen), suite, seen[0])
            yield corpus.name, edit, suite, len(some), len(some.keys() & before.keys()), len(seen), "".join(seen[:1])


def count_overlap(suites: list[Path], texts: list[Edited], out: Path) -> None:
    write_csv(out, COLUMNS, _rows(suites, texts))
