"""What the scorer asks of a model of any kind."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple, Protocol, TypeVar, runtime_checkable

import numpy as np

if TYPE_CHECKING:
    from rearing.io.stored import Card


class TokenScores(NamedTuple):
    """One entry for each token of each text, in order. A start token has none."""

    sentence: np.ndarray  # which text
    start: np.ndarray  # the token's first character in that text
    bits: np.ndarray
    unknown: np.ndarray  # whether it stands for a word outside the vocabulary
    id: np.ndarray | None = None  # in the vocabulary
    entropy: np.ndarray | None = None  # in bits, of the distribution that it was scored by


class LanguageModel(Protocol):
    card: "Card"

    def score(self, texts: Sequence[str], *, bos: bool, whitespace_correction: bool = False) -> TokenScores: ...


class SequenceScores(NamedTuple):
    """One entry for each id of each sequence, in order."""

    bits: np.ndarray  # of this id after those before it; 0 for a sequence's first
    boundary_bits: np.ndarray | None = None  # -log2 of the probability that the id after this one is in `boundary`
    entropy: np.ndarray | None = None  # of the distribution that gave `bits`


Sequences = Sequence[Sequence[int]]
Scores = TypeVar("Scores", TokenScores, SequenceScores)


class Predictor(Protocol):
    """A model over token ids. `boundary` is a mask over the vocabulary."""

    def predict(self, sequences: Sequence[Sequence[int]], boundary: np.ndarray | None = None) -> SequenceScores: ...


@runtime_checkable
class NetworkPredictor(Predictor, Protocol):
    """One that gives whole distributions."""

    def predict_plainly(
        self, sequences: Sequences, boundary: np.ndarray | None = None, *, entropy: bool = False
    ) -> SequenceScores:
        """Each sequence in one pass, which suits those that are long and share nothing."""

    def next_bits(self, sequence: Sequence[int]) -> np.ndarray:
        """Of each id of the vocabulary."""


class Unscorable(Exception):
    """A text that the model cannot take. The scorer turns its index into the item's name."""

    def __init__(self, index: int, cause: str) -> None:
        super().__init__(cause)
        self.index = index


def joined(parts: Sequence[Scores]) -> Scores:
    """End to end. A field that the parts lack stays empty."""
    return type(parts[0])(*(None if some[0] is None else np.concatenate(some) for some in zip(*parts, strict=True)))  # type: ignore[arg-type]
