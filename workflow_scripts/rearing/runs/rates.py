"""How fast a stack trains, and how fast its device multiplies matrices."""

import math
import time

import torch

from rearing.models.batches import take_blocks
from rearing.models.device import without_tf32
from rearing.runs.stack import Stack

SIDE = {"cpu": 1024, "cuda": 8192}


def measure_rate(stack: Stack, steps: int, seconds: float = math.inf) -> float:
    """Give tokens a second for all runs together, over so many steps or seconds, whichever end first."""
    stack.wait()
    seen, start, until = stack.tokens_seen, time.perf_counter(), stack.step + steps
    while stack.step < until and not stack.finished:
        stack.advance(1)
        if time.perf_counter() - start > seconds:
            break
    stack.wait()
    return len(stack.members) * (stack.tokens_seen - seen) / (time.perf_counter() - start)


def operations_a_token(stack: Stack) -> int:
    """Count six for each weight that a token needs. Attention, Muon and outputs outside the sample do not count."""
    networks, recipe, rows = stack.networks, stack.recipe, stack.vocabulary
    if recipe.output_sample < 1:
        member, order = stack.members[0], stack.orders[0]
        targets = take_blocks(member.stream, order.at(0, recipe.batch), stack.shape.context)[:, 1:].unique()
        rows = round(len(targets) + recipe.output_sample * (rows - len(targets)))
    hidden = (one[0] for name, one in networks.weights.items() if one.ndim == 3 and name not in networks.embeddings)
    return 6 * (sum(one.numel() for one in hidden) + rows * networks.weights[networks.output].shape[2])


@without_tf32()
def product_rate(device: torch.device, dtype: torch.dtype, rounds: int = 5) -> float:
    """Give operations a second, in the fastest of a few products of large squares."""
    square, taken = torch.randn(side := SIDE[device.type], side, device=device).to(dtype), []
    for _ in range(rounds):
        start = time.perf_counter()
        (square @ square)[0, 0].item()
        taken.append(time.perf_counter() - start)
    return 2 * side**3 / min(taken)
