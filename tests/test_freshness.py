"""Results follow content, not dates, and no model is trained twice."""

import copy
import hashlib
import os
import random
import shutil
import signal
import subprocess
import time

import pytest
import yaml

from benchmarks.bare_runs import bare_order, run_bare
from helpers import BIN, QUICK, SMALL, build_tokens, run, train
from rearing.archive.store import collect_runs
from rearing.errors import RearingError
from rearing.io.stored import read_card
from rearing.migrate import training_digest
from rearing.runs.text import TextFiles
from rearing.settings import written_out
from rearing.workflow.project import lay_out
from small_project import CONFIG, items, rules, snakemake, trained, write_files
from toy_corpus import toy_text

TABLES = ["results/demo/tables/mine_effects.csv", "results/demo/tables/mine_means.csv"]
# More seeds make a longer search: REARING_SEEDS=1,2,3 pytest tests/test_freshness.py
SEEDS = [int(seed) for seed in os.environ.get("REARING_SEEDS", "0").split(",")]


class Project:
    def __init__(self, folder, pipeline):
        lay_out(folder)
        self.folder, self.config, self.backwards = folder, copy.deepcopy(CONFIG) | {"parser": pipeline}, False
        self.science = {"text": 0, "suite": 0, "rate": 0}
        write_files(folder, self.config)

    def save(self):
        def ordered(value, depth=0):
            if not isinstance(value, dict):
                return value
            return {key: ordered(part, depth + 1) for key, part in list(value.items())[:: -1 if self.backwards else 1]}

        (self.folder / "mine.yaml").write_text(yaml.safe_dump(ordered(self.config), sort_keys=False))

    def results(self):
        self.save()
        printed = snakemake(self.folder, *TABLES)
        return trained(printed), [(self.folder / table).read_text() for table in TABLES]

    def switch(self, what):
        """To the other of two versions. A file comes with an old date."""
        self.science[what] = version = 1 - self.science[what]
        if what == "rate":
            self.config["recipes"]["mine"]["learning_rate"] = (0.01, 0.02)[version]
            return
        name, text = (
            ("text.txt", toy_text(500, seed=version))
            if what == "text"
            else ("items.csv", items(("carried", "dropped")[version]))
        )
        (self.folder / name).write_text(text)
        os.utime(self.folder / name, (1e9, 1e9))

    def touch(self, draw):
        for path in self.folder.rglob("*"):
            os.utime(path, (time.time() - draw.uniform(0, 1e6),) * 2)

    def copy(self, draw):
        subprocess.run(["cp", "-r", self.folder, f"{self.folder}c"], check=True)
        self.folder = self.folder.with_name(f"{self.folder.name}c")

    def forget(self, draw):
        shutil.rmtree(self.folder / ".snakemake", ignore_errors=True)

    def reorder(self, draw):
        self.backwards = not self.backwards

    def shards(self, draw):
        self.config["corpora"]["mine"]["shards"] = 3 - self.config["corpora"]["mine"]["shards"]

    def search(self, draw):
        self.config["detectors"]["river"]["search"] += "s?"

    def micro_batch(self, draw):
        """Of the whole batch or more, since a smaller one would change a new training's rounding."""
        self.config["recipes"]["mine"]["micro_batch"] = draw.randint(8, 1000)


IDLE = (Project.touch, Project.copy, Project.forget, Project.reorder, Project.shards, Project.micro_batch)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.long
def test_after_any_changes_the_results_are_a_fresh_runs_and_nothing_is_trained_twice(tmp_path, pipeline, seed):
    draw, project = random.Random(seed), Project(tmp_path / "p", pipeline)
    first = project.results()
    assert len(first[0]) == 2
    fresh, ever = {(0, 0, 0): first[1]}, {("network", 0, 0), ("bigram", 0)}
    # Away from the first settings and back, by ways that the seed picks.
    away = draw.sample(["text", "suite", "rate"], 3)
    back = draw.sample(away, 3)
    for switches in (away[:1], away[1:], back[:2] if seed else [], back[2:] if seed else back):
        for change in draw.sample([*IDLE, Project.search], 4):
            change(project, draw)
        for what in switches:
            project.switch(what)
        now, tables = project.results()
        text, _, rate = state = tuple(project.science.values())
        needed = {("network", text, rate), ("bigram", text)}
        assert sorted(name.partition(".")[0] for name in now) == sorted(model[0] for model in needed - ever)
        ever |= needed
        if state not in fresh:
            other = Project(tmp_path / str(state), pipeline)
            for what in (what for what, version in project.science.items() if version):
                other.switch(what)
            fresh[state] = other.results()[1]
        assert tables == fresh[state]
    assert len({tuple(tables) for tables in fresh.values()}) == len(fresh) > 2

    for change in IDLE:
        change(project, draw)
    project.save()
    assert rules(snakemake(project.folder, *TABLES, "-n")) == set()
    unused = run(project.folder, "rearing", "unused", "--remove").splitlines()
    assert len(unused) == len(ever) - 2
    assert len(list(project.folder.glob("results/demo/store/*/model"))) == 2
    assert rules(snakemake(project.folder, *TABLES, "-n")) == set()


