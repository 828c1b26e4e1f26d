"""An archive keeps the studies that a later run leaves out, so that it can grow one study at a time."""

import shutil
from pathlib import Path
from typing import Any

from rearing.archive.packing import unpack
from rearing.errors import RearingError
from rearing.experiment.config import Config
from rearing.experiment.experiment import Experiment
from rearing.experiment.loading import SECTIONS, in_order, load_stored_config
from rearing.experiment.setups import study_setups
from rearing.io.files import files_under, remove, write_json
from rearing.io.stored import CARD, read_card, read_metadata
from rearing.progress import log


def _rests_on(experiment: Experiment, name: str) -> list[Any]:
    """All of the config that decides a study's measurements."""
    config, study = experiment.config, experiment.studies[name]
    runs = experiment.runs_behind(study)
    # The runs say which seeds count: a design's do not come from its model's.
    models = [config.models[run.model].but(label="").model_dump(exclude={"seeds"}) for run in runs]
    edits = [*study.edits, *(experiment.designs[study.design].names if study.design else ())]
    edits += filter(None, map(experiment.edit_of, runs))
    return [
        (runs, models, config.parser, experiment.scale.items, experiment.suites.names[name]),
        [config.corpora[corpus].but(label="", shards=2, about_words=None) for corpus in experiment.corpora(study)],
        [config.tokenizers.get(model.get("tokenizer", "")) for model in models],
        [config.architectures.get(model.get("architecture", "")) for model in models],
        [experiment.recipe(run).but(micro_batch=None) for run in runs if run in experiment.trained],
        [(config.edits[edit].unnamed, experiment.detectors(config.edits[edit].detectors)) for edit in edits],
    ]


def _joined(old: Config, new: Config, kept: list[str]) -> Experiment:
    sections = {section: getattr(old, section) | getattr(new, section) for section in (*SECTIONS, "suites")}
    studies = in_order({name: old.studies[name] for name in kept} | new.studies)
    return Experiment(new.but(**sections, studies=studies, run=list(studies)))


def _scores_agree(old: Experiment, name: str, before: Path, now: Path) -> bool:
    """A run that is in both must be the same training, or else be scored afresh on the very same sentences."""
    for run in (member.run for member in old.members(old.studies[name]) if not member.run.imported):
        if not (now / run.scores).exists() or not (before / run.scores).exists():
            continue
        same = read_card(before / run.scores) == read_card(now / run.scores)
        for suite in old.suites.names[name].values():
            earlier, later = (root / run.scores / f"{suite}.parquet" for root in (before, now))
            if earlier.exists() and not (
                read_metadata(earlier)["inputs"]["suite"] == read_metadata(later)["inputs"]["suite"]
                if later.exists()
                else same
            ):
                return False
    return True


def with_earlier_studies(
    run: Path, archive: Path, new: Experiment, trained: set[str], out: Path, workers: int
) -> list[str]:
    """Lay both out in `out`, as one run's config and measurements. Gives the studies that are kept.

    `trained` are the runs that the archive could save from being trained again, and so must not lose by accident.
    """
    old = Experiment(load_stored_config(archive / "config.json", only_at_hand=True))
    if not (others := [name for name in old.studies if name not in new.studies]):
        return []
    unpack(archive / "measurements", merged := out / "measurements", workers)
    joined, kept = _joined(old.config, new.config, others), []
    for name in others:
        if _rests_on(old, name) == _rests_on(joined, name) and _scores_agree(old, name, merged, run / "measurements"):
            kept.append(name)
        elif trained & {one.id for one in old.runs_behind(old.studies[name])}:
            raise RearingError(
                f"{archive} holds the study {name}, which shares models, edits or a design with this run, and those "
                f"have changed or grown. Add {name} to `run`, or pass --config drop_runs=true to drop it."
            )
        else:
            log.warning("The archive cannot keep the study %s, since what it rests on has changed.", name)
    for one in new.runs.values():
        earlier, later = (root / one.scores for root in (merged, run / "measurements"))
        if (earlier / CARD).exists() and (later / CARD).exists() and read_card(earlier) != read_card(later):
            remove(earlier)
    for path in {path for setup in study_setups(new).values() for path in setup.inputs} if kept else ():
        for file in filter(Path.exists, files_under(run / "measurements" / path)):
            (copy := merged / file.relative_to(run / "measurements")).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(file, copy)
    write_json(out / "config.json", _joined(old.config, new.config, kept).stored())
    return kept
