"""What a corpus format is given, and what it gives: a file, and passages that know their document."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager
from itertools import groupby, islice
from typing import IO, NamedTuple

from rearing.corpus.sentences import count_words, join_lines, split_prose
from rearing.corpus.settings import Text
from rearing.io.text import stream_lines

BLOCK_WORDS = 1000
Splitter = Callable[[str], list[str]]


class TextFile(NamedTuple):
    name: str  # its path, through the zip archive if it is in one
    source: str  # what the corpus's counts call it
    open: Callable[[], AbstractContextManager[IO[bytes]]]
    settings: Text
    alone: bool  # whether it is its text's only file, and so must be cut into documents

    def lines(self) -> Iterator[str]:
        with self.open() as file:
            yield from stream_lines(file, self.name, self.settings.encoding)


class Passage(NamedTuple):
    document: str
    sentences: list[str]


def paragraphs(lines: Iterable[str]) -> Iterator[str]:
    """Join hard-wrapped lines. An empty line ends a paragraph."""
    for filled, run in groupby(lines, key=lambda line: bool(line.strip())):
        while filled and (some := list(islice(run, 1000))):
            yield join_lines(some)


def documents(
    name: str, texts: Iterable[str | None], *, blocks: bool = False, split: Splitter = split_prose
) -> Iterator[Passage]:
    """A file is one document, or starts a new one at each None. With `blocks`, text before any is cut into blocks."""
    number = words = 0
    for text in texts:
        if text is None:
            number, blocks = number + 1, False
            continue
        if blocks and words >= BLOCK_WORDS:
            number, words = number + 1, 0
        words += count_words(text)
        yield Passage(f"{name}#{number}", split(text))
