"""The distinct prefixes of many sequences, as a tree, and that tree packed into rows for a transformer."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np


@dataclass(frozen=True)
class PrefixTree:
    """Nodes are in depth-first order, so a node's descendants are the nodes from it up to its `end`."""

    token: np.ndarray
    parent: np.ndarray  # -1 for a first token
    depth: np.ndarray
    end: np.ndarray
    node_of: np.ndarray  # the node of each id of each sequence, in the order given

    @classmethod
    def of(cls, sequences: Sequence[Sequence[int]]) -> "PrefixTree":
        lengths = np.fromiter(map(len, sequences), np.int64, len(sequences))
        filled = np.arange(lengths.max()) < lengths[:, None]
        ids = np.full(filled.shape, -1, np.int32)
        ids[filled] = np.fromiter(chain.from_iterable(sequences), np.int32)
        order = np.lexsort(ids.T[::-1])
        ids = ids[order]
        # Once sorted, a sequence needs new nodes from the first place at which it differs from the one above.
        differs = np.vstack([np.ones_like(ids[:1], bool), ids[1:] != ids[:-1]])
        new = np.logical_or.accumulate(differs, axis=1) & filled[order]
        nodes = np.maximum.accumulate(np.where(new, np.cumsum(new).reshape(new.shape) - 1, -1), axis=0)
        row, depth = np.nonzero(new)
        parent = np.where(depth > 0, nodes[row, depth - 1], -1)
        end = np.arange(len(depth)) + 1
        for level in range(new.shape[1] - 1, 0, -1):
            at_level = nodes[new[:, level], level]
            np.maximum.at(end, parent[at_level], end[at_level])
        return cls(ids[new].astype(np.int64), parent, depth, end, nodes[np.argsort(order)][filled])

    @property
    def continued(self) -> np.ndarray:
        """The nodes that some token follows. No score needs the others' states."""
        return np.flatnonzero(self.end > np.arange(len(self.end)) + 1)

    def pack(self, nodes: np.ndarray, width: int) -> tuple[np.ndarray, np.ndarray]:
        """Rows of nodes, padded with -1, and a mask of each node's first appearance.

        A row opens with the ancestors of its first new node, which are all that it needs from earlier rows.
        """
        width = min(max(width, 2 * (int(self.depth[nodes].max()) + 1)), len(nodes))
        rows, fresh, start = [], [], 0
        while start < len(nodes):
            row = np.full(width, -1)
            depth, ancestor = self.depth[nodes[start]], self.parent[nodes[start]]
            for level in range(depth - 1, -1, -1):
                row[level], ancestor = ancestor, self.parent[ancestor]
            some = nodes[start : start + width - depth]
            row[depth : depth + len(some)] = some
            rows.append(row)
            fresh.append((np.arange(width) >= depth) & (row >= 0))
            start += len(some)
        return np.array(rows), np.array(fresh)

    def inputs(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Give what a transformer reads for these rows: ids, positions, and what each place may attend to."""
        return self.token[rows], self.depth[rows] * (rows >= 0), self.visible(rows)

    def visible(self, rows: np.ndarray) -> np.ndarray:
        """(rows, width, width): whether a place may attend to another, which is so for itself and its ancestors."""
        query, key = rows[:, :, None], rows[:, None, :]
        return ((key <= query) & (query < self.end[key]) & (key >= 0)) | np.eye(rows.shape[1], dtype=bool)
