"""CoNLL-U: each sentence's `# text`, or else its words. `# newdoc` starts a document."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

from rearing.corpus.passages import Passage, TextFile, documents
from rearing.corpus.sentences import as_one_sentence
from rearing.errors import RearingError

# The conllu package also splits a line at two spaces, which a word may hold.
ID, FORM, UPOS, XPOS, HEAD, MISC = 0, 1, 3, 4, 6, 9


class Block(NamedTuple):
    line: int
    comments: list[str]
    rows: list[list[str]]


def blocks(lines: Iterable[str], name: object) -> Iterator[Block]:
    """Yield the block of lines of each sentence."""
    for filled, block in groupby(enumerate(lines, 1), key=lambda numbered: bool(numbered[1].strip())):
        numbers, some = zip(*block, strict=True)
        rows = [line.strip().split("\t") for line in some if not line.startswith("#")]
        if not filled or not rows:
            continue
        if any(len(row) != 10 or not row[FORM].strip() for row in rows):
            raise RearingError(f"{name}, line {numbers[0]}: a line of this sentence lacks CoNLL-U's ten columns.")
        yield Block(numbers[0], [line.strip() for line in some if line.startswith("#")], rows)


def read(file: TextFile) -> Iterator[Passage]:
    def texts() -> Iterator[str | None]:
        for number, block in enumerate(blocks(file.lines(), file.name)):
            if number and any(re.match(r"#\s*newdoc", comment) for comment in block.comments):
                yield None
            given = (found[1] for comment in block.comments if (found := re.match(r"#\s*text\s*=(.+)", comment)))
            yield next(given, None) or _surface(block.rows)

    return documents(file.name, texts(), blocks=file.alone, split=as_one_sentence)


def _surface(rows: list[list[str]]) -> str:
    """Spell a sentence from its rows. A multiword token (`1-2`) stands for its words, and an empty node is not said."""
    text, covered = "", set[str]()
    for row in rows:
        if span := re.fullmatch(r"(\d+)-(\d+)", row[ID]):
            covered = set(map(str, range(int(span[1]), int(span[2]) + 1)))
        if row[ID] not in covered and "." not in row[ID]:
            text += row[FORM] + ("" if "SpaceAfter=No" in row[MISC] else " ")
    return text
