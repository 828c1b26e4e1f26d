"""The files of BabyLM 2023 and 2024, each of which has a line format of its own."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import PurePosixPath

from rearing.corpus.formats.childes import SPACED_MARK, utterance
from rearing.corpus.passages import Passage, TextFile, documents, paragraphs
from rearing.corpus.sentences import split_sentences

BRACKETED = re.compile(r"\[[^\[\]]*\]")
HEADING = re.compile(r"(?:= ){2,}.*(?: =){2,}|_BOOK_TITLE_.*")
SPEAKER = re.compile(r"^(?:\*[A-Z0-9]+|[AB]):\s+")
SAMPLE_LINES, WRAPPED_WITHIN = 5000, 100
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
    name = PurePosixPath(file.name).stem
    lines = _unwrapped(file.lines()) if name == "gutenberg" else file.lines()
    return documents(file.name, clean(lines, name), blocks=True, split=split_sentences)


def _unwrapped(lines: Iterator[str]) -> Iterator[str]:
    """Join the hard-wrapped lines of 2023's books. Those of 2024 have a paragraph a line, each after a heading."""
    first = list(islice(lines, SAMPLE_LINES))
    long = sum(len(line) > WRAPPED_WITHIN for line in first)
    is_wrapped = long <= len(first) / 20 and not any(HEADING.fullmatch(line.strip()) for line in first)
    return paragraphs(chain(first, lines)) if is_wrapped else chain(first, lines)


def clean(lines: Iterable[str], name: str) -> Iterator[str | None]:
    """Yield a file's paragraphs, and None where a document starts. `name` is the file's stem, such as `childes`."""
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
