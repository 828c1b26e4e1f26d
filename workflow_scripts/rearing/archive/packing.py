"""Score tables, made small for an archive. Runs differ only in surprisals: the rest is held once."""

import hashlib
import shutil
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from rearing.io.files import writing
from rearing.io.stored import CARD, Card, read_measurement, read_metadata, with_metadata, write_measurement
from rearing.migrate import unpacked_the_older_way
from rearing.scoring.job import BRIEF_STEPS_PER_BIT, STEPS_PER_BIT

PACKED, LAYOUTS = "packed_scores", "score_layouts"  # under measurements/


def _write_small(table: pa.Table, target: Path, *, by_byte: bool = False) -> None:
    """A column is one page, since a table's second half repeats much of its first, and pages are compressed apart."""
    options = {
        "compression": "zstd",
        "compression_level": 17,
        "data_page_size": 2**26,
        "max_rows_per_page": 2**20,
        "use_dictionary": False,
        "use_byte_stream_split": by_byte,
        "write_statistics": False,
        "store_schema": False,  # Arrow's own schema would repeat the metadata.
    }
    with writing(target) as draft, pq.ParquetWriter(draft, table.schema, **options) as writer:
        writer.write_table(table)
        writer.add_key_value_metadata(table.schema.metadata)


def compact(table: Path) -> None:
    """The same rows, columns and metadata, in fewer bytes."""
    _write_small(pq.read_table(table), table)


def is_brief(folder: Path) -> bool:
    """Tell whether all of a run's scores are coarse enough to be packed."""
    marks = [read_metadata(table)["settings"].get("brief") for table in folder.glob("*.parquet")]
    return bool(marks) and all(marks)


def _steps_per_bit(facts: Card) -> int:
    return BRIEF_STEPS_PER_BIT if facts["settings"].get("brief") else STEPS_PER_BIT


def _steps(scores: pd.DataFrame, facts: Card) -> pd.DataFrame:
    return scores.filter(like="surprisal").select_dtypes(float) * _steps_per_bit(facts)


def can_pack(table: Path) -> bool:
    """Tell whether each surprisal is a whole number of steps, as it is unless an early release wrote it."""
    steps = _steps(read_measurement(table), facts := read_metadata(table))
    return "predictions" in facts and bool(((steps == steps.round()) & (steps.abs() < 2**29)).all(axis=None))


class _Layout(NamedTuple):
    table: pa.Table
    predictions: Card
    # For each column of surprisals: the first run's steps, and each row's twin, which is the first row like it.
    # Sentences that start alike have the same surprisals there in every run, so a twin predicts a row exactly.
    steps: dict[str, np.ndarray]
    twins: dict[str, np.ndarray]


@lru_cache(maxsize=64)
def _read_layout(path: Path, _changed: int) -> _Layout:
    rows = read_measurement(path).rename_axis("row number").reset_index()
    alike = [name for name in ("region_number", "n_tokens", "n_characters") if name in rows]
    steps = {name: rows[name].to_numpy() for name in rows.filter(like="surprisal").select_dtypes("integer")}
    twins = {name: rows.groupby([name, *alike])["row number"].transform("first").to_numpy() for name in steps}
    return _Layout(pq.read_table(path), read_metadata(path)["predictions"], steps, twins)


def _layout(path: Path) -> _Layout:
    return _read_layout(path, path.stat().st_mtime_ns)


def _to_residuals(differences: np.ndarray, twins: np.ndarray) -> np.ndarray:
    """Put the rows that have an earlier twin last, as differences from it, which are mostly a run of zeros."""
    is_repeat = twins != np.arange(len(twins))
    residuals = np.concatenate([differences[~is_repeat], (differences - differences[twins])[is_repeat]])
    # The sign goes into the lowest bit, so that a small residual has empty upper bytes.
    return 2 * np.abs(residuals) - (residuals < 0)


def _from_residuals(residuals: np.ndarray, twins: np.ndarray) -> np.ndarray:
    is_repeat, differences = twins != np.arange(len(twins)), np.empty_like(residuals)
    differences[np.argsort(is_repeat, kind="stable")] = (residuals + 1) // 2 * (1 - 2 * (residuals % 2))
    return differences + differences[twins] * is_repeat


