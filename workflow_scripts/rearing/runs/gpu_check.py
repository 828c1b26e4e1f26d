"""Hold a GPU against the CPU, and time it, in under five minutes. Like the trainer, it needs only torch and numpy."""

import gc
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import cycle
from types import SimpleNamespace
from typing import Any

import numpy as np
import torch

from rearing.errors import if_out_of_memory
from rearing.models.device import choose_device, training_precision
from rearing.runs.capacity import blocks_at_once, can_be_stacked
from rearing.runs.rates import measure_rate, operations_a_token, product_rate
from rearing.runs.replay import STEPS_BEFORE_CAPTURE, first_line
from rearing.runs.stack import Member, Stack, stack_size
from rearing.scoring.transformer import AGREEMENT_BITS

CPU = torch.device("cpu")
COMPARED_STEPS, TOKENS_A_CPU_STEP = 12, 1024
AGREEMENT_NATS = 0.05  # between 16-bit and 32-bit training
TIMED_STEPS, TIMED_SECONDS = 200, 8
UNTIMED_STEPS = {"cpu": 1, "cuda": STEPS_BEFORE_CAPTURE + 2}
LAST_START_SECONDS = 210  # No timing starts later, since one may need a minute to compile.


def say(line: str) -> None:
    print(line, flush=True)


def _but(settings: Any, **changes: Any) -> Any:
    return SimpleNamespace(**vars(settings) | changes)


