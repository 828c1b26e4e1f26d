"""The formats of corpus files. A new one is a module here with a function `read`, and an entry in `FORMATS`."""

from typing import NamedTuple


class Format(NamedTuple):
    reader: str  # module:function in this package, which takes a `TextFile` and gives its `Passage`s
    suffixes: tuple[str, ...] = ()  # of the files that `format: auto` gives to it


FORMATS = {
    "lines": Format("plain:read_lines"),
    "prose": Format("plain:read_prose"),
    "paragraphs": Format("plain:read_paragraphs"),
    "jsonl": Format("records:read_jsonl", (".jsonl", ".ndjson")),
    "parquet": Format("records:read_parquet", (".parquet",)),
    "chat": Format("chat:read", (".cha", ".chat")),
    "conllu": Format("conllu:read", (".conllu", ".conll")),
    "subtitles": Format("subtitles:read", (".srt", ".vtt", ".ass", ".ssa")),
    "chilit": Format("chilit:read"),
    "childes": Format("childes:read"),
    "aochildes": Format("childes:read_lines"),
    "babylm": Format("babylm:read"),
    "babylm_snippets": Format("snippets:read"),
}
