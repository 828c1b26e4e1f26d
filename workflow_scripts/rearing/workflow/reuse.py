"""Which runs are taken from the archive, and which of a design's are left for later."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from rearing.errors import RearingError
from rearing.experiment.experiment import Experiment
from rearing.io.files import read_json
from rearing.models.settings import RUN_KEY_FILE, NeuralModel
from rearing.settings import Settings
from rearing.study.runs import Run
from rearing.workflow.inputs import Inputs
from rearing.workflow.jobs import scratch_file
from rearing.workflow.keys import Keys

NAMED = 6


class Archived(Settings):
    run: str  # its name there
    key: str
    suites: list[str]


class Reuse(Settings):
    runs: dict[str, Archived] = {}
    pending: dict[str, list[int]] = {}  # by design
    again: dict[str, str] = {}  # the runs that the archive has, and why each is trained all the same

    def applied_to(self, experiment: Experiment) -> Experiment:
        designs = {name: one.but(pending=self.pending.get(name, [])) for name, one in experiment.designs.items()}
        return Experiment(experiment.config.but(designs=experiment.config.designs | designs))

    def announcement(self, experiment: Experiment) -> Iterator[str]:
        if reused := [run.id for run in experiment.trained if run.id in self.runs]:
            yield (
                f"Reused from {experiment.config.archive}, and not trained again: {_some(reused)}. "
                "--config reuse=false trains them."
            )
        for cause in dict.fromkeys(cause for run, cause in self.again.items() if run in experiment.runs):
            yield f"Trained again, since {cause}: {_some([run for run in self.again if self.again[run] == cause])}."
        for name, design in experiment.designs.items():
            if design.pending:
                yield f"The design {name} has {len(design.numbers)} of its {design.runs} runs, and decides nothing."


def _some(runs: list[str]) -> str:
    return ", ".join(runs) if len(runs) <= NAMED else f"{len(runs)} runs, from {runs[0]} to {runs[-1]}"


class _Search:
    def __init__(self, experiment: Experiment, inputs: Inputs) -> None:
        self.experiment, self.keys, self.entries = experiment, Keys(experiment, inputs), dict[str, dict[str, Any]]()
        manifest = experiment.config.archive / "manifest.json"
        if experiment.config.reuse and not experiment.config.rehearse and manifest.is_file():
            for name, entry in read_json(manifest).get("runs", {}).items():
                self.entries.setdefault(entry["key"], {})[name] = entry

    def is_here(self, run: Run) -> bool:
        with suppress(OSError):
            return Path(self.experiment.root, "models", run.id, RUN_KEY_FILE).read_text() == self.keys.of_run(run)
        return False

    def find(self, run: Run) -> Archived | str | None:
        """The archived run, or else what it lacks, or None if the archive has no such run."""
        experiment, lack = self.experiment, None
        read, is_scored = experiment.suites_read(run), run.id in experiment.scored
        for name, entry in self.entries.get(self.keys.of_run(run), {}).items():
            suites = [
                suite
                for suite in (experiment.suites_scored(run) if is_scored else ())
                if suite in entry["suites"]
                and entry["suites"][suite]
                in (self.keys.of_scores(run, suite, detailed=one) for one in (True, read.get(suite, False)))
            ]
            if lacking := sorted(read.keys() - suites) or ["any suite"] * (is_scored and not entry["scored"]):
                lack = f"the archive lacks their scores on {', '.join(lacking)}"
            else:
                return Archived(run=name, key=entry["key"], suites=suites)
        return lack


def _decide(experiment: Experiment, inputs: Inputs) -> Reuse:
    search, found, again = _Search(experiment, inputs), {}, {}
    candidates = [run for run in experiment.trained if search.entries and not search.is_here(run)]
    for run in candidates:
        family = {one.id: search.find(one) for one in experiment.runs_where(NeuralModel) if one.final == run}
        if all(isinstance(one, Archived) for one in family.values()):
            found[run] = family
        elif family[run.id]:
            again[run.id] = next((one for one in family.values() if isinstance(one, str)), "a snapshot is new")
    probed = (next(experiment.members(study)).run for study in experiment.studies.values() if study.probe)
    needed = [*probed, *(start for run in experiment.trained if run not in found for start in experiment.starts(run))]
    for run in needed:
        if found.pop(run, None):
            again[run.id] = "their weights are needed"
            needed += experiment.starts(run)

    pending, wanted = {}, experiment.config.design_runs
    for name in experiment.designs if wanted is not None else ():
        own = [run for run in experiment.trained if run.number and run.design == name]
        lacking = {run.number or 0 for run in own if run not in found and not search.is_here(run)}
        pending[name] = sorted(lacking - set(wanted or ()))
        if held := [run.id for run in own if run.number in pending[name] and run.id in again]:
            raise RearingError(
                f"design_runs leaves out {_some(held)}, and {again[held[0]]}. Add those runs, to train them again."
            )
    return Reuse(runs={k: v for family in found.values() for k, v in family.items()}, pending=pending, again=again)


def decide(experiment: Experiment, inputs: Inputs, *, is_main: bool) -> Reuse:
    """A cluster's job reads the Snakefile again later, when more is finished. It must see what the main process saw."""
    if not is_main and (decided := os.environ.get("REARING_REUSE")):
        return Reuse.model_validate(read_json(Path(decided)))
    reuse = _decide(experiment, inputs)
    os.environ["REARING_REUSE"] = str(scratch_file("reuse.json", reuse.model_dump_json()).absolute())
    return reuse
