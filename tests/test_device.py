"""Which GPU a job takes, and torch's switches for precision and attention."""

import subprocess
import sys
import tempfile
from types import SimpleNamespace

import pytest
import torch

from rearing.errors import RearingError
from rearing.models import device
from rearing.models.device import choose_device
from stacks import LSTM, stack_of


@pytest.mark.skipif(torch.cuda.is_available(), reason="there is a GPU")
def test_a_job_without_its_gpu_fails_unless_the_cpu_is_allowed(monkeypatch):
    monkeypatch.setenv("REARING_ALLOW_CPU", "0")
    with pytest.raises(RearingError, match=r"given a GPU.*allow_cpu"):
        choose_device(1)
    monkeypatch.setenv("REARING_ALLOW_CPU", "1")
    assert choose_device(1).type == "cpu"


@pytest.mark.parametrize("has_uuid", [True, False])
def test_jobs_inside_an_allocation_each_take_a_gpu_of_their_own(monkeypatch, tmp_path, has_uuid):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.setattr(device, "_held", [])
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 2)
    taken = []
    for allocation, cards in (("7", "ab"), ("7", "ab"), ("8", "cd"), ("8", "cd")):
        monkeypatch.setenv("SLURM_JOB_ID", allocation)
        listed = [SimpleNamespace(uuid=card) if has_uuid else object() for card in cards]
        monkeypatch.setattr(torch.cuda, "get_device_properties", listed.__getitem__)
        taken.append((device._free_gpu(), device._free_gpu()))  # A job that asks again keeps its own.
        device._free_gpu.cache_clear()
    assert taken == [(0, 0), (1, 1), (0, 0), (1, 1)]


IN_A_NOTEBOOK = """
import os, torch
from torch import backends
from rearing.models.device import without_tf32

def precisions():
    return [one.fp32_precision for one in (backends.cuda.matmul, backends.cudnn.rnn, backends.mkldnn.matmul)]

for line in (
    "pass",
    "backends.fp32_precision = 'tf32'",
    "backends.cuda.matmul.fp32_precision = 'tf32'",
    "backends.cudnn.rnn.fp32_precision = 'ieee'",
    "backends.cuda.matmul.allow_tf32 = True",
    "torch.set_float32_matmul_precision('medium')",
):
    if os.fork():
        assert os.wait()[1] == 0, line
        continue
    exec(line)
    before = precisions()
    for _ in range(2):
        with without_tf32():
            assert precisions() == ["ieee"] * 3, precisions()
            assert not backends.cuda.matmul.allow_tf32 and not backends.cudnn.allow_tf32
        assert precisions() == before, (before, precisions())
    os._exit(0)
"""


def test_fp32_stays_whole_whatever_a_notebook_has_set_and_its_settings_come_back():
    done = subprocess.run([sys.executable, "-c", IN_A_NOTEBOOK], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def test_both_passes_of_a_step_are_without_tf32_and_cudnns_attention():
    stack, seen = stack_of(LSTM), []

    def note(*_):
        seen.append((torch.backends.cudnn.rnn.fp32_precision, torch.backends.cuda.cudnn_sdp_enabled()))

    stack.networks.network.lstm.register_forward_hook(note)
    stack.networks.network.lstm.weight_hh_l0.register_hook(note)
    stack.advance(1)
    note()
    assert seen == [("ieee", False), ("ieee", False), ("tf32", True)]
