"""Find the sentences that repeat earlier text, whatever their case, punctuation and sentence breaks."""

import re
from collections import defaultdict
from collections.abc import Iterable
from itertools import count

import numpy as np

# Short sentences recur by chance. Only a run of this many words, in one sentence or several, marks a copy.
COPY_WORDS = 10
COPIED_SHARE = 2 / 3
WORD = re.compile(r"[^\W_]+")
HASH_FACTOR = np.uint64(0x9E3779B97F4A7C15)


def find_repeats(sentences: Iterable[str]) -> np.ndarray:
    """Mark each sentence that has two thirds of its words in runs of ten that occurred before."""
    number = defaultdict[str, int](count(1).__next__)
    lengths: list[int] = []

    def numbered() -> Iterable[int]:
        for sentence in sentences:
            lengths.append(len(found := WORD.findall(sentence.lower())))
            yield from map(number.__getitem__, found)

    words = np.fromiter(numbered(), np.uint64)
    if (starts := len(words) - COPY_WORDS + 1) < 1:
        return np.zeros(len(lengths), bool)
    runs = np.zeros(starts, np.uint64)
    for offset in range(COPY_WORDS):
        runs = (runs ^ runs >> np.uint64(29)) * HASH_FACTOR + words[offset : offset + starts]
    seen_before = np.ones(starts, bool)
    seen_before[np.unique(runs, return_index=True)[1]] = False
    copied = np.zeros(len(words), bool)
    for offset in range(COPY_WORDS):
        copied[offset : offset + starts] |= seen_before
    copied_words = np.bincount(np.repeat(np.arange(len(lengths)), lengths), copied, len(lengths))
    return (copied_words > 0) & (copied_words >= COPIED_SHARE * np.array(lengths))
