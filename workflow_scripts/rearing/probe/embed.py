"""Run the encoder over a treebank once, into one file of word vectors for each layer."""

from contextlib import ExitStack
from pathlib import Path

from rearing.io.files import checksum, read_json, sha256, write_json, writing
from rearing.io.stored import write_card
from rearing.models.device import choose_device
from rearing.probe.encoder import Encoder
from rearing.probe.treebank import load_trees
from rearing.progress import log


def embed_treebank(treebank: Path, model: Path, layers: list[int], choice: Path | None, gpus: int, out: Path) -> None:
    """Store a treebank's word vectors. With `choice`, they are an untrained encoder's, at the layer chosen there."""
    layers = [read_json(choice)["layer"]] if choice else layers
    encoder = Encoder(model, layers, choose_device(gpus), untrained=choice is not None)
    stored: dict[str, list] = {}
    too_long = 0
    with writing(out, folder=True) as draft, ExitStack() as stack:
        files = [stack.enter_context((draft / f"layer{layer}.bin").open("wb")) for layer in encoder.layers]
        for split, trees in load_trees(treebank).items():
            pieces = encoder.pieces([tree.words for tree in trees])
            fitting = [index for index, (ids, _) in enumerate(pieces) if len(ids) <= encoder.context]
            too_long += len(trees) - len(fitting)
            stored[split] = []
            # The store keeps the encoder's order, so neighbours in it are of like length.
            for batch, vectors in encoder.vectors([pieces[index] for index in fitting]):
                stored[split] += [trees[fitting[index]] for index in batch]
                for file, layer in zip(files, vectors, strict=True):
                    file.write(layer.numpy().tobytes())
        write_json(draft / "trees.json", stored)
        inputs = {"treebank": sha256(treebank), "model": checksum(model)}
        write_card(draft, {"width": encoder.network.config.hidden_size, "too_long": too_long, "inputs": inputs})
    if too_long:
        log.warning("%d sentences are longer than the encoder's context, and are left out", too_long)
