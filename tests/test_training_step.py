"""One step of training: its arithmetic, 16-bit precision, and what a CPU can show of the step for a GPU."""

from contextlib import contextmanager, nullcontext
from functools import partial
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from torch.utils._python_dispatch import TorchDispatchMode

from benchmarks.stacks import one_run
from helpers import QUICK, SMALL
from rearing.models import optimizers
from rearing.models.architectures import build_network, final_states
from rearing.models.families import qwen3_stack
from rearing.models.loss import summed_loss
from rearing.models.output_sample import draw_outputs, sample_outputs
from rearing.runs import replay, step
from stacks import BRIEF, CPU, MEMBERS, QWEN, assert_same_weights, curve_losses, stack_of, trained

ONE_LAYER, SAMPLED = QWEN.but(layers=1), BRIEF.but(output_sample=0.25, micro_batch=4)


@pytest.mark.parametrize("key_value_heads", [4, 2])
def test_qwen3s_stack_gives_the_states_and_gradients_of_transformers(key_value_heads):
    shape = QWEN.but(key_value_heads=key_value_heads)
    stack, network = qwen3_stack.Qwen3Stack(shape, 300, 0, [1, 2], CPU), build_network(shape, 300, 0, 0)
    for weight in stack.weights.values():  # Gains of one would hide one that is folded in wrongly.
        weight += 0.2 * torch.randn_like(weight)
    ids, direction, leaves = torch.randint(300, (2, 3, 13)), torch.randn(39, shape.width), stack.leaves(slice(0, 2))
    states = stack.states(leaves, ids, torch.float32, training=True)
    ours = [states, *torch.autograd.grad((states * direction).mean((1, 2)).sum(), list(leaves.values())[:-1])]
    for run in range(2):
        network.load_state_dict({name: weight[run] for name, weight in stack.weights.items()})
        states = final_states(network, ids[run]).flatten(0, 1)
        theirs = [states, *torch.autograd.grad((states * direction).mean(), list(network.model.parameters()))]
        torch.testing.assert_close([one[run] for one in ours], theirs)


def test_a_sample_of_outputs_gives_the_whole_loss_and_gradient_on_average():
    torch.manual_seed(0)
    states, weight = torch.randn(40, 8), (0.3 * torch.randn(2000, 8)).requires_grad_()
    targets = torch.randint(2000, (40,))
    whole = torch.nn.functional.cross_entropy(states @ weight.T, targets, reduction="sum")
    draws = (torch.from_numpy(draw_outputs(2000, 0.125, [1], number)[0]) for number in range(400))
    samples = [sample_outputs(targets, drawn, 0.125) for drawn in draws]
    assert sum(len(one.rows) for one in samples) / 400 == pytest.approx(40 + 1960 / 8, rel=0.02)
    sampled = sum(summed_loss(states, weight, targets, torch.float32, one) for one in samples) / 400
    assert sampled.item() / 40 == pytest.approx(whole.item() / 40, abs=0.01)
    ours, exact = (torch.autograd.grad(loss, weight)[0] for loss in (sampled, whole))
    others = torch.bincount(targets, minlength=2000) == 0
    assert (ours - exact)[~others].norm() < 0.001 * exact.norm()
    assert (ours - exact)[others].norm() < 0.2 * exact[others].norm()


def test_a_sampled_training_ends_no_worse_than_a_whole_one(toy):
    """Early on, either may lead by a third of a nat."""
    losses = []
    for share in (1, 0.25):
        stack = one_run(toy / "tokens", SMALL, QUICK.but(optimizer="adamw", epochs=2, output_sample=share), 1)
        stack.advance(stack.steps)
        losses += stack.heldout_losses()
    whole, sampled = losses
    assert whole != sampled < whole + 0.05


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16], ids=str)
@pytest.mark.parametrize("shape", [ONE_LAYER, SMALL], ids=lambda shape: shape.family)
def test_sixteen_bits_learn_as_fp32_does(shape, dtype):
    whole, rounded = (curve_losses(trained(shape, dtype=one)) for one in (torch.float32, dtype))
    assert 0 < np.abs(whole - rounded).max() < 0.02


def test_an_overflow_in_one_optimizers_gradients_skips_the_whole_step_of_that_run_alone(monkeypatch):
    monkeypatch.setattr(optimizers, "STEPS_TO_DOUBLE", 2)
    stack, usual = (stack_of(ONE_LAYER, members=MEMBERS[:2], dtype=torch.float16) for _ in range(2))
    stack.advance(1)
    before, real = stack.state(0), stack.stepper.optimizer.update

    def update(runs, gradients, share):
        gradients[qwen3_stack.TOKENS][0, 0, 0] = torch.nan
        real(runs, gradients, share)

    monkeypatch.setattr(stack.stepper.optimizer, "update", update)
    stack.advance(1)
    usual.advance(2)
    after, kept = stack.state(0), [name for name in before if name.startswith(("weights/", "adam/", "muon/"))]
    assert_same_weights(*({name: state[name] for name in kept} for state in (after, before)), within=0)
    assert_same_weights(stack.weights(1), usual.weights(1), within=0)
    assert (before["scale"], after["scale"], stack.state(1)["scale"], stack.failures) == (2**16, 2**15, 2**17, {})


def in_mode(monkeypatch, **mode):
    monkeypatch.setattr("rearing.runs.stack.choose_mode", lambda *_, **__: step.Mode(static=True, **mode))
    monkeypatch.setattr(qwen3_stack, "ATTEND_BY_HAND", ())


