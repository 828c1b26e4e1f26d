"""The update of a stack's weights: each run's own loss scale and clipping, AdamW, Muon, and the schedules."""

import math
from collections import defaultdict
from collections.abc import Mapping
from typing import TYPE_CHECKING, NamedTuple

import torch
from torch import Tensor
from torch.optim.adamw import adamw

from rearing.models import positions
from rearing.models.networks import Networks

if TYPE_CHECKING:
    from rearing.models.settings import Recipe

# The quintic Newton-Schulz iteration of Jordan et al. 2024.
NEWTON_SCHULZ = (3.4445, -4.7750, 2.0315)
NEWTON_SCHULZ_STEPS = 5
MOMENTUM = 0.85
HOLD_SHARE = 0.5
# For fp16, as in torch.amp.GradScaler.
FIRST_SCALE, STEPS_TO_DOUBLE = 2.0**16, 2000


class Group(NamedTuple):
    names: list[str]
    peak_rate: float
    weight_decay: float


def weight_groups(networks: Networks, recipe: "Recipe") -> tuple[list[Group], list[Group]]:
    """Give AdamW's groups and Muon's. Each of Muon's has matrices of one size."""
    rate, weights = recipe.learning_rate, networks.weights
    matrices = [name for name, weight in weights.items() if weight.ndim == 3]
    hidden = [name for name in matrices if name not in networks.embeddings and recipe.optimizer == "muon"]
    waves = [name for name in matrices if name in networks.position_tables and recipe.positions == "sinusoidal"]
    by_size = defaultdict(list)
    for name in hidden:
        by_size[weights[name].shape].append(name)
    of_adam = [
        Group([name for name in matrices if name not in hidden + waves], rate, recipe.weight_decay),
        Group([name for name in weights if name not in matrices], rate, 0.0),
        Group(waves, rate * positions.RATE_RATIO, 0.0),
    ]
    of_muon = [Group(names, rate * recipe.matrix_rate_ratio, recipe.weight_decay) for names in by_size.values()]
    return [group for group in of_adam if group.names], of_muon


