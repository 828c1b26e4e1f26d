"""A job commits each run of its batch as it ends, whatever befalls the others."""

from dataclasses import replace

import numpy as np
import pytest

from benchmarks.bare_runs import bare_order
from helpers import QUICK, SMALL
from rearing.errors import RearingError
from rearing.models.network_files import read_weights
from rearing.runs import job
from rearing.runs.batch import train_model
from rearing.runs.spec import END, Stage
from rearing.runs.stack import Stack
from rearing.runs.store import Store, missing
from rearing.runs.text import TextFiles

QWEN = SMALL.but(family="qwen3")


@pytest.fixture
def orders(toy):
    each = (bare_order(TextFiles(str(toy / "tokens")), QWEN, QUICK, seed) for seed in range(4))
    return [replace(one, stages={END: Stage(f"seed{one.spec.seed}", [], is_scored=False)}) for one in each]


def lacking(orders, root):
    return [order.name for order in orders if missing(order, Store(root).holding(order.spec.key))]


def before_each_advance(monkeypatch, act):
    advance = Stack.advance
    monkeypatch.setattr(Stack, "advance", lambda stack, steps: (act(stack), advance(stack, steps)))


def test_a_job_that_dies_keeps_its_finished_runs(orders, tmp_path, monkeypatch):
    monkeypatch.setattr(job, "stack_size", lambda *_: 2)
    before_each_advance(monkeypatch, lambda stack: 1 / (stack.members[0].seed - 2))
    with pytest.raises(ZeroDivisionError):
        train_model(orders, tmp_path, 0, tmp_path / "receipt")
    assert lacking(orders, tmp_path) == ["seed2", "seed3"]


def test_a_run_that_diverges_fails_alone_and_by_name(orders, tmp_path, monkeypatch):
    before_each_advance(monkeypatch, lambda stack: next(iter(stack.networks.weights.values()))[1].fill_(np.nan))
    with pytest.raises(RearingError, match=r"^seed1: The training loss is nan"):
        train_model(orders, tmp_path, 0, tmp_path / "receipt")
    assert lacking(orders, tmp_path) == ["seed1"]


def test_a_stack_that_runs_out_of_memory_is_halved_and_gives_the_same_weights(orders, tmp_path, monkeypatch):
    train_model(orders, whole := tmp_path / "whole", 0, tmp_path / "receipt")
    sizes = set()

    def crowded(stack):
        sizes.add(len(stack.members))
        if len(stack.members) > 1:
            raise RuntimeError("CUDA out of memory")

    before_each_advance(monkeypatch, crowded)
    train_model(orders, tmp_path, 0, tmp_path / "receipt")
    assert sizes == {4, 2, 1}
    for order in orders:
        stacked, alone = (read_weights(Store(root).weights(order.spec.key)) for root in (whole, tmp_path))
        assert max(np.abs(stacked[name] - alone[name]).max() for name in alone) < 1e-4
