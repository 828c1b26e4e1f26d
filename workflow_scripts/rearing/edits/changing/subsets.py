"""Seeded choices of sentences: the matches that an action spares, and sets of a given token count."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from itertools import accumulate
from typing import Literal, Self

import numpy as np
from pydantic import Field, NonNegativeInt, model_validator

from rearing.errors import RearingError, suggest
from rearing.settings import Name, Settings

# By sentence, the lower-cased text of each slot of its first match.
Hits = Mapping[int, Mapping[str, str]]


class Variability(Settings):
    slots: list[str] = Field(min_length=1)
    half: Literal["low", "high"]


class Keep(Settings):
    """Says which matches an action spares."""

    share: float | None = Field(None, ge=0, le=1)
    count: NonNegativeInt | None = None
    all_but: NonNegativeInt | None = None
    variability: Variability | None = None
    balanced_with: Name | None = None

    @model_validator(mode="after")
    def _one_choice(self) -> Self:
        if len(self.model_dump(exclude_none=True)) != 1:
            raise ValueError(f"give exactly one of {', '.join(Keep.model_fields)}")
        return self


def spared(keep: Keep, hits: Hits, partner: Hits, random: np.random.Generator) -> set[int]:
    shuffled = random.permutation(list(hits)).tolist()
    if keep.variability:
        return _variability_half(keep.variability, hits, shuffled)
    if keep.balanced_with:
        return _balanced(hits, partner, shuffled)
    if keep.all_but:
        return set(shuffled[keep.all_but :])
    return set(shuffled[: keep.count or round((keep.share or 0) * len(shuffled))])


def _types(hits: Hits, sentences: list[int], slots: list[str]) -> list[list[int]]:
    """List the sentences of each type, from the most frequent type to the least."""
    by_type = defaultdict(list)
    for sentence in sentences:
        for slot in slots:
            if slot not in hits[sentence]:
                raise RearingError(f"A match has no slot {slot!r}. {suggest(slot, hits[sentence])}")
        by_type[tuple(hits[sentence][slot] for slot in slots)].append(sentence)
    return sorted(by_type.values(), key=len, reverse=True)


def _variability_half(variability: Variability, hits: Hits, shuffled: list[int]) -> set[int]:
    """Choose the frequent types, up to half the matches (low), or the rest (high). The larger loses its rare end."""
    types = _types(hits, shuffled, variability.slots)
    frequent = max(sum(total <= len(shuffled) / 2 for total in accumulate(map(len, types))), 1)
    low, high = (
        [sentence for group in groups for sentence in group] for groups in (types[:frequent], types[frequent:])
    )
    if not high:
        raise RearingError(f"All matches have the same {' and '.join(variability.slots)}, so there are no two halves.")
    return set((low if variability.half == "low" else high)[: min(len(low), len(high))])


def _balanced(hits: Hits, partner: Hits, shuffled: list[int]) -> set[int]:
    """Pair the two detectors' types by rank. Each type keeps as many sentences as its partner has."""
    quotas = sorted(Counter(list(slots.values())[-1] for slots in partner.values()).values(), reverse=True)
    types = _types(hits, shuffled, list(hits[shuffled[0]])[-1:])
    within_quota = {sentence for group, quota in zip(types, quotas, strict=False) for sentence in group[:quota]}
    return within_quota | (hits.keys() & partner.keys())


def draw_tokens(pool: np.ndarray, lengths: np.ndarray, tokens: int, random: np.random.Generator) -> np.ndarray:
    """Draw distinct sentences whose lengths add up to `tokens`, or to as near below it as the pool allows."""
    order = random.permutation(pool)
    taken = int(np.searchsorted(np.cumsum(lengths[order]), tokens, side="right"))
    # Give sentences back until one of those left closes the gap exactly.
    for kept in range(taken, max(taken - 8, -1), -1):
        gap = tokens - lengths[order[:kept]].sum()
        fitting = order[kept:][lengths[order[kept:]] == gap]
        if not gap or len(fitting):
            return np.append(order[:kept], fitting[:1])
    return order[:taken]
