"""A network's folder: config.json and model.safetensors. For qwen3 and lstm this needs no torch."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from rearing.errors import RearingError
from rearing.io.files import write_json
from rearing.models.families import qwen3

if TYPE_CHECKING:
    from rearing.models.settings import Architecture

WEIGHTS = "model.safetensors"
LSTM_TYPE = "rearing-lstm"


def write_network(
    folder: Path,
    shape: "Architecture",
    vocabulary: int,
    start_id: int,
    dropout: float,
    weights: Mapping[str, np.ndarray],
    pretrained: Any = None,
) -> None:
    """`pretrained` is the network that was continued, if it was not one of ours. It stays as it is."""
    from safetensors.numpy import save_file

    folder.mkdir(parents=True, exist_ok=True)
    if pretrained is None and shape.family == "lstm":
        config = {"model_type": LSTM_TYPE, "vocabulary": vocabulary, "layers": shape.layers, "width": shape.width}
    elif pretrained is None and shape.family == "qwen3":
        kind = {"model_type": "qwen3", "architectures": ["Qwen3ForCausalLM"], "dtype": "float32"}
        config = kind | qwen3.config(shape, vocabulary, start_id, dropout)
    else:
        _save_with(_blank(shape, vocabulary, start_id, dropout) if pretrained is None else pretrained, weights, folder)
        return
    write_json(folder / "config.json", config)
    save_file({name: np.ascontiguousarray(one) for name, one in weights.items()}, folder / WEIGHTS, {"format": "pt"})


def _blank(shape: "Architecture", vocabulary: int, start_id: int, dropout: float) -> Any:
    import torch

    from rearing.models.architectures import build_network

    with torch.random.fork_rng(devices=[]):
        return build_network(shape, vocabulary, start_id, dropout)


def _save_with(network: Any, weights: Mapping[str, np.ndarray], folder: Path) -> None:
    import torch
    from transformers import logging

    logging.disable_progress_bar()
    # By identity, since a tied weight has two names.
    trained = {id(own): torch.tensor(weights[name]) for name, own in network.named_parameters() if own.requires_grad}
    state = {name: trained.get(id(own), own.detach()) for name, own in network.state_dict(keep_vars=True).items()}
    network.save_pretrained(folder, state_dict=state)


def read_weights(folder: Path) -> dict[str, np.ndarray]:
    from safetensors import SafetensorError
    from safetensors.numpy import load_file

    try:
        return load_file(folder / WEIGHTS)
    except (SafetensorError, FileNotFoundError) as error:
        raise RearingError(f"{folder / WEIGHTS} is missing or damaged: {error}") from error
