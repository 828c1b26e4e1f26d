"""The formats of suite files. A new one is a module here with a function `read`, and an entry in `FORMATS`."""

from typing import NamedTuple


class Format(NamedTuple):
    reader: str  # module:function in this package, which takes a path and its `Declaration`, and gives a `Paradigm`
    suffixes: tuple[str, ...] = ()  # Any other file is a table.


FORMATS = {
    "table": Format("table:read"),
    "syntaxgym": Format("syntaxgym:read", (".json",)),
    "pairs": Format("pairs:read", (".jsonl", ".ndjson")),
    "lines": Format("lines:read", (".txt",)),
}
