"""The tiny configuration of the whole DAG, run once. A test that changes the project does so in a copy."""

import json
import os
import re
import shutil
import subprocess
import zipfile

import pandas as pd
import pytest

from helpers import ROOT, run, table_bytes
from reading import identifiers
from rearing.archive.manifest import verified_manifest
from rearing.io.stored import read_measurement, read_metadata
from rearing.study.claims import load_claims
from tiny_run import Project, finished_project, shared_folder

STUDIES = ("filler_gap", "islands", "passives", "aann", "hierarchy")


@pytest.fixture(scope="module")
def project(tmp_path_factory, hub, pipeline):
    for name in ("openai-community/gpt2", "google-bert/bert-base-cased"):
        hub(name)
    return finished_project(tmp_path_factory, tmp_path_factory.mktemp("workflow") / "a folder")


@pytest.fixture
def copy(project, tmp_path):
    return project.copy(tmp_path / "copy")


@pytest.fixture(scope="module")
def archived(project, tmp_path_factory):
    folder = shutil.copytree(project.folder, tmp_path_factory.mktemp("archived") / "project", symlinks=True)
    Project(folder).snakemake("archive")
    return Project(folder)


def test_a_run_names_its_scale_and_a_second_has_nothing_to_do(project):
    assert "the tiny scale" in project.printed
    assert "Nothing to be done" in project.snakemake()
    assert "Nothing to be done" in project.snakemake("figures", "tables", "paper", *STUDIES)


def test_each_job_has_a_log_and_a_benchmark(project):
    jobs = re.findall(r"^(?:local)?rule (\w+):\n((?:    .*\n)*)", project.printed, re.MULTILINE)
    assert len(jobs) > 60
    for rule, description in jobs:
        paths = re.findall(r"^    (?:log|benchmark): (.*)", description, re.MULTILINE)
        assert rule == "all" or [(project.folder / path).exists() for path in paths] == [True, True]


def test_the_ledger_has_each_finding_and_claims_nothing_of_a_small_model(project):
    claims = pd.read_csv(project.results / "claims.csv", dtype=str)
    assert " ".join(claims) == (
        "study claim statement published estimate low high verdict note evidence listed_under "
        "checks would_decide unchecked counted finding"
    )
    evidence = claims.query("verdict != 'not run'").groupby("study")["evidence"].agg(set).to_dict()
    assert evidence == {"filler_gap": {"conceptual"}, "aann": {"reanalysed"}, "hierarchy": {"conceptual"}}
    claims = claims[claims["claim"].str.split().str[0].str.isdigit()]
    for study in STUDIES:
        assert {int(claim.split()[0]) for claim in claims.query("study == @study")["claim"]} == set(
            load_claims(ROOT / "studies" / study / "claims.yaml").claims
        )
    assert set(claims.query("study == 'aann'")["verdict"]) == {"not run"}
    assert claims.query("study == 'filler_gap' and claim == '11'")["verdict"].item() == "replicated"


def test_all_three_aann_experiments_are_analysed_and_one_seed_decides_nothing(project):
    effects = pd.read_csv(project.results / "tables/aann_effects.csv").query("role == 'trained' and deciding")
    for test in ("no_aann over naan", "no_aann_a_few drop", "variability all"):
        assert list(effects.loc[effects["test"] == test, "flag"]) == ["one seed an arm"] * 2
    assert set(effects["trained_on"]) == {"generated text, 17,078 words"}


def test_each_model_is_scored_on_each_suite_and_all_arms_train_alike(project):
    suites = {path.stem for path in project.results.glob("suites/*.json")}
    assert all(
        {path.stem for path in folder.glob("*.parquet")} == suites
        for folder in project.results.glob("measurements/scores/*")
    )
    assert all(
        {"format_version", "settings", "inputs"} <= read_metadata(path).keys()
        for path in project.results.glob("measurements/**/*.parquet")
    )
    assert (
        len(
            {
                read_measurement(path)["tokens"].max()
                for path in project.results.glob("measurements/curves/tiny_larger.*")
            }
        )
        == 1
    )
    assert not list(project.results.glob("probes/vectors/*"))


