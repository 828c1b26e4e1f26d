"""Score tables, made small for an archive. Runs differ only in surprisals: the rest is held once."""

import hashlib
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from rearing.io.files import writing
from rearing.io.stored import CARD, Card, read_measurement, read_metadata, with_metadata, write_measurement
from rearing.scoring.job import BRIEF_STEPS_PER_BIT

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


def pack(table: Path, measurements: Path) -> None:
    """Store scores/RUN/SUITE.parquet as its differences from the first run with the same layout. Nothing is lost."""
    scores, facts = read_measurement(table), read_metadata(table)
    steps = scores.filter(like="surprisal").select_dtypes(float) * BRIEF_STEPS_PER_BIT
    assert (steps == steps.round()).all(axis=None)
    layout, predictions = scores.drop(columns=["model", *steps]), facts.pop("predictions")
    content = hashlib.sha256(
        pd.util.hash_pandas_object(layout).to_numpy().tobytes() + f"{facts['inputs']['suite']}{list(steps)}".encode()
    )
    if not (shared := measurements / LAYOUTS / f"{table.stem}.{content.hexdigest()[:16]}.parquet").exists():
        write_measurement(
            shared, layout.assign(**steps.astype("int32")), settings={}, inputs={}, predictions=predictions
        )
        compact(shared)
    facts |= {"layout": shared.name, "columns": list(scores), "differences_per_bit": BRIEF_STEPS_PER_BIT}
    differences = (steps - pd.read_parquet(shared, columns=list(steps))).astype("int32")
    # The sign goes into the lowest bit, so that a small difference has empty upper bytes.
    arrow = pa.Table.from_pandas(2 * differences.abs() - (differences < 0), preserve_index=False)
    target = measurements / PACKED / table.parent.name / table.name
    _write_small(arrow.cast(with_metadata(arrow.schema, facts)), target, by_byte=True)


def score_folder(measurements: Path, run: str) -> Path:
    return packed if (packed := measurements / PACKED / run).is_dir() else measurements / "scores" / run


def read_scores(table: Path, name: str | None = None) -> tuple[pd.DataFrame, Card]:
    """Packed or not, with its metadata. `name` replaces the run's."""
    scores, facts = read_measurement(table), read_metadata(table)
    if "layout" not in facts:
        return scores.assign(model=name) if name else scores, facts
    shared = table.parents[2] / LAYOUTS / facts.pop("layout")
    layout = read_measurement(shared)
    if per_bit := facts.pop("differences_per_bit", None):
        scores = (layout[list(scores)] + (scores + 1) // 2 * (1 - 2 * (scores % 2))) / per_bit
    else:  # Release 468e827 stored each run's own steps.
        scores = scores / facts.pop("steps_per_bit")
    scores = layout.assign(model=name or table.parent.name, **scores)
    return scores[facts.pop("columns")], facts | {"predictions": read_metadata(shared)["predictions"]}


def unpack_run(folder: Path, suites: list[str], out: Path, name: str) -> None:
    out.mkdir(parents=True, exist_ok=True)
    shutil.copyfile(folder / CARD, out / CARD)
    for suite in suites:
        scores, facts = read_scores(folder / f"{suite}.parquet", name)
        write_measurement(out / f"{suite}.parquet", scores, **facts)


def unpack(measurements: Path, out: Path, workers: int) -> None:
    """A copy of an archive's measurements, as a run has them."""
    shutil.copytree(measurements, out, ignore=shutil.ignore_patterns(PACKED, LAYOUTS), copy_function=shutil.copyfile)

    def unpack_whole(folder: Path) -> None:
        suites = [table.stem for table in folder.glob("*.parquet")]
        unpack_run(folder, suites, out / "scores" / folder.name, folder.name)

    with ThreadPoolExecutor(min(workers, 8)) as pool:  # Arrow does the work, outside Python's lock.
        list(pool.map(unpack_whole, measurements.glob(f"{PACKED}/*/")))
