"""People's responses, simulated."""

import csv

import numpy as np
import pandas as pd
import pytest
import yaml
from wordfreq import word_frequency

from helpers import shipped_study, shipped_suite, suite_file, suite_of
from rearing.errors import RearingError
from rearing.io.stored import read_measurement, write_card, write_measurement
from rearing.report.analyse import analyse_study
from rearing.report.plot import plot_study
from rearing.scoring.regions import Layout
from rearing.study.human import covariates
from rearing.study.responses import prepare_ratings, read_trials
from rearing.study.runs import Run
from rearing.study.settings import HumanData, Study
from rearing.study.setup import Member, Setup
from studies.passives.analysis import human_drops


def write_rows(path, header, rows, delimiter=","):
    with path.open("w", newline="") as file:
        csv.writer(file, delimiter=delimiter).writerows([header, *rows])
    return path


def analysed(folder, kind, suite, surprisal, study):
    """Run a study on one made-up model."""
    scores = Layout(suite).frame.assign(model="m", bos=False, surprisal=surprisal, n_tokens=1)
    write_measurement(folder / f"measurements/outside/scores/m/{suite.name}.parquet", scores, settings={}, inputs={})
    write_card(folder / "measurements/outside/scores/m", {"family": "imported", "trained_with_bos": False})
    prepare_ratings(study.human, {suite.name: suite_file(suite.name)}, folder / "measurements/ratings.parquet")
    member = Member(role="followup", label="m", run=Run(model="m", imported=True))
    files = {"ratings": {kind: "ratings.parquet"}}
    analyse_study(Setup(name=kind, scale="test", study=study, members=[member], files=files), folder)
    return lambda name: read_measurement(folder / f"analyses/{kind}/{name}.parquet")


def test_trial_level_ratings(tmp_path):
    suite, random = shipped_suite("passives"), np.random.default_rng(0)
    drops = human_drops()["drop"]
    truth = np.array(
        [
            90 - (drops[s.factors["verb"]] + random.normal(0, 5)) * (s.factors["voice"] == "passive")
            for s in suite.sentences
        ]
    )
    rows = []
    for person in range(44):
        careless = person >= 40
        for index in 2 * np.arange(140) + (np.arange(140) + person) % 2:  # one member of each pair
            rating = random.uniform(0, 100) if careless else truth[index] + random.normal(0, 20)
            rows.append((person, suite.sentences[index].text, f"{rating:.1f}".replace(".", ","), ""))
        errors = 15 if careless else 14 * (person == 0)
        rows += [(person, f"Filler {n}.", 80 if n < errors else 10, "Unacceptable") for n in range(30)]
    path = write_rows(tmp_path / "ratings.csv", ["Participant", "Sentence", "Rating", "Attention"], rows, ";")
    table = analysed(
        tmp_path, "passives", suite, 100 - truth, shipped_study("passives", "demo").but(human=HumanData(path=path))
    )
    found = table("ratings").set_index("statistic")
    assert tuple(found.loc["participants kept", ["estimate", "n"]]) == (40, 44)
    # Each sentence has 20 ratings, each with an error variance of 400.
    assert found.loc["split-half reliability", "estimate"] == pytest.approx(
        truth.var() / (truth.var() + 400 / 20), abs=0.02
    )
    item_drops = truth[::2] - truth[1::2]
    assert found.loc["item-level r", "estimate"] == pytest.approx(
        (item_drops.var() / (item_drops.var() + 40)) ** 0.5, abs=0.02
    )
    people = table("effects").query("role == 'people'")
    assert list(people["estimate"]) == pytest.approx([59.1 - 8.8] * 2, abs=5)


def test_reading_times_are_regressed_on_surprisal(tmp_path):
    suite, random = shipped_suite("subject_gap"), np.random.default_rng(0)
    regions = Layout(suite).frame.assign(surprisal=lambda rows: random.gamma(4, 2, len(rows)))
    verbs = regions.query("region == 'verb'")
    item_effect = dict(zip(verbs["item"].unique(), random.normal(0, 30, 48), strict=True))
    rows = [
        (
            f"p{person}",
            row.item,
            row.condition,
            "Verb",
            300 + speed + item_effect[row.item] + 4 * row.surprisal + random.normal(0, 20),
        )
        for person, speed in enumerate(random.normal(0, 50, 12))
        for row in verbs.iloc[person % 4 :: 4].itertuples()
    ]
    path = write_rows(
        tmp_path / "times.tsv",
        ["participant", "item", "condition", "region", "RT"],
        [*rows, ("p0", "1", "wh_no", "verb", "NA")],
        "\t",
    )
    contrast = {
        "suite": "subject_gap",
        "interaction": {"filler": ["wh", "that"], "gap": ["no", "yes"]},
        "regions": ["verb"],
    }
    human = {"path": str(path), "suite": "subject_gap", "measure": "RT", "by_region": True}
    table = analysed(
        tmp_path,
        "own",
        suite,
        regions["surprisal"],
        Study(models=["m"], contrasts={"licensing": contrast}, human=human),
    )
    slope = table("human").set_index("term").loc["surprisal"]
    assert slope["low"] < 4 < slope["high"]
    # The residual's spread, over that of surprisal within an item, over the root of the 576 trials.
    assert slope["se"] == pytest.approx(20 / (4 * 0.75**0.5) / 24, rel=0.15)
    assert (slope["status"], slope["observations"]) == ("singular", len(rows))  # No slope differs here.
    cells = verbs.pivot(index="item", columns="condition", values="surprisal").mean()
    expected = (cells["wh_no"] - cells["that_no"]) - (cells["wh_yes"] - cells["that_yes"])
    assert table("effects")["estimate"].item() == pytest.approx(expected)
    assert table("fits").set_index("term")["estimate"]["filler:gap"] == pytest.approx(expected)
    assert pd.read_csv(tmp_path / "tables/own_accuracy.csv")["items"].item() == 48


