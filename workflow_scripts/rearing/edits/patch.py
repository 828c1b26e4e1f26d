"""An edit as a patch on a corpus's tokens, and the order of sentences that some patches give together."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from rearing.errors import RearingError

TOKEN_TOLERANCE = 0.001
RESERVE = "reserve.npz"


def _none() -> np.ndarray:
    return np.zeros(0, int)


@dataclass(frozen=True)
class _Arrays:
    def save(self, path: Path) -> None:
        np.savez_compressed(path, **{part.name: getattr(self, part.name) for part in fields(self)})

    @classmethod
    def load(cls, path: Path) -> Self:
        with np.load(path) as stored:
            return cls(**stored)


@dataclass(frozen=True)
class Patch(_Arrays):
    """A sentence is known by its number. The corpus's own come first, and the patch's new ones follow them."""

    tokens: np.ndarray  # of the new sentences, end to end
    lengths: np.ndarray
    words: np.ndarray
    removed: np.ndarray
    changed: np.ndarray  # pairs of a sentence and what it becomes
    added: np.ndarray
    added_at: np.ndarray  # in tokens of the unedited text
    added_during: np.ndarray  # two shares of training for each, or NaN
    stand_ins: np.ndarray = field(default_factory=_none)  # pairs of a removed sentence and one that takes its place
    spares: np.ndarray = field(default_factory=_none)
    heldout: np.ndarray = field(default_factory=_none)  # the held-out tokens, if the edit changes them


@dataclass(frozen=True)
class SetAside(_Arrays):
    """What the patches of one design share. A separate arm sets nothing aside."""

    kept: np.ndarray  # a mask of the sentences that each run has
    free: np.ndarray  # and of those that may make room for an edit
    spares: np.ndarray = field(default_factory=_none)  # sentences that make up for a shorter text
    words: np.ndarray = field(default_factory=_none)  # of each sentence, where a run has fewer than the corpus


class Spliced(NamedTuple):
    sentences: np.ndarray  # in their order. Each patch's new ones are numbered after the last patch's.
    lengths: np.ndarray  # of each sentence, by its number
    timed: list[tuple[int, float, float]]  # a place among `sentences`, and its stretch of training
    budget: int  # the tokens of the unedited text


def patch_file(folder: Path, edit: str) -> Path:
    return folder / f"{edit}.patch.npz"


def read_patches(folder: Path, edits: Sequence[str]) -> tuple[SetAside, list[Patch]]:
    return SetAside.load(folder / RESERVE), [Patch.load(patch_file(folder, edit)) for edit in edits]


def splice(lengths: np.ndarray, aside: SetAside, patches: Sequence[Patch], name: str) -> Spliced:
    """Apply the patches. A removal goes before any change, and of two changes the earlier patch's holds.

    Where they put the text out of step, a free sentence is left out or a spare one is put in.
    """
    budget, size = int(lengths[aside.kept].sum()), len(lengths)
    changed, stand_ins, added = dict[int, int](), dict[int, list[int]](), list[tuple[float, int, list[float]]]()
    spares = aside.spares.tolist()
    for patch in patches:
        shift, own = len(lengths) - size, defaultdict(list)
        changed = {old: new + shift for old, new in patch.changed.tolist()} | changed
        for sentence, other in patch.stand_ins.tolist():
            own[sentence].append(other)
        stand_ins = {sentence: own[sentence] for sentence in patch.removed.tolist()} | stand_ins
        numbers = np.where(patch.added < size, patch.added, patch.added + shift).tolist()
        added += zip(patch.added_at.tolist(), numbers, patch.added_during.tolist(), strict=True)
        spares, lengths = patch.spares.tolist() + spares, np.concatenate([lengths, patch.lengths])
    waiting, length_of = sorted(added, key=lambda one: one[0])[::-1], lengths.tolist()
    order, timed = list[int](), list[tuple[int, float, float]]()

    def write(sentence: int) -> int:
        if sentence in stand_ins:
            return sum(map(write, stand_ins[sentence]))
        order.append(sentence := changed.get(sentence, sentence))
        return length_of[sentence]

    def add() -> int:
        _, sentence, (start, end) = waiting.pop()
        timed.extend([] if np.isnan(start) else [(len(order), start, end)])
        return write(sentence)

    passed = written = 0
    for sentence, is_free in zip(np.flatnonzero(aside.kept).tolist(), aside.free[aside.kept].tolist(), strict=True):
        passed += length_of[sentence]
        while waiting and waiting[-1][0] <= passed:
            written += add()
        if not is_free or written < passed:
            written += write(sentence)
        while spares and passed - written >= length_of[spares[-1]]:
            written += write(spares.pop())
    while waiting:
        written += add()
    if abs(ahead := written - passed) > max(TOKEN_TOLERANCE * budget, lengths[:size].max()):
        need = f"make room for {ahead:,} more" if ahead > 0 else f"make up {-ahead:,}"
        raise RearingError(f"With {name}, too few sentences are left that no edit matches to {need} tokens.")
    return Spliced(np.array(order), lengths, timed, budget)
