"""Find letters that a tokenizer deletes in silence, as a BPE with no unknown token does to those it has not seen."""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
from tokenizers import Encoding, Tokenizer


class Spans(NamedTuple):
    """One entry for each token of each text."""

    text: np.ndarray
    start: np.ndarray
    end: np.ndarray


def token_spans(encodings: Sequence[Encoding]) -> Spans:
    offsets = chain.from_iterable(chain.from_iterable(encoding.offsets for encoding in encodings))
    start, end = np.fromiter(offsets, np.int64).reshape(-1, 2).T
    return Spans(np.repeat(np.arange(len(encodings)), [len(encoding) for encoding in encodings]), start, end)


def lost_letter(tokenizer: Tokenizer, texts: Sequence[str], spans: Spans) -> tuple[int, str] | None:
    """A text's index, and a letter or digit of it that no token stands for."""
    joined = "".join(texts)
    # Offsets alone can hide a loss: a space that the tokenizer puts first takes the place of the first letter.
    for letter in sorted(filter(str.isalnum, set(joined))):
        if not _survives(tokenizer, letter):
            return next(index for index, text in enumerate(texts) if letter in text), letter
    ends = np.cumsum([len(text) for text in texts])
    shift = np.append(0, ends)[spans.text]
    opened, closed = (np.bincount(edge + shift, minlength=len(joined) + 1) for edge in (spans.start, spans.end))
    codes = np.frombuffer(joined.encode("utf-32-le", "surrogatepass"), np.uint32)
    for place in np.flatnonzero((np.cumsum(opened - closed)[: len(joined)] == 0) & (codes != ord(" "))).tolist():
        # A normalizer that composes several letters into one gives it the place of the first.
        if joined[place].isalnum() and not _composed(tokenizer, joined[max(place - 1, 0) : place + 1], joined[place]):
            return int(np.searchsorted(ends, place, side="right")), joined[place]
    return None


def _normalized(tokenizer: Tokenizer, text: str) -> str:
    return tokenizer.normalizer.normalize_str(text) if tokenizer.normalizer else text


def _composed(tokenizer: Tokenizer, pair: str, letter: str) -> bool:
    return not letter.isascii() and not _normalized(tokenizer, pair).endswith(_normalized(tokenizer, letter))


def _survives(tokenizer: Tokenizer, letter: str) -> bool:
    text = _normalized(tokenizer, letter)
    pieces = (
        [piece for piece, _ in tokenizer.pre_tokenizer.pre_tokenize_str(text)] if tokenizer.pre_tokenizer else [text]
    )
    try:
        reached = [max((token.offsets[1] for token in tokenizer.model.tokenize(piece)), default=0) for piece in pieces]
    except Exception:  # A word-level vocabulary with no unknown token need not hold single letters.
        return True
    return any(reached) and all(end >= len(piece.encode()) for end, piece in zip(reached, pieces, strict=True))
