"""Split a paragraph into sentences by rule, at millions of words a second.

The rules for English are our own, since a library's would move the shipped corpora's sentences, and so the archived
models, with each of its releases. Other languages go to a pinned sentencex.
"""

import re
from collections.abc import Iterable
from itertools import pairwise

from rearing.corpus.language import ENGLISH, sentence_ends
from rearing.io.text import tidy

# Longer runs are lists or text without punctuation, and would make the parser's memory grow.
MAX_SENTENCE_WORDS = 300
ABBREVIATIONS = frozenset(
    "mr mrs ms messrs dr st prof rev hon capt col gen lieut lt maj sgt gov sen rep jr sr esq mt ft vs cf viz "  # noqa: SIM905
    "jan feb aug sept oct nov dec vol fig co inc".split()
)
BOUNDARY = re.compile(r"""[.!?]+["'”’)\]]* (?=["'“‘(\[]*([^\W_]))""")
INITIALS = re.compile(r"(?:[A-Za-z]\.)+[A-Za-z]|[A-HJ-Z]")
# Chinese and Japanese, which put no space between words. Each character counts as a word.
UNSPACED = "\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff"
WORD = re.compile(f"[{UNSPACED}]|[^\\s{UNSPACED}\u3000-\u303f\uff00-\uff0f\uff1a-\uff1f]+")
HAS_UNSPACED = re.compile(f"[{UNSPACED}]")
WRAPPED_UNSPACED = re.compile(
    f"(?<=[\u3000-\u303f{UNSPACED}\uff00-\uffef])\n(?=[\u3000-\u303f{UNSPACED}\uff00-\uffef“])"
)
# The stops of those two, and of Arabic, Urdu, Devanagari, Armenian and Ethiopic. と and って go on with a quotation.
OTHER_STOP = re.compile(f"(?:[。！？｡؟۔।॥։።]|(?<=[{UNSPACED}])[!?])++[”’」』）]*+(?!(?<=[」』])(?:と|って))")
FOREIGN_MARK = re.compile("[«»‹›„‚¿¡]")


def count_words(text: str) -> int:
    return len(text.split()) if text.isascii() or not HAS_UNSPACED.search(text) else len(WORD.findall(text))


def join_lines(lines: Iterable[str]) -> str:
    text = "\n".join(line.strip() for line in lines)
    return (text if text.isascii() else WRAPPED_UNSPACED.sub("", text)).replace("\n", " ")


def as_one_sentence(line: str) -> list[str]:
    return _within_limit(text) if (text := tidy(line)) else []


def split_prose(paragraph: str, language: str = ENGLISH) -> list[str]:
    """Split text of any script. A paragraph that opens in lower case is taken to open each sentence so."""
    text = tidy(paragraph)
    pieces = [text] if text.isascii() else OTHER_STOP.sub("\\g<0>\n", text).split("\n")
    uncapitalised = text.lstrip("\"'“‘([«»‹›„‚¿¡ ")[:1].islower()
    if language == ENGLISH and (text.isascii() or not FOREIGN_MARK.search(text)):
        return [sentence for piece in pieces for sentence in split_sentences(piece, uncapitalised=uncapitalised)]
    sentences = []
    for piece in pieces:
        for start, end in pairwise([0, *sentence_ends(piece, language, uncapitalised=uncapitalised), len(piece)]):
            sentences += as_one_sentence(piece[start:end])
    return sentences


def split_sentences(paragraph: str, *, uncapitalised: bool = False) -> list[str]:
    text = tidy(paragraph)
    sentences, start = [], 0
    for boundary in BOUNDARY.finditer(text):
        if _ends_sentence(text, boundary, uncapitalised):
            sentences.append(text[start : boundary.end() - 1])
            start = boundary.end()
    sentences.append(text[start:])
    return [piece for sentence in sentences if sentence for piece in _within_limit(sentence)]


def _ends_sentence(text: str, boundary: re.Match[str], uncapitalised: bool) -> bool:
    following, marks = boundary[1], boundary[0]
    lower = following.islower()
    # Even in lower case, a sentence goes on after an ellipsis, and after the mark in: "stop!" he said.
    if lower and (not uncapitalised or ".." in marks or (marks[0] != "." and marks[-2] not in "!?")):
        return False
    if marks != ". ":
        return True
    word = text[text.rfind(" ", 0, boundary.start()) + 1 : boundary.start()].lstrip("\"'“‘([")
    if lower and (word == "etc" or INITIALS.fullmatch(word.upper())):
        return False
    return not (word.lower() in ABBREVIATIONS or INITIALS.fullmatch(word) or (word == "No" and following.isdigit()))


def _within_limit(sentence: str) -> list[str]:
    if sentence.count(" ") < MAX_SENTENCE_WORDS:
        return [sentence]
    words = sentence.split(" ")
    return [" ".join(words[i : i + MAX_SENTENCE_WORDS]) for i in range(0, len(words), MAX_SENTENCE_WORDS)]
