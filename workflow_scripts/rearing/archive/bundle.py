"""One file for deposit: code, pins, archive, weights, tokenizers and edit audits. And a check of its weights."""

import random
import tempfile
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np

from rearing.archive.packing import read_scores, score_folder
from rearing.errors import RearingError
from rearing.experiment.experiment import Experiment
from rearing.io.files import files_under, writing
from rearing.io.stored import CARD
from rearing.layout import PACKAGE, PARTS, shipped
from rearing.progress import log
from rearing.scoring.job import BRIEF_STEPS_PER_BIT
from rearing.sources.archives import open_archive
from rearing.sources.settings import PretrainedModel
from rearing.suites.declaration import read_declaration
from rearing.suites.reader import read_suite

BESIDE_THE_WORKFLOW = ("README.md", "LICENSE", "CITATION.cff", "pyproject.toml", "run", "check", "docs")
SAMPLED_MODELS, SAMPLED_SENTENCES = 3, 100
AGREEMENT_BITS = 1e-3


def write_bundle(run: Path, archive: Path, experiment: Experiment) -> None:
    """N-gram tables are left out: they are large, and follow exactly from the corpus."""
    folders = {
        **{part: Path(part) for part in (*PARTS, *BESIDE_THE_WORKFLOW)},
        **{part: shipped() / part for part in ("rules", "envs", "resources/constructions.py", "resources/captions")},
        "workflow_scripts/rearing": PACKAGE,
        "results/archive": archive,
        "tokenizers": run / "tokenizers",
        "audits": run / "audits",
        **{f"models/{trained.id}": run / "models" / trained.id for trained in experiment.trained},
    }
    target = run / "bundle.zip"
    with (
        writing(target) as draft,
        zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, compresslevel=1, strict_timestamps=False) as bundle,
    ):
        present = ((name, origin) for name, origin in folders.items() if origin.exists())
        files = {
            Path(name) / file.relative_to(origin): file for name, origin in present for file in files_under(origin)
        }
        for place, file in files.items():
            if "__pycache__" not in file.parts:
                bundle.write(file, place)
    log.info("%s holds %.1f MB", target, target.stat().st_size / 1e6)


def rescore_sample(bundle: Path, archive: Path, experiment: Experiment) -> str:
    """Score a seeded sample again from the bundle's weights, and compare it with the archive."""
    from rearing.scoring.loading import load_model
    from rearing.scoring.regions import Layout, score_table

    draw = random.Random(0)
    files = experiment.suites.files
    suites = [name for name, path in files.items() if path.exists() and not read_declaration(path)[0].source]
    folders = {run: score_folder(archive / "measurements", run.id) for run in experiment.trained}
    archived = {run: [name for name in suites if (folders[run] / f"{name}.parquet").exists()] for run in folders}
    if not (runs := [run for run, names in archived.items() if names]):
        raise RearingError("The archive has no trained network, or no suite that is at hand, to score again.")
    worst, regions = 0.0, 0
    with open_archive(bundle) as opened, tempfile.TemporaryDirectory() as scratch:
        # A run that was reused from an earlier archive has its weights in that one's bundle.
        runs = [run for run in runs if f"models/{run.id}/{CARD}" in opened.namelist()] or runs
        for run in (sample := draw.sample(runs, min(SAMPLED_MODELS, len(runs)))):
            if not (members := [name for name in opened.namelist() if name.startswith(f"models/{run.id}/")]):
                raise RearingError(f"{bundle} has no weights for {run.id}. Is it this archive's bundle?")
            opened.extractall(scratch, members)
            name = draw.choice(archived[run])
            stored = read_scores(folders[run] / f"{name}.parquet")[0]
            stored = stored[stored["bos"] == (bos := bool(stored["bos"].max()))]
            items = set(stored["item"])
            suite = read_suite(files[name], name)
            sentences = [sentence for sentence in suite.sentences if sentence.item in items]
            layout = Layout(replace(suite, sentences=draw.sample(sentences, min(SAMPLED_SENTENCES, len(sentences)))))
            model = load_model(PretrainedModel(folder=Path(scratch, "models", run.id)))
            found = score_table(
                run.id, model.for_suite(suite.stride, leading_space=suite.leading_space), layout, bos=bos
            )
            both = found.merge(stored, "left", ["item", "condition", "region_number"])
            gap = float(np.abs(both["surprisal_x"] - both["surprisal_y"]).max(skipna=False))
            if not gap <= AGREEMENT_BITS + (name in experiment.brief_suites(run)) / BRIEF_STEPS_PER_BIT / 2:
                raise RearingError(
                    f"The weights of {run.id} in {bundle} differ from the archive on {name} by {gap:.3g} bits."
                )
            worst, regions = max(worst, gap), regions + len(both)
    return f"{regions:,} regions of {len(sample)} networks agree, to {worst:.1g} bits"
