"""JSON Lines and Parquet. Each record is a document, and each of its lines a paragraph."""

from collections.abc import Iterable, Iterator
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from rearing.corpus.passages import Passage, TextFile, prose_splitter
from rearing.errors import RearingError, suggest
from rearing.io.json_lines import read_objects


def records(name: str, texts: Iterable[Any], language: str | None = None) -> Iterator[Passage]:
    split, checked = prose_splitter(_as_text(name, texts), language)
    for number, text in enumerate(checked, 1):
        for line in text.splitlines():
            yield Passage(f"{name}#{number}", split(line))


def _as_text(name: str, texts: Iterable[Any]) -> Iterator[str]:
    for number, value in enumerate(texts, 1):
        if not isinstance(value, str | None):
            raise RearingError(f"{name}, record {number}: expected text, but found {type(value).__name__}.")
        yield (value or "").encode("utf-8", "replace").decode()


def require_column(column: str, present: Iterable[str], where: object) -> None:
    if column not in present:
        raise RearingError(f"{where} has no {column!r}. Set `column`. {suggest(column, present)}")


def read_jsonl(file: TextFile) -> Iterator[Passage]:
    def texts() -> Iterator[Any]:
        for number, record in read_objects(file.lines(), file.name):
            require_column(file.settings.column, record, f"{file.name}, line {number},")
            yield record[file.settings.column]

    return records(file.name, texts(), file.settings.language)


def read_parquet(file: TextFile) -> Iterator[Passage]:
    column = file.settings.column
    try:
        with file.open() as stream:
            table = pq.ParquetFile(stream, pre_buffer=False)
            require_column(column, table.schema_arrow.names, file.name)
            batches = table.iter_batches(batch_size=256, columns=[column])
            texts = (text for batch in batches for text in batch[column].to_pylist())
            yield from records(file.name, texts, file.settings.language)
    except pa.ArrowInvalid as error:
        raise RearingError(f"{file.name} is damaged, or is not Parquet: {error}") from error
