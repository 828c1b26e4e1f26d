"""A training step of the two recipes for ten million words, on one core, against the rate of matrix products."""

import statistics
import time
from collections import Counter
from collections.abc import Callable
from functools import partial

import torch

from benchmarks.search import FOLDER, prepare_corpus, tokenize
from benchmarks.stacks import one_run
from benchmarks.timing import experiment
from rearing.models.architectures import build_network, use_training_attention
from rearing.runs.rates import operations_a_token
from rearing.runs.stack import Stack
from rearing.study.runs import Run

LAPTOP = experiment("laptop")
VOCABULARY, ROUNDS, SIDE = 8192, 5, 2048
PRODUCTS = ("aten::mm", "aten::bmm", "aten::addmm", "aten::baddbmm")


def cpu_seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def trainer_of(model: str, *, with_transformers: bool = False, **changes: float) -> Stack:
    shape, recipe = LAPTOP.config.architectures[LAPTOP.network(model).architecture], LAPTOP.recipe(Run(model=model))
    start = build_network(shape, VOCABULARY, 0, 0) if with_transformers else None
    if start is not None:
        use_training_attention(start, torch.device("cpu"))
    return one_run(FOLDER / f"tokens{VOCABULARY}", shape, recipe.but(**changes), 1, start)


def operations(trainer: Stack) -> int:
    return operations_a_token(trainer) * trainer.recipe.batch * trainer.shape.context


def main() -> None:
    prepare_corpus()
    tokenize(VOCABULARY)
    torch.set_num_threads(1)
    usual = partial(trainer_of, "laptop_best", with_transformers=True)
    trainers = {
        "laptop_best with transformers' layers and all outputs": usual(output_sample=1),
        "laptop_best with transformers' layers": usual(),
        "laptop_best": (best := trainer_of("laptop_best")),
        "laptop_cheap": trainer_of("laptop_cheap"),
    }
    square = torch.randn(SIDE, SIDE, dtype=best.dtype)
    work = {"products": lambda: square @ square} | {name: partial(one.advance, 1) for name, one in trainers.items()}
    rounds = [{name: cpu_seconds(one) for name, one in work.items()} for _ in range(1 + ROUNDS)][1:]
    taken = {name: statistics.median(one[name] for one in rounds) for name in work}
    print(f"Matrix products: {(rate := 2 * SIDE**3 / taken['products']) / 1e9:.0f} GFLOP/s")
    for name, trainer in trainers.items():
        share, minutes = operations(trainer) / taken[name] / rate, trainer.steps * taken[name] / 60
        print(f"{name}: {taken[name]:.2f} s a step, {minutes:.0f} minutes a run, {share:.0%} of that rate")
    with torch.profiler.profile() as step:
        best.advance(1)
    spent: Counter[str] = Counter()
    for event in step.key_averages():
        spent["matrix products" if event.key in PRODUCTS else event.key] += event.self_cpu_time_total
    print("Profile:", ", ".join(f"{name} {time / spent.total():.0%}" for name, time in spent.most_common(5)))
