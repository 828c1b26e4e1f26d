"""ChiLit's books, without title and author lines, chapter headings, illustration notes and emphasis marks."""

import re
from collections.abc import Iterator
from itertools import islice

from rearing.corpus.formats.sotu import STAGE_NOTE
from rearing.corpus.passages import Passage, TextFile, documents, paragraphs
from rearing.corpus.sentences import split_sentences

CHAPTER = re.compile(r"(?:CHAPTER|Chapter) (?:[IVXLC]+|\d+|[A-Z-]{3,})\b.{0,120}")


def read(file: TextFile) -> Iterator[Passage]:
    texts = (text for text in paragraphs(islice(file.lines(), 2, None)) if not CHAPTER.fullmatch(text))
    return documents(file.name, (STAGE_NOTE.sub("", text).replace("_", "") for text in texts), split=split_sentences)
