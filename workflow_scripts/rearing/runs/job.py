"""Train and score a batch of runs. The workflow, a cluster's job and a pack all call this."""

import gc
import math
import os
import signal
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from types import SimpleNamespace
from typing import Any, Protocol

import numpy as np
import torch

from rearing.errors import RearingError, exhausted_memory, if_out_of_memory
from rearing.io.provenance import machine
from rearing.progress import Progress, log
from rearing.runs.spec import END, Arrays, Record, Task
from rearing.runs.stack import Member, Stack, stack_size
from rearing.runs.text import Text, read_text

SECONDS_BETWEEN_LOOKS, SECONDS_TO_EXIT = 1, 2
PARAMETERS_SAVED_A_SECOND = 4e6  # with their optimizer's state, on a slow disk


class Keeper(Protocol):
    """Where the work goes as it is done: the store, or the file that a pack brings back."""

    def stages(self, task: Task) -> list[int]:
        """List those that are still to be reached or scored."""

    def prompts(self, task: Task, at: int) -> list[str]:
        """Name the lists of sequences that are still to be scored."""

    def sequences(self, prompt: str) -> Sequence[Sequence[int]]: ...

    def start(self, task: Task) -> Any:
        """Give the weights or the network that it continues, if any."""

    def keep_network(self, task: Task, at: int, text: Text, facts: Record, weights: Arrays) -> None: ...

    def keep_bits(self, task: Task, at: int, prompt: str, bits: np.ndarray) -> None: ...

    def checkpoint(self, task: Task) -> Arrays | None: ...

    def keep_checkpoints(self, states: Mapping[Task, Arrays | None]) -> None:
        """Replace each run's checkpoint, or with None drop it."""


class Stopped(RearingError):
    """The work was asked to stop, and what it had reached is kept."""


class Clock:
    """Says when to save a checkpoint, and when to stop: on a signal, or while there is still time to save."""

    def __init__(self, deadline: float = math.inf) -> None:
        self.deadline, self.signalled = deadline, threading.Event()
        self.interval = 60 * float(os.environ.get("REARING_CHECKPOINT_MINUTES", "10"))
        self.saved_at = self.looked_at = time.monotonic()
        self.longest = self.saving = 0.0

    def must_stop(self) -> bool:
        now = time.monotonic()
        self.longest, self.looked_at = max(0.9 * self.longest, now - self.looked_at), now
        return self.signalled.is_set() or now + 2 * self.longest + self.saving + SECONDS_TO_EXIT > self.deadline

    @contextmanager
    def catching(self, *signals: int) -> Iterator[None]:
        before = {number: signal.signal(number, lambda *_: self.signalled.set()) for number in signals}
        try:
            yield
        finally:
            for number, handler in before.items():
                signal.signal(number, handler)


def _settings(task: Task) -> tuple[Any, Any]:
    """Stand in for an `Architecture` and a `Recipe`, whose library a pack lacks."""
    return SimpleNamespace(**task.network), SimpleNamespace(**task.recipe)


def members_of(tasks: Sequence[Task], texts: Sequence[Text]) -> tuple[Any, Any, list[Member], dict[str, int]]:
    """Give what a `Stack` takes: the shape, the recipe, the members, and the sizes of their text."""
    members = [Member(task.seed, *text[:3]) for task, text in zip(tasks, texts, strict=True)]
    sizes = {name: texts[0].card[name] for name in ("vocabulary", "start_id", "token_budget")}
    return *_settings(tasks[0]), members, sizes


