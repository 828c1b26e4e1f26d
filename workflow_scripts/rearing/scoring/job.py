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
from rearing.scoring.token_model import TokenModel
from rearing.sources.hub import read_receipt
from rearing.sources.settings import PretrainedModel
from rearing.suites.suite import Suite

STEPS_PER_BIT = 2**16  # Digits past these are fp32's noise, and would be half of the file.
BRIEF_STEPS_PER_BIT = 2**8  # Two runs differ by a hundred times as much, and an archive holds many.
DETAILS = ["first_word_surprisal", "unigram_surprisal"]


def _rounded(table: pd.DataFrame, steps: int) -> pd.DataFrame:
    return table.assign(**((table.filter(like="surprisal").select_dtypes(float) * steps).round() / steps))


def _scored(name: str, model: TokenModel, folder: Path | None, layout: Layout, detailed: bool | None) -> pd.DataFrame:
    conventions = [False] if model.start_id is None else [False, True]
    model = model.for_suite(layout.suite.stride, leading_space=layout.suite.leading_space)
    conventions = conventions if detailed is None and "pll" not in model.card else [model.card["trained_with_bos"]]
    unigram = None if detailed is False else load_unigram(model, folder)
    table = pd.concat(
        [score_table(name, model, layout, bos=b, unigram=unigram) for b in conventions], ignore_index=True
    )
    table = table.drop(columns=DETAILS, errors="ignore") if detailed is False else table
    return _rounded(table, STEPS_PER_BIT if detailed is None else BRIEF_STEPS_PER_BIT)


def _conventions(model: TokenModel, suite: Suite) -> dict[str, object]:
    """Those that are not the usual ones."""
    stride = model.for_suite(suite.stride, leading_space=False).stride
    found = {"pll": model.card.get("pll"), "stride": stride, "leading_space": suite.leading_space}
    return {name: value for name, value in found.items() if value}


def score_model(
    name: str,
    model: Path,
    snapshot: int | None,
    suites: list[Path],
    code: str,
    gpus: int,
    cache: Path,
    out: Path,
    *,
    brief: dict[str, bool],
) -> None:
    """`model` is a trained model's folder or a fetched one's receipt. A folder among `suites` holds edited ones.

    On the suites in `brief`, such as all of a design's, the model is scored only as it was trained, and coarsely. Each
    value says whether that table gets the columns of `DETAILS`.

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
            in_detail = brief.get(path.stem)
            table = kept / f"{path.stem}.{digest(inputs, in_detail)}.parquet"
            if not table.exists():
                for stale in kept.glob(f"{path.stem}.*"):
                    stale.unlink()
                layout = Layout(Suite.load(path))
                log.info("scoring %s (%s sentences)", path.stem, f"{len(layout.texts):,}")
                scores = _scored(name, load(), settings.folder, layout, in_detail)
                conventions = scores["bos"].unique().tolist()
                write_measurement(
                    table,
                    scores,
                    settings={"bos": conventions, "whitespace_correction": False, "unit": "bits"}
                    | _conventions(load(), layout.suite)
                    | ({} if in_detail is None else {"brief": True}),
                    inputs=inputs,
                    predictions=layout.suite.predictions,
                    versions=versions("torch", "transformers", "tokenizers"),
                )
            shutil.copyfile(table, draft / f"{path.stem}.parquet")
