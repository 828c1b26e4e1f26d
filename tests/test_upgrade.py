"""What release 468e827 trained is kept, and its texts are made again to the token."""

import io
import json
import shutil
import subprocess
import tarfile

import numpy as np
import pytest

from helpers import ROOT, run
from rearing.runs.text import TextFiles, read_text
from rearing.settings import merged
from small_project import DESIGNED, rules, snakemake, trained, write_files

pytestmark = pytest.mark.long

SNIFFER = "class Detector:\n    def detect(self, sample, delimiters):\n        return None\n"
ADDED = {"add": "The {x} fell.", "words": {"x": ["table", "apple"]}, "count": 12, "during": [0.2, 0.9]}
MORE = {
    "run": ["mine", "other"],
    "detectors": {"ladder": {"tokens": [{"slot": "word", "match": [{"LOWER": "ladder"}]}]}},
    "edits": {
        "no_wagon": {"actions": [{"rewrite": "ladder", "to": "it"}, ADDED]},
        "mixed": {
            "actions": [{"remove": "river"}, {"rewrite": "ladder", "to": "long {word}"}, ADDED],
            "also": ["heldout"],
        },
    },
    "models": {"bigram": {"edit": "mixed"}},
}


@pytest.fixture(scope="module")
def stored(tmp_path_factory, pipeline):
    """A project in which that release has trained and archived a design, and an edited n-gram model."""
    code, folder = tmp_path_factory.mktemp("release"), tmp_path_factory.mktemp("stored") / "project"
    parts = ("workflow_scripts", "rules", "envs", "resources", "profiles", "studies", "Snakefile", "config.yaml")
    if (release := subprocess.run(["git", "archive", "468e827", *parts], cwd=ROOT, capture_output=True)).returncode:
        pytest.skip("the git history is not here")
    with tarfile.open(fileobj=io.BytesIO(release.stdout)) as files:
        files.extractall(code, filter="data")
    # It asked a library that is no longer installed for a table's delimiter.
    (code / "workflow_scripts/clevercsv.py").write_text(SNIFFER)
    as_then = {"PYTHONPATH": str(code / "workflow_scripts")}
    run(code, "rearing", "init", folder, **as_then)
    snakemake(write_files(folder, merged(DESIGNED, MORE) | {"parser": pipeline}), "archive", **as_then)
    run(folder, "rearing", "init", ".", "--upgrade")
    return folder


def test_nothing_is_parsed_or_trained_again_and_each_text_is_the_one_that_it_wrote(stored, tmp_path):
    folder = shutil.copytree(stored, tmp_path / "project", symlinks=True)
    root, before = folder / "results/demo", json.loads((folder / "results/demo/numbers.json").read_text())
    weights = (root / "models/network.mine.run1/model.safetensors").read_bytes()
    printed = snakemake(folder, "tables", "--config", "reuse=false")
    assert not {"build_corpus", "parse_corpus", "train_model"} & rules(printed)
    assert not [name for name in trained(printed) if name.startswith(("network", "bigram"))]
    assert (root / "models/network.mine.run1/model.safetensors").read_bytes() == weights
    after = json.loads((root / "numbers.json").read_text())
    assert {name: after[name] for name in before} == pytest.approx(before, abs=1e-3)

    written = sorted(root.glob("tokens/mine.mine.*"))
    assert len(written) == 5
    for old in written:
        card, name = json.loads((old / "rearing.json").read_text()), old.name.partition("+")[0]
        patches = root / "patches" / ("aligned" if "+" in old.name else "") / name
        edits = card["edit"].split(" + ") if "edit" in card else ()
        text = read_text(TextFiles(str(root / "tokens/mine.mine"), str(patches), tuple(edits)))
        assert np.array_equal(text.stream, np.fromfile(old / "train.bin", np.uint32))
        assert np.array_equal(text.heldout, np.fromfile(old / "heldout.bin", np.uint32))
        assert text.card == {key: value for key, value in card.items() if key != "edit"}


def test_its_archive_is_reused_and_frozen_again_with_todays_keys(stored, tmp_path):
    folder = shutil.copytree(stored, tmp_path / "project", symlinks=True)
    for part in ("store", "models", "measurements/scores"):
        shutil.rmtree(folder / "results/demo" / part)
    manifest = folder / "results/archive/manifest.json"
    before = json.loads(manifest.read_text())["runs"]
    assert "train_model" not in rules(snakemake(folder, "archive"))
    after = json.loads(manifest.read_text())["runs"]
    assert all(
        after[name]["key"] != one["key"] and after[name]["machine"] == one["machine"] for name, one in before.items()
    )
    assert "Nothing to be done" in snakemake(folder)
