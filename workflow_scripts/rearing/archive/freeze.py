"""`snakemake archive` and `snakemake rearchive`."""

import shutil
import tempfile
from pathlib import Path

from rearing.archive.bundle import write_bundle
from rearing.archive.compare import outside_rows, read_results
from rearing.archive.losses import losses, permit_losses
from rearing.archive.manifest import MANIFEST, checksums, provenance, software, verified_manifest
from rearing.archive.merge import with_earlier_studies
from rearing.archive.packing import PACKED, can_pack, compact, is_brief, pack, score_folder
from rearing.archive.recompute import (
    DERIVED,
    outside_files,
    recompute,
    recompute_without_outside_files,
    stored_experiment,
)
from rearing.archive.store import run_entries
from rearing.errors import RearingError
from rearing.experiment.experiment import Experiment
from rearing.experiment.setups import study_setups
from rearing.io.files import files_under, read_json, write_json, write_text, writing
from rearing.io.stored import CARD, Card, in_rehearsal, stamp
from rearing.migrate import with_current_keys
from rearing.progress import log

GIT_ATTRIBUTES = "# The manifest has checksums, so git must change no line end.\n* -text\n"


def _copy(origin: Path, parts: list[str], target: Path) -> None:
    for file in (file for part in parts for file in files_under(origin / part)):
        copy = target / file.relative_to(origin)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, copy)


def _measurements(experiment: Experiment) -> set[str]:
    """All that are the project's own. To keep the archive small, an arm or snapshot brings only its studies' suites."""
    paths: set[str] = set()
    for setup in study_setups(experiment).values():
        paths.update(path for some in setup.files.values() for path in some.values())
        read = [*setup.suites.values(), *setup.samples.values()]
        for run in (one.run for one in (*setup.members, *setup.references) if one.run.scores in setup.inputs):
            partial = run.edit or run.snapshot
            names = [CARD, *(f"{suite}.parquet" for suite in read)] if partial else [""]
            paths.update(f"{run.scores}/{name}" for name in names)
    return {path for path in paths if not path.startswith("outside/")}


def _with_earlier_suites(entries: dict[str, Card], earlier: dict[str, Card], measurements: Path) -> dict[str, Card]:
    """A run that a kept study shares still has its scores on that study's suites."""
    for name in (name for name in entries.keys() & earlier.keys() if entries[name]["key"] == earlier[name]["key"]):
        held = {table.stem for table in score_folder(measurements, name).glob("*.parquet")}
        kept = {suite: key for suite, key in earlier[name]["suites"].items() if suite in held}
        entries[name]["suites"] = kept | entries[name]["suites"]
    return earlier | entries


def _pack_arms_and_snapshots(experiment: Experiment, measurements: Path, as_in: Path | None) -> None:
    """They are many, and much alike. With `as_in`, pack only those that were packed there."""
    runs = (run for run in experiment.runs.values() if run.edit or run.snapshot)
    # A network goes first, since an n-gram model gives one surprisal to rows that are no twins.
    for folder in (measurements / run.scores for run in sorted(runs, key=lambda run: run.seed is None)):
        tables = sorted(folder.glob("*.parquet"))
        if tables and all(map(can_pack, tables)) and (not as_in or (as_in / PACKED / folder.name).is_dir()):
            _pack_run(folder, measurements)
            shutil.rmtree(folder)


def _pack_run(folder: Path, measurements: Path) -> None:
    _copy(folder, [CARD], measurements / PACKED / folder.name)
    for table in sorted(folder.glob("*.parquet")):
        pack(table, measurements)


