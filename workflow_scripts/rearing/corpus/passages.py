"""What a corpus format is given, and what it gives: a file, and passages that know their document."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager
from functools import cache, partial
from itertools import chain, groupby, islice
from typing import IO, NamedTuple

from rearing.corpus.language import ENGLISH, identify_language
from rearing.corpus.sentences import count_words, join_lines, split_prose
from rearing.corpus.settings import Text
from rearing.io.text import stream_lines
from rearing.progress import log

BLOCK_WORDS = 1000
SAMPLE_CHARACTERS = 20_000  # enough to get past an English notice at the top of a book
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


def prose_splitter(texts: Iterable[str], language: str | None) -> tuple[Splitter, Iterator[str]]:
    """Give the splitter for the language that is named, or else for that of the first texts, and the texts again."""
    rest, first, size = iter(texts), [], 0
    if language is None:
        while size < SAMPLE_CHARACTERS and (text := next(rest, None)) is not None:
            first.append(text)
            size += len(text) + 1
        if (language := identify_language(" ".join(first)[:SAMPLE_CHARACTERS])) != ENGLISH:
            _announce_once(language)
    return partial(split_prose, language=language), chain(first, rest)


@cache
def _announce_once(language: str) -> None:
    log.info("splitting sentences by the rules of the language %r. If that is wrong, set `language`.", language)


def prose_documents(file: TextFile, texts: Iterable[str]) -> Iterator[Passage]:
    split, texts = prose_splitter(texts, file.settings.language)
    yield from documents(file.name, texts, blocks=file.alone, split=split)


def documents(
    name: str, texts: Iterable[str | None], *, blocks: bool = False, split: Splitter = split_prose
) -> Iterator[Passage]:
    """Group texts into documents, of which each None starts one. With `blocks`, text before any is cut into blocks."""
    number = words = 0
    for text in texts:
        if text is None:
            number, blocks = number + 1, False
            continue
        if blocks and words >= BLOCK_WORDS:
            number, words = number + 1, 0
        words += count_words(text)
        yield Passage(f"{name}#{number}", split(text))
