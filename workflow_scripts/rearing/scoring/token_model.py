"""A tokenizer in front of a predictor: start tokens, character offsets, and the trailing-whitespace correction."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain

import numpy as np
from tokenizers import Tokenizer

from rearing.errors import RearingError
from rearing.io.stored import Card
from rearing.models.coverage import lost_letter, token_spans
from rearing.models.interface import Predictor, TokenScores, Unscorable
from rearing.progress import log

# A leading space, tab or newline, as byte-level BPE, SentencePiece and plain vocabularies spell it.
SPACE_MARKERS = ("Ġ", "Ċ", "ĉ", "▁", " ", "\n", "\t", "<0x0A>", "<0x09>", "<0x20>")
FAR_ABOVE_CHANCE_BITS = 3


@dataclass
class TokenModel:
    tokenizer: Tokenizer
    predictor: Predictor
    start_id: int | None
    end_id: int | None = None
    unknown_id: int | None = None
    context: int | None = None
    card: Card = field(default_factory=dict)
    vocabulary: int | None = None  # the network's, which may be smaller than its tokenizer's
    # The last texts, which are scored again under the other convention, and by a copy that holds the unigram model.
    encoded: dict[tuple[str, ...], tuple[list[list[int]], np.ndarray]] = field(default_factory=dict, repr=False)

    def _encode(self, texts: tuple[str, ...]) -> tuple[list[list[int]], np.ndarray]:
        """Each text's ids, and the first character of each token."""
        if texts not in self.encoded:
            encodings = self.tokenizer.encode_batch(texts, add_special_tokens=False)
            spans = token_spans(encodings)
            if lost := lost_letter(self.tokenizer, texts, spans):
                raise Unscorable(lost[0], f"the model's tokenizer drops its {lost[1]!r}")
            self.encoded.clear()
            self.encoded[texts] = [encoding.ids for encoding in encodings], spans.start
        return self.encoded[texts]

    def score(self, texts: Sequence[str], *, bos: bool, whitespace_correction: bool = False) -> TokenScores:
        if bos and self.start_id is None:
            raise RearingError("This model has no start or end token to put first. Score it with --no-bos.")
        lead = [self.start_id] if bos and self.start_id is not None else []
        encoded, starts = self._encode(tuple(texts))
        sequences = [lead + some for some in encoded]
        lengths = np.fromiter(map(len, sequences), np.int64, len(sequences))
        if self.context and lengths.max() > self.context:
            index = int(lengths.argmax())
            raise Unscorable(index, f"it has {lengths[index]} tokens, and the model's context holds {self.context}")
        if lengths.min() == len(lead):
            raise Unscorable(int(lengths.argmin()), "the model's tokenizer drops all of its characters")
        ids = np.fromiter(chain.from_iterable(sequences), np.int64)
        place = np.arange(len(ids)) - np.repeat(np.cumsum(lengths) - lengths, lengths)
        if self.vocabulary and (beyond := ids >= self.vocabulary).any():
            token = self.tokenizer.id_to_token(int(ids[beyond][0]))
            cause = f"its token {token!r} is number {ids[beyond][0]}, and the model knows only {self.vocabulary}"
            raise Unscorable(int(np.searchsorted(np.cumsum(lengths), beyond.argmax(), side="right")), cause)
        bits, boundary_bits = self.predictor.predict(sequences, self._boundary if whitespace_correction else None)
        self._warn_if_worse_than_chance(bits[place > 0])
        if boundary_bits is not None:
            bits = self._corrected(bits, boundary_bits, ids, place, lead)
        own = place >= len(lead)
        return TokenScores(
            sentence=np.repeat(np.arange(len(texts)), lengths - len(lead)),
            start=starts,
            bits=bits[own],
            unknown=ids[own] == (-1 if self.unknown_id is None else self.unknown_id),
        )

    def _warn_if_worse_than_chance(self, bits: np.ndarray) -> None:
        chance = np.log2(self.vocabulary or self.tokenizer.get_vocab_size())
        if len(bits) and bits.mean() > chance + FAR_ABOVE_CHANCE_BITS:
            log.warning(
                "Warning: the mean surprisal is %.1f bits a token, and a uniform guess would cost %.1f. Check that the "
                "tokenizer is this model's own, and that the text is in its language.",
                *(bits.mean(), chance),
            )

    @cached_property
    def _boundary(self) -> np.ndarray:
        """The tokens that start a word or end the text."""
        vocabulary = self.tokenizer.get_vocab()
        continuation = getattr(self.tokenizer.model, "continuing_subword_prefix", None)
        mask = np.zeros(max(vocabulary.values()) + 1, bool)
        for token, index in vocabulary.items():
            mask[index] = not token.startswith(continuation) if continuation else token.startswith(SPACE_MARKERS)
        if not mask[self.tokenizer.encode("a the", add_special_tokens=False).ids[1:]].any():
            raise RearingError("This tokenizer does not mark the starts of words, so the correction does not apply.")
        if self.end_id is not None:
            mask[self.end_id] = True
        return mask

    def _corrected(
        self, bits: np.ndarray, boundary_bits: np.ndarray, ids: np.ndarray, place: np.ndarray, lead: list[int]
    ) -> np.ndarray:
        """Pimentel & Meister 2024: the cost of the space before a word moves to the word before it."""
        first = place == len(lead)
        opens = self._boundary[ids] & (place > len(lead))
        closes = (np.roll(opens, -1) | np.roll(place == 0, -1)) & (place >= len(lead))
        before = np.roll(boundary_bits, 1)
        corrected = bits + np.where(closes, boundary_bits, 0) - np.where(opens, before, 0)
        if lead:
            # GPT-2 writes a text's first word with no space, so there the unmarked tokens are what starts a word.
            end = 0.0 if self.end_id is None else 2 ** -self.predictor.predict([[*lead, self.end_id]]).bits[1]
            marked = self._boundary[ids[first]]
            corrected[first] -= np.where(marked, before[first], -np.log2(1 - 2 ** -before[first] + end))
        return corrected
