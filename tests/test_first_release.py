"""What the releases b59f5f5 and 468e827 stored still opens, and a program of b59f5f5 is told how to upgrade."""

import copy
import io
import json
import os
import re
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

import pandas as pd
import pytest
import torch
import yaml
from safetensors.torch import save_file

import rearing
from helpers import ROOT, project_config, run
from rearing.corpus.settings import Corpus
from rearing.errors import OutdatedError, RearingError
from rearing.experiment.experiment import Experiment
from rearing.experiment.loading import load_config, load_stored_config
from rearing.migrate import first_release_made
from rearing.probe.settings import Probe
from rearing.probe.weights import load_probe, save_probe
from rearing.settings import merged
from rearing.study.folder import find_studies
from rearing.suites.declaration import read_declaration
from rearing.workflow.project import lay_out, upgrade
from rearing.workflow.start import prepare
from small_project import CONFIG, rules, snakemake, trained, write_files

HEADING = "Programs of release b59f5f5"
LAID_OUT = ["Snakefile", "config.yaml", "envs", "profiles", "resources", "rules"]
# That release's own steps, as its rules called them. One process spares each job its imports.
OLD_JOBS = """
import json, sys
from rearing.workflow.runner import run_step

config, root = json.loads(sys.argv[1]), "results/demo"
corpus, tokenizer, tokens = f"{root}/corpora/mine", f"{root}/tokenizers/mine.mine", f"{root}/tokens/mine.mine"
network = f"{root}/models/network.seed1"

def step(step, **options):
    given = {name: json.dumps(value) if isinstance(value, dict) else str(value) for name, value in options.items()}
    run_step(step, ["--log", "old.log", *(f"--{name.replace('_', '-')}={value}" for name, value in given.items())])

step("build_corpus", name="mine", corpus=config["corpora"]["mine"], out=corpus,
     counts=f"{root}/measurements/corpora/mine.parquet")
step("parse_shard", corpus=corpus, pipeline=config["parser"], shard=0, shards=1, out=f"{root}/parses/mine/0.parquet")
step("train_tokenizer", settings=config["tokenizers"]["mine"], corpus=corpus, out=tokenizer)
step("tokenize_corpus", corpus=corpus, tokenizer=tokenizer, out=tokens)
step("train_model", tokens=tokens, architecture=config["architectures"]["lstm"], recipe=config["recipes"]["mine"],
     seed=1, rate_rank=0, gpus=0, checkpoints="checkpoints", out=network,
     curve=f"{root}/measurements/curves/network.seed1.parquet")

import rearing
rearing.score("items.csv", network).to_parquet("scores.parquet")
"""


def check_out(release, parts, folder):
    done = subprocess.run(["git", "-C", ROOT, "archive", release, *parts], capture_output=True)
    if done.returncode:
        pytest.skip(f"this copy of the project lacks the history of {release}")
    with tarfile.open(fileobj=io.BytesIO(done.stdout)) as archive:
        archive.extractall(folder, filter="data")
    return folder


@pytest.fixture
def old_project(tmp_path):
    (tmp_path / "slurm").symlink_to("profiles/slurm")
    return check_out("b59f5f5", LAID_OUT, tmp_path)


def test_after_the_upgrade_step_nothing_is_parsed_or_trained_again(old_project, tmp_path_factory, pipeline):
    folder, results, config = old_project, old_project / "results/demo", copy.deepcopy(CONFIG) | {"parser": pipeline}
    del config["models"]["network"]["edit"]
    config["studies"]["mine"]["models"] = ["network"]
    code = check_out("b59f5f5", ["workflow_scripts"], tmp_path_factory.mktemp("release")) / "workflow_scripts"
    run(write_files(folder, config), sys.executable, "-c", OLD_JOBS, json.dumps(config), PYTHONPATH=str(code))
    kept = [*results.glob("corpora/mine/*"), *results.glob("parses/mine/*"), *results.glob("models/*/*.safetensors")]
    before = {path: path.read_bytes() for path in kept}
    assert {path.suffix for path in kept} >= {".arrow", ".parquet", ".safetensors"}

    steps = re.search(rf"### {HEADING}.*?```sh\ncd my-study\n(.*?)```", (ROOT / "CHANGELOG.md").read_text(), re.DOTALL)
    run(folder, "/bin/sh", "-ec", steps[1], PATH=f"{Path(sys.executable).parent}:{os.environ['PATH']}")

    corpus, parse = Corpus(**config["corpora"]["mine"]), {"pipeline": pipeline, "shards": 1}
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        for changes, is_same in (({"label": "Mine"}, True), ({"seed": 1}, False), ({"heldout_share": 0.2}, False)):
            params = {"corpus": corpus.but(**changes)}
            assert first_release_made("build_corpus", results / "corpora/mine", params) == is_same
        for changes, is_same in (({}, True), ({"shards": 2}, False), ({"pipeline": "en_core_web_trf"}, False)):
            assert first_release_made("parse_shard", results / "parses/mine/0.parquet", parse | changes) == is_same
        written = (folder / "text.txt").stat().st_mtime
        os.utime("text.txt")
        assert not first_release_made("build_corpus", results / "corpora/mine", {"corpus": corpus})
        os.utime("text.txt", (written, written))

    printed = snakemake(folder, "results/demo/models/network.seed1", "results/demo/parses/mine/0.parquet")
    assert not rules(printed) & {"build_corpus", "parse_corpus"}
    assert not trained(printed)
    assert {path: path.read_bytes() for path in kept} == before
    now = rearing.score(folder / "items.csv", results / "models/network.seed1")["surprisal"]
    assert list(now) == pytest.approx(list(pd.read_parquet(folder / "scores.parquet")["surprisal"]), abs=1e-3)


