"""Choose the sentences that a corpus holds out."""

from collections import defaultdict

import numpy as np

# Whole documents are enough if they make up this much of a source's share.
NEAR_ENOUGH = 0.5


def choose_heldout(sources: list[str], documents: np.ndarray, words: np.ndarray, share: float, seed: int) -> np.ndarray:
    """Mark about `share` of each source's words: whole documents in a seeded order, and then the end of another.

    `sources` has an entry for each document, and `documents` and `words` one for each sentence.
    """
    sizes = np.bincount(documents, words, len(sources))
    by_source = defaultdict(list)
    for document in np.random.default_rng(seed).permutation(len(sources)):
        by_source[sources[document]].append(document)
    whole, ends = np.zeros(len(sources), bool), np.zeros(len(documents), bool)
    for own in by_source.values():
        room = wanted = share * sizes[own].sum()
        for document in own:
            if sizes[document] <= room:
                whole[document], room = True, room - sizes[document]
        if wanted - room < NEAR_ENOUGH * wanted:
            cut = next(document for document in own if not whole[document])
            from_the_end = np.flatnonzero(documents == cut)[:0:-1]
            before = np.cumsum(words[from_the_end]) - words[from_the_end]
            ends[from_the_end[before < room]] = True
    return whole[documents] | ends
