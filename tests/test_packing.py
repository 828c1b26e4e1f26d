import numpy as np
import pandas as pd
import pytest

from rearing.archive.packing import PACKED, can_pack, compact, pack, read_scores
from rearing.io.stored import read_measurement, read_metadata, write_measurement


def test_compacting_loses_nothing(tmp_path):
    half = pd.DataFrame({"item": map(str, range(50_000)), "surprisal": np.random.default_rng(0).random(50_000)})
    write_measurement(table := tmp_path / "mine.parquet", pd.concat([half, half]), settings={"bos": [0, 1]}, inputs={})
    scores, facts, size = read_measurement(table), read_metadata(table), table.stat().st_size
    compact(table)
    pd.testing.assert_frame_equal(read_measurement(table), scores, check_exact=True)
    assert read_metadata(table) == facts
    assert table.stat().st_size < 0.6 * size


@pytest.mark.parametrize(("brief", "steps"), [(True, 2**8), (False, 2**16)])
def test_packing_loses_nothing_and_stores_a_shared_prefix_once(tmp_path, brief, steps):
    random, sizes = np.random.default_rng(0), []
    layout = pd.DataFrame({"item": map(str, range(8000)), "region_number": 1, "n_tokens": random.integers(1, 3, 8000)})
    # The third run breaks the pattern of the first, which must cost room and nothing else.
    for run, distinct in enumerate((500, 500, 8000)):
        bits = np.resize(random.integers(-5 * steps, 40 * steps, distinct), 8000) / steps
        scores = layout.assign(model=f"run{run}", surprisal=bits, unigram_surprisal=bits[::-1])
        table = tmp_path / f"scores/run{run}/mine.parquet"
        write_measurement(table, scores, settings={"brief": brief}, inputs={"suite": "s"}, predictions={})
        assert can_pack(table)
        pack(table, tmp_path)
        found, facts = read_scores(packed := tmp_path / PACKED / f"run{run}/mine.parquet")
        pd.testing.assert_frame_equal(found, read_measurement(table), check_exact=True)
        assert facts == read_metadata(table)
        sizes.append(packed.stat().st_size)
    assert sizes[1] < sizes[2] / 3


@pytest.mark.parametrize("bits", [0.1, float("nan"), 1e6])
def test_scores_that_packing_would_change_stay_as_they_are(tmp_path, bits):
    write_measurement(
        tmp_path / "a.parquet", pd.DataFrame({"surprisal": [bits]}), settings={}, inputs={}, predictions={}
    )
    assert not can_pack(tmp_path / "a.parquet")
