"""The competence report: what is scored for it, and its numbers against the stored surprisals."""

import json
import math
import random

import numpy as np
import pandas as pd
import pytest

import rearing
import small_project
from helpers import experiment_of
from rearing.archive.packing import PACKED
from rearing.errors import RearingError
from rearing.experiment.checks import check_contrasts_and_claims
from rearing.settings import merged, read_yaml
from rearing.stats.shares import mean_share_test
from rearing.study.competence import BELOW, LEARNED, UNDECIDED, chance_of, learned_at
from rearing.study.runs import Run
from rearing.suites.formula import MINIMAL_PAIR
from rearing.workflow.project import lay_out
from rearing.workflow.start import prepare
from small_project import ON_THE_TEXT, snakemake, trained, write_files
from toy_corpus import THINGS

NETWORK = {**ON_THE_TEXT, "architecture": "lstm", "recipe": "mine", "seeds": [1, 2], "snapshots": [256, 2048]}
STUDY = {
    "models": ["network"],
    "suites": {"pairs": "pairs.jsonl"},
    "brief_scores": True,
    "competence": {
        "suites": ["pairs"],
        "sample": 10,
        "contrasts": {"order": {"suite": "mine", "pair": ["good", "bad"]}},
    },
}


def project(folder, **study):
    lay_out(folder)
    config = small_project.CONFIG | {"models": {"network": NETWORK}, "leave_out": ["gpt2"]}
    config["recipes"] = {"mine": config["recipes"]["mine"] | {"epochs": 24}}
    draw, lines = random.Random(0), []
    for number in range(30):
        good, bad = f"We carried the {draw.choice(THINGS)}.", f"carried {draw.choice(THINGS)} We the."
        lines += [{"UID": "easy", "pairID": number, "sentence_good": good, "sentence_bad": bad}]
        lines += [{"UID": "turned", "pairID": number, "sentence_good": bad, "sentence_bad": good}] * (number < 20)
    (folder / "pairs.jsonl").write_text("\n".join(map(json.dumps, lines)))
    return write_files(folder, config | {"studies": {"mine": STUDY | study}})


def test_chance_follows_from_the_formula():
    foils = " & ".join(f"[(1;%target%) < (1;%{foil}%)]" for foil in "abcd")
    assert [chance_of(one) for one in ((MINIMAL_PAIR,), (foils,), (MINIMAL_PAIR, "(1;%a%) > (1;%b%)"))] == [
        0.5,
        0.2,
        0.25,
    ]


def test_a_formula_with_a_threshold_has_no_chance():
    assert [math.isnan(chance_of((f"(1;%a%) - (1;%b%) > {bits}",))) for bits in (0, 3)] == [False, True]


def test_the_interval_of_a_suites_mean_covers_it_and_stays_a_share():
    draw, covered = np.random.default_rng(0), 0
    for _ in range(500):
        seeds = draw.normal(0, 0.02, (3, 1))
        groups = [
            draw.random((3, size)) < rate + seeds + draw.uniform(-0.1, 0.1, size)
            for rate, size in ((0.2, 30), (0.8, 90))
        ]
        found = mean_share_test([group.astype(float) for group in groups])
        covered += found.low < 0.5 < found.high
    assert 0.93 < covered / 500 < 0.995
    for groups in ([np.ones((1, 20))] * 2, [np.ones((1, 1)), np.zeros((1, 1))]):
        found = mean_share_test(groups)
        assert 0 < found.low < found.high - 0.05 < 1


def test_a_paradigm_is_learned_only_from_where_it_stays_learned():
    assert learned_at([8, 1, 2, 4], [LEARNED, LEARNED, UNDECIDED, LEARNED]) == 4
    assert math.isnan(learned_at([1, 2], [LEARNED, BELOW]))


def test_only_finished_networks_get_whole_benchmarks_and_other_studies_get_none():
    experiment = experiment_of(scale="laptop")
    final, gpt2 = Run(model="laptop_best", seed=1), Run(model="gpt2")
    assert {"blimp", "zorro", "posh", "natural_stories"} <= set(experiment.brief_suites(final))
    for run in (final.but(snapshot=1_000_000), gpt2):
        assert {"blimp", "blimp-sample100"} & set(experiment.suites_scored(run)) == {"blimp-sample100"}
    assert "chang_wh_islands" in set(experiment.suites_scored(gpt2)) - set(experiment.brief_suites(gpt2))
    assert not [name for name in experiment.suites_scored(Run(model="laptop_lstm", seed=1)) if "blimp" in name]
    ngram, pretrained = experiment.references(experiment.studies["competence"])
    assert (experiment.data(ngram.run), pretrained.run) == (experiment.data(final), gpt2)


@pytest.mark.parametrize(
    ("competence", "cause"),
    [
        ({"suites": ["wh_islands"]}, "competence.suites: wh_islands has no minimal pairs or predictions"),
        ({"suites": ["pairs"], "beside": ["network"]}, "network is one of the study's own models"),
        ({"suites": ["pairs"], "beside": ["gtp2"]}, "there is no model 'gtp2'"),
        ({"suites": ["pairs"], "contrasts": {"c": {"suite": "mine", "pair": ["good", "worse"]}}}, "'worse'"),
    ],
)
def test_a_report_that_cannot_be_made_is_refused_before_training(tmp_path, monkeypatch, competence, cause):
    monkeypatch.chdir(project(tmp_path, competence=competence))
    with pytest.raises(RearingError, match=cause):
        check_contrasts_and_claims(
            prepare(merged(read_yaml(tmp_path / "config.yaml"), read_yaml(tmp_path / "mine.yaml"))).experiment
        )


@pytest.mark.long
def test_a_report_agrees_with_its_surprisals_and_is_reused_from_its_archive(tmp_path):
    snakemake(project(tmp_path), "archive")
    archive = rearing.load(tmp_path / "results/archive")
    report = archive.table("mine_competence").set_index(["model", "test"])

    def accuracy(model, suite):
        bits = archive.scores(model, suite).pivot_table("surprisal", ["paradigm", "model", "item"], "condition")
        return (bits["good"] < bits["bad"]).groupby("paradigm").agg(["mean", "size"])

    network, ngram = accuracy("network", "pairs"), accuracy("mine-mine-5gram", "pairs-sample10")
    assert (list(network["size"]), list(ngram["size"])) == ([2 * 30, 2 * 20], [10, 10])
    for label, wanted in (("network", network["mean"]), ("5-gram", ngram["mean"])):
        assert list(report["estimate"][label][["easy", "turned", "(mean)"]]) == pytest.approx([*wanted, wanted.mean()])
    assert list(report["status"]["5-gram"][["easy", "turned"]]) == [LEARNED, BELOW]
    assert archive.numbers["mine.pairs"] == pytest.approx(100 * network["mean"].mean())
    assert archive.numbers["mine.seeds"] == 2
    curve = archive.table("mine_competence_curves").query("test == 'easy'")
    assert list(curve["items"]) == [10, 10, 30]
    assert report["learned_at"]["network", "easy"] == curve.query("low > 0.5")["words_seen"].min() > 200
    assert pd.isna(report["learned_at"]["network", "turned"])
    assert "What the model knows" in (tmp_path / "results/archive/paper.html").read_text()

    assert (tmp_path / "results/archive/measurements" / PACKED / "network.seed2.at256").is_dir()
    (tmp_path / "results/demo").rename(tmp_path / "before")
    assert trained(snakemake(tmp_path, "tables")) == []
    assert rearing.load(tmp_path / "results/demo").numbers == archive.numbers
