"""Tag, lemmatise and parse with spaCy."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from rearing.corpus.parsed import FIELDS, SCHEMA, Parsed
from rearing.corpus.store import Row, batched, iter_rows, numbers, open_split
from rearing.errors import RearingError
from rearing.io.files import writing
from rearing.io.stored import read_card, versions, with_metadata
from rearing.progress import Progress
from rearing.sources.parser_model import locate_pipeline

SENTENCES_PER_GROUP = 4096
SENTENCES_PER_BATCH = 64


class Parser:
    def __init__(self, pipeline: str) -> None:
        import spacy

        try:
            self.nlp = spacy.load(locate_pipeline(pipeline), exclude=["ner"])
        except (OSError, ValueError) as error:
            raise RearingError(f"Could not load the spaCy pipeline {pipeline!r}: {error}") from error

    def __call__(self, sentences: Iterable[str | list[str]]) -> Iterator[Parsed]:
        """Parse texts, or lists of words, each as one sentence."""
        for group in batched(sentences, SENTENCES_PER_GROUP):
            # Outside a memory zone spaCy keeps each string that it has ever seen.
            with self.nlp.memory_zone():
                parsed = [_record(doc) for doc in self.nlp.pipe(map(self._doc, group), batch_size=SENTENCES_PER_BATCH)]
            yield from parsed

    def _doc(self, sentence: str | list[str]) -> Any:
        from spacy.tokens import Doc

        doc = self.nlp.make_doc(sentence) if isinstance(sentence, str) else Doc(self.nlp.vocab, words=sentence)
        starts = np.full(len(doc), -1)
        starts[0] = 1
        return doc.from_array(["SENT_START"], starts.astype(np.uint64))


def _record(doc: Any) -> Parsed:
    words = [(t.text, t.tag_, t.pos_, t.lemma_, str(t.morph), t.dep_, str(t.head.i)) for t in doc]
    return Parsed(doc.text.rstrip(), *map("\t".join, zip(*words, strict=True)), doc.lang_)


def write_parse(rows: Iterable[Row], words: int, pipeline: str, inputs: dict[str, str], out: Path) -> None:
    parse = Parser(pipeline)
    facts = {
        "settings": {"pipeline": pipeline, "pipeline_version": parse.nlp.meta["version"], "language": parse.nlp.lang},
        "inputs": inputs,
        "versions": versions("spacy"),
    }
    schema = with_metadata(SCHEMA, facts)
    progress = Progress("words", words)
    with writing(out) as draft, pq.ParquetWriter(draft, schema, compression="zstd", use_dictionary=False) as writer:
        for some in batched(rows, SENTENCES_PER_GROUP):
            columns = zip(
                *(sentence.fields[: len(FIELDS)] for sentence in parse(row.text for row in some)), strict=True
            )
            writer.write_batch(pa.record_batch([[row.origin for row in some], *map(list, columns)], schema=schema))
            progress.update(sum(row.words for row in some))


def parse_shard(corpus: Path, pipeline: str, shard: int, shards: int, out: Path) -> None:
    """Parse one of `shards` runs of sentences with equal numbers of words."""
    train = open_split(corpus)
    sizes = numbers(train, "words")
    chosen = (np.cumsum(sizes) - sizes) * shards // sizes.sum() == shard
    inputs = {"corpus": read_card(corpus)["checksum"]}
    write_parse(iter_rows(train, chosen), int(sizes[chosen].sum()), pipeline, inputs, out)


def parse_heldout(corpus: Path, pipeline: str, out: Path) -> None:
    heldout, inputs = open_split(corpus, "heldout"), {"corpus": read_card(corpus)["checksum"]}
    write_parse(iter_rows(heldout), int(numbers(heldout, "words").sum()), pipeline, inputs, out)
