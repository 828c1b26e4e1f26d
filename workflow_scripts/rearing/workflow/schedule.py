"""Which runs come from the archive, which are left for later, and in which batches the others are made."""

import math
import os
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

from rearing.archive.store import Archive
from rearing.errors import RearingError
from rearing.experiment.experiment import Experiment
from rearing.io.files import read_json
from rearing.runs.spec import END, Order
from rearing.runs.store import Holding, Missing, Store, missing
from rearing.settings import Settings
from rearing.study.runs import Run
from rearing.workflow.jobs import scratch_file
from rearing.workflow.orders import Orders
from rearing.workflow.sizes import Sizes

NAMED = 6
RUNS_ON_A_CPU, RUNS_ON_A_GPU, GPU_HOURS = 4, 64, 4  # the most in one job


class Schedule(Settings):
    archived: list[str] = []
    to_train: list[str] = []
    to_score: list[str] = []  # from weights that the store has
    weights_needed: list[str] = []
    without_weights: list[str] = []
    pending: dict[str, list[int]] = {}  # by design
    again: dict[str, str] = {}  # the runs that a store has, and why each is trained all the same
    lost: dict[str, list[str]] = {}  # by design: those that were trained with other settings

    def applied_to(self, experiment: Experiment) -> Experiment:
        designs = {name: one.but(pending=self.pending.get(name, [])) for name, one in experiment.designs.items()}
        return Experiment(experiment.config.but(designs=experiment.config.designs | designs))

    def witness(self, group: list[Run], orders: Orders) -> Order | None:
        """Choose an archived network of a group, to show that it read the same corpus as its model's runs here."""
        trained, model = orders.experiment.trained, group[0].model
        here = [orders.by_run[run] for run in trained if run.model == model and run.id not in self.archived]
        at_hand = {None, *(order.text.patches for order in here)} if here else set()
        archived = (orders.by_run[run] for run in group if run.id in self.archived)
        return next((order for order in archived if order.text.patches in at_hand), None)

    def announcement(self, experiment: Experiment) -> Iterator[str]:
        if reused := [run.id for run in experiment.trained if run.id in self.archived]:
            yield (
                f"Reused from {experiment.config.archive}, and not trained again: {_some(reused)}. "
                "--config reuse=false trains them."
            )
        for cause in dict.fromkeys(cause for run, cause in self.again.items() if run in experiment.runs):
            yield f"Trained again, since {cause}: {_some([run for run in self.again if self.again[run] == cause])}."
        for name, design in experiment.designs.items():
            if design.pending:
                yield f"The design {name} has {len(design.numbers)} of its {design.runs} runs, and decides nothing."

    def losses(self) -> Iterator[str]:
        for name, runs in self.lost.items():
            yield (
                f"The design {name} would lose {len(runs)} trained runs, since what they rest on has changed. If it "
                "has only gained an edit, `added_after` may keep them: see 'Adding an edit' in docs/designs.md."
            )


def _some(runs: list[str]) -> str:
    return ", ".join(runs) if len(runs) <= NAMED else f"{len(runs)} runs, from {runs[0]} to {runs[-1]}"


def _lacking(order: Order, store: Store, archive: Archive | None) -> tuple[Missing, Holding, bool]:
    """Say what must be made of a run, what is held of it, and whether that is in the archive."""
    held = Holding() if store.is_of_another_build(order) else store.holding(order.spec.key)
    here = missing(order, held)
    if not here or END in held.weights or not archive or not (frozen := archive.holding(order.spec.key)).is_trained:
        return here, held, False
    there = missing(order, frozen)
    return (here._replace(cause=there.cause), held, False) if there else (there, frozen, True)


