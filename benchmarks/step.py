"""A training step of the two recipes for ten million words, on one core, against the rate of matrix products."""

import statistics
import time
from collections import Counter
from collections.abc import Callable

import torch
from rearing.models.trainer import Trainer

from benchmarks.search import FOLDER, prepare_corpus, tokenize
from benchmarks.timing import experiment
from rearing.models.architectures import final_states
from rearing.models.device import choose_device
from rearing.models.output_sample import sample_outputs
from rearing.study.runs import Run

LAPTOP = experiment("laptop")
VOCABULARY, ROUNDS, SIDE = 8192, 5, 2048
PRODUCTS = ("aten::mm", "aten::bmm", "aten::addmm", "aten::baddbmm")


def cpu_seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def trainer_of(model: str, **changes: float) -> Trainer:
    shape, recipe = LAPTOP.config.architectures[LAPTOP.network(model).architecture], LAPTOP.recipe(Run(model=model))
    return Trainer(FOLDER / f"tokens{VOCABULARY}", shape, recipe.but(**changes), 1, choose_device(0))


def operations(trainer: Trainer) -> int:
    """Count six for each token and each weight that the step uses. Those of attention and Muon do not count."""
    layers = (one for one in trainer.network.model.modules() if isinstance(one, torch.nn.Linear))
    targets = trainer.batch(0)[:, 1:]
    rows = len(sample_outputs(targets, VOCABULARY, trainer.recipe.output_sample, 1, 0).rows)
    return 6 * targets.numel() * (sum(one.weight.numel() for one in layers) + rows * trainer.shape.width)


def main() -> None:
    prepare_corpus()
    tokenize(VOCABULARY)
    torch.set_num_threads(1)
    trainers = {
        "laptop_best with transformers' layers and all outputs": trainer_of("laptop_best", output_sample=1),
        "laptop_best with transformers' layers": trainer_of("laptop_best"),
        "laptop_best": (best := trainer_of("laptop_best")),
        "laptop_cheap": trainer_of("laptop_cheap"),
    }
    for trainer in list(trainers.values())[:2]:
        trainer._states = final_states
    square = torch.randn(SIDE, SIDE, dtype=best.dtype)
    work = {"products": lambda: square @ square} | {name: trainer.take_step for name, trainer in trainers.items()}
    rounds = [{name: cpu_seconds(one) for name, one in work.items()} for _ in range(1 + ROUNDS)][1:]
    taken = {name: statistics.median(one[name] for one in rounds) for name in work}
    print(f"Matrix products: {(rate := 2 * SIDE**3 / taken['products']) / 1e9:.0f} GFLOP/s")
    for name, trainer in trainers.items():
        share, minutes = operations(trainer) / taken[name] / rate, trainer.steps * taken[name] / 60
        print(f"{name}: {taken[name]:.2f} s a step, {minutes:.0f} minutes a run, {share:.0%} of that rate")
    with torch.profiler.profile() as step:
        best.take_step()
    spent: Counter[str] = Counter()
    for event in step.key_averages():
        spent["matrix products" if event.key in PRODUCTS else event.key] += event.self_cpu_time_total
    print("Profile:", ", ".join(f"{name} {time / spent.total():.0%}" for name, time in spent.most_common(5)))
