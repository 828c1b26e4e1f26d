"""Turn an edit's plan into a patch on the corpus's tokens."""

from collections.abc import Callable, Iterable, Sequence
from itertools import chain
from pathlib import Path

import numpy as np

from rearing.corpus.store import batched
from rearing.edits.changing.plan import ParsedCorpus, Plan
from rearing.edits.patch import Patch
from rearing.io.files import write_json

Encode = Callable[[list[str]], list[list[int]]]


def sentences_file(folder: Path, edit: str) -> Path:
    """Name the file that has a patch's new sentences as text."""
    return folder / f"{edit}.sentences.json"


def encoded(encode: Encode, texts: Iterable[str]) -> tuple[np.ndarray, np.ndarray]:
    """Give the tokens of some sentences end to end, and each one's length."""
    tokens, lengths = [np.zeros(0, np.uint32)], list[int]()
    for ids in map(encode, batched(texts)):
        tokens.append(np.fromiter(chain.from_iterable(ids), np.uint32))
        lengths += map(len, ids)
    return np.concatenate(tokens), np.array(lengths, int)


def make_patch(
    plan: Plan, corpus: ParsedCorpus, encode: Encode, additions: Sequence[tuple[int, float]], folder: Path
) -> Patch:
    """Make a patch with no stand-ins yet. `additions` are sentences, each with the count of tokens that it comes at."""
    gone, size = plan.gone, len(corpus.lengths)
    texts = {index: text for index, text in plan.texts.items() if index not in gone}
    write_json(sentences_file(folder, plan.name), list(texts.values()))
    numbers = {index: size + place for place, index in enumerate(texts)}
    during = (index in plan.added and plan.added[index].during for index, _ in additions)
    return Patch(
        *encoded(encode, texts.values()),
        words=np.array([text.count(" ") + 1 for text in texts.values()], int),
        removed=np.flatnonzero(corpus.mask(gone)),
        changed=np.array([pair for pair in numbers.items() if pair[0] < size], int).reshape(-1, 2),
        added=np.array([numbers.get(index, index) for index, _ in additions], int),
        added_at=np.array([at for _, at in additions], float),
        added_during=np.array([stretch or (np.nan, np.nan) for stretch in during], float).reshape(-1, 2),
    )
