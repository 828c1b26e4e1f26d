"""Settings with no effect among those that choose the runs: scales, the runs of a design, and seeds."""

from collections.abc import Iterator, Mapping
from difflib import get_close_matches
from pathlib import Path

from rearing.errors import suggest
from rearing.experiment.config import Config
from rearing.experiment.experiment import Experiment
from rearing.experiment.ignored.finding import Ignored, if_given
from rearing.layout import is_shipped_study, shipped
from rearing.study.folder import StudyFolder

SHIPPED_SCALES = ("demo", "laptop", "lean", "paper")  # A config may lack them, and the shipped studies stay.


def _scales(experiment: Experiment, folders: Mapping[str, StudyFolder]) -> Iterator[Ignored]:
    config = experiment.config
    for name in experiment.scale.also_run:
        if name not in config.studies and not is_shipped_study(name):  # A shipped study may have been deleted.
            cause = f"no study of that name has models at this scale. {suggest(name, config.studies)}"
            in_checkout = shipped().resolve() == Path.cwd()  # where a deleted study leaves no trace
            yield Ignored(f"config.yaml: scales.{config.scale}.also_run: {name}", cause, in_checkout)
    for folder in (folder for name, folder in folders.items() if name in (config.run or folders)):
        for scale in (scale for scale in folder.scales if scale not in (*config.scales, *SHIPPED_SCALES)):
            # A name that is like no scale's may be that of a --configfile which is not given now.
            is_misspelt = get_close_matches(str(scale), config.scales.keys() - folder.scales.keys())
            cause = f"the config has no such scale. {suggest(scale, config.scales)}"
            yield Ignored(f"{folder.file}: scales.{scale}", cause, may_serve_elsewhere=not is_misspelt)


def _design_runs(experiment: Experiment) -> Iterator[Ignored]:
    config, most = experiment.config, max((design.runs for design in experiment.designs.values()), default=0)
    if not most:
        yield from if_given(config, ("design_runs", "effect"), "no study of this run has a design")
    elif beyond := [number for number in config.design_runs or () if number > most]:
        yield Ignored(f"design_runs: run {beyond[0]}", f"no design has more than {most}. Raise its `runs` first.")


def _with_their_own_seeds(config: Config) -> set[str | None]:
    """Name the models that some study trains outside a design or as a pilot, or that are continued."""
    names = {getattr(model, "start_from", None) for model in config.models.values()}
    for study in config.studies.values():
        design = config.designs.get(study.design or "")
        designed = (study.arms_of or study.models) if design and not design.pilot else ()
        names |= {name for role, name in study.models_by_role.items() if role not in designed}
    return names


def _seeds(experiment: Experiment, folders: Mapping[str, StudyFolder]) -> Iterator[Ignored]:
    seeded = _with_their_own_seeds(experiment.config)
    for study in (study for study in experiment.studies.values() if study.design):
        for name, model in experiment.aligned_models(study).items():
            tries_rates_at_its_seed = model.learning_rates and not model.seeds[1:]
            if name in seeded or model.seeds == [1] or tries_rates_at_its_seed:
                continue
            home = next((folder for folder in folders.values() if name in folder.definitions["models"]), None)
            yield Ignored(
                f"{home.file if home else 'config.yaml'}: models.{name}.seeds",
                "each run of a design has a seed of its own, from its `first_seed` on. Leave it out, or give the "
                "design `pilot: true`.",
                may_serve_elsewhere=not home or ("design" not in home.settings and len(home.scales) > 1),
            )


def find(experiment: Experiment, folders: Mapping[str, StudyFolder]) -> Iterator[Ignored]:
    yield from _scales(experiment, folders)
    yield from (found.under("config.yaml: ") for found in _design_runs(experiment))
    yield from _seeds(experiment, folders)