class _Pass:
    """One stack's way from its checkpoints, or from the start, to the last stage that any of its runs lacks."""

    def __init__(self, tasks: Sequence[Task], keeper: Keeper, device: torch.device, clock: Clock) -> None:
        self.tasks, self.keeper, self.device, self.clock, self.began = tasks, keeper, device, clock, time.monotonic()
        self.texts = [read_text(task.text) for task in tasks]
        shape, recipe, members, sizes = members_of(tasks, self.texts)
        self.stack = Stack(shape, recipe, members, device, **sizes, start=keeper.start(tasks[0]))
        clock.saving = len(tasks) * self.stack.parameters / PARAMETERS_SAVED_A_SECOND
        self.step_tokens = tasks[0].recipe["batch"] * tasks[0].network["context"]

    def _alive(self) -> list[tuple[int, Task]]:
        return [(member, task) for member, task in enumerate(self.tasks) if member not in self.stack.failures]

    def _pause(self) -> None:
        stopping = self.clock.must_stop()
        if stopping or time.monotonic() - self.clock.saved_at > self.clock.interval:
            self.stack.wait()
            self.keeper.keep_checkpoints({task: self.stack.state(member) for member, task in self._alive()})
            self.clock.saved_at = time.monotonic()
        if stopping:
            raise Stopped(f"Stopped by a signal at step {self.stack.step}. The next run resumes from there.")

    def _train(self, until: int, progress: Progress) -> None:
        stack, steps = self.stack, 1
        size = self.tasks[0].recipe["micro_batch"] or self.tasks[0].recipe["batch"]
        advice = f"Set the recipe's `micro_batch` below {size}. `rearing doctor` finds the largest that fits."
        while stack.step < until and not stack.finished:
            before, began = stack.step, time.monotonic()
            with if_out_of_memory(advice):
                stack.advance(min(steps, until - stack.step))
            steps = max(min(2 * steps, int(steps * SECONDS_BETWEEN_LOOKS / (time.monotonic() - began))), 1)
            progress.set_postfix_str(f"loss {stack.losses[0]:.3f}", refresh=False)
            progress.update(stack.step - before)
            self._pause()

    def _keep(self, at: int) -> None:
        stack = self.stack
        if at == END:
            stack.wait()
            points = stack.restore_best()
        else:
            points = [{"tokens": stack.tokens_seen, "heldout_loss": loss} for loss in stack.heldout_losses()]
        wanting = [(member, task) for member, task in self._alive() if at in self.keeper.stages(task)]
        gpu = {"gpu": torch.cuda.get_device_name(self.device)} if self.device.type == "cuda" else {}
        for member, task in wanting:
            facts = {
                "parameters": stack.parameters,
                "tokens_seen": points[member]["tokens"],
                "heldout_loss": points[member]["heldout_loss"],
                "precision": str(stack.dtype).removeprefix("torch."),
                "torch": str(torch.__version__),
                "curve": stack.curves[member],
                "machine": machine() | gpu,
                "seconds": round((time.monotonic() - self.began) / len(self.tasks)),  # of the last stretch
            }
            self.keeper.keep_network(task, at, self.texts[member], facts, stack.weights(member))
        asked = {member: self.keeper.prompts(task, at) for member, task in wanting}
        progress = Progress(
            "parts of suites", len(prompts := dict.fromkeys(one for some in asked.values() for one in some))
        )
        for prompt in prompts:
            bits = stack.token_bits(self.keeper.sequences(prompt))
            for member, task in (one for one in wanting if prompt in asked[one[0]]):
                self.keeper.keep_bits(task, at, prompt, bits[member].astype(np.float32))
            progress.update()
            self._pause()

    def run(self, states: Sequence[Arrays | None]) -> dict[str, str]:
        stack, stages = self.stack, {at for task in self.tasks for at in self.keeper.stages(task)}
        if max(stages) > (planned := stack.steps * self.step_tokens):
            name = self.tasks[0].name
            raise RearingError(f"{name} asks for a snapshot at {max(stages):,} tokens, but trains on {planned:,}.")
        if states[0]:
            stack.load_states([state for state in states if state])
        for task in self.tasks:
            whence = "training from the start" if END in stages else "the model is kept, and repeated for a snapshot"
            log.info("%s: %s", task.name, f"resumed from the checkpoint at step {stack.step}" if states[0] else whence)
        steps = {at: math.ceil(at / self.step_tokens) or stack.steps for at in stages}
        progress = Progress("steps", max(steps.values()), initial=stack.step)
        # A snapshot that the checkpoint has passed takes another pass. After an early stop, one shows the last step.
        for at in sorted((at for at in stages if steps[at] >= stack.step), key=lambda at: at or math.inf):
            self._train(steps[at], progress)
            self._keep(at)
        self.keeper.keep_checkpoints(dict.fromkeys(self.tasks))
        return {self.tasks[member].name: cause for member, cause in stack.failures.items()}


def _step(state: Arrays | None) -> int:
    return int(state["step"]) if state else 0


def _next_stack(left: Sequence[Task], keeper: Keeper, device: torch.device, most: int) -> dict[Task, Arrays | None]:
    """Choose the runs that can train with the first, and give each one's checkpoint."""
    first, card = left[0], left[0].text.card
    size = 1 if first.start else stack_size(*_settings(first), card["vocabulary"], card["tokens"], device)
    some = [first, *(task for task in left[1:] if task.kind == first.kind and not task.start)][: min(size, most)]
    states = {task: keeper.checkpoint(task) for task in some}
    return {task: state for task, state in states.items() if _step(state) == _step(states[first])}


def work(tasks: Sequence[Task], keeper: Keeper, device: torch.device, clock: Clock) -> dict[str, str]:
    """Do all that the keeper lacks, and give why each run failed that did. One that diverges stops no other."""
    failures, most = dict[str, str](), len(tasks)
    while left := [task for task in tasks if task.name not in failures and keeper.stages(task)]:
        if clock.must_stop():
            raise Stopped("Stopped by a signal. The next run goes on from here.")
        states = _next_stack(left, keeper, device, most)
        try:
            failures |= _Pass(list(states), keeper, device, clock).run(list(states.values()))
            log.info("%d of %d runs are done", sum(not keeper.stages(task) for task in tasks), len(tasks))
        except (RearingError, RuntimeError) as error:
            if len(states) == 1 or not exhausted_memory(error.__cause__ or error):
                raise
            log.info("out of memory; trying again with stacks of %d", most := len(states) // 2)
        gc.collect()  # A compiled step is in a cycle of references, and holds the device's memory.
    return failures
