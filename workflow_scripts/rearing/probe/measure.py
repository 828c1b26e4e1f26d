"""Apply each probe to the stimuli: the distance from the wh-word to its verb, and whether the tree links them."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import pandas as pd
from safetensors import safe_open
from torch import Tensor

from rearing.config.base import read_yaml
from rearing.io.files import checksum, sha256, writing
from rearing.io.spreadsheet import write_csv
from rearing.io.stored import write_measurement
from rearing.models.device import choose_device
from rearing.probe.distance import pair_distances
from rearing.probe.encoder import Encoder
from rearing.probe.metrics import spanning_tree
from rearing.probe.stimuli import Stimulus, generate

Probe = tuple[str, int, int]  # kind, layer, seed


def _load(path: Path) -> tuple[Probe, Tensor]:
    with safe_open(path, "pt") as file:
        labels = json.loads(file.metadata()["rearing"])
        return (labels["kind"], labels["layer"], labels["seed"]), file.get_tensor("probe")


def _distances(
    encoder: Encoder, probes: dict[Probe, Tensor], sentences: Sequence[Sequence[str]]
) -> Iterator[tuple[Probe, int, np.ndarray]]:
    for batch, vectors in encoder.vectors(encoder.pieces(sentences)):
        for probe, matrix in probes.items():
            points = (vectors[encoder.layers.index(probe[1])] @ matrix).split([len(sentences[i]) for i in batch])
            for index, some in zip(batch, points, strict=True):
                yield probe, index, pair_distances(some).numpy()


def measure_stimuli(
    word_lists: Path, sentences: int, model: Path, probes: list[Path], gpus: int, out: Path, listing: Path
) -> None:
    lists = read_yaml(word_lists)
    stimuli = list(generate(lists, sentences))
    examples = list(lists["examples"].items())
    texts = [*(stimulus.words for stimulus in stimuli), *(example["sentence"].split() for _, example in examples)]
    loaded, device = dict(map(_load, probes)), choose_device(gpus)
    distances, trees = [], []
    for untrained in (False, True):
        some = {probe: matrix for probe, matrix in loaded.items() if (probe[0] == "untrained") == untrained}
        encoder = Encoder(model, sorted({layer for _, layer, _ in some}), device, untrained=untrained)
        for probe, index, matrix in _distances(encoder, some, texts):
            edges = spanning_tree(matrix, [word == "?" for word in texts[index]])
            if index < len(stimuli):
                verb = stimuli[index].linear_distance
                distances.append((*probe, index + 1, *stimuli[index][:-1], float(matrix[0, verb]), (0, verb) in edges))
            else:
                condition, example = examples[index - len(stimuli)]
                gold = {(min(pair), max(pair)) for pair in enumerate(example["heads"][:-1]) if pair[0] != pair[1]}
                for tree, pairs in (("gold", gold), ("predicted", edges)):
                    trees += [(*probe, condition, example["sentence"], tree, *pair) for pair in sorted(pairs)]
    keys = ["kind", "layer", "seed"]
    tables = {
        "distances": pd.DataFrame(
            sorted(distances), columns=[*keys, "item", *Stimulus._fields[:-1], "distance", "linked"]
        ),
        "trees": pd.DataFrame(trees, columns=[*keys, "condition", "sentence", "tree", "left", "right"]),
    }
    inputs = {"model": checksum(model), **{path.name: sha256(path) for path in (word_lists, *probes)}}
    with writing(out, folder=True) as draft:
        for name, table in tables.items():
            write_measurement(draft / f"{name}.parquet", table, settings={"sentences": sentences}, inputs=inputs)
    rows = ((number, stimulus.condition, " ".join(stimulus.words)) for number, stimulus in enumerate(stimuli, 1))
    write_csv(listing, ["item", "condition", "sentence"], rows)
