"""Utterances from CHILDES in lower case: a CSV table with the columns `text` and `transcript_id`, or one a line."""

import csv
import re
from collections.abc import Iterator

from rearing.corpus.formats.records import require_column
from rearing.corpus.passages import Passage, TextFile, documents
from rearing.corpus.sentences import split_sentences

SPACED_MARK = re.compile(r" (?=[.,!?;:]+(?: |$)|n't\b|'(?:s|d|m|ll|re|ve)\b)")


def read(file: TextFile) -> Iterator[Passage]:
    rows = csv.DictReader(file.lines())
    for column in (file.settings.column, "transcript_id"):
        require_column(column, rows.fieldnames or [], file.name)
    return (Passage(row["transcript_id"], split_sentences(utterance(row[file.settings.column]))) for row in rows)


def utterance(text: str) -> str:
    """Write transcribed speech (`i know you do .`) as the suites are written (`I know you do.`)."""
    text = re.sub(r"\bi\b", "I", SPACED_MARK.sub("", text.strip()))
    return text[:1].upper() + text[1:]


def read_lines(file: TextFile) -> Iterator[Passage]:
    return documents(file.name, map(utterance, file.lines()), blocks=True, split=split_sentences)
