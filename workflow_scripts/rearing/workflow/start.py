"""Check the config and prepare the jobs' environment, as the Snakefile is read."""

import os
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from rearing.errors import RearingError
from rearing.experiment.checks import check_contrasts_and_claims, check_files, check_studies
from rearing.experiment.clashes import changed_definitions, refuse_clashes
from rearing.experiment.experiment import Experiment
from rearing.experiment.loading import folder_definitions, inherited_keys, load_config
from rearing.experiment.references import check_references
from rearing.experiment.starts import ancestors
from rearing.layout import PACKAGE, shipped
from rearing.progress import log
from rearing.settings import merged, read_yaml
from rearing.study.folder import find_studies
from rearing.workflow.inputs import Inputs
from rearing.workflow.jobs import Records
from rearing.workflow.locks import unlock_after_a_kill
from rearing.workflow.orders import Orders
from rearing.workflow.rehearsal import Rehearsal, StandIn
from rearing.workflow.schedule import Schedule, schedule
from rearing.workflow.unused import adopt_runs

CONFIG = Path("config.yaml")


class Start(NamedTuple):
    experiment: Experiment
    real: Experiment  # in a rehearsal, the one that is rehearsed
    stand_ins: dict[str, StandIn]
    inherited: dict[str, list[str]]
    schedule: Schedule = Schedule()


@contextmanager
def stopping_on_a_mistake() -> Iterator[None]:
    """With its message alone. Snakemake would add a traceback."""
    try:
        yield
    except RearingError as error:
        log.error("Error: %s", error)
        raise SystemExit(1) from None


def _with_replacements(config: Any, changes: Any) -> Any:
    """Snakemake has merged each --configfile into config.yaml, and knows nothing of `replace`."""
    if not isinstance(config, dict) or not isinstance(changes, dict):
        return config
    if changes.get("replace") is True:
        return changes
    return {key: _with_replacements(value, changes.get(key)) for key, value in config.items()}


def prepare(config: Mapping[str, Any], changes: Mapping[str, Any] | None = None) -> Start:
    """`config` is as Snakemake has merged it, and `changes` is the part of it that the command line gave."""
    config, folders = _with_replacements(dict(config), dict(changes or {})), find_studies()
    refuse_clashes(read_yaml(CONFIG) if changes and CONFIG.exists() else config, folders)
    real = experiment = Experiment(load_config(config, folders))
    defined, named = folder_definitions(folders), {m for s in real.studies.values() for m in s.models_by_role.values()}
    named |= {parent for name in named for parent in ancestors(real.config, name)}
    check_references(real.config, unused=defined["models"].keys() - named - config.get("models", {}).keys())
    check_studies(real)
    stand_ins = {}
    if real.config.rehearse:
        rehearsal = Rehearsal(real)
        experiment, stand_ins = Experiment(rehearsal.config), rehearsal.stand_ins
    check_files(experiment, stand_ins)
    of_folders = defined | {"studies": {name: folder.settings for name, folder in folders.items()}}
    inherited = inherited_keys(merged(of_folders, config), changes or {})
    return Start(experiment, real, stand_ins, inherited)


def start(config: Mapping[str, Any], changes: Mapping[str, Any], files: Sequence[Path], *, is_main: bool) -> Start:
    """A cluster's job reads the Snakefile again, and is not the main process."""
    with stopping_on_a_mistake():
        for file in files if is_main else ():
            read_yaml(Path(file))  # Snakemake's own reading lets duplicate keys through, and reads 007 as 7.
        started = prepare(config, changes)
        if is_main:
            check_contrasts_and_claims(started.real)  # A rehearsal's own settings are none of the user's.
        orders = Orders(started.experiment, Inputs(started.experiment, started.stand_ins))
        if is_main:
            adopt_runs(orders)
        decided = schedule(orders, is_main=is_main)
        started = started._replace(experiment=decided.applied_to(started.experiment), schedule=decided)
        if is_main:
            for line in decided.announcement(started.experiment):
                log.info("%s", line)
            for loss in decided.losses():
                log.warning("%s", loss)
            if unlock_after_a_kill():
                print("Note: the last run in this folder was killed. This one goes on from there.", file=sys.stderr)
            for note in changed_definitions(changes, find_studies()):
                print(note, file=sys.stderr)
            Records(started.experiment.root).restore_dates()
            for entry, keys in started.inherited.items():
                note = f"Note: {entry} was already defined, and keeps its {', '.join(map(str, keys))}."
                print(note, "To start it afresh, add `replace: true` to it.", file=sys.stderr)
    compute = started.experiment.config.compute
    # Through the environment, because these change no result.
    os.environ.update(
        REARING_ALLOW_CPU=str(int(compute.allow_cpu)),
        REARING_COMPILE="" if compute.compile is None else str(int(compute.compile)),
        REARING_CHECKPOINT_MINUTES=str(compute.checkpoint_minutes),
        REARING_REHEARSAL=str(int(started.experiment.config.rehearse)),
        REARING_PACKAGE=str(PACKAGE),
        REARING_PINS=str(shipped() / "envs" / "requirements.txt"),
        PATH=os.pathsep.join([str(Path(sys.executable).parent), os.environ.get("PATH", "")]),
    )
    return started


def shipped_experiment(scale: str) -> Experiment:
    config = read_yaml(shipped() / "config.yaml") | {"scale": scale}
    return Experiment(load_config(config, find_studies(shipped() / "studies")))


def compared_config(started: Start, config: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any] | None:
    """The same studies, at the scale that `plan` compares this one with."""
    if not (scale := started.experiment.scale.compared_with) or started.experiment.config.rehearse:
        return None
    other = load_config(_with_replacements(dict(config), dict(changes)) | {"scale": scale})
    return Experiment(other.but(run=[name for name in started.experiment.studies if name in other.studies])).stored()


def banner(started: Start) -> str:
    experiment = started.experiment
    others = ", ".join(name for name in started.real.config.scales if name != experiment.config.scale)
    return (
        f"rearing: the {experiment.config.scale} scale ({experiment.scale.label}), into {experiment.root}/.\n"
        f"Studies: {', '.join(experiment.studies)}.\n"
        f"For another scale ({others}), set `scale` in config.yaml or pass --config scale=NAME."
    )
