"""Subtitles (SRT, WebVTT, SubStation), without times, tags, dialogue dashes, or sounds in square brackets."""

import html
import re
from collections.abc import Iterator

import pysubs2

from rearing.corpus.passages import Passage, TextFile, prose_documents
from rearing.corpus.sentences import join_lines
from rearing.errors import RearingError

NOT_SAID = re.compile(r"<[^<>]*>|\[[^\[\]]*\]|[♪♫]")
DASH = re.compile(r"^\s*[-–—]\s*", re.MULTILINE)
# pysubs2 takes WebVTT's comments, and the names of its cues, for the text of the cue before.
VTT_BLOCK = re.compile(r"^.*-->.*(?:\n.+)*", re.MULTILINE)


def read(file: TextFile) -> Iterator[Passage]:
    text = "".join(file.lines())
    if text.startswith("WEBVTT"):
        text = "\n\n".join(["WEBVTT", *VTT_BLOCK.findall(text)])
    try:
        cues = [cue.plaintext for cue in pysubs2.SSAFile.from_string(text) if cue.is_text]
    except (pysubs2.Pysubs2Error, ValueError) as error:
        raise RearingError(f"{file.name} cannot be read as subtitles: {error}") from error
    return prose_documents(file, _turns(cues))


def _turns(cues: list[str]) -> Iterator[str]:
    """Join cues until a stop ends the sentence, unless the file has hardly any stops."""
    turns = [join_lines(turn.split("\n")) for cue in cues for turn in DASH.split(html.unescape(NOT_SAID.sub("", cue)))]
    turns = [turn.strip() for turn in turns if turn.strip()]
    stopped = [turn.rstrip("\"'”’)")[-1:] in ".!?…。！？" for turn in turns]
    punctuated, sentence = sum(stopped) > len(turns) / 5, []
    for turn, ends in zip(turns, stopped, strict=True):
        sentence.append(turn)
        if ends or not punctuated:
            yield join_lines(sentence)
            sentence = []
    yield join_lines(sentence)
