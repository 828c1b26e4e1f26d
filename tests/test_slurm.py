"""On a real Slurm whose partitions are cpu and gpu. Its GPU need not compute: these runs allow the CPU."""

import re
import shutil
import subprocess
import time
from datetime import datetime

import pandas as pd
import pytest
import yaml

from helpers import BIN, missing, run, table_bytes, tiny_project
from rearing.settings import merged, read_yaml
from tiny_run import Project, finished_project

pytestmark = pytest.mark.slurm
GPU_RULES = {"doctor", "train_model", "score_large_model", "embed_treebank", "measure_stimuli"}
ON_THE_CLUSTER = [
    "--profile",
    "slurm",
    "--jobs",
    "6",
    "--slurm-init-seconds-before-status-checks",
    "1",
    "--seconds-between-status-checks",
    "1",
]
CONFIG = ["--configfile", "tiny.yaml", "--config", "compute={allow_cpu: true}"]
DESIGN = """
detectors: {river: {tokens: [{match: [{LOWER: river}]}]}, wagon: {tokens: [{match: [{LOWER: wagon}]}]}}
edits: {no_river: {actions: [{remove: river}]}, no_wagon: {actions: [{remove: wagon}]}}
models: {designed: {corpus: toy, tokenizer: toy, architecture: toy_gpt2, recipe: fast}}
studies:
  mine:
    models: [designed]
    design: {edits: [no_river, no_wagon], runs: 4}
    contrasts: {drop: {suite: passives, pair: [active, passive]}}
"""


def with_a_design(project):
    config = merged(read_yaml(project.folder / "tiny.yaml"), yaml.safe_load(DESIGN))
    (project.folder / "tiny.yaml").write_text(yaml.safe_dump(config, sort_keys=False))
    return project


def slurm(*command):
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


@pytest.fixture(autouse=True)
def cluster():
    if not shutil.which("sinfo") or subprocess.run(["sinfo"], capture_output=True).returncode:
        missing("no Slurm is running")


def test_the_tiny_configuration_and_a_design_give_a_local_runs_tables(tmp_path, tmp_path_factory):
    started = datetime.now().strftime("%Y-%m-%dT%H:%M:%S")
    on_cluster = with_a_design(Project.lay_out(tmp_path / "cluster")).folder
    printed = run(on_cluster, "snakemake", "tables", *ON_THE_CLUSTER, *CONFIG)
    rule_of = dict(re.findall(r"SLURM jobid (\d+) \(log: .*?/rule_(\w+)/", printed))
    accounts = slurm("sacct", "-XnP", "--starttime", started, "--format", "JobID,Partition,AllocTRES,State")
    jobs = [
        (rule_of[job], *rest) for job, *rest in (line.split("|") for line in accounts.splitlines()) if job in rule_of
    ]
    assert len(jobs) == len(rule_of)
    assert {"parse_corpus", "plan_alignment", "fit_ngram", "analyse_mine"} <= set(rule_of.values())
    for rule, partition, resources, state in jobs:
        expected = ("gpu", True) if rule in GPU_RULES else ("cpu", False)
        assert (partition, "gres/gpu=1" in resources, state) == (*expected, "COMPLETED"), rule
    assert set(rule_of.values()) >= GPU_RULES
    assert not [rule for rule in rule_of.values() if rule.startswith("retrieve_")]
    print(f"{len(jobs)} jobs, {sum(rule in GPU_RULES for rule in rule_of.values())} on the GPU")

    results, losses = on_cluster / "results/tiny", set()
    for name in (f"designed.mine.run{number}" for number in range(1, 5)):
        assert (results / "models" / name / "model.safetensors").exists()
        assert (results / "measurements/scores" / name / "passives.parquet").exists()
        losses.add(pd.read_parquet(results / f"measurements/curves/{name}.parquet")["heldout_loss"].iloc[-1])
    assert len(losses) == 4
    assert list(results.glob("tables/mine_*.csv"))

    local = with_a_design(finished_project(tmp_path_factory, tmp_path / "local"))
    local.snakemake("tables")
    assert table_bytes(on_cluster / "results/tiny") == table_bytes(local.results)


@pytest.mark.parametrize("stop", [["scancel"], ["scontrol", "requeue"]], ids=["cancelled", "requeued"])
def test_a_stopped_training_job_finishes_from_its_checkpoint(tmp_path, stop):
    folder = tiny_project(tmp_path)
    with (folder / "tiny.yaml").open("a") as file:
        file.write("recipes: {fast: {epochs: 40}}\n")
    model, log = "results/tiny/models/tiny_larger.seed1", folder / "results/tiny/logs/train_model/tiny_larger.seed1.log"
    run(folder, "snakemake", "results/tiny/tokens/toy.toy", "--configfile", "tiny.yaml")
    command = [BIN / "snakemake", model, *ON_THE_CLUSTER, *CONFIG]
    with (
        (folder / "printed.txt").open("w") as printed,
        subprocess.Popen(command, cwd=folder, stdout=printed, stderr=printed) as workflow,
    ):

        def wait_until(holds):
            deadline = time.monotonic() + 300
            while not holds():
                if workflow.poll() is not None or time.monotonic() > deadline:
                    workflow.kill()
                    pytest.fail((folder / "printed.txt").read_text())
                time.sleep(0.2)

        # A snapshot shows that training is under way.
        wait_until(lambda: list(folder.glob("results/tiny/store/*/snapshots/5000")))
        job = re.findall(r"SLURM jobid (\d+)", (folder / "printed.txt").read_text())[-1]
        slurm(*stop, job)
        if "requeue" in stop:  # Slurm would hold it back for two minutes.
            wait_until(lambda: "PENDING" in slurm("squeue", "-h", "-j", job, "-o", "%T"))
            slurm("scontrol", "update", f"JobId={job}", "StartTime=now")
        try:
            workflow.wait(600)
        finally:
            workflow.kill()
    assert workflow.returncode == 0, (folder / "printed.txt").read_text()
    assert (folder / model / "model.safetensors").exists()
    assert int(re.search(r"resumed from the checkpoint at step (\d+)", log.read_text())[1]) > 3
