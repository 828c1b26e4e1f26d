"""What the scorer asks of a model of any kind."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

import numpy as np

from rearing.io.stored import Card


class TokenScores(NamedTuple):
    """One entry for each token of each text, in order. A start token has none."""

    sentence: np.ndarray  # which text
    start: np.ndarray  # the token's first character in that text
    bits: np.ndarray
    unknown: np.ndarray  # whether it stands for a word outside the vocabulary


class LanguageModel(Protocol):
    card: Card

    def score(self, texts: Sequence[str], *, bos: bool, whitespace_correction: bool = False) -> TokenScores: ...


class SequenceScores(NamedTuple):
    """One entry for each id of each sequence, in order."""

    bits: np.ndarray  # of this id after those before it; 0 for a sequence's first
    boundary_bits: np.ndarray | None = None  # -log2 of the probability that the id after this one is in `boundary`


class Predictor(Protocol):
    """A model over token ids. `boundary` is a mask over the vocabulary."""

    def predict(self, sequences: Sequence[Sequence[int]], boundary: np.ndarray | None = None) -> SequenceScores: ...


class Unscorable(Exception):
    """A text that the model cannot take. The scorer turns its index into the item's name."""

    def __init__(self, index: int, cause: str) -> None:
        super().__init__(cause)
        self.index = index
