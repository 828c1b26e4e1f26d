"""One update of each run of a stack, from one batch. Micro-batches change memory and nothing else."""

import os
from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from rearing.errors import exhausted_memory
from rearing.models.batches import ResidentStreams, take_blocks
from rearing.models.device import without_cudnn_attention, without_tf32
from rearing.models.loss import summed_loss, whole_losses
from rearing.models.networks import Networks
from rearing.models.optimizers import Optimizer
from rearing.models.output_sample import OutputSample, mask_outputs, sample_outputs
from rearing.progress import log
from rearing.runs.capacity import runs_in_cache
from rearing.runs.replay import PendingValues, Replay, first_line, send

if TYPE_CHECKING:
    from rearing.models.settings import Architecture, Recipe

MOST_COMPILATIONS = 64  # Each size of stack needs its own, and torch would stop at eight.


class Mode(NamedTuple):
    static: bool  # Tokens stay on the device, and no shape depends on them.
    compiled: bool
    captured: bool


def choose_mode(shape: "Architecture", recipe: "Recipe", device: torch.device, *, is_own: bool) -> Mode:
    """REARING_COMPILE holds `compute.compile`. Without it, a GPU compiles the transformers that are built here."""
    on_gpu, asked = device.type == "cuda", os.environ.get("REARING_COMPILE")
    compiled = asked == "1" if asked else on_gpu and is_own and shape.family != "lstm"
    return Mode(on_gpu or compiled, compiled, on_gpu and is_own and shape.family == "qwen3" and not recipe.dropout)


@cache
def _compiled_losses() -> Any:
    from torch._dynamo import config

    config.cache_size_limit = max(config.cache_size_limit, MOST_COMPILATIONS)
    return torch.compile(whole_losses, fullgraph=True, dynamic=False)


