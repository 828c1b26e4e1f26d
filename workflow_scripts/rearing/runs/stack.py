"""The one trainer. It trains a stack of runs of one shape at once, and a single run is a stack of one."""

import math
from collections import deque
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from rearing.errors import RearingError
from rearing.models.batches import BlockOrder, heldout_blocks
from rearing.models.device import training_precision, without_tf32
from rearing.models.interface import Sequences
from rearing.models.loss import summed_loss
from rearing.models.networks import as_arrays, build_networks, fill
from rearing.models.optimizers import rate_share
from rearing.models.output_sample import draw_outputs
from rearing.runs.capacity import blocks_at_once, can_be_stacked, stack_size
from rearing.runs.replay import PendingValues
from rearing.runs.step import Step, choose_mode
from rearing.scoring.stacked import stack_bits

if TYPE_CHECKING:
    from rearing.models.settings import Architecture, Recipe

__all__ = ["Member", "Stack", "stack_size"]

CURVE_POINTS = 8
CURVE_COLUMNS = {"step": int, "tokens": int, "train_loss": float, "heldout_loss": float}
# The host reads each loss this many steps late, so a GPU always has work, and never a long queue of it.
STEPS_AHEAD = {"cpu": 0, "cuda": 4}

Point = dict[str, float]


class Member(NamedTuple):
    """One run of a stack."""

    seed: int
    stream: np.ndarray
    heldout: np.ndarray
    timed: Sequence[Sequence[float]] = ()  # as in a token stream's timed.json


