"""JSON Lines, with errors that name the line."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

from rearing.errors import RearingError


def read_objects(lines: Iterable[str], name: object) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each object with its line number. Empty lines are skipped."""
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
