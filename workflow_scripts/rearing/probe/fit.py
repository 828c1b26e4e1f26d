"""Fit one probe on one mapped layer, and evaluate it."""

from pathlib import Path

import numpy as np
import pandas as pd
import torch

from rearing.io.files import read_json
from rearing.io.stored import read_card, write_measurement
from rearing.probe.distance import make_batches, predict, train_probe
from rearing.probe.metrics import evaluate, linear_distances
from rearing.probe.settings import Probe
from rearing.probe.treebank import load_trees
from rearing.probe.weights import save_probe
from rearing.progress import log


def fit_probe(
    kind: str, layer: int | None, choice: Path | None, seed: int, rank: int, vectors: Path, out: Path, metrics: Path
) -> None:
    """Fit a probe of the kind `tree`, `untrained` (trees, on such an encoder) or `position` (it learns |i - j|)."""
    layer = read_json(choice)["layer"] if choice else layer
    card, trees = read_card(vectors), load_trees(vectors / "trees.json")
    store = torch.from_numpy(np.memmap(vectors / f"layer{layer}.bin", np.float32, mode="c").reshape(-1, card["width"]))
    batches, start = {}, 0
    for split, some in trees.items():
        targets = [linear_distances(len(tree.words)) if kind == "position" else tree.distances() for tree in some]
        batches[split] = make_batches(store[start:], targets)
        start += sum(map(len, targets))
    probe = train_probe(batches["train"], batches["dev"], rank, seed)
    labels = {"kind": kind, "layer": layer, "seed": seed}
    rows = []
    for split in ("dev", "test"):
        linear = evaluate(trees[split], (linear_distances(len(tree.words)) for tree in trees[split]))
        found = evaluate(trees[split], predict(probe, batches[split]))
        rows.append(
            {**labels, "split": split, **found, **{f"linear_{key}": linear[key] for key in ("uuas", "spearman")}}
        )
    save_probe(Probe(kind, layer, seed), probe, out)
    settings = {**labels, "rank": rank, "training_sentences": len(trees["train"]), "too_long": card["too_long"]}
    write_measurement(metrics, pd.DataFrame(rows), settings=settings, inputs=card["inputs"])
    log.info("UUAS %.3f on dev, %.3f on test", rows[0]["uuas"], rows[1]["uuas"])