def test_no_identifier_reaches_the_papers_body(project):
    assert identifiers(project.results / "paper.pdf") == set()


def test_a_label_stays_text(project):
    assert not (project.folder / "ran").exists()
    assert "it's {x} $a^$ &lt;b&gt; #c" in (project.results / "paper.html").read_text()
    assert "'=$(touch ran)" in (project.results / "tables/filler_gap_effects.csv").read_text()


def test_snakemakes_own_report_has_the_captions(project):
    project.snakemake("--report", "report.html")
    assert "Chance is 20%" in (project.folder / "report.html").read_text()


@pytest.mark.long
def test_archive_review_and_rearchive(archived, tmp_path, tmp_path_factory):
    project = Project(shutil.copytree(archived.folder, tmp_path / "project", symlinks=True))
    archive = project.folder / "results/archive"
    assert {"seeds", "hardware", "seconds", "model_revisions", "frozen_with"} <= json.loads(
        (archive / "manifest.json").read_text()
    ).keys()
    here = str(shared_folder(tmp_path_factory))
    assert not [path for path in archive.rglob("*.parquet") if here in json.dumps(read_metadata(path))]
    names = zipfile.ZipFile(project.results / "bundle.zip").namelist()
    assert {"models/tiny_larger.seed1/model.safetensors", "envs/requirements.txt", "results/archive/paper.pdf"} <= set(
        names
    )
    for path in archive.rglob("*"):
        os.utime(path, (0, 0))

    printed = project.snakemake("review", "--config", "bundle=results/tiny/bundle.zip", HF_HUB_OFFLINE="1")
    assert re.search(r"Weights: .* networks agree.*\n.*\nResult: +passed", printed)
    assert table_bytes(project.folder / "results/review") == table_bytes(project.results)

    measurement = archive / "measurements/scores/gpt2/wh_islands.parquet"
    whole = measurement.read_bytes()
    measurement.write_bytes(whole[:500] + bytes([whole[500] ^ 1]) + whole[501:])
    for target in ("review", "rearchive"):
        assert "gpt2/wh_islands.parquet has changed" in project.snakemake(target, succeeds=False)
    measurement.write_bytes(whole)

    line = ("studies/passives/analysis.py", "EXTREME_VERBS = 5", "EXTREME_VERBS = 4")
    project.change(*line)
    assert re.search(r"passives_\w+ \(.*\): \w+ was .*, and is now", project.snakemake("review", succeeds=False))
    project.snakemake("rearchive")
    assert (archive / "numbers.json").read_text() == (project.folder / "results/review/numbers.json").read_text()
    assert (archive / "numbers.json").read_text() != (project.results / "numbers.json").read_text()
    assert measurement.read_bytes() == whole


@pytest.mark.long
def test_an_archive_survives_a_git_that_changes_line_ends(archived, tmp_path):
    shutil.copytree(archived.folder / "results/archive", tmp_path / "origin")
    (tmp_path / "witness.txt").write_text("a\n")
    git = ["git", "-C", tmp_path, "-c", "core.autocrlf=true"]
    for command in (["init"], ["add", "."], ["checkout-index", "--all", "--prefix=clone/"]):
        subprocess.run([*git, *command], check=True, capture_output=True)
    assert (tmp_path / "clone/witness.txt").read_bytes() == b"a\r\n"
    assert verified_manifest(tmp_path / "clone/origin")["scale"] == "tiny"


def test_an_archive_replaces_no_other_folder(project):
    assert "something other than an archive" in project.snakemake(
        "archive", "--config", "archive=studies", succeeds=False
    )
    assert (project.folder / "studies/aann/study.yaml").exists()


def test_a_download_a_comment_or_a_machine_setting_reruns_nothing(copy):
    shutil.rmtree(copy.folder / "downloads")
    shutil.rmtree(copy.folder / ".snakemake")
    copy.change_package("runs/stack.py", "class Stack:", "# A comment.\nclass Stack:")
    assert copy.would_run("--config", "compute={checkpoint_minutes: 1}") == set()


