"""Build a corpus from its texts: sentences, a held-out split, and counts."""

from collections.abc import Iterable, Iterator
from itertools import count, groupby
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa

from rearing.corpus.conventions import conventional, find_names, has_case, with_names
from rearing.corpus.heldout import choose_heldout
from rearing.corpus.readers import list_parts
from rearing.corpus.repeats import COPY_WORDS, find_repeats
from rearing.corpus.sentences import count_words
from rearing.corpus.settings import Corpus, Text
from rearing.corpus.store import Row, iter_rows, numbers, open_file, write_rows
from rearing.errors import RearingError
from rearing.io.files import sha256, writing
from rearing.io.spreadsheet import write_csv
from rearing.io.stored import write_card, write_measurement
from rearing.progress import Progress, log

FILES_SHOWN = 10


class FileRow(NamedTuple):
    file: str
    words: int
    read: str  # whole, in part, or not at all


def build_corpus(name: str, corpus: Corpus, out: Path, counts: Path) -> None:
    with writing(out, folder=True) as draft:
        share = 0.0 if corpus.heldout_texts else corpus.heldout_share
        documents: dict[tuple[str, str], int] = {}
        listing: list[FileRow] = []

        def prepared(texts: list[Text], limit: int | None) -> pa.Table:
            rows = stored(_read(name, texts, documents, limit, listing))
            if corpus.one_convention:
                rows = stored(_in_one_convention(rows))
            return stored(_without_repeats(rows)) if corpus.without_repeats else rows

        def stored(rows: Iterable[Row]) -> pa.Table:
            write_rows(path := next(scratch), rows)
            return open_file(path)

        scratch = (draft / f"scratch{number}.arrow" for number in count())
        everything = prepared(corpus.texts, corpus.words and round(corpus.words / (1 - share)))
        if corpus.heldout_texts:
            held = np.zeros(len(everything), bool)
            candidates = prepared(corpus.heldout_texts, None)
        else:
            sentences = numbers(everything, "document"), numbers(everything, "words")
            held = choose_heldout([source for source, _ in documents], *sentences, share, corpus.seed)
            # The end of a document that is cut counts as a document of its own.
            cut = set(np.intersect1d(sentences[0][held], sentences[0][~held]).tolist())
            rows = iter_rows(everything, held)
            candidates = stored(
                row._replace(document=row.document + len(documents) * (row.document in cut)) for row in rows
            )
        train = enumerate(iter_rows(everything, ~held))
        write_rows(draft / "train.arrow", (Row(*row[:-1], origin) for origin, row in train))
        write_rows(draft / "heldout.arrow", _without_copies(name, candidates, draft / "train.arrow"))
        for path in draft.glob("scratch*"):
            path.unlink()
        _report_files(listing, draft / "files.csv")
        describe(name, corpus, draft, counts)


def _read(
    name: str, texts: list[Text], documents: dict[tuple[str, str], int], limit: int | None, listing: list[FileRow]
) -> Iterator[Row]:
    """Yield the sentences of the texts, and add each file to `listing`, read or not."""
    progress = Progress("words read", limit)
    for source, part in ((text.part or part.source, part) for text in texts for part in list_parts(text)):
        before, how = progress.n, "not at all" if limit and progress.n >= limit else "whole"
        passages = part.passages() if how == "whole" else ()
        for document, sentence in ((passage.document, one) for passage in passages for one in passage.sentences):
            if limit and progress.n >= limit:
                how = "in part"
                break
            words = count_words(sentence)
            yield Row(sentence, source, documents.setdefault((source, document), len(documents)), words, -1)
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


def _in_one_convention(rows: pa.Table) -> Iterator[Row]:
    """Tidy case and punctuation. Documents in lower case get the names that the others spell with a capital."""

    def documents() -> Iterator[tuple[list[Row], bool]]:
        for _, some in groupby(iter_rows(rows), lambda row: row.document):
            yield (document := list(some)), has_case(row.text for row in document)

    names = find_names(row.text for document, cased in documents() if cased for row in document)
    progress = Progress("sentences tidied", len(rows))
    for document, cased in documents():
        for row in document:
            if text := conventional(row.text if cased else with_names(row.text, names)):
                yield row._replace(text=text, words=count_words(text))
        progress.update(len(document))


def _without_repeats(rows: pa.Table) -> Iterator[Row]:
    repeated, words = find_repeats(row.text for row in iter_rows(rows)), numbers(rows, "words")
    log.info("%s of %s words repeat earlier text, and are left out", f"{words[repeated].sum():,}", f"{words.sum():,}")
    return iter_rows(rows, ~repeated)


def _without_copies(name: str, heldout: pa.Table, train: Path) -> Iterator[Row]:
    """Drop the long held-out sentences that are in the training text too, since they would flatter the loss."""
    long = {hash(row.text) for row in iter_rows(heldout) if row.words >= COPY_WORDS}
    copies = {row.text for row in iter_rows(open_file(train)) if hash(row.text) in long}
    kept = np.fromiter((row.text not in copies for row in iter_rows(heldout)), bool)
    if not kept.any():
        raise RearingError(f"The corpus {name} is too small or repetitive for a held-out split.")
    return iter_rows(heldout, kept)


def describe(name: str, corpus: Corpus, folder: Path, counts: Path) -> None:
    """Write a stored corpus's card, and its table of counts for each source."""
    parts = []
    for split in ("train", "heldout"):
        table = open_file(folder / f"{split}.arrow")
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
