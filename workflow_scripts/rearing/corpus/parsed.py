"""The stored parse: Parquet shards with a row for each sentence, and its words' annotations joined by tabs."""

from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from itertools import repeat
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from rearing.corpus.language import ENGLISH
from rearing.corpus.store import BATCH, numbers
from rearing.errors import RearingError
from rearing.io.stored import read_metadata
from rearing.migrate import parse_language

FIELDS = ("text", "words", "tags", "pos", "lemmas", "morphs", "deps", "heads")
SCHEMA = pa.schema({"origin": pa.int64(), **dict.fromkeys(FIELDS, pa.string())})


@cache
def blank_vocabulary() -> Any:
    import spacy

    return spacy.blank("en").vocab


class Parsed:
    """Holds one parsed sentence. A field is split only when it is read, which makes a pass over a corpus quick."""

    def __init__(self, *fields: str) -> None:
        self.fields = fields  # those of `FIELDS`, and then the code of the parser's language
        self.text = fields[0]

    @property
    def language(self) -> str:
        return self.fields[len(FIELDS)]

    @property
    def is_english(self) -> bool:
        return self.language == ENGLISH

    @cached_property
    def words(self) -> list[str]:
        return self.fields[1].split("\t")

    @cached_property
    def tags(self) -> list[str]:
        """Give the parser's own tags, which in English are the Penn Treebank's."""
        return self.fields[2].split("\t")

    @cached_property
    def pos(self) -> list[str]:
        return self.fields[3].split("\t")

    @cached_property
    def lemmas(self) -> list[str]:
        return self.fields[4].split("\t")

    @cached_property
    def morphs(self) -> list[str]:
        return self.fields[5].split("\t")

    @cached_property
    def deps(self) -> list[str]:
        return self.fields[6].split("\t")

    @cached_property
    def heads(self) -> list[int]:
        """Give each word's head, counted from 0. The root is its own head."""
        return list(map(int, self.fields[7].split("\t")))

    @cached_property
    def spans(self) -> list[tuple[int, int]]:
        """Give where each word starts and ends in the text."""
        spans, end = [], 0
        for word in self.words:
            start = self.text.index(word, end)
            spans.append((start, end := start + len(word)))
        return spans

    @cached_property
    def gaps(self) -> list[str]:
        """Give what stands before each word: a space, or nothing, as in *don't*."""
        ends = [0, *(end for _, end in self.spans)]
        return [self.text[end:start] for end, (start, _) in zip(ends, self.spans, strict=False)]

    @cached_property
    def children(self) -> list[list[int]]:
        found: list[list[int]] = [[] for _ in self.heads]
        for word, head in enumerate(self.heads):
            if word != head:
                found[head].append(word)
        return found

    @cached_property
    def doc(self) -> Any:
        """Give the sentence as a spaCy `Doc`, which is far slower to make."""
        from spacy.tokens import Doc

        fields = {name: getattr(self, name) for name in FIELDS[1:]}
        return Doc(blank_vocabulary(), spaces=[*map(bool, self.gaps[1:]), False], **fields)

    def subtree(self, word: int) -> list[int]:
        found = [word]
        for one in found:
            found += self.children[one]
        return sorted(found)

    def ancestors(self, word: int) -> Iterator[int]:
        while self.heads[word] != word:
            yield (word := self.heads[word])

    def phrase(self, start: int, end: int) -> str:
        return self.text[self.spans[start][0] : self.spans[end - 1][1]] if start < end else ""


def _language_of(file: Path) -> str:
    return parse_language(read_metadata(file).get("settings", {})) or ENGLISH


def read_parsed(shards: Sequence[Path], sentences: pa.Table, chosen: np.ndarray | None = None) -> Iterator[Parsed]:
    """Yield the parses of a corpus or of a sample of it, in order, or only of the rows where `chosen` is true."""
    origins = numbers(sentences, "origin") if chosen is None else numbers(sentences, "origin")[chosen]
    wanted = np.zeros(origins.max(initial=0) + 2, bool)
    wanted[origins] = True
    found = 0
    for shard in shards:
        language = _language_of(shard)
        for batch in pq.ParquetFile(shard, pre_buffer=False).iter_batches(BATCH, use_threads=False):
            kept = batch.filter(wanted[batch["origin"].to_numpy().clip(max=len(wanted) - 1)])
            found += len(kept)
            yield from map(Parsed, *(kept[name].to_pylist() for name in FIELDS), repeat(language))
    if found != len(origins):
        raise RearingError(f"The parse in {shards[0].parent} has {found:,} of the corpus's {len(origins):,} sentences.")


def read_whole(file: Path) -> list[Parsed]:
    """Read the parse of a text that has one shard and no samples, such as the held-out split."""
    language, table = _language_of(file), pq.read_table(file)
    return list(map(Parsed, *(table[name].to_pylist() for name in FIELDS), repeat(language)))
