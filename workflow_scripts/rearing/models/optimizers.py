"""AdamW, Muon and the learning-rate schedules."""

import math
from collections import defaultdict
from typing import Any

import torch
from torch import Tensor, nn

from rearing.models import positions
from rearing.models.architectures import Network
from rearing.models.settings import Recipe

# The quintic Newton-Schulz iteration of Jordan et al. 2024.
NEWTON_SCHULZ = (3.4445, -4.7750, 2.0315)
NEWTON_SCHULZ_STEPS = 5
MOMENTUM = 0.85
HOLD_SHARE = 0.5


class Muon(torch.optim.Optimizer):
    """Nesterov momentum, orthogonalised, and scaled to the size of an AdamW update (Liu et al. 2025).

    torch.optim.Muon takes one matrix at a time and always in bf16, which is slow on a CPU. Here each group holds
    matrices of one shape, which go through the iteration together.
    """

    def __init__(self, matrices: list[Tensor], lr: float, weight_decay: float, dtype: torch.dtype) -> None:
        by_shape = defaultdict(list)
        for matrix in matrices:
            by_shape[matrix.shape].append(matrix)
        super().__init__([{"params": group} for group in by_shape.values()], {"lr": lr, "weight_decay": weight_decay})
        self.dtype = torch.float32 if dtype == torch.float16 else dtype

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        for group in self.param_groups:
            matrices = group["params"]
            gradients = torch.stack([matrix.grad for matrix in matrices])
            state = self.state[matrices[0]]
            if not state:
                state["momentum"] = torch.zeros_like(gradients)
            momentum = state["momentum"].lerp_(gradients, 1 - MOMENTUM)
            updates = orthogonalise(gradients.lerp_(momentum, MOMENTUM).to(self.dtype))
            for matrix, update in zip(matrices, updates, strict=True):
                matrix.mul_(1 - group["lr"] * group["weight_decay"])
                matrix.add_(update, alpha=-group["lr"] * 0.2 * math.sqrt(max(matrix.shape)))


def orthogonalise(matrices: Tensor) -> Tensor:
    """Move each singular value of a stack of matrices near to 1."""
    tall = matrices.shape[1] > matrices.shape[2]
    x = matrices.mT.contiguous() if tall else matrices
    x = x / x.norm(dim=(1, 2), keepdim=True).clamp(min=1e-7)
    a, b, c = NEWTON_SCHULZ
    for _ in range(NEWTON_SCHULZ_STEPS):
        gram = x @ x.mT
        x = torch.baddbmm(x, torch.baddbmm(gram, gram, gram, beta=b, alpha=c), x, beta=a)
    return x.mT if tall else x


def build_optimizers(network: Network, recipe: Recipe, dtype: torch.dtype) -> list[torch.optim.Optimizer]:
    embeddings = {id(module.weight) for module in network.modules() if isinstance(module, nn.Embedding)}
    embeddings.add(id(network.get_output_embeddings().weight))
    matrices: list[Tensor] = [weight for weight in network.parameters() if weight.ndim == 2]
    hidden = [weight for weight in matrices if id(weight) not in embeddings] if recipe.optimizer == "muon" else []
    waves = positions.position_tables(network) if recipe.positions == "sinusoidal" else []
    apart = {id(weight) for weight in hidden + waves}
    groups = [
        {"params": [weight for weight in matrices if id(weight) not in apart], "weight_decay": recipe.weight_decay},
        {"params": [weight for weight in network.parameters() if weight.ndim != 2], "weight_decay": 0.0},
    ]
    if waves:
        groups.append({"params": waves, "weight_decay": 0.0, "lr": recipe.learning_rate * positions.RATE_RATIO})
    optimizers: list[torch.optim.Optimizer] = [
        torch.optim.AdamW(groups, recipe.learning_rate, recipe.betas, fused=True)
    ]
    if hidden:
        optimizers.append(Muon(hidden, recipe.learning_rate * recipe.matrix_rate_ratio, recipe.weight_decay, dtype))
    for optimizer in optimizers:
        for group in optimizer.param_groups:
            group["peak"] = group["lr"]
    return optimizers


def rate_share(recipe: Recipe, step: int, steps: int) -> float:
    """The share of the peak learning rate at a step, counted from 0."""
    warmup = recipe.warmup_steps or math.ceil(recipe.warmup_share * steps)
    if step < warmup:
        return (step + 1) / warmup
    done = (step - warmup) / (steps - warmup)
    if recipe.schedule == "cosine":
        return (1 + math.cos(math.pi * done)) / 2
    return min(1.0, (1 - done) / (1 - HOLD_SHARE)) if recipe.schedule == "hold" else 1 - done
