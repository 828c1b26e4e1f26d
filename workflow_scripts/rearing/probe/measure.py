"""Apply each probe to the stimuli: the distance between two words, and whether the tree links them."""

from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from torch import Tensor

from rearing.io.files import checksum, digest, sha256, writing
from rearing.io.python import load_function
from rearing.io.spreadsheet import write_csv
from rearing.io.stored import write_measurement
from rearing.models.device import choose_device
from rearing.probe.distance import pair_distances
from rearing.probe.encoder import Encoder
from rearing.probe.metrics import spanning_tree
from rearing.probe.settings import ExampleTree, Probe, WordPair
from rearing.probe.weights import load_probe


def _distances(
    encoder: Encoder, probes: dict[Probe, Tensor], sentences: Sequence[Sequence[str]]
) -> Iterator[tuple[Probe, int, np.ndarray]]:
    for batch, vectors in encoder.vectors(encoder.pieces(sentences)):
        for probe, matrix in probes.items():
            points = (vectors[encoder.layers.index(probe.layer or 0)] @ matrix).split(
                [len(sentences[i]) for i in batch]
            )
            for index, some in zip(batch, points, strict=True):
                yield probe, index, pair_distances(some).numpy()


def measure_stimuli(
    stimuli: str, sentences: int, model: Path, probes: list[Path], gpus: int, out: Path, listing: Path
) -> None:
    """Apply each probe to so many `sentences`, which the function that `stimuli` names writes."""
    written: list[WordPair | ExampleTree] = list(load_function(stimuli)(sentences))
    loaded, device = dict(map(load_probe, probes)), choose_device(gpus)
    distances, trees = [], []
    for untrained in (False, True):
        some = {probe: matrix for probe, matrix in loaded.items() if (probe.kind == "untrained") == untrained}
        encoder = Encoder(model, sorted({probe.layer or 0 for probe in some}), device, untrained=untrained)
        for probe, index, matrix in _distances(encoder, some, [stimulus.words for stimulus in written]):
            stimulus = written[index]
            punctuation = [not any(map(str.isalnum, word)) for word in stimulus.words]
            edges = spanning_tree(matrix, punctuation)
            if isinstance(stimulus, WordPair):
                found = {"distance": float(matrix[stimulus.pair]), "linked": tuple(sorted(stimulus.pair)) in edges}
                distances.append({**probe._asdict(), "item": index + 1, **stimulus.columns, **found})
                continue
            pairs = ((word, head) for word, head in enumerate(stimulus.heads) if word != head and not punctuation[word])
            for tree, links in (("gold", {(min(pair), max(pair)) for pair in pairs}), ("predicted", edges)):
                trees += [(*probe, stimulus.condition, " ".join(stimulus.words), tree, *link) for link in sorted(links)]
    tables = {
        "distances": pd.DataFrame(distances).sort_values([*Probe._fields, "item"]),
        "trees": pd.DataFrame(trees, columns=[*Probe._fields, "condition", "sentence", "tree", "left", "right"]),
    }
    inputs = {"model": checksum(model), "stimuli": digest(written), **{path.name: sha256(path) for path in probes}}
    with writing(out, folder=True) as draft:
        for name, table in tables.items():
            write_measurement(draft / f"{name}.parquet", table, settings={"sentences": sentences}, inputs=inputs)
    measured = ((number, one) for number, one in enumerate(written, 1) if isinstance(one, WordPair))
    rows = ((number, one.columns["condition"], " ".join(one.words)) for number, one in measured)
    write_csv(listing, ["item", "condition", "sentence"], rows)
