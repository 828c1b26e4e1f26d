"""A run's key changes with all that shapes the run, and with nothing else."""

import json
import shutil
from contextlib import chdir

import pytest

from helpers import ROOT, project_config
from rearing.corpus.settings import Corpus, Text
from rearing.edits.actions.call import Call
from rearing.edits.settings import Detector, Edit
from rearing.migrate import FormerKeys
from rearing.models.settings import Architecture, Recipe, Tokenizer
from rearing.settings import merged
from rearing.workflow import steps
from rearing.workflow.inputs import Inputs
from rearing.workflow.orders import Orders
from rearing.workflow.project import lay_out
from rearing.workflow.start import prepare
from small_project import CONFIG, write_files

CODE = "def change(sentence):\n    return sentence.text.replace('#', 'a')\n"
CALLED = {"edits": {"no_river": {"actions": [{"call": "code/mine.py:change", "within": "river"}]}}}
QWEN = {"architectures": {"lstm": {"family": "qwen3", "heads": 2}}, "recipes": {"mine": {"optimizer": "muon"}}}
BASE = {"scale": "demo", "version": 2, "scales": {"demo": {}}} | merged(merged(CONFIG, CALLED), QWEN)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    lay_out(folder := tmp_path_factory.mktemp("keys") / "project")
    for study in (folder / "studies").iterdir():
        shutil.rmtree(study)
    (write_files(folder) / "code").mkdir()
    (folder / "code/mine.py").write_text(CODE)
    return folder


def orders_in(folder, *changes):
    config = BASE
    for change in changes:
        config = merged(config, change)
    with chdir(folder):
        experiment = prepare(config).experiment
        orders = Orders(experiment, Inputs(experiment))
        return orders.by_run[experiment.trained[0]].spec.key, set(orders.former_keys)


def key(folder, *changes):
    return orders_in(folder, *changes)[0]


@pytest.mark.parametrize(
    ("owner", "name", "value"),
    [
        *((Recipe, name, value) for name, value in (("clip", 2), ("dropout", 0.1), ("betas", (0.8, 0.9)))),
        *((Recipe, name, value) for name, value in (("output_sample", 0.5), ("evaluate_tokens", 99), ("patience", 2))),
        (Architecture, "key_value_heads", 1),
        (Tokenizer, "start_token", "none"),
        (Tokenizer, "lowercase", True),
        (Corpus, "seed", 3),
        (Corpus, "without_repeats", True),
        (Text, "format", "lines"),
        (Edit, "seed", 4),
        (Call, "sparing", ["aann"]),
        (Detector, "where", {"word": ["river"]}),
    ],
    ids=lambda part: getattr(part, "__name__", str(part)),
)
def test_a_changed_default_changes_the_key_and_finds_no_older_run(folder, monkeypatch, owner, name, value):
    before = orders_in(folder)
    with chdir(folder):
        experiment = prepare(BASE).experiment
        for settings in within(experiment.config):
            if isinstance(settings, owner) and name not in settings.model_fields_set:
                vars(settings)[name] = value
        monkeypatch.setattr(owner.model_fields[name], "default", value)
        orders = Orders(experiment, Inputs(experiment))
        assert orders.by_run[experiment.trained[0]].spec.key != before[0]
        assert not before[1] & orders.former_keys.keys()


def within(value):
    if hasattr(value, "model_fields_set"):
        yield value
        value = vars(value)
    for part in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        yield from within(part)


def test_a_raised_version_changes_the_key_and_finds_no_older_run(folder, monkeypatch):
    before = orders_in(folder)
    monkeypatch.setitem(steps.VERSIONS, "tokenize_corpus", 99)
    after = orders_in(folder)
    assert after[0] != before[0]
    assert not after[1] & before[1]


def test_labels_names_and_ways_of_working_change_no_key(folder):
    idle = [
        {"corpora": {"mine": {"label": "Mine", "shards": 3, "about_words": 5}}},
        {"models": {"network": {"label": "Mine", "snapshots": [100]}}},
        {"edits": {"no_river": {"label": "Dry"}}, "detectors": {"river": {"search": "rivers?"}}},
        {"recipes": {"mine": {"micro_batch": 2, "clip": 1.0, "epochs": 1.0}}, "compute": {"runs_per_job": 3}},
        {"recipes": {"other": merged(CONFIG, QWEN)["recipes"]["mine"]}, "models": {"network": {"recipe": "other"}}},
    ]
    assert {key(folder, change) for change in idle} == {key(folder)}


def test_the_search_of_a_wide_filter_is_part_of_the_key(folder):
    wide = [{"detectors": {"river": {"replace": True, "search": search}}} for search in ("river", "rivers?")]
    assert key(folder, wide[0]) != key(folder, wide[1])


def test_a_comment_or_a_new_folder_changes_no_key_and_a_new_text_or_function_does(folder, tmp_path):
    before, moved = key(folder), shutil.copytree(folder, tmp_path / "elsewhere", symlinks=True)
    (moved / "code").rename(moved / "lib")
    (moved / "text.txt").rename(moved / "lib/text.txt")
    places = {
        "corpora": {"mine": {"texts": [{"path": "lib/text.txt"}]}},
        "edits": {"no_river": {"actions": [{"call": "lib/mine.py:change", "within": "river"}]}},
    }
    (moved / "lib/mine.py").write_text("# Why.\n\n" + CODE.replace(":\n", ":  # So.\n\n"))
    assert key(moved, places) == before
    (moved / "lib/mine.py").write_text(CODE.replace("'#'", "'#!'"))
    changed = key(moved, places)
    (moved / "lib/text.txt").write_text("Another text.\n")
    assert len({before, changed, key(moved, places)}) == 3


def test_the_keys_of_the_archive_are_those_of_todays_config_and_were_those_of_the_release():
    with chdir(ROOT):
        experiment = prepare(project_config(scale="laptop")).experiment
        orders, runs = Orders(experiment, inputs := Inputs(experiment)), experiment.runs
        archived = json.loads((ROOT / "results/archive/manifest.json").read_text())["runs"]
        now = orders.for_the_archive()
        assert len(archived) > 48
        assert {name: now[name]["key"] for name in archived} == {name: one["key"] for name, one in archived.items()}
        # As in the manifest of 468e827.
        assert (
            FormerKeys(experiment, inputs, steps.VERSIONS).of(runs["laptop_reared.exposure.run1"]) == "03d34d88212165f2"
        )
