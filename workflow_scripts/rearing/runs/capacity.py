"""How many runs to train at once."""

import math
from typing import TYPE_CHECKING

import torch

from rearing.models.families.qwen3_stack import layer_sizes

if TYPE_CHECKING:
    from rearing.models.settings import Architecture, Recipe

# On a CPU, runs gain from sharing a product only while their states stay in cache.
STATES_IN_CACHE = 2**17
MOST_RUNS = 64
MOST_BLOCKS = 65535  # in one call of a GPU's attention kernels
# The rest is for evaluation and scoring, which cannot use what a captured step holds, and for this estimate's error.
SHARE_OF_FREE_MEMORY = 0.4
# A weight has its gradient, a micro-batch's gradient, two moments, and a copy for products or for Muon.
BYTES_A_WEIGHT = 24
BYTES_A_STATE = 64  # what a layer keeps for the backward pass, for each token and unit of width
BYTES_A_LOGIT = 8


def can_be_stacked(shape: "Architecture", recipe: "Recipe") -> bool:
    """Dropout would draw for all runs from one generator, and patience would end them at different steps."""
    return shape.family == "qwen3" and not recipe.dropout and not recipe.patience


def blocks_at_once(recipe: "Recipe") -> int:
    return min(recipe.micro_batch or recipe.batch, recipe.batch)


def runs_in_cache(shape: "Architecture", recipe: "Recipe") -> int:
    return max(STATES_IN_CACHE // (blocks_at_once(recipe) * shape.context * shape.width), 1)


def bytes_a_run(shape: "Architecture", recipe: "Recipe", vocabulary: int, tokens: int) -> int:
    weights = 2 * vocabulary * shape.width + shape.layers * sum(map(math.prod, layer_sizes(shape).values()))
    a_token = BYTES_A_STATE * (shape.layers + 1) * shape.width + BYTES_A_LOGIT * vocabulary
    return BYTES_A_WEIGHT * weights + a_token * blocks_at_once(recipe) * shape.context + 4 * tokens


def stack_size(shape: "Architecture", recipe: "Recipe", vocabulary: int, tokens: int, device: torch.device) -> int:
    """Choose how many runs to train at once. `tokens` is the length of one run's stream."""
    if not can_be_stacked(shape, recipe):
        return 1
    if device.type != "cuda":
        return min(runs_in_cache(shape, recipe), MOST_RUNS)
    torch.cuda.empty_cache()
    room = SHARE_OF_FREE_MEMORY * torch.cuda.mem_get_info(device)[0]
    fitting = int(room // bytes_a_run(shape, recipe, vocabulary, tokens))
    return max(min(fitting, MOST_RUNS, MOST_BLOCKS // blocks_at_once(recipe)), 1)
