import json
import math
import shutil
import subprocess
import sys
from types import SimpleNamespace

import pytest
import torch

from helpers import QUICK, SMALL, run, tiny_project
from rearing.doctor import checks, examine
from rearing.doctor.report import Trial
from rearing.errors import RearingError
from rearing.models import cuda
from rearing.models.optimizers import Optimizer
from rearing.runs.stack import Stack
from rearing.runs.step import Step
from rearing.scoring.head import Head

TRIAL = Trial(architecture=SMALL, recipe=QUICK, recipe_name="quick", vocabulary=300)
BARE = """
import socket, sys
sys.modules.update(dict.fromkeys(["snakemake", "spacy", "datasets"]))
socket.socket.connect = None
sys.argv = ["rearing", "doctor", "--out", "report.json"]
from rearing.cli import main
main()
"""


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    folder = tmp_path_factory.mktemp("bare")
    done = subprocess.run([sys.executable, "-c", BARE], cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    assert [path.name for path in folder.iterdir()] == ["report.json"]
    return json.loads((folder / "report.json").read_text())


def test_it_passes_in_an_empty_folder_with_no_network_snakemake_spacy_or_datasets(report):
    assert set(report["tokens_per_second"]) == {"gpt2_small", "gpt2_small_512", "opt_97M", "lstm_2x650"}
    assert (report["passed"], report["cut_down"]) == (True, report["device"] == "cpu")
    for found in report["architectures"].values():
        assert found["loss_after"] < found["loss_before"]
        assert found["scorer_off_by_bits"] < 1e-3


def test_plan_uses_a_gpus_rates_and_no_others(report, tmp_path):
    folder = tiny_project(tmp_path)

    def plan():
        printed = run(folder, "snakemake", "plan", "--config", "scale=paper", "run=passives")
        *_, tokens, disk, checkpoints, hours = next(
            line for line in printed.splitlines() if " total " in line[:12]
        ).split()
        return printed, *(float(figure.replace(",", "")) for figure in (tokens, disk, checkpoints, hours))

    (folder / "doctor.json").write_text(json.dumps(report | {"device": "cpu"}))
    printed, tokens, disk, checkpoints, _ = plan()
    assert "gpt2_small_512: assumed" in printed
    # Five networks of 124M parameters, each with three checkpoints of four copies in fp32.
    assert checkpoints == pytest.approx(5 * 0.124 * 3 * 4 * 4, rel=0.02)
    # Their weights; 100M words under two tokenizers and as a parse; and a bigram and a trigram on 145M tokens.
    assert disk - checkpoints == pytest.approx(5 * 0.124 * 4 + 0.1 * (2 * 15 + 8) + 0.145 * 6 * (2 + 3), abs=0.15)
    assert tokens == 5 * 30 * 145e6

    tried = report["architectures"]["gpt2_small_512"]["tried"]
    shape = tried["architecture"] | {"layers": 12, "width": 768, "heads": 12, "context": 512}
    found = {"gpt2_small_512": {"tried": tried | {"architecture": shape, "vocabulary": 50257}}}
    on_a_gpu = {
        "device": "cuda",
        "cut_down": False,
        "architectures": found,
        "tokens_per_second": {"gpt2_small_512": 1e5},
    }
    (folder / "doctor.json").write_text(json.dumps(report | on_a_gpu))
    printed, *_, hours = plan()
    assert "gpt2_small_512: 100,000 tokens a second, measured" in printed
    assert hours == pytest.approx(tokens / 1e5 / 3600, abs=0.1)


def test_it_passes_for_a_qwen3(tmp_path):
    trial = TRIAL.but(architecture=SMALL.but(family="qwen3"))
    examine.examine({"small": trial}, 0, tmp_path / "report.json")
    found = json.loads((tmp_path / "report.json").read_text())["architectures"]["small"]
    assert (found["step"], found["attention"], found["resumed_off_by"]) == ("eager", "plain matrix products", 0)


def only_small_micro_batches_fit(patch):
    real = Step._summed_losses

    def summed_losses(self, leaves, ids, samples):
        if ids.shape[1] > 2:
            raise torch.OutOfMemoryError("CUDA out of memory.")
        return real(self, leaves, ids, samples)

    patch.setattr(Step, "_summed_losses", summed_losses)


def damaged_checkpoints(patch):
    real = checks.save_checkpoint

    def save(folder, *arguments):
        real(folder, *arguments)
        next(folder.glob("*.npz")).write_bytes(b"")

    patch.setattr(checks, "save_checkpoint", save)


def a_wrong_scorer(patch):
    real = Head.read_out
    patch.setattr(Head, "read_out", lambda *arguments: (found := real(*arguments))._replace(bits=found.bits * 1.01))


def a_stack_that_scores_wrongly(patch):
    real = Stack.token_bits
    patch.setattr(Stack, "token_bits", lambda *arguments: real(*arguments) * 1.01)


def an_old_driver(patch):
    patch.setattr(cuda, "nvidia_gpu", lambda: cuda.Gpu("A40", "550.54.15"))
    patch.setattr(torch.version, "cuda", "13.0")
    patch.setattr(torch.cuda, "is_available", lambda: False)


def a_v100(patch):
    answers = {"is_available": True, "get_device_capability": (7, 0), "get_device_name": "V100"}
    answers["get_arch_list"] = ["sm_75", "sm_80", "sm_90", "compute_120"]
    seen = SimpleNamespace(**{name: lambda answer=answer: answer for name, answer in answers.items()})
    patch.setattr(cuda, "torch", SimpleNamespace(cuda=seen, __version__="2.13.0+cu130"))


@pytest.mark.parametrize(
    ("plant", "check", "advice"),
    [
        (only_small_micro_batches_fit, "memory", r"Set `recipes.quick.micro_batch` to 2"),
        (
            lambda patch: patch.setattr("rearing.runs.stack.rate_share", lambda *_: 0),
            "training",
            "did not fall.*`learning_rate`",
        ),
        (
            lambda patch: patch.setattr("rearing.runs.stack.rate_share", lambda *_: math.inf),
            "training",
            "Lower the recipe's",
        ),
        (damaged_checkpoints, "resuming", "another file system"),
        (
            lambda patch: patch.setattr(Optimizer, "state", lambda *_: {}),
            "resuming",
            "Reinstall",
        ),
        (a_wrong_scorer, "scoring", "does not agree with a plain pass.*TF32"),
        (a_stack_that_scores_wrongly, "scoring", "does not agree with a plain pass"),
        (
            lambda patch: patch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=1e9)),
            "disk",
            "Free at least",
        ),
        (an_old_driver, "device", "580.*CUDA 12"),
        (a_v100, "device", "no kernels for the V100.*CUDA 12"),
    ],
    ids=[
        "memory",
        "no learning",
        "divergence",
        "checkpoint",
        "optimizer",
        "scorer",
        "stack",
        "disk",
        "old driver",
        "V100",
    ],
)
def test_a_planted_fault_fails_with_its_advice(tmp_path, monkeypatch, plant, check, advice):
    plant(monkeypatch)
    with pytest.raises(RearingError, match=f"(?s)not ready.*{advice}"):
        examine.examine({} if check in ("disk", "device") else {"small": TRIAL}, None, tmp_path / "report.json")
    report = json.loads((tmp_path / "report.json").read_text())
    assert (report["passed"], [failure["check"] for failure in report["failures"]]) == (False, [check])
