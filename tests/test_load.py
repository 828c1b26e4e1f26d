import io
import subprocess
import sys
import tarfile

import pandas as pd
import pytest

import rearing
from helpers import ROOT, run
from rearing.errors import RearingError
from rearing.io.stored import write_card, write_measurement

ARCHIVE = ROOT / "results/archive"


def test_the_start_token_filter_halves_a_models_rows():
    results = rearing.load(ARCHIVE)
    both, one = (results.scores("gpt2", "passives", bos=bos) for bos in (None, True))
    stored = pd.read_parquet(ARCHIVE / "measurements/scores/gpt2/passives.parquet")
    assert (len(both), 2 * len(one), set(one["bos"])) == (len(stored), len(stored), {True})
    assert one["surprisal"].sum() == stored.query("bos")["surprisal"].sum()


def test_by_default_each_region_comes_once_as_its_model_was_trained(tmp_path):
    for model, trained in (("with", True), ("without", False)):
        write_card(folder := tmp_path / "measurements/scores" / model, {"trained_with_bos": trained})
        rows = pd.DataFrame({"model": model, "item": ["1", "2"] * 2, "bos": [False, False, True, True]})
        write_measurement(folder / "s.parquet", rows.assign(surprisal=[1.0, 2.0, 10.0, 20.0]), settings={}, inputs={})

    def sums(**chosen):
        return rearing.load(tmp_path).scores(**chosen).groupby("model")["surprisal"].sum().to_dict()

    assert sums() == sums(bos="trained") == {"with": 30, "without": 3}
    assert (sums(bos=True), sums(bos=False)) == ({"with": 30, "without": 30}, {"with": 3, "without": 3})
    assert sums(bos=None) == {"with": 33, "without": 33}


def test_it_imports_no_torch():
    code = "r = rearing.load('results/archive'); r.claims, r.scores('gpt2'), r.table('aann_effects')"
    assert run(ROOT, sys.executable, "-c", f"import rearing, sys; {code}; print('torch' in sys.modules)") == "False\n"


def test_a_wrong_name_is_refused_with_the_right_ones():
    with pytest.raises(RearingError, match="aann_effects"):
        rearing.load(ARCHIVE).table("aann_efects")
    with pytest.raises(RearingError, match="results/archive"):
        rearing.load(ROOT / "results")


@pytest.mark.long
def test_the_first_releases_archive_opens_whole(tmp_path):
    done = subprocess.run(["git", "-C", ROOT, "archive", "b59f5f5", "results/archive"], capture_output=True)
    if done.returncode:
        pytest.skip("this copy of the project lacks the history of b59f5f5")
    with tarfile.open(fileobj=io.BytesIO(done.stdout)) as packed:
        packed.extractall(tmp_path, filter="data")
    results = rearing.load(folder := tmp_path / "results/archive")
    stored = [pd.read_parquet(file, columns=["surprisal"]) for file in folder.glob("measurements/scores/*/*.parquet")]
    assert len(results.scores(bos=None)) == sum(map(len, stored))
    assert set(results.scores().groupby("model")["bos"].nunique()) == {1}
    assert list(results.claims["verdict"]) == list(pd.read_csv(folder / "claims.csv")["verdict"])
    assert results.table("aann_effects").equals(pd.read_parquet(folder / "analyses/aann/effects.parquet"))