def test_responses_that_match_no_item_are_refused_by_row(tmp_path):
    path = write_rows(
        tmp_path / "a.csv", ["participant", "item", "condition", "rating"], [(1, 1, "wh_no", 5), (1, 1, "wh_yess", 5)]
    )
    with pytest.raises(
        RearingError, match=r"a\.csv, row 3: subject_gap has no condition 'wh_yess'\. Did you mean 'wh_yes'"
    ):
        read_trials(HumanData(path=path, suite="subject_gap"), path, {"subject_gap": shipped_suite("subject_gap")})
    path = write_rows(tmp_path / "b.csv", ["participant", "sentence", "rating"], [(1, "Not a stimulus.", 5)])
    with pytest.raises(RearingError, match=r"b\.csv, row 2: .* is in no suite of this study"):
        read_trials(HumanData(path=path), path, {"passives": shipped_suite("passives")})


def test_covariates_pass_over_an_empty_region():
    rows = covariates({"s": suite_of(["The mole", "", "dug", "a hole."])}, "en", by_region=True).set_index("region")
    assert list(rows.loc["r4", ["length", "position", "length_back_1", "length_back_2"]]) == [7, 4, 3, 8]
    assert rows.loc["r4", "frequency_back_1"] == pytest.approx(np.log2(word_frequency("dug", "en")))
    assert list(rows.loc["r3", ["length_back_1", "length_back_2"]]) == [8, 0]


def test_a_study_in_yaml_has_choices_and_a_claim_about_people(tmp_path):
    """Reading time follows length and the last region's surprisal. This region's only goes with its length."""
    suite, random = shipped_suite("double_gaps"), np.random.default_rng(0)
    regions = Layout(suite).frame
    regions["surprisal"] = (regions["n_characters"] + random.gamma(4, 1, len(regions))) * (regions["n_words"] > 0)
    regions["surprisal"] += 5 * regions.eval("region == 'continuation' and filler == 'wh'")
    read = regions.query("n_words > 0 and level == 'control' and filler == 'that' and gap == 'no'")
    times = 300 + 8 * read["n_characters"] + 3 * read.groupby("item")["surprisal"].shift(fill_value=0)
    rows = [
        (person, *row, time + random.normal(0, 10))
        for person in range(4)
        for row, time in zip(read[["item", "condition", "region"]].to_numpy(), times, strict=True)
    ]
    path = write_rows(tmp_path / "times.csv", ["participant", "item", "condition", "region", "rt"], rows)
    checks = [[{"roles": ["followup"], "tests": [test]}] for test in ("filler", "human")]
    claims = {number: {"statement": "", "checks": some} for number, some in enumerate(checks, 1)}
    (tmp_path / "claims.yaml").write_text(yaml.safe_dump({"margins": {"bits": 1, "rt": 2}, "claims": claims}))
    contrast = {"suite": "double_gaps", "interaction": {"filler": ["that", "wh"]}, "regions": ["continuation"]}
    study = Study(
        folder=tmp_path,
        models=["m"],
        contrasts={"filler": contrast | {"choices": {"at the verb": {"regions": ["verb"]}}}},
        human={"path": str(path), "suite": "double_gaps", "measure": "rt", "by_region": True},
    )
    table = analysed(tmp_path, "own", suite, regions["surprisal"], study)
    slopes = table("human").set_index("term")["estimate"]
    assert list(slopes[["surprisal", "length", "surprisal_back_1"]]) == pytest.approx([0, 8, 3], abs=0.5)
    assert [table(name)["estimate"][0] for name in ("effects", "choices")] == pytest.approx([5, 0], abs=0.6)
    assert list(table("claims")["verdict"]) == ["inconclusive", "contradicted"]
    plot_study(Setup(name="own", scale="test", study=study), tmp_path / "analyses/own")
    assert (tmp_path / "figures/own_choices.png").exists()