class Step:
    def __init__(
        self,
        networks: Networks,
        shape: "Architecture",
        recipe: "Recipe",
        streams: Sequence[np.ndarray],
        dtype: torch.dtype,
        mode: Mode,
    ) -> None:
        self.networks, self.recipe, self.context, self.streams = networks, recipe, shape.context, streams
        self.dtype, self.mode, self.optimizer = dtype, mode, Optimizer(networks, recipe, dtype)
        output = networks.weights[networks.output]
        runs, self.vocabulary, _ = output.shape
        self.at_once = runs if mode.static else min(runs, runs_in_cache(shape, recipe))
        self.losses, self.is_first = output.new_zeros(runs), True
        self.replay = Replay(output.device) if mode.captured else None
        if mode.static:
            self.resident = ResidentStreams(streams, shape.context, self.vocabulary, output.device)
            self.blocks = output.new_zeros(runs, recipe.batch, dtype=torch.int64)
            self.drawn, self.share = output.new_zeros(runs, self.vocabulary, dtype=torch.bool), output.new_zeros(())

    @property
    def manner(self) -> str:
        """Say how the step runs by now, after any fall-back."""
        ways = {"compiled": self.mode.compiled, "replayed as a CUDA graph": self.replay and self.replay.graph}
        return " and ".join(way for way, holds in ways.items() if holds) or "eager"

    def make_eager(self) -> bool:
        """Neither compile nor capture, for comparison. Tells whether that is a change."""
        before, self.mode, self.replay = self.mode, self.mode._replace(compiled=False, captured=False), None
        return self.mode != before

    def take(self, blocks: np.ndarray, drawn: np.ndarray | None, share: float) -> PendingValues:
        """Start a step, and give each run's loss. `blocks` is (runs, batch), and `drawn` is from `draw_outputs`."""
        with without_tf32(), without_cudnn_attention():
            if self.mode.static:
                send(blocks, self.blocks)
                if drawn is not None:
                    send(drawn, self.drawn)
                self.share.fill_(share)
                self.replay(self.on_the_device) if self.replay else self.on_the_device()
            else:
                for first in range(0, len(blocks), self.at_once):
                    self._from_the_host(slice(first, min(first + self.at_once, len(blocks))), blocks, drawn, share)
        self.is_first = False
        return PendingValues(self.losses)

    def _from_the_host(self, runs: slice, blocks: np.ndarray, drawn: np.ndarray | None, share: float) -> None:
        own = range(runs.start, runs.stop)
        ids = torch.stack([take_blocks(self.streams[run], blocks[run], self.context) for run in own])
        samples = None
        if drawn is not None:
            pairs = zip(ids[:, :, 1:], torch.from_numpy(drawn[runs]), strict=True)
            samples = [sample_outputs(targets, some, self.recipe.output_sample) for targets, some in pairs]
        self.optimizer.update(runs, self._gradients(runs, ids, samples), share)

    def on_the_device(self) -> None:
        runs, ids, offsets = slice(0, len(self.blocks)), self.resident.take(self.blocks), None
        if self.recipe.output_sample < 1:
            offsets = mask_outputs(ids[:, :, 1:].flatten(1), self.drawn, self.recipe.output_sample)
        gradients = None
        if self.mode.compiled and self.is_first:
            try:
                gradients = self._gradients(runs, ids, offsets)
            except Exception as error:  # A missing compiler, an old GPU or an old torch can raise anything.
                if exhausted_memory(error):
                    raise
                log.warning("The step cannot be compiled here, so it runs uncompiled. %s", first_line(error))
                self.mode = self.mode._replace(compiled=False)
        self.optimizer.update(runs, gradients or self._gradients(runs, ids, offsets), self.share)

    def _gradients(self, runs: slice, ids: Tensor, samples: list[OutputSample] | Tensor | None) -> dict[str, Tensor]:
        leaves, totals, losses = self.networks.leaves(runs), list[Tensor](), self.losses[runs].zero_()
        for some in ids.split(self.recipe.micro_batch or self.recipe.batch, 1):
            part = self._summed_losses(leaves, some, samples) / (self.recipe.batch * self.context)
            scaled = part * self.optimizer.scale[runs] if self.optimizer.scales_loss else part
            found = torch.autograd.grad(scaled.sum(), list(leaves.values()), materialize_grads=True)
            if totals:
                torch._foreach_add_(totals, found)
            else:
                totals = _apart(found)
            losses += part.detach()
            del found
        sizes = (weight.shape[1:] for weight in self.networks.weights.values())
        return {name: total.view(len(ids), *size) for name, total, size in zip(leaves, totals, sizes, strict=True)}

    def _summed_losses(
        self, leaves: dict[str, Tensor], ids: Tensor, samples: list[OutputSample] | Tensor | None
    ) -> Tensor:
        states = self.networks.states(leaves, ids[:, :, :-1], self.dtype, training=True, compiled=self.mode.compiled)
        output, targets = leaves[self.networks.output].view(len(ids), self.vocabulary, -1), ids[:, :, 1:].flatten(1)
        if self.mode.compiled:
            return _compiled_losses()(states, output, targets, self.dtype, samples)
        parts = zip(_by_run(states), _by_run(output), targets, strict=True)
        return torch.stack(
            [
                summed_loss(*part, self.dtype, None if samples is None else samples[run])
                for run, part in enumerate(parts)
            ]
        )


def _apart(gradients: Sequence[Tensor]) -> list[Tensor]:
    """Make each safe to change in place. An LSTM's two biases may be given one and the same."""
    first = {gradient.data_ptr(): place for place, gradient in enumerate(gradients)}
    return [
        one.contiguous() if first[one.data_ptr()] == place else one.clone(memory_format=torch.contiguous_format)
        for place, one in enumerate(gradients)
    ]


def _by_run(tensor: Tensor) -> Sequence[Tensor]:
    """The gradient of `unbind` is a copy, which a single run can do without."""
    return [tensor.squeeze(0)] if len(tensor) == 1 else tensor.unbind()
