"""JSON Lines, with errors that name the line."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from rearing.errors import RearingError
from rearing.io.text import read_text


def read_objects(lines: Iterable[str], name: object) -> Iterator[tuple[int, dict[str, Any]]]:
    """Yield each line's object with its line number, and skip empty lines."""
    for number, line in enumerate(lines, 1):
        if not line.strip():
            continue
        try:
            value = json.loads(line)
        except (ValueError, RecursionError) as error:
            raise RearingError(f"{name}, line {number}: not valid JSON ({error}).") from error
        if not isinstance(value, dict):
            raise RearingError(f'{name}, line {number}: expected a JSON object, as in {{"text": "..."}}.')
        yield number, value


def read_records(path: Path, encoding: str | None) -> tuple[dict[int, dict[str, Any]], str]:
    """Read JSON Lines or a JSON list. Give the objects by their numbers, and whether those count lines or records."""
    text = read_text(path, encoding)
    if not text.lstrip().startswith("["):
        records, unit = dict(read_objects(text.split("\n"), path)), "line"
    else:
        try:
            records, unit = dict(enumerate(json.loads(text), 1)), "record"
        except (ValueError, RecursionError) as error:
            raise RearingError(f"{path} is not valid JSON: {error}") from error
    if not records:
        raise RearingError(f"{path} is empty.")
    if not all(isinstance(record, dict) for record in records.values()):
        raise RearingError(f'{path} must be a list of objects, as in [{{"sentence": "..."}}].')
    return records, unit
