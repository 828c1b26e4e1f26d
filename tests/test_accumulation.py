"""A design's runs accumulate in an archive, from one fresh clone to the next."""

import json
import shutil
import subprocess

import pandas as pd
import pytest
import yaml

from helpers import run, table_bytes
from rearing.archive.packing import PACKED, pack, read_scores
from rearing.io.stored import read_measurement, read_metadata
from rearing.workflow.project import lay_out
from small_project import DESIGNED, items, snakemake, trained, write_files
from tiny_run import Project

pytestmark = pytest.mark.long

RUNS = [f"network.mine.run{number}" for number in range(1, 5)]


def git(folder, *arguments):
    identity = ("-c", "user.name=test", "-c", "user.email=test@example.org")
    done = subprocess.run(
        ["git", *identity, *map(str, arguments)], cwd=folder, check=True, capture_output=True, text=True
    )
    return done.stdout.strip()


def commit(folder):
    git(folder, "add", "--all")
    git(folder, "commit", "--message", "more")
    return git(folder, "rev-parse", "HEAD")


def clone(folder, name):
    git(folder.parent, "clone", folder, name)
    return folder.parent / name


@pytest.fixture(scope="module")
def grown(tmp_path_factory, pipeline):
    lay_out(origin := tmp_path_factory.mktemp("lab") / "origin")
    write_files(origin, DESIGNED | {"parser": pipeline})
    git(origin, "init")
    commits, first = [commit(origin)], clone(origin, "first")
    printed = [snakemake(first, "archive", "--config", "design_runs=2")]
    commits.append(commit(first))
    printed.append(snakemake(second := clone(first, "second"), "archive"))
    commit(second)
    return origin, first, second, commits, printed


def test_two_steps_from_two_clones_give_the_tables_of_a_single_run(grown):
    origin, first, second, commits, printed = grown
    assert [sorted(trained(one)) for one in printed] == [RUNS[:2], RUNS[2:]]
    assert "has 2 of its 4 runs" in printed[0]
    assert f"not trained again: {RUNS[0]}, {RUNS[1]}" in printed[1]
    runs = json.loads((second / "results/archive/manifest.json").read_text())["runs"]
    assert [runs[name]["commit"] for name in RUNS] == [commits[0]] * 2 + [commits[1]] * 2
    assert all(runs[name]["machine"]["cores"] for name in RUNS)
    assert set(pd.read_csv(first / "results/demo/tables/mine_design.csv")["flag"].str.contains("runs")) == {True}

    shutil.copytree(second / "results/archive", (whole := clone(origin, "whole")) / "results/archive")
    assert sorted(trained(snakemake(whole, "tables", "figures", "--config", "reuse=false"))) == RUNS
    assert table_bytes(second / "results/demo") == table_bytes(whole / "results/demo")
    assert "Nothing to be done" in snakemake(second)
    assert "passed" in run(second, "snakemake", "review", "--config", "bundle=results/demo/bundle.zip")


def test_runs_on_two_builds_of_a_corpus_are_never_pooled(grown):
    """A later release's reader holds out other sentences, and no key shows it."""
    folder = clone(grown[1], "later")
    Project(folder).change_package("corpus/build.py", "corpus.heldout_share", "(2 * corpus.heldout_share)")
    code = {"PYTHONPATH": str(folder / "code/workflow_scripts")}
    printed = snakemake(folder, "tables", succeeds=False, **code)
    assert f"results/archive has {RUNS[0]} from another build of the corpus mine" in printed
    assert sorted(trained(printed)) == RUNS[2:]
    assert sorted(trained(snakemake(folder, "tables", "--config", "reuse=false", **code))) == RUNS[:2]


def test_a_run_is_trained_again_only_for_a_new_measurement(grown):
    third = clone(grown[2], "third")
    assert "train_model" not in snakemake(third, "--dry-run")
    (third / "items.csv").write_text(items().replace("\n", "\r\n"))
    assert "train_model" not in snakemake(third, "--dry-run")
    (third / "items.csv").write_text(items("pushed"))
    printed = snakemake(third, "--dry-run")
    assert f"Trained again, since they have no weights here, and no scores on mine: {', '.join(RUNS)}." in printed
    assert "rule train_model" in printed
    (third / "items.csv").write_text(items())
    (third / "text.txt").write_text((third / "text.txt").read_text() + "One more.\n")
    assert "Reused" not in snakemake(third, "--dry-run")


