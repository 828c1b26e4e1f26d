"""Plain text: a sentence on each line, a paragraph on each line, or hard-wrapped paragraphs."""

import re
from collections.abc import Iterator
from itertools import islice, pairwise

from rearing.corpus.passages import Passage, TextFile, documents, paragraphs, prose_documents
from rearing.corpus.sentences import MAX_SENTENCE_WORDS, as_one_sentence, count_words
from rearing.errors import RearingError
from rearing.progress import log

STOP = re.compile("[.!?。！？｡؟۔।॥։።]")
CLOSING_MARKS = "\"'”’“‘«»‹›)」 \u00a0\u202f"
# How the first lines of a file in another format look, whatever its name.
SIGNS = {
    "chat": re.compile(r"\A@(?:UTF8|Begin)\s*$", re.MULTILINE),
    "conllu": re.compile(r"^1(?:\t[^\t\n]+){5}\t(?:\d+|_)(?:\t[^\t\n]+){3}$", re.MULTILINE),
    "subtitles": re.compile(r"\d\d:\d\d[,.]\d{3} +--> +\d\d:\d\d"),
}


def read_lines(file: TextFile) -> Iterator[Passage]:
    return documents(file.name, file.lines(), blocks=file.alone, split=as_one_sentence)


def read_prose(file: TextFile) -> Iterator[Passage]:
    return prose_documents(file, file.lines())


def read_paragraphs(file: TextFile) -> Iterator[Passage]:
    return prose_documents(file, paragraphs(file.lines()))


def guess_format(file: TextFile) -> str:
    lines = [line.strip() for line in islice(file.lines(), 2000)]
    head = "\n".join(lines)
    if found := next((name for name, sign in SIGNS.items() if sign.search(head[:2000])), None):
        return found
    if count_words(head) <= MAX_SENTENCE_WORDS * len(STOP.findall(head)):
        return "paragraphs" if _is_hard_wrapped(lines) else "prose"
    if any(count_words(line) > MAX_SENTENCE_WORDS for line in lines):
        raise RearingError(
            f"{file.name} has hardly any punctuation, and lines too long to be sentences. Put a sentence on each line, "
            f"or set `format` to `prose` to have it cut every {MAX_SENTENCE_WORDS} words."
        )
    log.info("%s has hardly any punctuation, so each line is a sentence. If it is not, set `format`.", file.name)
    return "prose"


def _is_hard_wrapped(lines: list[str]) -> bool:
    """Tell whether a text has paragraphs, most of whose lines run to the margin and stop in mid-sentence."""
    inner = [line for line, following in pairwise(lines) if line and following]
    if not inner:
        return False
    margin = sorted(map(len, inner))[len(inner) * 9 // 10]
    wrapped = [line for line in inner if len(line) > 0.7 * margin and not STOP.match(line.rstrip(CLOSING_MARKS)[-1:])]
    return margin >= (40 if " " in inner[0] else 15) and len(wrapped) > 0.6 * len(inner)
