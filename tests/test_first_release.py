"""A project that release b59f5f5 made is opened, scored and extended with today's package."""

import copy
import io
import json
import subprocess
import sys
import tarfile

import pandas as pd
import pytest
import torch
import yaml
from safetensors.torch import save_file

import rearing
from helpers import ROOT, project_config, run
from rearing.errors import RearingError
from rearing.experiment.experiment import Experiment
from rearing.experiment.loading import load_config
from rearing.legacy import ONCE_IN_THE_CONFIG, REPLICATIONS
from rearing.probe.settings import Probe
from rearing.probe.weights import load_probe, save_probe
from rearing.study.folder import find_studies
from small_project import CONFIG, ON_THE_TEXT, rules, snakemake, trained, write_files

RELEASE = "b59f5f5"
BEFORE_MEASURING = {"build_corpus", "parse_corpus", "edit_corpus", "tokenize_corpus", "train_model", "fit_ngram"}


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    parts = ["workflow_scripts", "Snakefile", "config.yaml", "envs", "profiles", "resources", "rules"]
    done = subprocess.run(["git", "-C", ROOT, "archive", RELEASE, *parts], capture_output=True)
    if done.returncode:
        pytest.skip(f"this copy of the project lacks the history of {RELEASE}")
    with tarfile.open(fileobj=io.BytesIO(done.stdout)) as archive:
        archive.extractall(folder := tmp_path_factory.mktemp("release"), filter="data")
    return folder


@pytest.mark.long
def test_its_project_is_upgraded_scored_and_extended_and_nothing_is_trained_again(release, tmp_path, pipeline):
    folder, then = tmp_path / "my project", {"PYTHONPATH": str(release / "workflow_scripts")}
    run(tmp_path, sys.executable, "-m", "rearing", "init", folder, **then)
    config = copy.deepcopy(CONFIG) | {"parser": pipeline}
    config["architectures"]["small"] = {"family": "gpt2", "layers": 1, "width": 16, "heads": 2, "context": 32}
    config["models"]["transformer"] = {**ON_THE_TEXT, "architecture": "small", "recipe": "mine", "snapshots": [2000]}
    config["studies"]["mine"]["models"].append("transformer")
    snakemake(write_files(folder, config), "tables", **then)
    results, claims = folder / "results/demo", folder / "resources/claims/passives.yaml"
    claims.write_text(claims.read_text().replace("sum: 0.2", "sum: 0.25"))
    kept = [folder / "config.yaml", folder / "mine.yaml", *results.glob("models/*/**/*.*"), *results.glob("parses/*/*")]
    before = {path: path.read_bytes() for path in kept}
    tables = {path: pd.read_csv(path) for path in results.glob("tables/*.csv")}
    numbers = json.loads((results / "numbers.json").read_text())

    assert "`rearing init DIR --upgrade`" in snakemake(folder, succeeds=False)
    assert "resources/claims/passives.yaml is now studies/passives/claims.yaml" in run(
        tmp_path, "rearing", "init", folder, "--upgrade"
    )
    assert "sum: 0.25" in (folder / "studies/passives/claims.yaml").read_text()
    assert not (folder / "rules").exists()
    assert not rules(snakemake(folder)) & BEFORE_MEASURING
    assert {path: path.read_bytes() for path in kept} == before
    assert json.loads((results / "numbers.json").read_text()) == pytest.approx(numbers)
    for path, table in tables.items():
        # Fits and accuracies have had their tests and intervals corrected since.
        corrected = ["se", "low", "high", "p", "status"] if path.stem in ("mine_fits", "mine_accuracy") else []
        corrected += ["edit"] if path.stem == "overview_training" else []  # It was empty for a model's own edit.
        now, then = (one.drop(columns=corrected, errors="ignore") for one in (pd.read_csv(path)[list(table)], table))
        pd.testing.assert_frame_equal(now, then, atol=1e-4)

    for name in ("transformer.seed1", "network.seed1", "bigram"):
        stored = pd.read_parquet(results / f"measurements/scores/{name}/mine.parquet").query("bos")["surprisal"]
        assert list(rearing.score(folder / "items.csv", results / "models" / name)["surprisal"]) == pytest.approx(
            list(stored), abs=1e-3
        )

    # With a second seed and a new `search`, all from the edit on is done again, and the store has the first seed.
    config["models"]["network"]["seeds"] = [1, 2]
    config["detectors"]["river"]["search"] = "rivers?"
    printed = snakemake(write_files(folder, config), "mine")
    assert trained(printed) == ["network.seed2"]
    assert "network.seed1] this model was trained before" in printed
    assert run(folder, "rearing", "unused") == "No stored model is unused.\n"


@pytest.mark.parametrize("scale", ["demo", "laptop", "paper"])
def test_its_config_gives_the_same_runs_as_todays(release, scale):
    given = yaml.safe_load((release / "config.yaml").read_text()) | {"scale": scale}
    folders, today = find_studies(ROOT / "studies"), project_config(scale=scale)
    then = Experiment(load_config(given, folders))
    folders["passives"].scales[scale]["models"].pop("poster", None)  # Those scores have been added since.
    now = Experiment(load_config(today | {"run": list(REPLICATIONS)}, folders))
    assert then.runs == now.runs
    assert {name: study.model_dump(exclude={"stimuli"}) for name, study in then.studies.items()} == {
        name: study.model_dump(exclude={"stimuli"}) for name, study in now.studies.items()
    }
    assert [study.suite_names for study in then.studies.values()] == [
        study.suite_names for study in now.studies.values()
    ]


def test_each_name_of_its_config_still_works_in_todays(release):
    given, folders = yaml.safe_load((release / "config.yaml").read_text()), find_studies(ROOT / "studies")
    today = load_config(project_config(scale="laptop", run=list(ONCE_IN_THE_CONFIG)), folders)
    assert list(Experiment(today).studies) == ["wh_exposure", "passive_exposure"]
    for section in ("corpora", "detectors", "edits", "tokenizers", "architectures", "recipes", "models"):
        assert given[section].keys() <= getattr(today, section).keys()
    its_own = Experiment(load_config(given | {"scale": "laptop", "run": ["thin_passives"]}, folders))
    assert {run.model for run in its_own.trained} == {"laptop_larger", "laptop_thin_drop"}
    given["studies"]["reading_times"] = given["studies"]["thin_passives"]
    assert load_config(given, folders).studies["reading_times"].folder is None


def test_what_its_config_left_out_stays_out(release):
    given = yaml.safe_load((release / "config.yaml").read_text())
    del given["scales"]["demo"]["studies"]["islands"], given["scales"]["demo"]["studies"]["aann"]["audit_only"]
    studies = Experiment(load_config(given, find_studies(ROOT / "studies"))).studies
    assert (list(studies), studies["aann"].audit_only) == (["filler_gap", "passives", "aann", "hierarchy"], [])


def test_its_probes_load_and_a_later_format_is_refused(tmp_path):
    labels, matrix = {"kind": "tree", "layer": 7, "seed": 1}, torch.ones(3, 2)
    save_file({"probe": matrix}, tmp_path / "old", {"rearing": json.dumps(labels)})
    save_probe(Probe(**labels), matrix, tmp_path / "new")
    assert load_probe(tmp_path / "old")[0] == load_probe(tmp_path / "new")[0] == ("tree", 7, 1)
    assert b'format_version\\": 1' in (tmp_path / "new").read_bytes()
    save_file({"probe": matrix}, tmp_path / "later", {"rearing": json.dumps(labels | {"format_version": 2})})
    with pytest.raises(RearingError, match="Upgrade rearing"):
        load_probe(tmp_path / "later")
