"""Derive tables, figures, claims and the paper from an archive's measurements. Nothing is trained or scored."""

import multiprocessing
import os
import shutil
from collections.abc import Iterable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from rearing.archive.packing import unpack
from rearing.experiment.experiment import Experiment
from rearing.experiment.loading import load_stored_config
from rearing.experiment.setups import paper_contents, study_setups
from rearing.io.files import remove
from rearing.progress import log
from rearing.report.analyse import analyse_study
from rearing.report.comparison import compare_with_published
from rearing.report.cross_table import CROSS_TABLE, cross_edits_and_measures
from rearing.report.ledger import collect_claims
from rearing.report.paper import write_paper
from rearing.report.plot import plot_study
from rearing.scoring.imported import import_scores
from rearing.sources.download import is_at_hand
from rearing.sources.registry import find_sources
from rearing.study.released import prepare_released
from rearing.study.responses import prepare_ratings
from rearing.study.setup import Setup
from rearing.suites.declaration import read_declaration
from rearing.suites.reader import build_suite

DERIVED = ("claims.csv", "numbers.json", "numbers.tex", "paper.pdf", "paper.html")
WITHOUT_OUTSIDE_FILES = ", without outside files"


def stored_experiment(run: Path) -> Experiment:
    return Experiment(load_stored_config(run / "config.json"))


def outside_files(experiment: Experiment) -> list[Path | str | None]:
    """What the analyses read that the archive may not hold: others' scores, and people's responses."""
    scores = [origin for run in experiment.runs.values() if run.imported for origin in experiment.imported(run).origins]
    return [
        *scores,
        *(one.path or one.source for study in experiment.studies.values() if (one := study.released)),
        *(human.path or human.source for study in experiment.studies.values() if (human := study.human_data)),
    ]


def outside_at_hand(experiment: Experiment) -> bool:
    """Without the network: in the mirror, among the downloads, or where the config says."""
    suites = [experiment.suites.files[name] for name in experiment.suites.analysed]
    if not all(path.exists() for path in suites):
        return False
    origins = [*outside_files(experiment), *(read_declaration(path)[0].source for path in suites)]
    # A study's own code may read a file's neighbours, so a collection counts as a whole.
    collections = {
        source.collection for origin in origins if isinstance(origin, str) for source in find_sources(origin)
    }
    return all(origin.exists() for origin in origins if isinstance(origin, Path)) and all(
        is_at_hand(source) for collection in collections for source in find_sources(f"{collection}/*")
    )


def _derive(setup: Setup, out: Path, draw: bool) -> str:
    analyse_study(setup, out)
    if draw:
        plot_study(setup, out / "analyses" / setup.name)
    return setup.name


def _bring_outside(experiment: Experiment, setups: dict[str, Setup], out: Path, pool: ProcessPoolExecutor) -> None:
    built = {out / "suites" / f"{name}.json": experiment.suites.files[name] for name in experiment.suites.analysed}
    jobs = [
        pool.submit(build_suite, target.stem, path, experiment.scale.items, target, target.with_suffix(".csv"))
        for target, path in built.items()
    ]
    for job in jobs:
        job.result()
    measurements = out / "measurements"
    for run in (run for run in experiment.runs.values() if run.imported):
        jobs.append(
            pool.submit(import_scores, run.id, experiment.imported(run), list(built), measurements / run.scores)
        )
    for name, setup in setups.items():
        if human := setup.study.human_data:
            target = measurements / setup.files["ratings"][name]
            jobs.append(pool.submit(prepare_ratings, human, experiment.suites.of_study(name), target))
        if released := setup.study.released:
            jobs.append(pool.submit(prepare_released, released, measurements / setup.files["released"][name]))
    for job in jobs:
        job.result()


def _lay_out(archive: Path, out: Path, workers: int) -> ProcessPoolExecutor:
    """Unpack the measurements into an empty `out`, and give the workers that will analyse them."""
    for part in ("measurements", "suites", "analyses", "tables", "figures", *DERIVED):
        remove(out / part)
    unpack(archive / "measurements", out / "measurements", workers)
    shutil.copyfile(archive / "config.json", out / "config.json")
    # One thread a worker, as in the workflow's own jobs.
    os.environ.update(dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1"))
    return ProcessPoolExecutor(min(workers, 8), multiprocessing.get_context("spawn"))


def _derive_all(setups: Iterable[Setup], out: Path, pool: ProcessPoolExecutor, *, draw: bool, note: str) -> None:
    # The largest go first, so that none is left to run alone at the end.
    by_size = sorted(setups, key=lambda setup: len(setup.members), reverse=True)
    for job in [pool.submit(_derive, setup, out, draw) for setup in by_size]:
        log.info("recomputed %s%s", job.result(), note)


def _collect(setups: Iterable[str], out: Path) -> None:
    collect_claims([out / "analyses" / name for name in setups], *(out / name for name in DERIVED[:3]))


def recompute_without_outside_files(archive: Path, out: Path, workers: int) -> None:
    """Give the tables that a reviewer without those files gets. A study that reads none keeps the archive's."""
    setups = study_setups(stored_experiment(archive))
    reading = [setup for setup in setups.values() if any(path.startswith("outside/") for path in setup.inputs)]
    with _lay_out(archive, out, workers) as pool:
        shutil.copytree(archive / "analyses", out / "analyses")
        _derive_all(reading, out, pool, draw=False, note=WITHOUT_OUTSIDE_FILES)
    _collect(setups, out)


def recompute(archive: Path, out: Path, workers: int, *, outside: bool) -> None:
    experiment = stored_experiment(archive)
    setups = study_setups(experiment)
    with _lay_out(archive, out, workers) as pool:
        if outside and outside_files(experiment):
            _bring_outside(experiment, setups, out, pool)
        _derive_all(setups.values(), out, pool, draw=True, note="" if outside else WITHOUT_OUTSIDE_FILES)
    _collect(setups, out)
    for name, studies in experiment.studies_by_design.items():
        files = (out / folder / f"design_{name}.{suffix}" for folder, suffix in CROSS_TABLE)
        cross_edits_and_measures([out / "analyses" / study for study in studies], *files)
    compare_with_published(setups, *(out / folder / f"published.{suffix}" for folder, suffix in CROSS_TABLE))
    write_paper(paper_contents(experiment, setups), out / "paper.pdf", out / "paper.html")
