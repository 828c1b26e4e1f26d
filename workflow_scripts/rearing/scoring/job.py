"""The scoring job: one model on many suites, with and without a start token."""

import shutil
from functools import cache as once
from pathlib import Path

import pandas as pd

from rearing.io.files import checksum, digest, read_json, sha256, writing
from rearing.io.stored import versions, write_card, write_measurement
from rearing.progress import log
from rearing.scoring.loading import load_model, load_unigram
from rearing.scoring.regions import Layout, score_table
from rearing.sources.hub import read_receipt
from rearing.sources.settings import PretrainedModel
from rearing.suites.suite import Suite

STEPS_PER_BIT = 2**16


def _rounded(table: pd.DataFrame) -> pd.DataFrame:
    """Digits past the fifth decimal are fp32's noise, and would be half of the file."""
    return table.assign(
        **((table.filter(like="surprisal").select_dtypes(float) * STEPS_PER_BIT).round() / STEPS_PER_BIT)
    )


def score_model(
    name: str, model: Path, snapshot: int | None, suites: list[Path], code: str, gpus: int, cache: Path, out: Path
) -> None:
    """`model` is a trained model's folder or a fetched one's receipt. A folder among `suites` holds edited ones.

    Snakemake deletes a job's outputs before it runs again, so finished tables also stay in `cache`. Only a suite
    that has changed is scored again.
    """
    if model.is_dir():
        folder = model / "snapshots" / str(snapshot) if snapshot else model
        settings, version = PretrainedModel(folder=folder), checksum(folder)
    elif cause := read_json(model).get("unavailable"):  # Only a rehearsal goes on without a model.
        write_card(out, {"unavailable": cause})
        return
    else:
        settings, version = read_receipt(model), digest(read_json(model))
    load = once(lambda: load_model(settings, gpus))
    kept = cache / digest(version, code)
    for stale in set(cache.glob("*")) - {kept}:
        shutil.rmtree(stale)
    if not (kept / "rearing.json").exists():
        write_card(kept, load().card)

    with writing(out, folder=True) as draft:
        shutil.copyfile(kept / "rearing.json", draft / "rearing.json")
        for path in (
            path for given in suites for path in (sorted(given.glob("*.json")) if given.is_dir() else [given])
        ):
            inputs = {"model": version, "suite": sha256(path)}
            table = kept / f"{path.stem}.{digest(inputs)}.parquet"
            if not table.exists():
                for stale in kept.glob(f"{path.stem}.*"):
                    stale.unlink()
                layout = Layout(Suite.load(path))
                log.info("scoring %s (%s sentences)", path.stem, f"{len(layout.texts):,}")
                unigram = load_unigram(load(), settings.folder)
                conventions = [False] if load().start_id is None else [False, True]
                tables = [score_table(name, load(), layout, bos=bos, unigram=unigram) for bos in conventions]
                write_measurement(
                    table,
                    _rounded(pd.concat(tables, ignore_index=True)),
                    settings={"bos": conventions, "whitespace_correction": False, "unit": "bits"},
                    inputs=inputs,
                    predictions=layout.suite.predictions,
                    versions=versions("torch", "transformers", "tokenizers"),
                )
            shutil.copyfile(table, draft / f"{path.stem}.parquet")