def pack(table: Path, measurements: Path) -> None:
    """Store scores/RUN/SUITE.parquet as its differences from the first run with the same layout. Nothing is lost."""
    scores, facts = read_measurement(table), read_metadata(table)
    steps, per_bit = _steps(scores, facts), _steps_per_bit(facts)
    assert (steps == steps.round()).all(axis=None)
    layout, predictions = scores.drop(columns=["model", *steps]), facts.pop("predictions")
    about = f"{facts['inputs']['suite']}{list(steps)}{per_bit}"
    content = hashlib.sha256(pd.util.hash_pandas_object(layout).to_numpy().tobytes() + about.encode())
    if not (shared := measurements / LAYOUTS / f"{table.stem}.{content.hexdigest()[:16]}.parquet").exists():
        write_measurement(
            shared, layout.assign(**steps.astype("int32")), settings={}, inputs={}, predictions=predictions
        )
        compact(shared)
    facts |= {"layout": shared.name, "columns": list(scores), "residuals_per_bit": per_bit}
    first = _layout(shared)
    differences = {name: steps[name].to_numpy("int64") - first.steps[name] for name in steps}
    arrow = pa.table({name: _to_residuals(differences[name], first.twins[name]) for name in steps})
    target = measurements / PACKED / table.parent.name / table.name
    _write_small(arrow.cast(with_metadata(arrow.schema, facts)), target, by_byte=True)


def score_folder(measurements: Path, run: str) -> Path:
    return packed if (packed := measurements / PACKED / run).is_dir() else measurements / "scores" / run


def _whole(table: Path, name: str | None) -> tuple[pa.Table, Card]:
    """This stays in Arrow, since an archive has thousands of tables, and pandas would take most of a review."""
    facts, stored = read_metadata(table), pq.ParquetFile(table).read(use_threads=False)
    if "layout" not in facts:
        columns, order = {column: stored[column] for column in stored.column_names}, stored.column_names
    else:
        layout = _layout(table.parents[2] / LAYOUTS / facts.pop("layout"))
        order, name = facts.pop("columns"), name or table.parent.name
        columns = {column: layout.table[column] for column in layout.table.column_names}
        for column in stored.column_names:
            values, first = stored[column].to_numpy(), layout.steps.get(column)
            if per_bit := facts.get("residuals_per_bit"):
                columns[column] = (first + _from_residuals(values, layout.twins[column])) / per_bit
            else:
                columns[column] = unpacked_the_older_way(values, first, facts)
        facts = {key: value for key, value in facts.items() if not key.endswith("_per_bit")}
        facts["predictions"] = layout.predictions
    if name:
        columns["model"] = pa.repeat(name, len(stored))
    return pa.table({column: columns[column] for column in order}), facts


def read_scores(table: Path, name: str | None = None) -> tuple[pd.DataFrame, Card]:
    """Packed or not, with its metadata. `name` replaces the run's."""
    scores, facts = _whole(table, name)
    return scores.to_pandas(), facts


def unpack_run(folder: Path, suites: list[str], out: Path, name: str) -> None:
    out.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(folder / CARD, out / CARD)
    for suite in suites:
        scores, facts = _whole(folder / f"{suite}.parquet", name)
        with writing(out / f"{suite}.parquet") as draft:
            schema, options = with_metadata(scores.schema, facts), {"use_dictionary": False, "write_statistics": False}
            pq.write_table(scores.cast(schema), draft, compression="zstd", compression_level=1, **options)


def unpack(measurements: Path, out: Path, workers: int) -> None:
    """A copy of an archive's measurements, as a run has them."""
    shutil.copytree(measurements, out, ignore=shutil.ignore_patterns(PACKED, LAYOUTS), copy_function=shutil.copyfile)

    def unpack_whole(folder: Path) -> None:
        suites = [table.stem for table in folder.glob("*.parquet")]
        unpack_run(folder, suites, out / "scores" / folder.name, folder.name)

    with ThreadPoolExecutor(min(workers, 8)) as pool:  # Arrow does the work, outside Python's lock.
        list(pool.map(unpack_whole, measurements.glob(f"{PACKED}/*/")))
