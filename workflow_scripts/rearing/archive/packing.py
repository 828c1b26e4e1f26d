"""Score tables, made small for an archive. A design's runs differ only in surprisals: the rest is held once."""

import hashlib
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from rearing.io.files import writing
from rearing.io.stored import CARD, Card, read_measurement, read_metadata, with_metadata, write_measurement
from rearing.scoring.job import STEPS_PER_BIT_IN_A_DESIGN

PACKED, LAYOUTS = "packed_scores", "score_layouts"  # under measurements/


def _write_small(table: pa.Table, target: Path, *, by_byte: bool = False) -> None:
    """A column is one page, since a table's second half repeats much of its first, and pages are compressed apart."""
    with writing(target) as draft:
        pq.write_table(
            table,
            draft,
            compression="zstd",
            compression_level=17,
            data_page_size=2**26,
            max_rows_per_page=2**20,
            use_dictionary=False,
            use_byte_stream_split=by_byte,
            write_statistics=False,
        )


def compact(table: Path) -> None:
    """The same rows, columns and metadata, in fewer bytes."""
    _write_small(pq.read_table(table), table)


def pack(table: Path, measurements: Path) -> None:
    """`table` is scores/RUN/SUITE.parquet of a run. Nothing of it is lost."""
    scores, facts = read_measurement(table), read_metadata(table)
    steps = scores.filter(like="surprisal").select_dtypes(float) * STEPS_PER_BIT_IN_A_DESIGN
    assert (steps == steps.round()).all(axis=None)
    layout, predictions = scores.drop(columns=["model", *steps]), facts.pop("predictions")
    content = hashlib.sha256(
        pd.util.hash_pandas_object(layout).to_numpy().tobytes() + facts["inputs"]["suite"].encode()
    )
    if not (shared := measurements / LAYOUTS / f"{table.stem}.{content.hexdigest()[:16]}.parquet").exists():
        write_measurement(shared, layout, settings={}, inputs={}, predictions=predictions)
    facts |= {"layout": shared.name, "columns": list(scores), "steps_per_bit": STEPS_PER_BIT_IN_A_DESIGN}
    arrow = pa.Table.from_pandas(steps.astype("int32"), preserve_index=False)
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
    scores = read_measurement(shared).assign(model=name or table.parent.name, **scores / facts.pop("steps_per_bit"))
    return scores[facts.pop("columns")], facts | {"predictions": read_metadata(shared)["predictions"]}


def unpack_run(folder: Path, suites: list[str], out: Path) -> None:
    with writing(out, folder=True) as draft:
        shutil.copyfile(folder / CARD, draft / CARD)
        for suite in suites:
            scores, facts = read_scores(folder / f"{suite}.parquet", out.name)
            write_measurement(draft / f"{suite}.parquet", scores, **facts)


def unpack(measurements: Path, out: Path, workers: int) -> None:
    """A copy of an archive's measurements, as a run has them."""
    shutil.copytree(measurements, out, ignore=shutil.ignore_patterns(PACKED, LAYOUTS), copy_function=shutil.copyfile)

    def unpack_whole(folder: Path) -> None:
        unpack_run(folder, [table.stem for table in folder.glob("*.parquet")], out / "scores" / folder.name)

    with ThreadPoolExecutor(min(workers, 8)) as pool:  # Arrow does the work, outside Python's lock.
        list(pool.map(unpack_whole, measurements.glob(f"{PACKED}/*/")))
