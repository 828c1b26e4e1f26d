"""UUAS and distance Spearman, as Hewitt & Manning define them."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from itertools import pairwise

import numpy as np
from scipy.stats import rankdata

from rearing.probe.treebank import Tree

SPEARMAN_LENGTHS = range(5, 51)


def linear_distances(words: int) -> np.ndarray:
    return np.abs(np.subtract.outer(np.arange(words), np.arange(words))).astype(np.float32)


def spanning_tree(distances: np.ndarray, punctuation: Sequence[bool]) -> set[tuple[int, int]]:
    """Find Kruskal's minimum spanning tree without punctuation. A tie goes to the earlier row, then column."""
    words = np.flatnonzero(~np.array(punctuation))
    rows, columns = (words[index] for index in np.triu_indices(len(words), 1))
    order = np.argsort(distances[rows, columns], kind="stable")
    component = list(range(len(punctuation)))
    edges: set[tuple[int, int]] = set()
    for row, column in zip(rows[order].tolist(), columns[order].tolist(), strict=True):
        if (one := component[row]) != (other := component[column]):
            edges.add((row, column))
            if len(edges) == len(words) - 1:
                break
            component = [one if name == other else name for name in component]
    return edges


def _row_correlations(predicted: np.ndarray, gold: np.ndarray) -> np.ndarray:
    one, other = (rankdata(matrix, axis=1) - (len(gold) + 1) / 2 for matrix in (predicted, gold))
    spread = np.sqrt((one**2).sum(1) * (other**2).sum(1))
    return np.divide((one * other).sum(1), spread, out=np.zeros(len(gold)), where=spread > 0)


def ratio_error(counts: np.ndarray, totals: np.ndarray) -> float:
    return float(np.linalg.norm(counts - counts.sum() / totals.sum() * totals) / totals.sum())


def evaluate(trees: Sequence[Tree], predictions: Iterable[np.ndarray]) -> dict[str, float]:
    """Score predicted distances, with standard errors over sentences for the UUAS and for its lead over a chain."""
    counts, by_length = [], defaultdict(list)
    for tree, predicted in zip(trees, predictions, strict=True):
        gold = tree.distances()
        edges = spanning_tree(gold, tree.punctuation)
        chain = set(pairwise(np.flatnonzero(~np.array(tree.punctuation)).tolist()))
        counts.append((len(edges & spanning_tree(predicted, tree.punctuation)), len(edges & chain), len(edges)))
        if len(gold) in SPEARMAN_LENGTHS:
            by_length[len(gold)].append(_row_correlations(predicted, gold).mean())
    correct, linear, total = np.array(counts).T
    return {
        "uuas": float(correct.sum() / total.sum()),
        "uuas_error": ratio_error(correct, total),
        "lead_error": ratio_error(correct - linear, total),
        "spearman": float(np.mean([np.mean(values) for values in by_length.values()])) if by_length else np.nan,
        "sentences": len(trees),
    }
