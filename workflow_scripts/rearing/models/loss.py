"""Cross-entropy: by hand, so that it never holds all the logits, and as a plain formula for a compiler."""

from typing import Any

import torch
from torch import Tensor

from rearing.models.output_sample import OutputSample

# On a CPU a slice of logits should stay in cache. A GPU wants few, large kernels.
LOGITS_PER_SLICE = {"cpu": 2**20, "cuda": 2**27}


class _SlicedLoss(torch.autograd.Function):
    """Takes each slice's gradient while its logits are at hand: d loss / d logits = softmax - one-hot."""

    @staticmethod
    def forward(
        ctx: Any,
        states: Tensor,
        weight: Tensor,
        targets: Tensor,
        offsets: Tensor | None,
        dtype: torch.dtype,
        learn: bool,
    ) -> Tensor:
        rows = max(LOGITS_PER_SLICE[states.device.type] // len(weight), 256)
        projection = weight.to(dtype)  # (vocabulary, width)
        bias = None if offsets is None else offsets.to(dtype)
        total = states.new_zeros((), dtype=torch.float32)
        if learn:
            state_gradient, weight_gradient = torch.empty_like(states), torch.zeros_like(weight)
        for start in range(0, len(states), rows):
            some, wanted = states[start : start + rows].to(dtype), targets[start : start + rows, None]
            logits = torch.nn.functional.linear(some, projection, bias)  # (rows, vocabulary)
            # The kernel sums in fp32 either way. fp16 alone lacks the range to hold small probabilities.
            probabilities = logits.softmax(1, dtype=torch.float32 if dtype == torch.float16 else dtype)
            if learn:
                # By index, since scatter would convert all of a bf16 slice to fp32 and back.
                right = probabilities[place := (torch.arange(len(some), device=some.device), wanted[:, 0])]
                probabilities[place] = right - 1
                # This loss is only reported, so the probabilities' own precision will do.
                total -= right.float().clamp(min=torch.finfo(torch.float32).tiny).log().sum()
                error = probabilities.to(dtype)
                state_gradient[start : start + rows] = error @ projection
                weight_gradient += error.T @ some
            else:
                # The largest logit and its probability give the normaliser without a second pass of exponentials.
                normaliser = logits.amax(1, keepdim=True).float() - probabilities.amax(1, keepdim=True).float().log()
                total += (normaliser - logits.gather(1, wanted)).sum()
        if learn:
            ctx.save_for_backward(state_gradient, weight_gradient)
        return total

    @staticmethod
    def backward(ctx: Any, scale: Tensor) -> tuple[Tensor, Tensor, None, None, None, None]:
        state_gradient, weight_gradient = ctx.saved_tensors
        return state_gradient * scale, weight_gradient * scale, None, None, None, None


def summed_loss(
    states: Tensor, weight: Tensor, targets: Tensor, dtype: torch.dtype, sample: OutputSample | Tensor | None = None
) -> Tensor:
    """Sum one run's loss in nats over tokens. The products are taken in `dtype`. A tensor as `sample` is a mask."""
    if isinstance(sample, OutputSample):
        weight, targets, sample = weight.index_select(0, sample.rows), sample.places[targets], sample.offsets
    states = states.flatten(0, -2).float()
    return _SlicedLoss.apply(states, weight, targets.flatten(), sample, dtype, torch.is_grad_enabled())


def whole_losses(states: Tensor, weight: Tensor, targets: Tensor, dtype: torch.dtype, offsets: Tensor | None) -> Tensor:
    """Sum each run's loss, where each tensor's first axis is the run."""
    logits = torch.bmm(states.to(dtype), weight.to(dtype).mT).float()
    if offsets is not None:
        logits = logits + offsets[:, None]
    # A comparison fuses with the rest, where the gradient of `gather` would be a table of its own.
    is_target = torch.arange(logits.shape[2], device=logits.device) == targets[:, :, None]
    return (logits.logsumexp(2) - torch.where(is_target, logits, 0.0).sum(2)).sum(1)