@pytest.mark.parametrize(("release", "studies"), [("b59f5f5", 5), ("468e827", 9)])
def test_an_archives_config_names_the_runs_that_it_has(release, studies, tmp_path, monkeypatch):
    monkeypatch.chdir(ROOT)
    archive = check_out(release, ["results/archive/config.json", "results/archive/manifest.json"], tmp_path)
    experiment = Experiment(load_stored_config(archive / "results/archive/config.json"))
    listed = (archive / "results/archive/manifest.json").read_text()
    assert len(experiment.studies) == studies
    assert {run.id for run in experiment.trained} == set(re.findall(r'"measurements/curves/([^"]+)\.parquet"', listed))
    probe = experiment.studies["hierarchy"].probe
    assert (probe.seeds, probe.sentences, probe.treebank.label) == ([1, 2, 3], 3000, "UD English-EWT 2.16")


def test_what_a_stored_config_left_out_stays_out(tmp_path, monkeypatch):
    monkeypatch.chdir(ROOT)
    path = check_out("b59f5f5", ["results/archive/config.json"], tmp_path) / "results/archive/config.json"
    stored = json.loads(path.read_text())
    del stored["scales"]["laptop"]["studies"]["islands"], stored["scales"]["laptop"]["studies"]["aann"]["audit_only"]
    stored["studies"]["fict"] = stored["studies"]["thin_passives"] | {"by_default": True}
    path.write_text(json.dumps(stored))
    studies = Experiment(load_stored_config(path)).studies
    assert list(studies) == ["filler_gap", "passives", "aann", "hierarchy", "fict"]
    assert (studies["aann"].audit_only, studies["fict"].folder) == ([], None)


def test_its_project_is_refused_and_left_as_it_is(old_project, monkeypatch):
    assert f"### {HEADING}\n" in (ROOT / "CHANGELOG.md").read_text()
    assert f'"{HEADING}" in CHANGELOG.md' in run(old_project, "snakemake", "-n", succeeds=False)
    with pytest.raises(OutdatedError, match="Nothing was changed"):
        list(upgrade(old_project))
    monkeypatch.chdir(ROOT)
    with pytest.raises(OutdatedError, match="has no `version`"):
        prepare(yaml.safe_load((old_project / "config.yaml").read_text()))


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ("scales: {demo: {studies: {aann: {train: [no_aann]}}}}", "train: this key is now `arms`"),
        ("studies: {passives: {ratings: {path: mine.csv}}}", "ratings: this key is now `human`"),
        ("scales: {demo: {studies: {hierarchy: {layers: [0]}}}}", "layers: this key is now `probe.layers`"),
        ("studies: {islands: {formerly: [wilcox]}}", "formerly: a study now has one name"),
        ("run: [thin_passives]", "thin_passives has given way to passive_exposure"),
    ],
)
def test_its_keys_and_names_are_refused(changes, message):
    with pytest.raises(OutdatedError, match=f"{message}.*{HEADING}"):
        load_config(merged(project_config(), yaml.safe_load(changes)), find_studies(ROOT / "studies"))


def test_its_suites_paths_and_selections_are_refused(old_project):
    with pytest.raises(OutdatedError, match=r"misra_aann\.yaml: selection: write it as file\.py:function"):
        read_declaration(old_project / "resources/suites/misra_aann.yaml")
    with pytest.raises(OutdatedError, match=r"is now studies/passives/suites/passives\.yaml"):
        read_declaration(ROOT / "resources/suites/passives.yaml")


def test_a_project_of_468e827_is_upgraded_but_for_the_users_changes(tmp_path, monkeypatch):
    with pytest.MonkeyPatch.context() as patch:
        release = check_out("468e827", [*LAID_OUT, "studies"], tmp_path / "release")
        patch.setattr("rearing.workflow.project.shipped", lambda: release)
        lay_out(folder := tmp_path / "project")
    monkeypatch.chdir(folder)
    shutil.rmtree("studies/reading_times")
    Path("studies/islands/section.md").write_text("Mine.")
    given = Path("config.yaml").read_text()
    list(upgrade(folder))
    assert (Path("config.yaml").read_text(), Path("studies/islands/section.md").read_text()) == (given, "Mine.")
    assert not Path("studies/reading_times/study.yaml").exists()
    changes = {"run": ["passives"], "recipes": {"fast": {"epochs": 3}}}  # as from a --configfile with no `version`
    experiment = prepare(merged(yaml.safe_load(given), changes), changes).experiment
    assert {experiment.recipe(run).epochs for run in experiment.trained} == {3}


def test_its_probes_load_and_a_later_format_is_refused(tmp_path):
    labels, matrix = {"kind": "tree", "layer": 7, "seed": 1}, torch.ones(3, 2)
    save_file({"probe": matrix}, tmp_path / "old", {"rearing": json.dumps(labels)})
    save_probe(Probe(**labels), matrix, tmp_path / "new")
    assert load_probe(tmp_path / "old")[0] == load_probe(tmp_path / "new")[0] == ("tree", 7, 1)
    assert b'format_version\\": 1' in (tmp_path / "new").read_bytes()
    save_file({"probe": matrix}, tmp_path / "later", {"rearing": json.dumps(labels | {"format_version": 2})})
    with pytest.raises(RearingError, match="Upgrade rearing"):
        load_probe(tmp_path / "later")
