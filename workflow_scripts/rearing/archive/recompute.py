"""Derive tables, figures, claims and the paper from an archive's measurements. Nothing is trained or scored."""

import multiprocessing
import os
import shutil
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from rearing.config.suites import read_declaration
from rearing.io.files import read_json, remove
from rearing.progress import log
from rearing.report.analyse import analyse_into
from rearing.report.ledger import collect_claims
from rearing.report.paper import write_paper
from rearing.report.plot import plot_study
from rearing.scoring.imported import import_scores
from rearing.sources.download import places
from rearing.sources.registry import find_sources
from rearing.studies.brief import Brief
from rearing.suites.ratings import prepare_ratings
from rearing.suites.reader import build_suite
from rearing.workflow.experiment import Experiment
from rearing.workflow.paths import Paths


def outside_files(experiment: Experiment) -> list[str]:
    """What the analyses read that the archive may not hold: others' scores, and people's responses."""
    paths = Paths(experiment)
    needed = [path for run in experiment.runs.values() if run.imported for path in paths.imported(run)]
    return needed + [
        path for name, brief in experiment.briefs.items() if "ratings" in brief.files for path in paths.ratings(name)
    ]


def outside_at_hand(experiment: Experiment) -> bool:
    """Without the network: in the mirror, among the downloads, or where the config says."""
    suites = [experiment.suite_files[name] for name in experiment.suites]
    if not all(path.exists() for path in suites):
        return False
    receipts = f"{experiment.root}/sources/"
    patterns = [source for path in suites if (source := read_declaration(path)[0].source)]
    for path in outside_files(experiment):
        if path.startswith(receipts):
            patterns.append(f"{Path(path).stem}/*")
        elif not Path(path).exists():
            return False
    return all(
        any(place.exists() for place in places(source)) for pattern in patterns for source in find_sources(pattern)
    )


def _derive(brief: Brief, out: Path, draw: bool) -> str:
    analyse_into(brief, out / "measurements", out)
    if draw:
        plot_study(brief.kind, out / "analyses" / brief.name)
    return brief.name


def _bring_outside(experiment: Experiment, out: Path, pool: ProcessPoolExecutor) -> None:
    built = {name: out / "suites" / f"{name}.json" for name in experiment.suites}
    items = experiment.config.scales[experiment.config.scale].items
    jobs = [
        pool.submit(build_suite, name, experiment.suite_files[name], items, path, path.with_suffix(".csv"))
        for name, path in built.items()
    ]
    for job in jobs:
        job.result()
    measurements = out / "measurements"
    for run in (run for run in experiment.runs.values() if run.imported):
        jobs.append(
            pool.submit(
                import_scores, run.id, experiment.imported(run), list(built.values()), measurements / run.scores
            )
        )
    for name, brief in experiment.briefs.items():
        for path in brief.files.get("ratings", {}).values():
            suites = [built[suite] for suite in experiment.studies[name].suite_names]
            jobs.append(pool.submit(prepare_ratings, brief.kind, brief.settings, suites, measurements / path))
    for job in jobs:
        job.result()


def recompute(archive: Path, out: Path, workers: int, *, outside: bool, draw: bool = True) -> None:
    experiment = Experiment(read_json(archive / "config.json"))
    for part in (
        "measurements",
        "suites",
        "analyses",
        "tables",
        "figures",
        "claims.csv",
        "numbers.json",
        "paper.pdf",
        "paper.html",
    ):
        remove(out / part)
    shutil.copytree(archive / "measurements", out / "measurements", copy_function=shutil.copyfile)
    shutil.copyfile(archive / "config.json", out / "config.json")
    # One thread a worker, as in the workflow's own jobs.
    os.environ.update(dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1"))
    with ProcessPoolExecutor(min(workers, 8), multiprocessing.get_context("spawn")) as pool:
        if outside and outside_files(experiment):
            _bring_outside(experiment, out, pool)
        for job in [pool.submit(_derive, brief, out, draw) for brief in experiment.briefs.values()]:
            log.info("recomputed %s%s", job.result(), "" if outside else ", without outside files")
    collect_claims([out / "analyses" / name for name in experiment.briefs], out / "claims.csv", out / "numbers.json")
    if draw:
        write_paper(out / "config.json", out / "paper.pdf", out / "paper.html")