def test_a_training_outlives_a_killed_snakemake_and_a_bad_snapshot(tmp_path):
    config, model = copy.deepcopy(CONFIG), "results/demo/models/network.seed1"
    del config["models"]["network"]["edit"]
    config["recipes"]["mine"]["epochs"] = 60
    lay_out(tmp_path)
    write_files(tmp_path, config)
    log = tmp_path / "results/demo/logs/train_model/network.seed1.log"
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([BIN / "snakemake", model, "--configfile", "mine.yaml"], cwd=tmp_path, **quiet) as killed:
        while not (log.exists() and "training from the start" in log.read_text()):
            assert killed.poll() is None
            time.sleep(0.02)
        killed.send_signal(signal.SIGKILL)
    snakemake(tmp_path, model, "--nolock")
    assert log.read_text().count("training from the start") <= 1
    assert not list(tmp_path.glob("results/demo/store/*-*"))
    weights = (tmp_path / model / "model.safetensors").read_bytes()

    for snapshots, succeeds in ([10**9], False), ([2000], True):
        config["models"]["network"]["snapshots"] = snapshots
        printed = snakemake(write_files(tmp_path, config), model, "--nolock", succeeds=succeeds)
        assert ("asks for a snapshot at 1,000,000,000" in printed) != succeeds
    assert (tmp_path / model / "model.safetensors").read_bytes() == weights
    assert 2000 <= read_card(tmp_path / model / "snapshots/2000")["tokens_seen"] < 2000 + 8 * 32
    assert "the model is kept" in log.read_text()


def test_a_snapshot_that_is_added_later_is_the_one_that_training_would_have_kept(toy, tmp_path):
    at_once = train(toy / "tokens", tmp_path / "a", snapshots=[1000, 3000])
    train(toy / "tokens", tmp_path / "b", snapshots=[3000])
    later = train(toy / "tokens", tmp_path / "b", snapshots=[1000, 3000])
    for part in ("", "snapshots/1000", "snapshots/3000"):
        assert (later / part / "model.safetensors").read_bytes() == (at_once / part / "model.safetensors").read_bytes()


def test_a_run_is_trained_again_when_its_corpus_comes_out_otherwise_under_the_same_key(tmp_path):
    order = bare_order(TextFiles(str(build_tokens(tmp_path, toy_text(200)) / "tokens")), 2)
    first = read_card(run_bare(order, tmp_path))["checksum"]
    build_tokens(tmp_path, toy_text(200, seed=1))
    with pytest.raises(RearingError, match="as its corpus is now"):
        collect_runs([order], [], tmp_path, {}, tmp_path)
    assert first != read_card(run_bare(order, tmp_path))["checksum"] == order.text.card["checksum"]
    assert len(list(tmp_path.glob("store/*/model"))) == 2


def test_a_training_has_the_digest_that_each_release_stored_it_under():
    """A new setting must leave the keys of models that do not use it as they are."""
    settings = {"architecture": written_out(SMALL), "recipe": written_out(QUICK), "seed": 1}
    files = [hashlib.sha256(name.encode()).hexdigest() for name in ("heldout.bin", "tokenizer.json")]
    assert training_digest(["c", 9, True, *files], 1, settings) == "d18774cf38160b28"


def test_a_study_of_any_size_fits_in_its_commands(tmp_path):
    config = copy.deepcopy(CONFIG)
    config["studies"]["mine"] |= {"models": ["bigram"], "label": "A very long label. " * 8000}
    lay_out(tmp_path)
    snakemake(write_files(tmp_path, config), TABLES[0], "results/demo/config.json")
    assert (tmp_path / "results/demo/config.json").stat().st_size > 2**17