def _freeze(
    run: Path,
    archive: Path,
    facts: Card,
    workers: int,
    keys: dict[str, Card] | None = None,
    before: Card | None = None,
    *,
    may_drop: bool = False,
) -> None:
    """`keys` describes the runs, and `before` those that the archive held."""
    experiment = stored_experiment(run)
    packed = [
        one.scores for one in experiment.runs.values() if one.design or is_brief(run / "measurements" / one.scores)
    ]
    # An older archive may lack a model's scores on a suite that has changed since.
    plain = (path for path in _measurements(experiment) if "/".join(path.split("/")[:2]) not in packed)
    parts = [
        *(f"measurements/{path}" for path in plain if (run / "measurements" / path).exists()),
        *(f"analyses/{name}" for name in study_setups(experiment)),
    ]
    with writing(archive, folder=True) as draft, tempfile.TemporaryDirectory() as scratch:
        (measurements := draft / "measurements").mkdir()
        _copy(run, [*parts, "config.json", *DERIVED], draft)
        _pack_arms_and_snapshots(experiment, measurements, None if keys is not None else archive / "measurements")
        if keys is not None:  # A rearchive has none, and keeps these tables' checksums.
            for table in (*measurements.glob("scores/*/*.parquet"), *measurements.glob("curves/*.parquet")):
                compact(table)
        for table in draft.glob("analyses/*/*.parquet"):
            compact(table)
        for path in packed:
            _pack_run(run / "measurements" / path, measurements)
        earlier = {name: entry for name, entry in facts.get("runs", {}).items() if name in experiment.runs}
        facts = facts | {"runs": _with_earlier_suites(run_entries(measurements, keys or {}), earlier, measurements)}
        if keys is not None and (archive / MANIFEST).exists():
            permit_losses(archive, losses(archive, before or {}, draft, facts["runs"]), asked=may_drop)
        write_text(draft / ".gitattributes", GIT_ATTRIBUTES)
        resting_outside = {}
        if outside_files(experiment):  # Which rows a reviewer without those files cannot recheck is found by trying.
            recompute_without_outside_files(draft, Path(scratch), workers)
            resting_outside = dict(outside_rows(read_results(draft), read_results(Path(scratch))))
        write_json(draft / MANIFEST, stamp({**facts, "files": checksums(draft), "outside_rows": resting_outside}))
    log.info("%s holds %.1f MB", archive, sum(file.stat().st_size for file in files_under(archive)) / 1e6)


def _with_earlier_facts(facts: Card, before: Card, kept: list[str]) -> Card:
    """Each study that is kept keeps the commit and the machine that froze it."""
    origins = before.get("kept_studies", {})
    last = {key: before[key] for key in ("frozen_with", "hardware")}
    joined = {key: before[key] | facts[key] for key in ("model_revisions", "seeds", "seconds")}
    return before | facts | joined | {"kept_studies": {name: origins.get(name, last) for name in kept}}


def write_archive(
    run: Path,
    archive: Path,
    keys: dict[str, Card],
    former_keys: dict[str, str],
    reuse: bool,
    drop_runs: bool,
    workers: int,
) -> None:
    """`keys` are those of the run's networks and of their suites."""
    if in_rehearsal() or (experiment := stored_experiment(run)).config.rehearse:
        raise RearingError(f"{run} is a rehearsal, whose numbers mean nothing. It cannot be archived.")
    if archive.exists():
        if not archive.is_dir() or (any(archive.iterdir()) and not (archive / MANIFEST).exists()):
            raise RearingError(f"{archive} holds something other than an archive. Set `archive` to a new folder.")
        if (archive / MANIFEST).exists() and (
            scale := read_json(archive / MANIFEST)["scale"]
        ) != experiment.config.scale:
            raise RearingError(
                f"{archive} holds a run at the {scale} scale. Pass --config archive=FOLDER, or delete it to replace it."
            )
    before = read_json(archive / MANIFEST) if (archive / MANIFEST).exists() else {}
    facts, may_drop = provenance(run, experiment), drop_runs or not reuse
    held = with_current_keys(before.get("runs", {}), former_keys)
    trained = set() if may_drop else set(held)
    with tempfile.TemporaryDirectory() as scratch:
        both, derived = Path(scratch, "both"), Path(scratch, "derived")
        if reuse and before and (kept := with_earlier_studies(run, archive, experiment, trained, both, workers)):
            log.info("the archive keeps %s, which this run left out", ", ".join(kept))
            verified_manifest(archive, "measurements/")
            recompute(both, derived, workers, outside=True)
            _freeze(
                derived,
                archive,
                _with_earlier_facts(facts, before | {"runs": held}, kept),
                workers,
                keys,
                held,
                may_drop=may_drop,
            )
        else:
            _freeze(run, archive, facts, workers, keys, held, may_drop=may_drop)
    write_bundle(run, archive, experiment)


def refresh_archive(archive: Path, workers: int) -> None:
    """The measurements must be as they were frozen. All that is derived from them is replaced."""
    verified_manifest(archive, "config.json")
    manifest = verified_manifest(archive, "measurements/")
    with tempfile.TemporaryDirectory() as scratch:
        recompute(archive, Path(scratch), workers, outside=True)
        _freeze(Path(scratch), archive, manifest | {"refreshed_with": software()}, workers)