def _decide(orders: Orders) -> Schedule:
    experiment, config, store = orders.experiment, orders.experiment.config, Store(Path(orders.experiment.root))
    archive = Archive(config.archive, orders.former_keys) if config.reuse and not config.rehearse else None
    found = {run: _lacking(order, store, archive) for run, order in orders.by_run.items()}
    probed = (next(experiment.members(study)).run for study in experiment.studies.values() if study.probe)
    needed = [*probed, *(start for run in found if found[run][0].stages for start in experiment.starts(run))]
    for run in (run for run in needed if run in found):
        found[run] = _lacking(replace(orders.by_run[run], weights="needed"), store, archive)
        needed += experiment.starts(run) if found[run][0].stages else []
    again = {run.id: lack.cause for run, (lack, *_) in found.items() if lack.cause and run in experiment.trained}

    pending, lost = {}, {}
    for name in experiment.designs:
        own = [run for run in experiment.trained if run.number and run.design == name and END in found[run][0].stages]
        if config.design_runs is not None:
            pending[name] = sorted({run.number or 0 for run in own} - set(config.design_runs))
        if held := [run.id for run in own if run.number in pending.get(name, ()) and run.id in again]:
            raise RearingError(
                f"design_runs leaves out {_some(held)}, and {again[held[0]]}. Add those runs, to train them again."
            )
        curves = store.root / "measurements" / "curves"
        known = {*(archive.runs if archive else ()), *(curve.stem for curve in curves.glob("*.parquet"))}
        lost[name] = [run.id for run in own if run.id in known and run.id not in again]
    return Schedule(
        archived=[run.id for run, (*_, is_archived) in found.items() if is_archived],
        to_train=[run.id for run, (lack, *_) in found.items() if lack.stages],
        to_score=[run.id for run, (lack, *_) in found.items() if lack and not lack.stages],
        weights_needed=[run.id for run in needed],
        without_weights=[
            run.id
            for run, (lack, held, _) in found.items()
            if orders.by_run[run].weights == "dropped" or not (lack.stages or END in held.weights)
        ],
        pending=pending,
        again=again,
        lost={name: runs for name, runs in lost.items() if runs},
    )


def _as_in_the_main_process(variable: str, decide: Callable[[], Settings], *, is_main: bool) -> object:
    """A cluster's job reads the Snakefile again later, when more is finished. It must see what the main process saw."""
    if is_main or variable not in os.environ:
        os.environ[variable] = str(scratch_file("decided.json", decide().model_dump_json()).absolute())
    return read_json(Path(os.environ[variable]))


def schedule(orders: Orders, *, is_main: bool) -> Schedule:
    return Schedule.model_validate(
        _as_in_the_main_process("REARING_SCHEDULE", lambda: _decide(orders), is_main=is_main)
    )


def groups(experiment: Experiment) -> dict[str, list[Run]]:
    """Group the runs of one model that the same studies need, under the name of the first."""
    users = {name: set(experiment.runs_behind(study)) for name, study in experiment.studies.items()}
    found = defaultdict(list)
    for run in (*experiment.trained, *experiment.ngrams):
        found[run.model, run.trial is None, run.pilot, *(run in some for some in users.values())].append(run)
    return {runs[0].id: runs for runs in found.values()}


class Batches(Settings):
    """The runs of each job, by the job's name."""

    train_model: dict[str, list[str]] = {}
    score_model: dict[str, list[str]] = {}
    fit_ngram: dict[str, list[str]] = {}

    @property
    def all(self) -> dict[str, list[str]]:
        return self.train_model | self.score_model | self.fit_ngram


def _jobs(runs: list[Run], sizes: Sizes, workers: int, *, on_a_gpu: bool) -> int:
    if not runs or sizes.is_large(runs[0]):
        return len(runs)
    most = RUNS_ON_A_CPU
    if on_a_gpu:
        most = min(RUNS_ON_A_GPU, max(int(GPU_HOURS / sizes.gpu_hours(runs[0])), 1))
    if chosen := sizes.config.compute.runs_per_job:
        most, workers = chosen, 1
    return min(max(math.ceil(len(runs) / most), workers), len(runs))


def batches(decided: Schedule, sizes: Sizes, cores: int, gpus: int, *, is_main: bool) -> Batches:
    """Share the work among jobs. `gpus` is how many can train at once, or 0 if networks train on the CPU."""

    def decide() -> Batches:
        found: dict[str, dict[str, list[str]]] = defaultdict(dict)
        for group in groups(sizes.experiment).values():
            training, scoring = (
                [run for run in group if run.id in some] for some in (decided.to_train, decided.to_score)
            )
            shares = {"train_model": training, "score_model": scoring}
            if group[0] in sizes.experiment.ngrams:
                shares = {"fit_ngram": training + scoring}
            elif sizes.is_large(group[0]):  # Scoring it needs the GPU too.
                shares = {"train_model": training + scoring}
            for rule, runs in shares.items():
                on_a_gpu = bool(gpus) and rule == "train_model"
                count = _jobs(runs, sizes, gpus if on_a_gpu else cores, on_a_gpu=on_a_gpu)
                for number in range(count):
                    some = [run.id for run in runs[number * len(runs) // count : (number + 1) * len(runs) // count]]
                    found[rule][some[0] + f"+{len(some) - 1}" * bool(some[1:])] = some
        return Batches(**found)

    return Batches.model_validate(_as_in_the_main_process("REARING_BATCHES", decide, is_main=is_main))