def test_a_change_to_a_figures_code_redraws_it_and_nothing_else(copy):
    figure = copy.results / "figures/filler_gap_local.png"
    before = figure.read_bytes()
    copy.change("studies/filler_gap/figures.py", '"Object gap"', '"Gap in object position"')
    assert copy.would_run("figures") == {"plot_filler_gap", "figures"}
    copy.snakemake("figures")
    assert figure.read_bytes() != before


def test_a_change_to_a_suite_rescores_it_and_retrains_nothing(copy):
    scores = copy.results / "measurements/scores/tiny_4gram"
    before = {path.name: path.read_bytes() for path in scores.glob("*.parquet")}
    copy.change("resources/suites/words/embedded.tsv", "the plumber", "the old plumber")
    rules = copy.would_run("tables")
    assert {rule for rule in rules if not rule.startswith(("analyse_", "collect_tiny"))} == {
        "build_suite",
        "score_model",
        "fit_ngram",
        "score_large_model",
        "collect_claims",
        "compare_with_published",
        "tables",
    }
    assert re.findall(r"tiny_4gram: scoring (\w+)", copy.snakemake(scores.relative_to(copy.folder))) == ["wh_islands"]
    assert [name for name, content in before.items() if (scores / name).read_bytes() != content] == [
        "wh_islands.parquet"
    ]


def test_a_changed_default_reruns_what_rests_on_it(copy):
    copy.change_package("models/settings.py", "clip: PositiveFloat = 1", "clip: PositiveFloat = 2")
    rules = copy.would_run("results/tiny/models/tiny_larger.seed1")
    assert rules == {"train_model", "collect_tiny_larger_seed1"}


def test_a_changed_parser_folder_parses_again(copy, pipeline):
    shutil.copytree(pipeline, copy.folder / "parser")
    target = ("results/tiny/parses/toy/0.parquet", "--config", "parser=parser")
    copy.snakemake(*target)
    assert copy.would_run(*target) == set()
    copy.change("parser/meta.json", '"3.8.0"', '"3.8.1"')
    os.utime(copy.folder / "parser/meta.json", (0, 0))
    assert copy.would_run(*target) == {"parse_corpus"}


def test_the_doctor_comes_first_on_a_gpu_and_causes_no_rerun(copy):
    on_a_gpu = ("--profile", "profiles/gpu")
    assert copy.would_run(*on_a_gpu) == set()
    copy.change(
        "tiny.yaml", "architecture: toy_lstm, recipe: fast", "architecture: toy_lstm, recipe: fast, seeds: [1, 2]"
    )
    printed = copy.snakemake("islands", "-n", *on_a_gpu)
    assert re.findall(r"rule (doctor|train_model):", printed) == ["doctor", "train_model"]
    assert re.search(r"rule train_model:\n    input: .*results/tiny/doctor.json", printed)


@pytest.mark.long
def test_a_study_can_be_deleted_and_another_copied_under_a_new_name(copy):
    shutil.rmtree(copy.folder / "studies/aann")
    shutil.copytree(copy.folder / "studies/passives", copy.folder / "studies/a_sixth")
    # The shipped scales are in each study.yaml, and this test's own scale is in tiny.yaml.
    assert {"analyse_a_sixth", "analyse_passives"} <= set(re.findall(r"\w+", run(copy.folder, "snakemake", "-n")))
    copy.change("tiny.yaml", "      passives:\n", "      a_sixth: &same\n")
    copy.change("tiny.yaml", "      aann:\n", "      passives: *same\n      aann:\n")
    assert "training from the start" not in copy.snakemake()
    claims = pd.read_csv(copy.results / "claims.csv", dtype=str).set_index("study")
    assert set(claims.index) == {*STUDIES, "a_sixth"} - {"aann"}
    assert claims.loc["a_sixth"].to_numpy(str).tolist() == claims.loc["passives"].to_numpy(str).tolist()
    assert (copy.results / "paper.html").read_text().count("The dog ate four bones") == 2
    # The run of the five has not been overwritten.
    assert "aann" in set(pd.read_csv(copy.results / "runs" / "+".join(STUDIES) / "claims.csv")["study"])
