"""Interpolated modified Kneser-Ney (Chen & Goodman 1998), and the unigram model for SLOR.

    P(w | h) = weight(h w) + backoff(h) * P(w | h without its first token)

A k-gram's key is the index of its first k-1 tokens among the (k-1)-grams, times the vocabulary, plus its last token.
Keys are sorted, so fitting is a sort for each order and scoring a binary search. The start token also ends the
sentence before it, and no n-gram reaches across one.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np

from rearing.errors import RearingError
from rearing.io.files import writing
from rearing.io.stored import Card, read_card, versions, write_card
from rearing.models.interface import SequenceScores
from rearing.models.token_stream import save_model_files, token_counts
from rearing.progress import log

# For counts of 1, 2 and more, where a small corpus gives no valid estimate. KenLM falls back to the same.
FALLBACK_DISCOUNTS = (0.5, 1.0, 1.5)


class Order(NamedTuple):
    keys: np.ndarray
    weights: np.ndarray  # for each key
    backoffs: np.ndarray  # for each history, which is a key of the order below


@dataclass(frozen=True)
class KneserNey:
    orders: list[Order]

    @classmethod
    def fit(cls, stream: np.ndarray, order: int, vocabulary: int, start_id: int) -> "KneserNey":
        orders: list[Order] = []
        keys, histories = np.arange(vocabulary), 1
        counts = np.bincount(stream, minlength=vocabulary)
        index = np.asarray(stream).astype(np.int32)  # at each place, of the k-gram that ends there, or -1
        opens = np.zeros(vocabulary, bool)  # k-grams with nothing to their left, which keep their raw counts
        for k in range(2, order + 1):
            log.info("counting %d-grams", k)
            extends = index[:-1] >= 0
            if k > 2:
                extends &= stream[:-1] != start_id
            longer_keys, inverse = _unique(index[:-1][extends].astype(np.int64) * vocabulary + stream[1:][extends])
            suffix = np.empty(len(longer_keys), np.int32)
            suffix[inverse] = index[1:][extends]
            continuations = np.bincount(suffix, minlength=len(keys))
            orders.append(_estimate(keys, np.where(opens, counts, continuations), histories, vocabulary))
            prefix = longer_keys // vocabulary
            opens = prefix == start_id if k == 2 else opens[prefix]
            keys, histories, counts = longer_keys, len(keys), np.bincount(inverse, minlength=len(longer_keys))
            index = np.full(len(stream), -1, np.int32)
            index[1:][extends] = inverse
            del inverse, suffix, prefix, continuations
        return cls([*orders, _estimate(keys, counts, histories, vocabulary)])

    def predict(self, sequences: Sequence[Sequence[int]], boundary: np.ndarray | None = None) -> SequenceScores:
        ids, first = _flatten(sequences, boundary)
        vocabulary = len(self.orders[0].keys)
        probability = self.orders[0].weights[ids].astype(float) + float(self.orders[0].backoffs[0]) / vocabulary
        index = ids
        for keys, weights, backoffs in self.orders[1:]:
            if not len(keys):
                break
            history = np.where(first, -1, np.roll(index, 1))
            wanted = history * vocabulary + ids
            place = np.searchsorted(keys, wanted).clip(max=len(keys) - 1)
            index = np.where(keys[place] == wanted, place, -1)
            probability *= np.where(history >= 0, backoffs[history], 1)
            probability += np.where(index >= 0, weights[place], 0)
        return SequenceScores(np.where(first, 0, -np.log2(probability)))

    def save(self, folder: Path) -> None:
        for k, order in enumerate(self.orders, 1):
            for name, array in order._asdict().items():
                np.save(folder / f"{k}-{name}.npy", array)

    @classmethod
    def load(cls, folder: Path) -> "KneserNey":
        orders = range(1, read_card(folder)["order"] + 1)
        return cls([Order(*(np.load(folder / f"{k}-{n}.npy", mmap_mode="r") for n in Order._fields)) for k in orders])


def _unique(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """np.unique with its inverse, in half the memory."""
    order = np.argsort(keys)
    keys = keys[order]
    new = np.ones(len(keys), bool)
    new[1:] = keys[1:] != keys[:-1]
    inverse = np.empty(len(keys), np.int32)
    inverse[order] = np.cumsum(new, dtype=np.int32) - 1
    return keys[new], inverse


def _discounts(counts: np.ndarray) -> np.ndarray:
    """For counts of 0, 1, 2 and more."""
    n = np.bincount(counts.clip(max=5), minlength=6)
    if n[1:4].all():
        y = n[1] / (n[1] + 2 * n[2])
        estimates = [count - (count + 1) * y * n[count + 1] / n[count] for count in (1, 2, 3)]
        if min(estimates) > 0:
            return np.array([0, *estimates])
    return np.array([0, *FALLBACK_DISCOUNTS])


def _estimate(keys: np.ndarray, counts: np.ndarray, histories: int, vocabulary: int) -> Order:
    history = keys // vocabulary
    discount = _discounts(counts)[counts.clip(max=3)]
    totals = np.bincount(history, counts, histories)
    backoffs = np.where(totals > 0, np.bincount(history, discount, histories) / totals.clip(min=1), 1)
    return Order(
        keys, ((counts - discount) / totals.clip(min=1)[history]).astype(np.float32), backoffs.astype(np.float32)
    )


def _flatten(sequences: Sequence[Sequence[int]], boundary: np.ndarray | None) -> tuple[np.ndarray, np.ndarray]:
    if boundary is not None:
        raise RearingError("The whitespace correction needs a neural model.")
    ids = np.fromiter(chain.from_iterable(sequences), np.int64)
    first = np.zeros(len(ids), bool)
    first[np.cumsum([0, *map(len, sequences)])[:-1]] = True
    return ids, first


@dataclass(frozen=True)
class Unigram:
    """Count over total, and one over total for a token never seen, as in Misra & Mahowald's SLOR."""

    counts: np.ndarray

    def predict(self, sequences: Sequence[Sequence[int]], boundary: np.ndarray | None = None) -> SequenceScores:
        ids, first = _flatten(sequences, boundary)
        return SequenceScores(np.where(first, 0, -np.log2(self.counts[ids].clip(min=1) / self.counts.sum())))


def save_ngram(stream: np.ndarray, corpus: Card, tokens: Path, order: int, out: Path) -> None:
    model = KneserNey.fit(stream, order, corpus["vocabulary"], corpus["start_id"])
    with writing(out, folder=True) as draft:
        model.save(draft)
        save_model_files(tokens, token_counts(stream, corpus), draft)
        write_card(draft, {**corpus, "family": "ngram", "order": order, "versions": versions("numpy", "tokenizers")})