class Recording(TorchDispatchMode):
    """Stands in for a CUDA graph: it keeps operators with their very arguments, and replays them with no Python."""

    def __init__(self):
        super().__init__()
        self.calls, self.undone = [], []

    def __torch_dispatch__(self, operator, types, arguments=(), options=None):
        options, waits = options or {}, {torch.Tag.data_dependent_output, torch.Tag.dynamic_output_shape}
        if operator is torch.ops.aten.index.Tensor:  # Only a mask makes its shape depend on the data.
            assert all(index.dtype == torch.int64 for index in arguments[1])
        else:
            assert not waits & set(operator.tags), f"{operator} makes the host wait"
        assert operator is not torch.ops.aten.lift_fresh.default, "a tensor is copied from the host"
        given = dict(zip((one.name for one in operator._schema.arguments), arguments, strict=False)) | options
        for one in operator._schema.arguments:
            if one.alias_info and one.alias_info.is_write:
                written = given[one.name] if isinstance(given[one.name], list | tuple) else [given[one.name]]
                self.undone += [(tensor, tensor.clone()) for tensor in written]
        result = operator(*arguments, **options)
        self.calls.append((operator, arguments, options, result))
        return result

    @contextmanager
    def capture(self, stream):
        with self:
            yield
        for tensor, before in reversed(self.undone):  # Capturing computes nothing.
            tensor.data.copy_(before)

    @torch.no_grad()
    def replay(self):
        for operator, arguments, options, result in self.calls:
            if not any(one.alias_info for one in operator._schema.returns) and result is not None:
                again = operator(*arguments, **options)
                for old, new in zip(*map(torch.utils._pytree.tree_leaves, (result, again)), strict=True):
                    old.data.copy_(new)
            elif operator._schema.is_mutable:
                operator(*arguments, **options)


def with_graphs(monkeypatch, graph):
    in_mode(monkeypatch, compiled=False, captured=True)
    stream = SimpleNamespace(wait_stream=lambda _: None)
    streams = {"Stream": lambda _: stream, "current_stream": lambda _: stream, "stream": nullcontext}
    for name, stand_in in (streams | {"CUDAGraph": Recording, "graph": graph}).items():
        monkeypatch.setattr(torch.cuda, name, stand_in)


@pytest.mark.parametrize("dtype", [torch.float32, torch.float16], ids=str)
def test_the_step_for_a_gpu_never_waits_for_the_host_and_can_be_replayed(monkeypatch, dtype):
    in_mode(monkeypatch, compiled=False, captured=False)
    eager = trained(ONE_LAYER, SAMPLED, MEMBERS, dtype=dtype)
    with_graphs(monkeypatch, Recording.capture)
    replayed = trained(ONE_LAYER, SAMPLED, MEMBERS, dtype=dtype)
    assert (replayed.stepper.manner, replayed.steps > replay.STEPS_BEFORE_CAPTURE + 2) == (
        "replayed as a CUDA graph",
        True,
    )
    assert replayed.curves == eager.curves
    assert_same_weights(replayed.weights(2), eager.weights(2), within=0)


@pytest.fixture
def compile_with(monkeypatch):
    def use(backend):
        monkeypatch.setenv("REARING_COMPILE", "1")
        monkeypatch.setattr(qwen3_stack, "ATTEND_BY_HAND", ())
        monkeypatch.setattr(torch, "compile", partial(torch.compile, backend=backend))

    yield use
    qwen3_stack._compiled_layer.cache_clear()
    step._compiled_losses.cache_clear()
    torch.compiler.reset()


def test_the_layers_and_the_loss_compile_whole_and_give_the_same_runs(compile_with):
    eager = trained(QWEN, SAMPLED, MEMBERS[:2])
    compile_with("aot_eager")
    compiled = trained(QWEN, SAMPLED, MEMBERS[:2])
    assert compiled.stepper.manner == "compiled"
    assert_same_weights(compiled.weights(1), eager.weights(1))
    assert curve_losses(compiled, 1) == pytest.approx(curve_losses(eager, 1), abs=1e-5)


@pytest.mark.parametrize("what", ["compiled", "captured"])
def test_a_step_that_cannot_be_compiled_or_captured_runs_eagerly_and_says_so(monkeypatch, compile_with, caplog, what):
    def refuse(*_, **__):
        raise RuntimeError("not on this machine")

    eager = trained(ONE_LAYER, SAMPLED)
    compile_with(refuse) if what == "compiled" else with_graphs(monkeypatch, refuse)
    fallen = trained(ONE_LAYER, SAMPLED)
    assert (fallen.stepper.manner, caplog.text.count(f"cannot be {what}")) == ("eager", 1)
    assert_same_weights(fallen.weights(0), eager.weights(0))


@pytest.mark.parametrize(
    ("setting", "device", "family", "mode"),
    [
        ("", "cuda", "qwen3", (True, True, True)),
        ("0", "cuda", "qwen3", (True, False, True)),
        ("", "cuda", "gpt2", (True, True, False)),
        ("", "cuda", "lstm", (True, False, False)),
        ("", "cpu", "qwen3", (False, False, False)),
        ("1", "cpu", "gpt2", (True, True, False)),
    ],
)
def test_a_gpu_compiles_and_captures_by_default(monkeypatch, setting, device, family, mode):
    monkeypatch.setenv("REARING_COMPILE", setting)
    assert step.choose_mode(SimpleNamespace(family=family), BRIEF, torch.device(device), is_own=True) == mode
