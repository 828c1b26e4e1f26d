"""The table of outside files, resources/sources.tsv."""

import csv
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path
from typing import NamedTuple

from rearing.errors import RearingError, suggest
from rearing.layout import resource


class Source(NamedTuple):
    name: str
    url: str
    sha256: str
    size: int | None

    @property
    def collection(self) -> str:
        return self.name.partition("/")[0]


@cache
def _read(table: Path) -> dict[str, Source]:
    with table.open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))
    for number, row in enumerate(rows, 2):
        name = row.get("name") or ""
        if not (row.get("url") and row.get("sha256") and "/" in name.strip("/")) or ".." in name or name[0] == "/":
            raise RearingError(f"{table}, row {number}: a source needs a name like `folder/file`, a sha256 and a url.")
    return {r["name"]: Source(r["name"], r["url"], r["sha256"], int(r["bytes"]) if r["bytes"] else None) for r in rows}


def all_sources() -> dict[str, Source]:
    return _read(resource("sources.tsv").resolve())


def find_sources(pattern: str) -> list[Source]:
    """List the sources whose names match a name or a shell pattern."""
    sources = all_sources()
    if pattern in sources:
        return [sources[pattern]]
    if found := [source for name, source in sources.items() if fnmatchcase(name, pattern)]:
        return found
    raise RearingError(f"resources/sources.tsv has no source {pattern!r}. {suggest(pattern, sources)}")
