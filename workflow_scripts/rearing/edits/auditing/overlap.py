"""How many test sentences occur in the training text, before and after each edit. Case and marks do not count."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from rearing.corpus.store import iter_rows, numbers, open_split
from rearing.edits.finding.search import WORD
from rearing.io.spreadsheet import write_csv
from rearing.io.stored import read_card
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


def _occurrences(stimuli: Stimuli, corpus: Path, chosen: np.ndarray | None = None) -> dict[Words, set[int]]:
    """The origins of the sentences that hold each, whole or as a part, such as a quotation."""
    by_opening, found = defaultdict(set), defaultdict(set)
    for words in (words for some in stimuli.values() for words in some if words):
        by_opening[words[:OPENING]].add(words)
    sizes, train = set(map(len, by_opening)), open_split(corpus)
    progress = Progress("sentences searched", len(train) if chosen is None else int(chosen.sum()))
    for row in iter_rows(train, chosen):
        words = tuple(WORD.findall(row.text.lower()))
        for size in sizes:
            for start, opening in enumerate(zip(*(words[shift:] for shift in range(size)), strict=False)):
                for stimulus in by_opening.get(opening, ()):
                    if words[start : start + len(stimulus)] == stimulus:
                        found[stimulus].add(row.origin)
        progress.update()
    return found


def _rows(suites: list[Path], corpora: list[Path], edited: list[Path], edited_suites: list[Path]) -> Iterator[tuple]:
    plain, own = _stimuli(suites), {folder.name: folder for folder in edited_suites}
    for corpus in corpora:
        before = _occurrences(plain, corpus)
        for folder in (folder for folder in edited if folder.name.split(".")[0] == corpus.name):
            origins, edit = numbers(open_split(folder), "origin"), read_card(folder).get("edit", "")
            if edit in own:
                stimuli = _stimuli(own[edit] / path.name for path in suites)
                after = set(_occurrences(stimuli, folder))
            else:  # Only the new sentences need searching.
                stimuli, after = plain, set(_occurrences(plain, folder, origins < 0))
                kept = set(np.intersect1d(origins, [row for rows in before.values() for row in rows]).tolist())
                after |= {words for words, rows in before.items() if rows & kept}
            for suite, some in plain.items():
                seen = [text for words, text in stimuli[suite].items() if words in after]
                if seen:
                    log.warning("%s holds %d sentences of %s, such as: %s", folder.name, len(seen), suite, seen[0])
                yield (
                    corpus.name,
                    edit,
                    suite,
                    len(some),
                    len(some.keys() & before.keys()),
                    len(seen),
                    "".join(seen[:1]),
                )


def count_overlap(
    suites: list[Path], corpora: list[Path], edited: list[Path], edited_suites: list[Path], out: Path
) -> None:
    write_csv(out, COLUMNS, _rows(suites, corpora, edited, edited_suites))