class Stack:
    def __init__(
        self,
        shape: "Architecture",
        recipe: "Recipe",
        members: Sequence[Member],
        device: torch.device,
        *,
        vocabulary: int,
        start_id: int,
        token_budget: int,
        start: Any = None,
        dtype: Any = None,
    ) -> None:
        """`start` is the weights of a network of ours, or a pretrained network. The optimizer starts anew.

        `dtype` replaces the device's own precision of training.
        """
        if len(members) != 1 and not (members and start is None and can_be_stacked(shape, recipe)):
            raise ValueError(f"These runs train one at a time, and the stack was given {len(members)}.")
        self.shape, self.recipe, self.members, self.device = shape, recipe, members, device
        if not (blocks := token_budget // shape.context):
            raise RearingError(f"The corpus has {token_budget} tokens, fewer than one block of {shape.context}.")
        self.step, self.steps = 0, math.ceil(recipe.epochs * blocks / recipe.batch)
        self.evaluate_every = recipe.evaluate_every or math.ceil(self.steps / CURVE_POINTS)
        places = self.steps * recipe.batch
        self.orders = [BlockOrder(blocks, one.seed, one.timed, shape.context, places) for one in members]
        self.heldout = [heldout_blocks(one.heldout, shape.context, recipe.evaluate_tokens) for one in members]

        self.dtype = dtype or training_precision(device)
        seeds, streams = [one.seed for one in members], [one.stream for one in members]
        self.networks = build_networks(shape, recipe, seeds, device, vocabulary, start_id, start)
        self._random = torch.get_rng_state()  # for dropout, whatever else draws between steps
        self.vocabulary = self.networks.weights[self.networks.output].shape[1]
        for ids in {id(ids): ids for one in members for ids in (one.stream, one.heldout)}.values():
            self._check_id(ids.max())
        mode = choose_mode(shape, recipe, device, is_own=start is None or isinstance(start, Mapping))
        self.stepper = Step(self.networks, shape, recipe, streams, self.dtype, mode)

        self.curves: list[list[Point]] = [[] for _ in members]
        self.failures: dict[int, str] = {}
        self.losses = [math.nan for _ in members]  # of the last step that was read
        self._recent: list[list[float]] = [[] for _ in members]
        self._unread: deque[PendingValues] = deque()
        self._best: dict[str, np.ndarray] = {}

    def _check_id(self, largest: int) -> None:
        """A larger one would read the next run's embeddings."""
        if largest >= self.vocabulary:
            raise RearingError(f"The text has token number {largest}, and the network knows only {self.vocabulary}.")

    @property
    def tokens_seen(self) -> int:
        return self.step * self.recipe.batch * self.shape.context

    @property
    def parameters(self) -> int:
        """Count those of one run."""
        return sum(weight.numel() for weight in self._weights(0).values())

    @property
    def finished(self) -> bool:
        curve = self.curves[0]  # With patience there is no other.
        out_of_patience = self.recipe.patience and curve and len(curve) - 1 - _best_place(curve) >= self.recipe.patience
        return self.step >= self.steps or len(self.failures) == len(self.members) or bool(out_of_patience)

    def advance(self, steps: int) -> None:
        """Take at most so many steps. On a GPU the last few may still be under way on return."""
        recipe, until = self.recipe, self.step + steps
        torch.set_rng_state(self._random)
        while self.step < until and not self.finished:
            blocks = np.stack([order.at(self.step * recipe.batch, recipe.batch) for order in self.orders])
            drawn = None
            if recipe.output_sample < 1:
                drawn = draw_outputs(self.vocabulary, recipe.output_sample, [m.seed for m in self.members], self.step)
            self._unread.append(self.stepper.take(blocks, drawn, rate_share(recipe, self.step, self.steps)))
            self.step += 1
            self._read_losses(leaving=STEPS_AHEAD[self.device.type])
            if self.step % self.evaluate_every == 0 or self.step == self.steps:
                self._record()
        self._random = torch.get_rng_state()

    def wait(self) -> None:
        """Let the device finish the steps that it was given."""
        self._read_losses(leaving=0)

    def _read_losses(self, leaving: int) -> None:
        while len(self._unread) > leaving:
            self.losses = self._unread.popleft().get()
            for member, loss in enumerate(self.losses):
                if self._is_sound(member, loss, "training", self.step - len(self._unread)):
                    self._recent[member].append(loss)

    def _is_sound(self, member: int, loss: float, kind: str, step: int) -> bool:
        if not math.isfinite(loss) and member not in self.failures:
            self.failures[member] = (
                f"The {kind} loss is {loss} at step {step} of {self.steps}, so training stopped. "
                f"Lower the recipe's learning_rate from {self.recipe.learning_rate:g}, or warm up for longer."
            )
        return member not in self.failures

    def heldout_losses(self) -> list[float]:
        """Give each run's nats a token, in fp32, or NaN if it has diverged."""
        self.wait()
        losses = [math.nan if member in self.failures else self._heldout(member) for member in range(len(self.members))]
        step = min(self.step + 1, self.steps)
        return [loss if self._is_sound(run, loss, "held-out", step) else math.nan for run, loss in enumerate(losses)]

    @torch.no_grad()
    @without_tf32()
    def _heldout(self, member: int) -> float:
        """Runs may hold out different texts, so each goes alone, in parts as large as the whole stack's."""
        blocks, leaves = self.heldout[member].to(self.device), self.networks.leaves(slice(member, member + 1))
        output, parts = self.networks.weights[self.networks.output][member], []
        for some in blocks.split(blocks_at_once(self.recipe) * self.stepper.at_once):
            states = self.networks.states(leaves, some[None, :, :-1], torch.float32, training=False)
            parts.append(summed_loss(states, output, some[:, 1:], torch.float32))
        return sum(torch.stack(parts).tolist()) / blocks[:, 1:].numel()

    def _record(self) -> None:
        for member, heldout_loss in enumerate(self.heldout_losses()):
            recent, self._recent[member] = self._recent[member], []
            if member not in self.failures:
                point = (self.step, self.tokens_seen, sum(recent) / len(recent), heldout_loss)
                (curve := self.curves[member]).append(dict(zip(CURVE_COLUMNS, point, strict=True)))
                if self.recipe.patience and _best_place(curve) == len(curve) - 1:
                    self._best = self.weights(member)

    def restore_best(self) -> list[Point]:
        """With early stopping, go back to the best weights. Gives the point of each curve that the weights are from.

        A run that diverged has an empty one.
        """
        if self._best and not self.failures:
            fill(self._weights(0), self._best, "The checkpoint")
            return [self.curves[0][_best_place(self.curves[0])]]
        return [{} if member in self.failures else curve[-1] for member, curve in enumerate(self.curves)]

    def _weights(self, member: int) -> dict[str, Tensor]:
        return {name: weight[member] for name, weight in self.networks.weights.items()}

    def weights(self, member: int) -> dict[str, np.ndarray]:
        return as_arrays(self._weights(member))

    def _tensors(self, member: int) -> dict[str, Tensor]:
        weights = {f"weights/{name}": weight for name, weight in self._weights(member).items()}
        return weights | self.stepper.optimizer.state(member)

    def state(self, member: int) -> dict[str, np.ndarray]:
        """Give one run's checkpoint. The schedule and the place in the text follow from the step."""
        self.wait()
        state = as_arrays(self._tensors(member)) | {f"best/{name}": weight for name, weight in self._best.items()}
        state["step"], state["recent_losses"] = np.array(self.step), np.array(self._recent[member], float)
        state["curve"] = np.array([list(point.values()) for point in self.curves[member]], float)
        if member in self.failures:
            state["failure"] = np.array(self.failures[member])
        if len(self.members) == 1:  # Only a run that trains alone draws at random.
            state["random"] = self._random.numpy()
            if self.device.type == "cuda":
                state["cuda_random"] = torch.cuda.get_rng_state(self.device).numpy()
        return state

    def load_states(self, states: Sequence[Mapping[str, np.ndarray]]) -> None:
        """Go on from a checkpoint of each run. They may come from other stacks and devices."""
        steps = {int(state["step"]) for state in states}
        if len(states) != len(self.members) or len(steps) != 1:
            raise ValueError(f"A stack of {len(self.members)} was given {len(states)} checkpoints, of steps {steps}.")
        self.wait()
        (self.step,), first = steps, states[0]
        for member, state in enumerate(states):
            fill(self._tensors(member), state, "The checkpoint")
            self._recent[member] = state["recent_losses"].tolist()
            self.curves[member] = [
                {name: kind(value) for (name, kind), value in zip(CURVE_COLUMNS.items(), row, strict=True)}
                for row in state["curve"]
            ]
        self.failures = {member: str(state["failure"]) for member, state in enumerate(states) if "failure" in state}
        self._best = {name.removeprefix("best/"): first[name] for name in first if name.startswith("best/")}
        if "random" in first:
            self._random = torch.tensor(first["random"])
        if self.device.type == "cuda" and "cuda_random" in first:
            torch.cuda.set_rng_state(torch.tensor(first["cuda_random"]), self.device)

    def token_bits(self, sequences: Sequences) -> np.ndarray:
        """Give (runs, all ids end to end): each id's surprisal after those before it, and 0 for a sequence's first."""
        if not len(sequences):
            return np.zeros((len(self.members), 0))
        self._check_id(max(map(max, sequences)))
        return stack_bits(self.networks, sequences)


def _best_place(curve: list[Point]) -> int:
    return min(range(len(curve)), key=lambda place: curve[place]["heldout_loss"])
