"""Split a paragraph into sentences by rule, at millions of words a second."""

import re

from rearing.io.text import tidy

# Longer runs are lists or text without punctuation, and would make the parser's memory grow.
MAX_SENTENCE_WORDS = 300
ABBREVIATIONS = frozenset(
    "mr mrs ms messrs dr st prof rev hon capt col gen lieut lt maj sgt gov sen rep jr sr esq mt ft vs cf viz "  # noqa: SIM905
    "jan feb aug sept oct nov dec vol fig co inc".split()
)
BOUNDARY = re.compile(r"""[.!?]+["'”’)\]]* (?=["'“‘(\[]*([^\W_]))""")
INITIALS = re.compile(r"(?:[A-Za-z]\.)+[A-Za-z]|[A-HJ-Z]")


def split_sentences(paragraph: str) -> list[str]:
    text = tidy(paragraph)
    sentences, start = [], 0
    for boundary in BOUNDARY.finditer(text):
        if _ends_sentence(text, boundary):
            sentences.append(text[start : boundary.end() - 1])
            start = boundary.end()
    sentences.append(text[start:])
    return [piece for sentence in sentences if sentence for piece in _within_limit(sentence)]


def _ends_sentence(text: str, boundary: re.Match[str]) -> bool:
    following = boundary[1]
    if following.islower():
        return False
    if boundary[0] != ". ":
        return True
    word = text[text.rfind(" ", 0, boundary.start()) + 1 : boundary.start()].lstrip("\"'“‘([")
    return not (word.lower() in ABBREVIATIONS or INITIALS.fullmatch(word) or (word == "No" and following.isdigit()))


def _within_limit(sentence: str) -> list[str]:
    if sentence.count(" ") < MAX_SENTENCE_WORDS:
        return [sentence]
    words = sentence.split(" ")
    return [" ".join(words[i : i + MAX_SENTENCE_WORDS]) for i in range(0, len(words), MAX_SENTENCE_WORDS)]
