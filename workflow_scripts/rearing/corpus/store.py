"""A stored corpus: train.arrow and heldout.arrow, one sentence a row, memory-mapped."""

from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import Literal, NamedTuple, TypeVar

import numpy as np
import pyarrow as pa

from rearing.io.stored import read_card

BATCH = 8192
SCHEMA = pa.schema(
    {"text": pa.string(), "source": pa.string(), "document": pa.int32(), "words": pa.int32(), "origin": pa.int64()}
)
Split = Literal["train", "heldout"]
T = TypeVar("T")


class Row(NamedTuple):
    text: str
    source: str
    document: int
    words: int
    origin: int  # the sentence's row in the training split that was parsed; samples and edits keep it


def batched(things: Iterable[T], size: int = BATCH) -> Iterator[list[T]]:
    iterator = iter(things)
    while batch := list(islice(iterator, size)):
        yield batch


def write_rows(path: Path, rows: Iterable[Row]) -> None:
    with pa.ipc.new_stream(str(path), SCHEMA) as writer:
        for batch in batched(rows):
            writer.write_batch(pa.record_batch([list(column) for column in zip(*batch, strict=True)], schema=SCHEMA))


def open_file(path: Path) -> pa.Table:
    return pa.ipc.open_stream(pa.memory_map(str(path))).read_all()


def open_split(corpus: Path, split: Split = "train") -> pa.Table:
    read_card(corpus)
    return open_file(corpus / f"{split}.arrow")


def iter_rows(table: pa.Table, chosen: np.ndarray | None = None) -> Iterator[Row]:
    """Yield a split's rows in order, or only those where the mask `chosen` is true."""
    start = 0
    for batch in table.to_batches():
        kept = batch if chosen is None else batch.filter(chosen[start : start + len(batch)])
        start += len(batch)
        yield from map(Row, *(kept[name].to_pylist() for name in Row._fields))


def iter_texts(table: pa.Table) -> Iterator[list[str]]:
    return (batch["text"].to_pylist() for batch in table.to_batches())


def numbers(table: pa.Table, column: str) -> np.ndarray:
    return table.column(column).to_numpy()
