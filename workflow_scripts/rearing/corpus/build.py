"""Build a corpus from its texts: sentences, a held-out split of whole documents, and counts."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from rearing.corpus.readers import list_parts
from rearing.corpus.sentences import count_words
from rearing.corpus.settings import Corpus, Text
from rearing.corpus.store import Row, iter_rows, numbers, open_file, write_rows
from rearing.errors import RearingError
from rearing.io.files import sha256, writing
from rearing.io.spreadsheet import write_csv
from rearing.io.stored import write_card, write_measurement
from rearing.progress import Progress, log

# Short sentences recur by chance. Longer ones that recur are copies, and would flatter the held-out loss.
COPY_WORDS = 10
FILES_SHOWN = 10


class FileRow(NamedTuple):
    file: str
    words: int
    read: str  # whole, in part, or not at all


def build_corpus(name: str, corpus: Corpus, out: Path, counts: Path) -> None:
    with writing(out, folder=True) as draft:
        pool = draft / "pool.arrow"
        share = 0.0 if corpus.heldout_texts else corpus.heldout_share
        documents: dict[tuple[str, str], int] = {}
        listing: list[FileRow] = []
        limit = corpus.words and round(corpus.words / (1 - share))
        write_rows(pool, _read(name, corpus.texts, documents, limit, listing))
        everything = open_file(pool)
        if corpus.heldout_texts:
            held = np.zeros(len(everything), bool)
            candidates = _read(name, corpus.heldout_texts, documents, None, listing)
        else:
            sizes = np.bincount(numbers(everything, "document"), numbers(everything, "words"), len(documents))
            chosen = _choose_heldout([source for source, _ in documents], sizes, share, corpus.seed)
            held = chosen[numbers(everything, "document")]
            candidates = iter_rows(everything, held)
        train = enumerate(iter_rows(everything, ~held))
        write_rows(draft / "train.arrow", (Row(*row[:-1], origin) for origin, row in train))
        write_rows(draft / "candidates.arrow", candidates)
        write_rows(draft / "heldout.arrow", _without_copies(name, draft / "candidates.arrow", draft / "train.arrow"))
        pool.unlink()
        (draft / "candidates.arrow").unlink()
        _report_files(listing, draft / "files.csv")
        describe(name, corpus, draft, counts)


def _read(
    name: str, texts: list[Text], documents: dict[tuple[str, str], int], limit: int | None, listing: list[FileRow]
) -> Iterator[Row]:
    """Adds each file to `listing`, read or not."""
    progress = Progress("words read", limit)
    for part in (part for text in texts for part in list_parts(text)):
        before, how = progress.n, "not at all" if limit and progress.n >= limit else "whole"
        passages = part.passages() if how == "whole" else ()
        for document, sentence in ((passage.document, one) for passage in passages for one in passage.sentences):
            if limit and progress.n >= limit:
                how = "in part"
                break
            words = count_words(sentence)
            yield Row(sentence, part.source, documents.setdefault((part.source, document), len(documents)), words, -1)
            progress.update(words)
        listing.append(FileRow(part.name, progress.n - before, how))
    if not progress.n:
        raise RearingError(f"The texts of the corpus {name} are empty.")
    if limit and progress.n < limit:
        raise RearingError(f"The corpus {name} needs {limit:,} words with its held-out split, and has {progress.n:,}.")


def _report_files(listing: list[FileRow], target: Path) -> None:
    write_csv(target, FileRow._fields, listing)
    for row in listing[:FILES_SHOWN]:
        log.info("read %s: %s words%s", row.file, f"{row.words:,}", "" if row.read == "whole" else f" ({row.read})")
    if len(listing) > FILES_SHOWN:
        log.info("and %d more files, which are in the corpus's %s", len(listing) - FILES_SHOWN, target.name)
    if cut := [row.file for row in listing if row.read != "whole"]:
        log.warning(
            "`words` stops the reading early, and so leaves out all or part of %d of %d files: %s%s. To draw from "
            "all of them, make the corpus a `sample_of` a whole one.",
            *(len(cut), len(listing), ", ".join(cut[:FILES_SHOWN]), " and more" * (len(cut) > FILES_SHOWN)),
        )


def _choose_heldout(sources: list[str], sizes: np.ndarray, share: float, seed: int) -> np.ndarray:
    """From each source, documents in a seeded order up to its share of words, and at least one if it has two."""
    by_source = defaultdict(list)
    for document in np.random.default_rng(seed).permutation(len(sources)):
        by_source[sources[document]].append(document)
    chosen = np.zeros(len(sources), bool)
    for documents in by_source.values():
        room = share * sizes[documents].sum()
        for document in documents:
            if sizes[document] <= room:
                chosen[document], room = True, room - sizes[document]
        if len(documents) > 1 and not chosen[documents].any():
            chosen[min(documents, key=lambda document: sizes[document])] = True
    return chosen


def _without_copies(name: str, candidates: Path, train: Path) -> Iterator[Row]:
    heldout = open_file(candidates)
    long = {hash(row.text) for row in iter_rows(heldout) if row.words >= COPY_WORDS}
    copies = {row.text for row in iter_rows(open_file(train)) if hash(row.text) in long}
    kept = np.fromiter((row.text not in copies for row in iter_rows(heldout)), bool)
    if not kept.any():
        raise RearingError(
            f"The corpus {name} is too small or repetitive for a held-out split: it needs two documents."
        )
    return iter_rows(heldout, kept)


def describe(name: str, corpus: Corpus, folder: Path, counts: Path) -> None:
    """Write a stored corpus's card, and its table of counts for each source."""
    parts = []
    for split in ("train", "heldout"):
        table = open_file(folder / f"{split}.arrow").data.table
        totals = table.group_by("source", use_threads=False).aggregate(
            [("document", "count_distinct"), ("words", "count"), ("words", "sum")]
        )
        names = {"document_count_distinct": "documents", "words_count": "sentences", "words_sum": "words"}
        parts.append(totals.to_pandas().rename(columns=names).assign(corpus=name, split=split))
    frame = pd.concat(parts)[["corpus", "split", "source", "documents", "sentences", "words"]]
    words, checksum = int(parts[0]["words"].sum()), sha256(folder / "train.arrow")
    write_card(folder, {"corpus": name, "words": words, "enriched": corpus.keep, "checksum": checksum})
    write_measurement(counts, frame, settings=corpus.model_dump(mode="json"), inputs={"corpus": checksum})
    log.info("%s has %s words for training, and %s held out", name, f"{words:,}", f"{parts[1]['words'].sum():,}")
