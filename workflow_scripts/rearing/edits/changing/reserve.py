"""Set sentences aside that no edit touches, to stand in for those that edits remove."""

from collections import defaultdict

import numpy as np


class Reserve:
    """Sentences are taken in one seeded order, so a slightly different parse gives nearly the same reserve."""

    def __init__(self, free: np.ndarray, lengths: np.ndarray) -> None:
        """Take sentences only where the mask `free` is true."""
        order = np.random.default_rng(0).permutation(len(lengths))
        self.order, self.lengths, self.taken = order[free[order]], lengths, np.zeros(len(lengths), bool)
        self.by_length: dict[int, list[int]] = defaultdict(list)
        for sentence, length in zip(self.order.tolist(), lengths[self.order].tolist(), strict=True):
            self.by_length[length].append(sentence)

    def _split(self, length: int) -> list[int] | None:
        """Find lengths that are at hand and add up to this one: itself if possible, and otherwise long ones first."""
        if self.by_length.get(length):
            return [length]
        left = {size: len(some) for size, some in self.by_length.items() if some and size < length}
        dead_ends, path, tries = set[int](), list[int](), [sorted(left)]
        while tries:
            rest = length - sum(path)
            if not rest:
                return path
            if not tries[-1]:
                dead_ends.add(rest)
                tries.pop()
                if path:
                    left[path.pop()] += 1
            elif (size := tries[-1].pop()) <= rest and left[size] and rest - size not in dead_ends:
                left[size] -= 1
                path.append(size)
                tries.append(sorted(left))
        return None

    def stand_ins(self, removable: np.ndarray) -> dict[int, list[int]] | None:
        """Give each sentence others of exactly its length in all, or else the next longer one. Too few give None."""
        found, waiting = {}, []
        for sentence in removable.tolist():
            if some := self.by_length.get(int(self.lengths[sentence])):
                found[sentence] = [some.pop()]
            else:
                waiting.append(sentence)
        for sentence in waiting:
            length = int(self.lengths[sentence])
            longer = (size for size, some in self.by_length.items() if some and size > length)
            if not (sizes := self._split(length) or sorted(longer)[:1]):
                return None
            found[sentence] = [self.by_length[size].pop() for size in sizes]
        self.taken[[one for some in found.values() for one in some]] = True
        return found

    def spares(self, tokens: int) -> np.ndarray:
        """Take further sentences, of at least so many tokens if there are as many."""
        rest = self.order[~self.taken[self.order]]
        chosen = rest[: np.searchsorted(np.cumsum(self.lengths[rest]), tokens) + (tokens > 0)]
        self.taken[chosen] = True
        return chosen