def test_the_archive_keeps_the_studies_that_a_run_leaves_out(grown):
    fourth = clone(grown[2], "fourth")
    assert "keeps mine" in snakemake(fourth, "archive", "--config", "run=other")
    assert "passed" in run(fourth, "snakemake", "review")
    assert "train_model" not in snakemake(fourth, "--dry-run")
    config = yaml.safe_load((fourth / "mine.yaml").read_text())
    config["recipes"]["mine"]["epochs"] = 2
    (fourth / "mine.yaml").write_text(yaml.safe_dump(config))
    assert "Add mine to `run`" in snakemake(fourth, "archive", "--config", "run=other", succeeds=False)


def test_no_run_leaves_the_archive_unless_the_user_asks(grown):
    folder = clone(grown[2], "fewer")
    config, manifest = yaml.safe_load((folder / "mine.yaml").read_text()), folder / "results/archive/manifest.json"
    del config["studies"]["mine"]["design"], config["studies"]["other"]
    config["studies"]["mine"]["models"], config["run"] = ["bigram"], ["mine"]
    (folder / "mine.yaml").write_text(yaml.safe_dump(config))
    before = manifest.read_text()
    assert f"would lose all of {', '.join(RUNS)}." in snakemake(folder, "archive", succeeds=False)
    assert manifest.read_text() == before
    snakemake(folder, "archive", "--config", "drop_runs=true")
    assert list(json.loads(manifest.read_text())["runs"]) == ["bigram"]


def test_a_design_gains_an_edit_and_plan_says_when_that_would_lose_its_runs(grown):
    folder = clone(grown[2], "gaining")
    config = yaml.safe_load((folder / "mine.yaml").read_text())
    config["edits"]["falling"] = {"actions": [{"add": "The {x} fell.", "words": {"x": ["apple"]}, "count": 9}]}
    (design := config["studies"]["mine"]["design"]).update(edits=[*design["edits"], "falling"], runs=8)
    assert "would lose 4 trained runs" in snakemake(write_files(folder, config), "plan")
    design["added_after"] = {"falling": 4}
    printed = snakemake(write_files(folder, config), "archive")
    assert "would lose" not in printed
    assert sorted(trained(printed)) == [f"network.mine.run{number}" for number in range(5, 9)]
    scores = [root / "results/demo/measurements/scores" / RUNS[0] / "mine.parquet" for root in (folder, grown[2])]
    pd.testing.assert_frame_equal(*map(read_measurement, scores))
    assert "falling" in set(pd.read_csv(folder / "results/demo/tables/mine_design.csv")["edit"])


def test_plan_takes_its_variances_from_the_archive(grown):
    fifth = clone(grown[2], "fifth")
    snakemake(fifth, "plan", "--config", "effect=0.5")
    plan = json.loads((fifth / "results/demo/plan.json").read_text())
    (row,), known = plan["power"], pd.read_csv(grown[2] / "results/demo/tables/mine_variances.csv")
    assert (row["run_sd"], row["effect"]) == (pytest.approx(known["run_sd"][0]), 0.5)
    assert plan["gpu_hours"] > plan["gpu_hours_left"] == 0


def test_packing_loses_nothing_and_a_damaged_run_is_not_reused(grown, tmp_path):
    table = grown[2] / "results/demo/measurements/scores" / RUNS[3] / "mine.parquet"
    pack(table, tmp_path)
    scores, facts = read_scores(tmp_path / PACKED / RUNS[3] / "mine.parquet")
    pd.testing.assert_frame_equal(scores, read_measurement(table))
    assert facts == read_metadata(table)
    packed = (sixth := clone(grown[2], "sixth")) / "results/archive/measurements" / PACKED
    shutil.copyfile(packed / RUNS[0] / "mine.parquet", packed / RUNS[1] / "mine.parquet")
    wanted = f"results/demo/measurements/scores/{RUNS[1]}"
    assert "is missing or has changed" in snakemake(sixth, wanted, succeeds=False)
