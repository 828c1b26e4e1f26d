import numpy as np
import pandas as pd

from rearing.archive.packing import compact
from rearing.io.stored import read_measurement, read_metadata, write_measurement


def test_compacting_loses_nothing(tmp_path):
    half = pd.DataFrame({"item": map(str, range(50_000)), "surprisal": np.random.default_rng(0).random(50_000)})
    write_measurement(table := tmp_path / "mine.parquet", pd.concat([half, half]), settings={"bos": [0, 1]}, inputs={})
    scores, facts, size = read_measurement(table), read_metadata(table), table.stat().st_size
    compact(table)
    pd.testing.assert_frame_equal(read_measurement(table), scores, check_exact=True)
    assert read_metadata(table) == facts
    assert table.stat().st_size < 0.6 * size
