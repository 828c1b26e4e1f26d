"""Check the config and prepare the jobs' environment, as the Snakefile is read."""

import os
import sys
from pathlib import Path
from typing import Any

from rearing.config.base import read_yaml
from rearing.config.models import CorpusModel, ImportedModel, PretrainedModel
from rearing.config.own_study import check_study
from rearing.config.references import mistake
from rearing.config.studies import Study
from rearing.config.suites import read_declaration
from rearing.errors import RearingError
from rearing.layout import PACKAGE, shipped
from rearing.sources.registry import find_sources
from rearing.workflow.experiment import Experiment
from rearing.workflow.rehearsal import Rehearsal


def start(config: Any) -> Experiment:
    try:
        experiment = Experiment.checked(config)
        if experiment.config.rehearse:
            rehearsal = Rehearsal(real := experiment)
            experiment = Experiment(rehearsal.config)
            experiment.real, experiment.stand_ins = real, rehearsal.stand_ins
        _check_files(experiment)
        for name, study in experiment.studies.items():
            if isinstance(study, Study):
                check_study(name, study, experiment.suite_files)
    except RearingError as error:
        print(f"Error: {error}", file=sys.stderr)
        raise SystemExit(1) from None
    compute = experiment.config.compute
    # Through the environment, because a change of params would retrain each model.
    os.environ.update(
        REARING_ALLOW_CPU=str(int(compute.allow_cpu)),
        REARING_COMPILE=str(int(compute.compile)),
        REARING_CHECKPOINT_MINUTES=str(compute.checkpoint_minutes),
        REARING_REHEARSAL=str(int(experiment.config.rehearse)),
        REARING_PACKAGE=str(PACKAGE),
        REARING_PINS=str(Path("envs/requirements.txt").absolute()),
        PATH=os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", "")]),
    )
    return experiment


def shipped_experiment(scale: str) -> Experiment:
    return Experiment(read_yaml(shipped() / "config.yaml") | {"scale": scale})


def banner(experiment: Experiment) -> str:
    config = experiment.config
    others = ", ".join(name for name in experiment.real.config.scales if name != config.scale)
    return (
        f"rearing: the {config.scale} scale ({config.scales[config.scale].label}), into {experiment.root}/.\n"
        f"Studies: {', '.join(experiment.studies)}.\n"
        f"For another scale ({others}), set `scale` in config.yaml or pass --config scale=NAME."
    )


def _check_files(experiment: Experiment) -> None:
    """Only those that this run reads: another scale's may be on another machine."""
    config = experiment.config
    needed: list[tuple[str, Path | str | None]] = []
    corpora = []
    for name in {run.model for run in experiment.runs.values()}:
        model = config.models[name]
        if isinstance(model, CorpusModel):
            corpora.append(model.corpus)
        elif isinstance(model, PretrainedModel):
            needed.append((f"models.{name}.folder", model.folder))
        elif isinstance(model, ImportedModel):
            needed += [(f"models.{name}.imported", file.path or file.source) for file in model.imported]
    for name in {experiment.lineage(corpus)[-1] for corpus in corpora}:
        texts = [*config.corpora[name].texts, *config.corpora[name].heldout_texts]
        needed += [(f"corpora.{name}.texts", text.path or text.source) for text in texts]
    for name, study in experiment.studies.items():
        if data := getattr(study, "human", None) or getattr(study, "ratings", None):
            needed.append((f"studies.{name}", data.path))
    if hierarchy := experiment.hierarchy:
        if hierarchy.models["encoder"] in config.leave_out:
            raise mistake("leave_out", "the hierarchy study needs its encoder. Leave the study out with `run`.")
        needed += [("hierarchy.treebank.paths", path) for path in hierarchy.treebank.paths]
        needed += [("hierarchy.treebank.sources", source) for source in hierarchy.treebank.sources]
    for name in experiment.suites:
        path = experiment.suite_files[name]
        declaration = read_declaration(path)[0] if path.exists() else None
        needed.append((f"suites.{name}", (declaration.table or declaration.source) if declaration else path))
    for key, origin in needed:
        if isinstance(origin, str):
            find_sources(origin)
        elif origin and not origin.exists() and str(origin) not in experiment.stand_ins:
            raise mistake(key, f"{origin} does not exist.")
