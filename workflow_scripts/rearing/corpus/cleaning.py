"""The line formats of the known corpora. Each function gives paragraphs, and None where a new document starts."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby, islice

Paragraphs = Iterator[str | None]

BRACKETED = re.compile(r"\[[^\[\]]*\]")
STAGE_NOTE = re.compile(r"\[(?:applause|laughter|inaudible|see app note|illustration)[^\]]*\]", re.IGNORECASE)
CHAPTER = re.compile(r"(?:CHAPTER|Chapter) (?:[IVXLC]+|\d+|[A-Z-]{3,})\b.{0,120}")
HEADING = re.compile(r"(?:= ){2,}.*(?: =){2,}|_BOOK_TITLE_.*")
SPEAKER = re.compile(r"^(?:\*[A-Z0-9]+|[AB]):\s+")
SPACED_MARK = re.compile(r" (?=[.,!?;:]+(?: |$)|n't\b|'(?:s|d|m|ll|re|ve)\b)")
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


def paragraphs(lines: Iterable[str]) -> Iterator[str]:
    """Join hard-wrapped lines. An empty line ends a paragraph."""
    for filled, run in groupby(lines, key=lambda line: bool(line.strip())):
        while filled and (some := list(islice(run, 1000))):
            yield " ".join(line.strip() for line in some)


def sotu(lines: Iterable[str]) -> Paragraphs:
    return (STAGE_NOTE.sub("", paragraph) for paragraph in paragraphs(lines))


def chilit(lines: Iterable[str]) -> Paragraphs:
    """Without the title and author lines, chapter headings, illustration notes and emphasis marks."""
    for paragraph in paragraphs(islice(lines, 2, None)):
        if not CHAPTER.fullmatch(paragraph):
            yield STAGE_NOTE.sub("", paragraph).replace("_", "")


def utterance(text: str) -> str:
    """Write transcribed speech (`i know you do .`) as the suites are written (`I know you do.`)."""
    text = re.sub(r"\bi\b", "I", SPACED_MARK.sub("", text.strip()))
    return text[:1].upper() + text[1:]


def babylm(lines: Iterable[str], name: str) -> Paragraphs:
    """A file of BabyLM 2023 or 2024. `name` is its stem, such as `childes`."""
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
