"""The sixth study: its filters on BLiMP, and its reanalysis against the authors' own differences."""

import pandas as pd
import pytest
from scipy.stats import binom

from benchmarks.filters import AT_LEAST, caught, filters
from helpers import ROOT, experiment_of
from rearing.corpus.readers import read_sentences
from rearing.corpus.settings import Text
from rearing.corpus.stand_ins import write_stand_in
from rearing.errors import RearingError
from rearing.experiment.setups import study_setups
from rearing.report.analyse import analyse
from rearing.study.data import Measurements
from rearing.study.released import prepare_released


def test_it_has_no_python_and_is_off_by_default():
    assert not list((ROOT / "studies/fict").rglob("*.py"))
    assert "fict" not in experiment_of(scale="paper").studies
    assert len(experiment_of(scale="paper", run=["fict"]).trained) == 17 * (5 + 3)


@pytest.mark.long
def test_each_filter_catches_its_paradigms(parser, mirror):
    """On each fifth sentence. `benchmarks/run filters` holds all of them to the same shares."""
    found = pd.DataFrame([(edit, len(missed), count) for edit, _, missed, count in caught(parser, every=5)])
    assert len(found) == 31
    for edit, missed, count in found.groupby(0).sum().itertuples():
        assert missed <= binom.ppf(0.99, count, 1 - AT_LEAST[edit]), edit


def test_each_filter_finds_something_in_a_rehearsal(parser, tmp_path):
    write_stand_in("any.txt", "auto", 12_000, tmp_path / "any.txt")
    sentences = list(parser(read_sentences(Text(path=tmp_path / "any.txt"))))
    assert [edit for edit, detect in filters().items() if not any(map(detect, sentences))] == []


@pytest.fixture
def setup():
    return study_setups(experiment_of(run=["fict"]))["fict"]


def test_the_reanalysis_gives_the_authors_differences(setup, mirror, tmp_path):
    prepare_released(setup.study.released, tmp_path / setup.files["released"]["fict"])
    tables, numbers, _ = analyse(Measurements(tmp_path, setup))
    theirs = pd.read_csv(mirror / "fict/tidy_results.csv").query("corpus != 'full'")
    for (arch, targeted), change in (
        theirs.groupby(["arch", "filter_target"])["blimp_delta_all_seed_avg"].mean().items()
    ):
        test = "loss on targets" if targeted else "loss elsewhere"
        assert numbers[f"fict.their_{arch}.accuracy {test}"] == pytest.approx(-change, abs=1e-9)
    ours = tables["targets"].query("model.str.endswith('LSTM')").set_index(["edit", "level"])
    for (corpus, paradigm), rows in theirs.query("arch == 'lstm'").groupby(["corpus", "blimp_benchmark"]):
        found = ours.loc[f"fict-{corpus}", paradigm]
        assert found["estimate"] == pytest.approx(rows["blimp_delta_all_seed_avg"].mean(), abs=1e-9)
        assert found["targeted"] == rows["filter_target"].all()


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (["full,lstm,0,a,0.5", "full,lstm,0,a,0.6"], "row 3: their_lstm already has a value"),
        (["full,lstm,0,a,"], "row 2: blimp_acc is empty"),
        (["ful,lstm,0,a,0.5", "ful,transformer,0,a,0.5"], "has no 'fict-full'"),
        (["full,transformer,0,a,0.5", "full,transformer,0,b,0.5", "x,transformer,0,a,0.5"], "a value at each level"),
    ],
)
def test_a_released_table_with_a_hole_is_refused(setup, tmp_path, rows, message):
    (tmp_path / "theirs.csv").write_text("\n".join(["corpus,arch,seed,blimp_benchmark,blimp_acc", *rows]))
    with pytest.raises(RearingError, match=f"theirs.csv.*{message}"):
        prepare_released(setup.study.released.but(path=tmp_path / "theirs.csv", source=None), tmp_path / "out.parquet")