@dataclass(frozen=True)
class Trial:
    shape: Any
    recipe: Any
    members: Sequence[Member]
    sizes: dict[str, int]

    def with_small_steps(self) -> "Trial":
        """Cut it down to what a CPU takes in a second or so."""
        shape = _but(self.shape, layers=min(self.shape.layers, 2), context=min(self.shape.context, 256))
        half = max(min(self.recipe.batch, TOKENS_A_CPU_STEP // shape.context) // 2, 1)
        return replace(self, shape=shape, recipe=_but(self.recipe, batch=2 * half, micro_batch=half))

    def stack(self, runs: int, device: torch.device, steps: int, dtype: Any = None, **changes: Any) -> Stack:
        gc.collect()
        torch.cuda.empty_cache()
        blocks = max(self.sizes["token_budget"] // self.shape.context, 1)
        short = {"epochs": (steps - 0.5) * self.recipe.batch / blocks, "warmup_steps": steps // 4, "patience": None}
        recipe = _but(self.recipe, **short | {"evaluate_every": steps, "evaluate_tokens": 2048} | changes)
        members = [one._replace(seed=seed, timed=()) for seed, one in zip(range(runs), cycle(self.members))]
        return Stack(self.shape, recipe, members, device, **self.sizes, dtype=dtype)


def agrees_with_the_cpu(trial: Trial, device: torch.device) -> bool:
    """Train a cut-down stack on both, in fp32 on the CPU. Then score the device's weights on both."""
    trial, changes = trial.with_small_steps(), {"dropout": 0, "evaluate_every": COMPARED_STEPS // 3}
    runs = 2 if can_be_stacked(trial.shape, trial.recipe) else 1
    ours = trial.stack(runs, device, COMPARED_STEPS, **changes)
    plain = trial.stack(runs, CPU, COMPARED_STEPS, torch.float32, **changes)
    for name, stack in (("GPU", ours), ("CPU", plain)):
        stack.advance(COMPARED_STEPS)
        if stack.failures:
            say(f"FAILED on the {name}: {next(iter(stack.failures.values()))}")
            return False
    found, wanted = (
        np.array([[point["train_loss"], point["heldout_loss"]] for curve in stack.curves for point in curve])
        for stack in (ours, plain)
    )
    nats = np.abs(found - wanted).max()
    say(
        f"Losses:    off the CPU's by {nats:.4f} nats at most ({AGREEMENT_NATS} passes), in {COMPARED_STEPS} steps "
        f"({ours.stepper.manner}) that end at {wanted[-1, 1]:.2f}"
    )
    plain.load_states([ours.state(run) for run in range(runs)])
    texts = ours.heldout[0][:24, :40].tolist()
    sequences = [text[:fork] + other[fork:] for text in texts for fork, other in zip((3, 9, 40), texts, strict=False)]
    bits = np.abs(ours.token_bits(sequences) - plain.token_bits(sequences)).max()
    say(f"Scores:    off the CPU's by {bits:.5f} bits at most ({AGREEMENT_BITS} passes)")
    return bool(nats <= AGREEMENT_NATS and bits <= AGREEMENT_BITS)


class Timings:
    def __init__(self, trial: Trial, device: torch.device) -> None:
        self.trial, self.device, self.untimed = trial, device, UNTIMED_STEPS[device.type]
        self.peak, self.rates, self.is_sound = (
            product_rate(device, training_precision(device)),
            dict[str, float](),
            True,
        )
        say(f"Products:  {self.peak / 1e12:.3g} TFLOP/s")

    def _started(self, runs: int) -> Stack:
        return self.trial.stack(runs, self.device, 2 * TIMED_STEPS)  # No evaluation falls in the timed steps.

    def _time(self, name: str, stack: Stack) -> None:
        stack.advance(self.untimed)
        self.rates[name] = rate = measure_rate(stack, TIMED_STEPS, TIMED_SECONDS)
        share = rate * operations_a_token(stack) / self.peak
        say(f"{name}: {rate:,.0f} tokens a second, {share:.1%} of the rate of products ({stack.stepper.manner})")
        for cause in stack.failures.values():
            self.is_sound = False
            say(f"FAILED: {cause}")

    def whole_stack(self) -> None:
        shape, recipe, stream = self.trial.shape, self.trial.recipe, self.trial.members[0].stream
        runs = stack_size(shape, recipe, self.trial.sizes["vocabulary"], len(stream), self.device)
        if self.device == CPU and can_be_stacked(shape, recipe):
            runs = max(runs, 2)
        if runs > 1:
            self._time(f"A stack of {runs}", self._started(runs))
        else:
            say("These runs train one at a time here, so there is no stack to time.")

    def one_run(self) -> None:
        self._time("One run at a time", stack := self._started(1))
        steps, weights, (loss,) = stack.step, stack.weights(0), stack.heldout_losses()
        del stack
        (again := self._started(1)).advance(steps)
        apart = max(np.abs(weight - weights[name]).max() for name, weight in again.weights(0).items())
        off = abs(again.heldout_losses()[0] - loss)
        say(f"One seed, twice: after {steps} steps, weights differ by up to {apart:.2g}, and losses by {off:.2g} nats")

    def one_eager_run(self) -> None:
        if (stack := self._started(1)).stepper.make_eager():
            self._time("One eager run at a time", stack)

    def hugging_face(self) -> None:
        trial, name = self.trial, "Hugging Face's Trainer"
        if trial.shape.family == "lstm":
            say(f"{name} is not timed: it has no LSTM.")
            return
        try:
            from rearing.runs.peer import trainer_rate

            given = (trial.shape, trial.recipe, trial.members[0].stream, trial.sizes["vocabulary"], self.device)
            self.rates[name] = trainer_rate(*given, range(self.untimed, self.untimed + TIMED_STEPS), TIMED_SECONDS)
        except Exception as error:  # It may be missing, or of any version.
            say(f"{name} is not timed. {first_line(error)}")
        else:
            say(f"{name}: {self.rates[name]:,.0f} tokens a second")


def check(
    shape: Any, recipe: Any, members: Sequence[Member], *, vocabulary: int, start_id: int, token_budget: int
) -> bool:
    """Print the findings, and tell whether all that was tried is sound."""
    began, device = time.monotonic(), choose_device(None)
    sizes = {"vocabulary": vocabulary, "start_id": start_id, "token_budget": token_budget}
    trial, agrees = Trial(shape, recipe, members, sizes), True
    software = f"torch {torch.__version__}, training in {str(training_precision(device)).removeprefix('torch.')}"
    with if_out_of_memory(f"Free the device, or set the recipe's `micro_batch` below {blocks_at_once(recipe)}."):
        if device.type == "cuda":
            say(f"Device:    {torch.cuda.get_device_name(device)}, {software}")
            agrees = agrees_with_the_cpu(trial, device)
        else:
            say(f"There is no GPU, so none is checked. These timings are of cut-down runs on the CPU, with {software}.")
            trial = trial.with_small_steps()
        timings = Timings(trial, device)
        for timing in (timings.whole_stack, timings.one_run, timings.hugging_face, timings.one_eager_run):
            if time.monotonic() - began < LAST_START_SECONDS:
                timing()
            else:
                say(f"There is no time left to time {timing.__name__.replace('_', ' ')}.")
    rates = list(timings.rates.items())
    for name, rate in rates[1:]:
        say(f"{rates[0][0]} / {name}: {rates[0][1] / rate:.2f} times the tokens a second")
    passed = agrees and timings.is_sound
    say(
        f"{'Finished' if passed else 'FAILED'} in {time.monotonic() - began:.0f} s."
        + " Do not train here." * (not passed)
    )
    return passed
