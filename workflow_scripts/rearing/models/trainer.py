"""The one trainer: steps, held-out loss, early stopping, and the state that a checkpoint holds."""

import math
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from rearing.errors import RearingError
from rearing.io.files import read_json
from rearing.io.stored import read_card
from rearing.models.architectures import build_network, final_states, training_states, use_training_attention
from rearing.models.batches import heldout_blocks, take_blocks, timed_order, training_batch
from rearing.models.continuing import open_to_continue
from rearing.models.device import training_precision, without_tf32
from rearing.models.loss import summed_loss
from rearing.models.optimizers import build_optimizers, rate_share
from rearing.models.output_sample import OutputSample, sample_outputs
from rearing.models.positions import start_as_waves
from rearing.models.settings import Architecture, Recipe
from rearing.models.token_stream import TIMED, open_stream

CURVE_POINTS = 8


class Trainer:
    def __init__(
        self,
        tokens: Path,
        shape: Architecture,
        recipe: Recipe,
        seed: int,
        device: torch.device,
        start: Path | None = None,
    ) -> None:
        """With `start`, it goes on from that model's weights, with a new optimizer and schedule."""
        self.corpus = read_card(tokens)
        self.shape, self.recipe, self.seed, self.device = shape, recipe, seed, device
        self.stream = open_stream(tokens)
        self.heldout = heldout_blocks(open_stream(tokens, "heldout"), shape.context, recipe.evaluate_tokens)
        self.blocks = self.corpus["token_budget"] // shape.context
        if not self.blocks:
            raise RearingError(
                f"The corpus {self.corpus['corpus']} has fewer tokens than one block of {shape.context}."
            )
        self.steps = math.ceil(recipe.epochs * self.blocks / recipe.batch)
        self.evaluate_every = recipe.evaluate_every or math.ceil(self.steps / CURVE_POINTS)
        self.order = None
        if "timed" in self.corpus:
            timed = read_json(tokens / TIMED)
            self.order = timed_order(timed, self.blocks, shape.context, self.steps * recipe.batch, seed)

        torch.manual_seed(seed)
        self.dtype = training_precision(device)
        if start:
            self.network = open_to_continue(start, shape, recipe.dropout, device)
        else:
            self.network = build_network(shape, self.corpus["vocabulary"], self.corpus["start_id"], recipe.dropout)
            if recipe.positions == "sinusoidal":
                start_as_waves(self.network, recipe.learning_rate)
            use_training_attention(self.network, device)
        self.network.to(device).train()
        self.optimizers = build_optimizers(self.network, recipe, self.dtype)
        self.scaler = torch.amp.GradScaler(device.type, enabled=self.dtype == torch.float16)
        self._states = training_states(shape, device, self.dtype, is_own_network=not start)

        self.step = 0
        self.recent_losses: list[float] = []
        self.curve: list[dict[str, float]] = []
        self.best_weights: dict[str, Tensor] | None = None

    @property
    def settings(self) -> dict[str, Any]:
        recipe = self.recipe.model_dump(mode="json")
        return {"architecture": self.shape.model_dump(), "recipe": recipe, "seed": self.seed}

    @property
    def tokens_seen(self) -> int:
        return self.step * self.recipe.batch * self.shape.context

    @property
    def best_point(self) -> dict[str, float]:
        return min(self.curve, key=lambda point: point["heldout_loss"])

    @property
    def finished(self) -> bool:
        stale = len(self.curve) - 1 - self.curve.index(self.best_point) if self.curve else 0
        return self.step >= self.steps or stale >= (self.recipe.patience or math.inf)

    def _summed_loss(self, blocks: Tensor, dtype: torch.dtype, sample: OutputSample | None = None) -> Tensor:
        blocks = blocks.to(self.device)
        with torch.autocast(self.device.type, dtype, enabled=dtype != torch.float32):
            states = (self._states if self.network.training else final_states)(self.network, blocks[:, :-1])
        return summed_loss(states, self.network.get_output_embeddings().weight, blocks[:, 1:], dtype, sample)

    def batch(self, step: int) -> Tensor:
        size, length = self.recipe.batch, self.shape.context
        if self.order is None:
            return training_batch(self.stream, self.blocks, length, size, self.seed, step)
        return take_blocks(self.stream, self.order[step * size : (step + 1) * size], length)

    def take_step(self) -> float:
        """One update from one batch, whose micro-batches change memory and nothing else."""
        recipe = self.recipe
        batch = self.batch(self.step)
        sample = None
        if recipe.output_sample < 1:
            vocabulary = len(self.network.get_output_embeddings().weight)
            sample = sample_outputs(batch[:, 1:], vocabulary, recipe.output_sample, self.seed, self.step).to(
                self.device
            )
        total = torch.zeros((), device=self.device)
        for some in batch.split(recipe.micro_batch or recipe.batch):
            part = self._summed_loss(some, self.dtype, sample) / (recipe.batch * self.shape.context)
            self.scaler.scale(part).backward()
            total += part.detach()
        loss = self._finite(total.item(), "training")
        for optimizer in self.optimizers:
            self.scaler.unscale_(optimizer)
        norm = torch.nn.utils.clip_grad_norm_(self.network.parameters(), recipe.clip, foreach=True)
        # Clipping spreads one optimizer's overflow to the other's gradients, which the scaler has already passed.
        overflowed = self.scaler.is_enabled() and not norm.isfinite()
        for optimizer in () if overflowed else self.optimizers:
            for group in optimizer.param_groups:
                group["lr"] = group["peak"] * rate_share(recipe, self.step, self.steps)
            self.scaler.step(optimizer)
        self.scaler.update()
        self.network.zero_grad()
        self.step += 1
        self.recent_losses.append(loss)
        if self.step % self.evaluate_every == 0 or self.step == self.steps:
            self._record()
        return loss

    @torch.no_grad()
    def heldout_loss(self) -> float:
        """Nats a token, in fp32."""
        self.network.eval()
        parts = self.heldout.split(self.recipe.micro_batch or self.recipe.batch)
        with without_tf32():
            total = sum(self._summed_loss(some, torch.float32).item() for some in parts)
        self.network.train()
        return self._finite(total / self.heldout[:, 1:].numel(), "held-out")

    def _finite(self, loss: float, kind: str) -> float:
        if not math.isfinite(loss):
            raise RearingError(
                f"The {kind} loss is {loss} at step {self.step + 1} of {self.steps}, so training stopped. "
                f"Lower the recipe's learning_rate from {self.recipe.learning_rate:g}, or warm up for longer."
            )
        return loss

    def _record(self) -> None:
        train_loss = sum(self.recent_losses) / len(self.recent_losses)
        self.recent_losses = []
        self.curve.append(
            {
                "step": self.step,
                "tokens": self.tokens_seen,
                "train_loss": train_loss,
                "heldout_loss": self.heldout_loss(),
            }
        )
        if self.recipe.patience and self.best_point is self.curve[-1]:
            self.best_weights = {name: weight.cpu().clone() for name, weight in self.network.state_dict().items()}

    def restore_best(self) -> dict[str, float]:
        """With early stopping, go back to the best weights. Gives the point of the curve that the weights are from."""
        if self.best_weights is None:
            return self.curve[-1]
        self.network.load_state_dict(self.best_weights)
        return self.best_point

    def state_dict(self) -> dict[str, Any]:
        """The schedule and the data position follow from the step."""
        return {
            "step": self.step,
            "network": self.network.state_dict(),
            "optimizers": [optimizer.state_dict() for optimizer in self.optimizers],
            "scaler": self.scaler.state_dict(),
            "random": torch.get_rng_state(),
            "cuda_random": torch.cuda.get_rng_state(self.device) if self.device.type == "cuda" else None,
            "recent_losses": self.recent_losses,
            "curve": self.curve,
            "best_weights": self.best_weights,
        }

    def load_state_dict(self, state: dict[str, Any]) -> None:
        self.step, self.recent_losses, self.curve = state["step"], state["recent_losses"], state["curve"]
        self.best_weights = state["best_weights"]
        self.network.load_state_dict(state["network"])
        for optimizer, saved in zip(self.optimizers, state["optimizers"], strict=True):
            optimizer.load_state_dict(saved)
        if state["scaler"]:  # Empty unless the node before this one trained in fp16.
            self.scaler.load_state_dict(state["scaler"])
        torch.set_rng_state(state["random"])
        if self.device.type == "cuda" and state["cuda_random"] is not None:
            torch.cuda.set_rng_state(state["cuda_random"], self.device)