class Optimizer:
    """No number passes from one run to another, or to the host."""

    def __init__(self, networks: Networks, recipe: "Recipe", dtype: torch.dtype) -> None:
        self.weights, self.recipe, self.scales_loss = networks.weights, recipe, dtype == torch.float16
        self.muon_dtype = torch.float32 if self.scales_loss else dtype
        self.adam_groups, self.muon_groups = weight_groups(networks, recipe)
        own = {name: self.weights[name] for group in self.adam_groups for name in group.names}
        one = self.weights[networks.output]
        self.means, self.squares = ({name: torch.zeros_like(weight) for name, weight in own.items()} for _ in range(2))
        self.counts = {name: one.new_zeros(len(one)) for name in own}
        self.momenta = [  # (runs, matrices, rows, columns)
            one.new_zeros(len(one), len(group.names), *self.weights[group.names[0]].shape[1:])
            for group in self.muon_groups
        ]
        self.scale, self.steps_at_scale = one.new_full([len(one)], FIRST_SCALE), one.new_zeros(len(one))

    def state(self, run: int) -> dict[str, Tensor]:
        """Give views of all that one run has to remember."""
        parts = {"mean": self.means.values(), "square": self.squares.values(), "count": self.counts.values()}
        return {
            **{f"adam/{place}/{kind}": one[run] for kind, some in parts.items() for place, one in enumerate(some)},
            **{f"muon/{place}": momentum[run] for place, momentum in enumerate(self.momenta)},
            "scale": self.scale[run],
            "steps_at_scale": self.steps_at_scale[run],
        }

    @torch.no_grad()
    def update(self, runs: slice, gradients: Mapping[str, Tensor], share: float | Tensor) -> None:
        """`share` is of the peak learning rate. The gradients are used up."""
        if self.scales_loss:
            _multiply(gradients, 1 / self.scale[runs])
        norms = [torch.linalg.vector_norm(one.view(len(one), -1), dim=1) for one in gradients.values()]
        norm = torch.linalg.vector_norm(torch.stack(norms, 1), dim=1)
        _multiply(gradients, (self.recipe.clip / (norm + 1e-6)).clamp(max=1))
        # A run that overflows anywhere skips its whole step.
        skipped = ~norm.isfinite() if self.scales_loss else None
        self._adamw(runs, gradients, share, skipped)
        for group, momentum in zip(self.muon_groups, self.momenta, strict=True):
            stacked = torch.stack([gradients[name] for name in group.names], 1)
            self._muon(runs, group, stacked, momentum[runs], group.peak_rate * share, skipped)
        if skipped is not None:
            steady = (self.steps_at_scale[runs] + 1) * ~skipped
            self.scale[runs].mul_(torch.where(skipped, 0.5, 1.0 + (steady == STEPS_TO_DOUBLE)))
            self.steps_at_scale[runs].copy_(steady % STEPS_TO_DOUBLE)

    def _adamw(
        self, runs: slice, gradients: Mapping[str, Tensor], share: float | Tensor, skipped: Tensor | None
    ) -> None:
        """torch's fused kernel takes a run at a time, since each has its own count of steps."""
        flags = None if skipped is None else skipped.float()
        for names, peak_rate, weight_decay in self.adam_groups:
            rate = peak_rate * share
            for place, run in enumerate(range(runs.start, runs.stop)):
                weights, means, squares, counts = (
                    [part[name][run] for name in names]
                    for part in (self.weights, self.means, self.squares, self.counts)
                )
                adamw(
                    *(weights, [gradients[name][place] for name in names], means, squares, [], counts),
                    fused=True,
                    found_inf=None if flags is None else flags[place],
                    amsgrad=False,
                    beta1=self.recipe.betas[0],
                    beta2=self.recipe.betas[1],
                    lr=rate,
                    weight_decay=weight_decay,
                    eps=1e-8,
                    maximize=False,
                )

    def _muon(
        self,
        runs: slice,
        group: Group,
        gradients: Tensor,
        momentum: Tensor,
        rate: float | Tensor,
        skipped: Tensor | None,
    ) -> None:
        """Nesterov momentum, orthogonalised, and scaled to the size of an AdamW update (Liu et al. 2025).

        torch.optim.Muon takes one matrix at a time and always in bf16, which is slow on a CPU.
        """
        if skipped is not None:
            gradients = torch.where(skipped[:, None, None, None], momentum, gradients)
            rate = rate * ~skipped[:, None, None]
        momentum.lerp_(gradients, 1 - MOMENTUM)
        updates = orthogonalise(gradients.lerp_(momentum, MOMENTUM).flatten(0, 1).to(self.muon_dtype))
        kept, size = 1 - rate * group.weight_decay, -rate * 0.2 * math.sqrt(max(momentum.shape[2:]))
        for name, update in zip(group.names, updates.unflatten(0, momentum.shape[:2]).unbind(1), strict=True):
            weight = self.weights[name][runs].mul_(kept)
            if isinstance(size, Tensor):
                weight.addcmul_(update, size)
            else:
                weight.add_(update, alpha=size)


def _multiply(gradients: Mapping[str, Tensor], for_each_run: Tensor) -> None:
    for gradient in gradients.values():
        gradient.view(len(gradient), -1).mul_(for_each_run[:, None])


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


def rate_share(recipe: "Recipe", step: int, steps: int) -> float:
    """The share of the peak learning rate at a step, counted from 0."""
    warmup = recipe.warmup_steps or math.ceil(recipe.warmup_share * steps)
    if step < warmup:
        return (step + 1) / warmup
    done = (step - warmup) / (steps - warmup)
    if recipe.schedule == "cosine":
        return (1 + math.cos(math.pi * done)) / 2
    return min(1.0, (1 - done) / (1 - HOLD_SHARE)) if recipe.schedule == "hold" else 1 - done
