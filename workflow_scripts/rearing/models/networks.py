"""The networks of a stack, as the trainer sees them: weights whose first axis is the run, and final states."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from copy import deepcopy
from functools import cache
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np
import torch
from torch import Tensor, nn

from rearing.errors import RearingError
from rearing.models import positions
from rearing.models.architectures import Network, build_network, final_states, use_training_attention
from rearing.models.families.qwen3_stack import Qwen3Stack

if TYPE_CHECKING:
    from rearing.models.settings import Architecture, Recipe


class Networks(Protocol):
    weights: dict[str, Tensor]
    output: str  # the name of the vocabulary projection
    embeddings: frozenset[str]  # the names of that, and of all tables
    position_tables: frozenset[str]

    def leaves(self, runs: slice) -> dict[str, Tensor]:
        """Give these runs' weights, as the tensors to take gradients for."""

    def states(
        self, weights: Mapping[str, Tensor], ids: Tensor, dtype: torch.dtype, *, training: bool, compiled: bool = False
    ) -> Tensor:
        """Take (runs, blocks, time) ids to (runs, blocks * time, width) states. `weights` is from `leaves`."""


@cache
def _compiled_states() -> Any:
    return torch.compile(final_states)


class OneNetwork:
    """A torch module, as a stack of one."""

    def __init__(self, network: Network, device: torch.device, *, is_own: bool) -> None:
        self.network, self.device, self.is_own = network.to(device), device, is_own
        if is_own:
            use_training_attention(network, device)
        self.parameters = {name: weight for name, weight in network.named_parameters() if weight.requires_grad}
        self.weights = {name: weight.detach()[None] for name, weight in self.parameters.items()}
        (self.output,) = self._names([network.get_output_embeddings().weight])
        tables = [module.weight for module in network.modules() if isinstance(module, nn.Embedding)]
        self.embeddings = self._names(tables) | {self.output}
        self.position_tables = self._names(positions.position_tables(network))

    def _names(self, weights: Sequence[Tensor]) -> frozenset[str]:
        return frozenset(name for name, own in self.parameters.items() if any(own is weight for weight in weights))

    def leaves(self, runs: slice) -> dict[str, Tensor]:
        return self.parameters

    def states(
        self, weights: Mapping[str, Tensor], ids: Tensor, dtype: torch.dtype, *, training: bool, compiled: bool = False
    ) -> Tensor:
        if self.network.training != training:
            self.network.train(training)
        with torch.autocast(self.device.type, dtype, enabled=dtype != torch.float32):
            states = (_compiled_states() if compiled else final_states)(self.network, ids[0])
        return states.flatten(0, 1)[None]

    @contextmanager
    def reading_masks(self) -> Iterator[Network]:
        """Lend a transformer with the usual attention, since that of training ignores a mask."""
        if self.is_own:
            self.network.set_attn_implementation("sdpa")
        try:
            yield self.network
        finally:
            if self.is_own:
                use_training_attention(self.network, self.device)


def build_networks(
    shape: "Architecture",
    recipe: "Recipe",
    seeds: Sequence[int],
    device: torch.device,
    vocabulary: int,
    start_id: int,
    start: Any,
) -> Networks:
    """Leaves torch's generators seeded, for the dropout of a stack of one."""
    torch.manual_seed(seeds[0])
    if start is not None and not isinstance(start, Mapping):
        return OneNetwork(deepcopy(start), device, is_own=False)  # The caller may continue it again.
    networks: Networks
    if shape.family == "qwen3":
        networks = Qwen3Stack(shape, vocabulary, recipe.dropout, seeds, device)
    else:
        network = build_network(shape, vocabulary, start_id, recipe.dropout)
        if recipe.positions == "sinusoidal":
            positions.start_as_waves(network, recipe.learning_rate)
        networks = OneNetwork(network, device, is_own=True)
    if start is not None:
        fill({name: weight[0] for name, weight in networks.weights.items()}, start, "The model to continue")
    return networks


def fill(tensors: Mapping[str, Tensor], arrays: Mapping[str, np.ndarray], whose: str) -> None:
    """Copy in place, so that a captured step goes on reading the same memory."""
    for name, tensor in tensors.items():
        if name not in arrays or np.shape(arrays[name]) != tensor.shape:
            raise RearingError(f"{whose} is of another network: it has no {name} of size {tuple(tensor.shape)}.")
        tensor.copy_(torch.from_numpy(np.array(arrays[name])))


def as_arrays(tensors: Mapping[str, Tensor]) -> dict[str, np.ndarray]:
    return {name: tensor.to("cpu", copy=True).numpy() for name, tensor in tensors.items()}
