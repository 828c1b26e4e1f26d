"""Snippets of BabyLM 2024's files, cut at any word and joined into one line."""

import re
from collections.abc import Iterator
from pathlib import PurePosixPath

from rearing.corpus.formats.babylm import BRACKETED
from rearing.corpus.passages import Passage, TextFile
from rearing.corpus.sentences import split_sentences

SNIPPET_WORDS = 10_000
HEADING = re.compile(r"(?:= ){2,}[^=]*(?: =){2,3}")
SPEAKER = re.compile(r"(?:\*([A-Z0-9]+)|(?<!\S)([AB])): ")
TIER = re.compile(r"%[a-z]+:.*")
# The codes that CHILDES gives to the child, to other children and to siblings.
CHILDREN = {"CHI", "CH", "FCH", "MCH", "BRO", "SIS"}


def read(file: TextFile) -> Iterator[Passage]:
    """Read each snippet as a document, without its first and last sentences, which are fragments."""
    is_speech = PurePosixPath(file.name).name.startswith(("childes", "switchboard"))
    words = " ".join(file.lines()).split()
    for start in range(0, len(words), SNIPPET_WORDS):
        snippet = " ".join(words[start : start + SNIPPET_WORDS])
        yield Passage(f"{file.name}#{start}", _adults_speech(snippet) if is_speech else _prose(snippet))


def _prose(snippet: str) -> list[str]:
    return [sentence for section in HEADING.split(snippet) for sentence in split_sentences(section)][1:-1]


def _adults_speech(snippet: str) -> list[str]:
    _, *pieces = SPEAKER.split(snippet)
    turns = list(zip(pieces[::3], pieces[2::3], strict=True))[:-1]
    said = (BRACKETED.sub("", TIER.sub("", HEADING.split(text)[0])) for code, text in turns if code not in CHILDREN)
    return [sentence for text in said for sentence in split_sentences(text)]
