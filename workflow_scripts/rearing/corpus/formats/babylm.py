"""The files of BabyLM 2023 and 2024, each of which has a line format of its own."""

import re
from collections.abc import Iterable, Iterator
from pathlib import PurePosixPath

from rearing.corpus.formats.childes import SPACED_MARK, utterance
from rearing.corpus.passages import Passage, TextFile, documents
from rearing.corpus.sentences import split_sentences

BRACKETED = re.compile(r"\[[^\[\]]*\]")
HEADING = re.compile(r"(?:= ){2,}.*(?: =){2,}|_BOOK_TITLE_.*")
SPEAKER = re.compile(r"^(?:\*[A-Z0-9]+|[AB]):\s+")
TREEBANK_MARKS = {
    "-LRB-": "(",
    "-RRB-": ")",
    "-LSB-": "[",
    "-RSB-": "]",
    "-LCB-": "{",
    "-RCB-": "}",
    "( ": "(",
    " )": ")",
    "[ ": "[",
    " ]": "]",
    "`` ": '"',
    " ''": '"',
    "` ": "'",
}


def read(file: TextFile) -> Iterator[Passage]:
    return documents(file.name, clean(file.lines(), PurePosixPath(file.name).stem), blocks=True, split=split_sentences)


def clean(lines: Iterable[str], name: str) -> Iterator[str | None]:
    """Paragraphs, and None where a document starts. `name` is the file's stem, such as `childes`."""
    for raw in lines:
        line = raw.strip()
        if HEADING.fullmatch(line) or (not line and name == "simple_wikipedia"):
            yield None
        elif name == "childes":
            if not line.startswith("%"):
                yield BRACKETED.sub("", SPEAKER.sub("", line))
        elif name == "aochildes":
            yield utterance(line)
        elif name == "switchboard":
            yield SPEAKER.sub("", line)
        elif name == "open_subtitles":
            yield line.lstrip("-* ")
        elif name == "cbt":
            line = SPACED_MARK.sub("", line)
            for mark, plain in TREEBANK_MARKS.items():
                line = line.replace(mark, plain)
            yield line
        else:
            yield line
