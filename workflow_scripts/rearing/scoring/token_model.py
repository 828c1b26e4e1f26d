"""A tokenizer in front of a predictor: start tokens, character offsets, and the trailing-whitespace correction."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain
from typing import NamedTuple

import numpy as np
from tokenizers import Encoding, Tokenizer

from rearing.errors import RearingError
from rearing.io.stored import Card
from rearing.models.coverage import lost_letter, token_spans
from rearing.models.interface import NetworkPredictor, Predictor, SequenceScores, TokenScores, Unscorable, joined
from rearing.progress import log
from rearing.scoring.windows import stitched, windows

# A leading space, tab or newline, as byte-level BPE, SentencePiece and plain vocabularies spell it.
SPACE_MARKERS = ("Ġ", "Ċ", "ĉ", "▁", " ", "\n", "\t", "<0x0A>", "<0x09>", "<0x20>")
FAR_ABOVE_CHANCE_BITS = 3
LONG_TEXT = 512  # tokens


class Encoded(NamedTuple):
    ids: list[list[int]]  # of each text
    starts: np.ndarray  # the first character of each token
    encodings: list[Encoding]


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
    stride: int | None = None
    leading_space: bool = False
    with_entropy: bool = False
    # The last texts, which are scored again under the other convention, and by a copy that holds the unigram model.
    encoded: dict[tuple[str, ...], Encoded] = field(default_factory=dict, repr=False)

    def for_suite(self, stride: int | None, *, leading_space: bool) -> "TokenModel":
        """As a suite asks to be scored. Its stride is cut to half the context of a smaller model."""
        fitting = stride and min(stride, (self.context or 2 * stride) // 2)
        return replace(self, stride=self.stride or fitting, leading_space=self.leading_space or leading_space)

    def encode(self, texts: Sequence[str]) -> Encoded:
        given = tuple(f" {text}" for text in texts) if self.leading_space else tuple(texts)
        if given not in self.encoded:
            encodings = self.tokenizer.encode_batch(given, add_special_tokens=False)
            spans = token_spans(encodings)
            if lost := lost_letter(self.tokenizer, given, spans):
                raise Unscorable(lost[0], f"the model's tokenizer drops its {lost[1]!r}")
            self.encoded.clear()
            self.encoded[given] = Encoded([encoding.ids for encoding in encodings], spans.start, encodings)
        found = self.encoded[given]
        return found._replace(starts=(found.starts - self.leading_space).clip(min=0))

    def checked_ids(self, encoded: list[list[int]], added: int) -> np.ndarray:
        """End to end. `added` tokens, such as a start token, share the context with each text's own."""
        lengths = np.fromiter(map(len, encoded), np.int64, len(encoded))
        if self.context and not self.stride and lengths.max() + added > self.context:
            index, advice = int(lengths.argmax()), f"To score it in windows, give a stride, such as {self.context // 2}"
            cause = f"it has {lengths[index] + added} tokens, and the model's context holds {self.context}"
            raise Unscorable(index, f"{cause}. {advice} (--stride, or `stride`)")
        if not lengths.min():
            raise Unscorable(int(lengths.argmin()), "the model's tokenizer drops all of its characters")
        ids = np.fromiter(chain.from_iterable(encoded), np.int64)
        if self.vocabulary and (beyond := ids >= self.vocabulary).any():
            token = self.tokenizer.id_to_token(int(ids[beyond][0]))
            cause = f"its token {token!r} is number {ids[beyond][0]}, and the model knows only {self.vocabulary}"
            raise Unscorable(int(np.searchsorted(np.cumsum(lengths), beyond.argmax(), side="right")), cause)
        return ids

    def token_scores(
        self, encoded: Encoded, ids: np.ndarray, bits: np.ndarray, entropy: np.ndarray | None
    ) -> TokenScores:
        sentence = np.repeat(np.arange(len(encoded.ids)), list(map(len, encoded.ids)))
        unknown = ids == (-1 if self.unknown_id is None else self.unknown_id)
        return TokenScores(sentence, encoded.starts, bits, unknown, ids, entropy)

    def lead(self, *, bos: bool) -> list[int]:
        if bos and self.start_id is None:
            raise RearingError("This model has no start or end token to put first. Score it with --no-bos.")
        return [self.start_id] if bos and self.start_id is not None else []

    def score(self, texts: Sequence[str], *, bos: bool, whitespace_correction: bool = False) -> TokenScores:
        lead, encoded = self.lead(bos=bos), self.encode(texts)
        own_ids, sequences = self.checked_ids(encoded.ids, len(lead)), [lead + some for some in encoded.ids]
        lengths = np.fromiter(map(len, sequences), np.int64, len(sequences))
        place = np.arange(lengths.sum()) - np.repeat(np.cumsum(lengths) - lengths, lengths)
        bits, boundary_bits, entropy = self._predict(sequences, self._boundary if whitespace_correction else None)
        self._warn_if_worse_than_chance(bits[place > 0])
        if boundary_bits is not None:
            ids = np.fromiter(chain.from_iterable(sequences), np.int64)
            bits = self._corrected(bits, boundary_bits, ids, place, lead)
        own = place >= len(lead)
        return self.token_scores(encoded, own_ids, bits[own], None if entropy is None else entropy[own])

    def _predict(self, sequences: list[list[int]], boundary: np.ndarray | None) -> SequenceScores:
        """Sentences share their prefixes. Long texts share none, and go through one pass or window at a time."""
        network, longest = self.predictor, min(self.context or LONG_TEXT, LONG_TEXT)
        if not isinstance(network, NetworkPredictor):
            if self.with_entropy:
                raise RearingError("Entropy needs a neural model.")
            return network.predict(sequences, boundary)
        is_plain = np.array([self.with_entropy or len(sequence) > longest for sequence in sequences])
        if not is_plain.any():
            return network.predict(sequences, boundary)
        shared, plain = np.flatnonzero(~is_plain), np.flatnonzero(is_plain)
        cuts = [(index, cut) for index in plain for cut in windows(len(sequences[index]), self.context, self.stride)]
        origins = [index for index, _ in cuts]
        try:
            pieces = [sequences[index][cut.start : cut.end] for index, cut in cuts]
            whole = network.predict_plainly(pieces, boundary, entropy=self.with_entropy)
            parts, origins = [stitched(whole, [cut for _, cut in cuts])], list(shared)
            parts += [network.predict([sequences[index] for index in shared], boundary)] if len(shared) else []
        except Unscorable as error:
            raise Unscorable(int(origins[error.index]), str(error)) from error
        indexes = np.concatenate([plain, shared])
        order = np.argsort(np.repeat(indexes, [len(sequences[index]) for index in indexes]), kind="stable")
        return SequenceScores(*(None if some is None else some[order] for some in joined(parts)))  # type: ignore[arg-type]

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
