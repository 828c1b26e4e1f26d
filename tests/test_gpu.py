"""CUDA against the CPU."""

import json
from contextlib import contextmanager

import pytest
import torch

from helpers import QUICK, SMALL, run, shipped_suite, train
from rearing.doctor.checks import attention_kernel
from rearing.errors import RearingError
from rearing.io.stored import read_card
from rearing.probe.encoder import Encoder
from rearing.runs import gpu_check
from rearing.scoring.loading import load_model
from rearing.scoring.regions import Layout, score_table
from rearing.sources.settings import PretrainedModel
from stacks import BRIEF, LSTM, MEMBERS, QWEN, SIZES, curve_losses, stack_of, trained

pytestmark = [pytest.mark.gpu, pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no GPU")]


def assert_scores_agree(folder):
    layout = Layout(shipped_suite("double_gaps"))
    on_cpu, on_gpu = (
        score_table("m", load_model(PretrainedModel(folder=folder), gpus), layout, bos=True) for gpus in (0, 1)
    )
    assert list(on_gpu["surprisal"]) == pytest.approx(list(on_cpu["surprisal"]), abs=1e-3)


@contextmanager
def memory_limited_to(spare_bytes):
    torch.cuda.empty_cache()
    total = torch.cuda.get_device_properties(0).total_memory
    torch.cuda.set_per_process_memory_fraction((torch.cuda.memory_reserved() + spare_bytes) / total)
    try:
        yield
    finally:
        torch.cuda.set_per_process_memory_fraction(1.0)


@pytest.fixture(scope="module")
def deep(toy, tmp_path_factory):
    """Twelve layers of 768, for nodes that cannot get a hub model."""
    shape = SMALL.model_copy(update={"layers": 12, "width": 768, "heads": 12, "context": 128})
    recipe = QUICK.model_copy(update={"optimizer": "adamw", "learning_rate": 3e-4, "epochs": 5})
    return train(toy / "tokens", tmp_path_factory.mktemp("deep") / "m", shape, recipe, gpus=1)


def test_a_deep_networks_scores(deep):
    assert_scores_agree(deep)


def test_pretrained_scores(hub):
    assert_scores_agree(hub("openai-community/gpt2"))


@pytest.mark.parametrize("compiled", ["0", "1"])
@pytest.mark.parametrize("family", ["gpt2", "opt", "lstm", "qwen3"])
def test_training(toy, tmp_path, monkeypatch, family, compiled):
    shape = SMALL.model_copy(update={"family": family, "context": 128})
    on_cpu = train(toy / "tokens", tmp_path / "cpu", shape)
    monkeypatch.setenv("REARING_COMPILE", compiled)
    on_gpu = train(toy / "tokens", tmp_path / "gpu", shape, gpus=1)
    assert read_card(on_gpu)["heldout_loss"] == pytest.approx(read_card(on_cpu)["heldout_loss"], abs=0.05)
    assert_scores_agree(on_gpu)


@pytest.mark.parametrize("compiled", ["0", ""])
@pytest.mark.parametrize("dtype", [torch.float32, torch.float16, None], ids=str)
def test_a_captured_stack_gives_each_run_what_the_cpu_gives_it_alone(monkeypatch, dtype, compiled):
    monkeypatch.setenv("REARING_COMPILE", compiled)
    recipe = BRIEF.but(output_sample=0.25, micro_batch=4)
    stack = trained(QWEN, recipe, MEMBERS, "cuda", dtype)
    assert stack.stepper.manner == "compiled and " * (not compiled) + "replayed as a CUDA graph"
    for place, one in enumerate(MEMBERS):
        alone = curve_losses(trained(QWEN, recipe, [one]))
        assert curve_losses(stack, place) == pytest.approx(alone, abs=1e-4 if dtype == torch.float32 else 0.05)


def test_the_gpu_check_passes():
    assert gpu_check.check(QWEN, BRIEF, MEMBERS, **SIZES)


@pytest.mark.parametrize(("shape", "dropout"), [(SMALL, 0.1), (QWEN, 0)], ids=["with dropout", "captured"])
def test_resuming(shape, dropout):
    recipe = BRIEF.but(dropout=dropout, epochs=4)
    (first := stack_of(shape, recipe, device="cuda")).advance(5)
    state = first.state(0)
    first.advance(100)
    (second := stack_of(shape, recipe, device="cuda")).load_states([state])
    second.advance(100)
    assert curve_losses(second) == pytest.approx(curve_losses(first), abs=1e-3)


@pytest.mark.parametrize("family", ["gpt2", "opt", "qwen3"])
def test_compiling_keeps_the_flash_kernel(monkeypatch, family):
    if torch.cuda.get_device_capability() < (8, 0):
        pytest.skip("this GPU has no flash kernel")
    monkeypatch.setenv("REARING_COMPILE", "1")
    (stack := stack_of(SMALL.but(family=family), device="cuda", dtype=None)).advance(1)
    assert (attention_kernel(stack), stack.stepper.manner) == ("flash", "compiled")


def test_the_lstm_never_runs_in_fp16():
    stack, seen = stack_of(LSTM, device="cuda", dtype=None), set()
    stack.networks.network.lstm.register_forward_hook(lambda _, __, output: seen.add(output[0].dtype))
    stack.advance(1)
    assert seen == {torch.float32}


@pytest.mark.parametrize("family", ["gpt2", "lstm"])
def test_fp16_with_loss_scaling_as_on_an_older_gpu(toy, tmp_path, monkeypatch, family):
    shape = SMALL.model_copy(update={"family": family})
    usual = read_card(train(toy / "tokens", tmp_path / "usual", shape, gpus=1))
    monkeypatch.setattr(torch.cuda, "is_bf16_supported", lambda **_: False)
    older = read_card(train(toy / "tokens", tmp_path / "older" / "m", shape, gpus=1))
    assert (older["precision"], older["heldout_loss"]) == ("float16", pytest.approx(usual["heldout_loss"], abs=0.05))


def test_training_out_of_memory_names_the_micro_batch(toy, tmp_path):
    shape, recipe = SMALL.model_copy(update={"width": 512}), QUICK.model_copy(update={"batch": 4096})
    with memory_limited_to(2**28), pytest.raises(RearingError, match=r"GPU ran out of memory.*micro_batch"):
        train(toy / "tokens", tmp_path / "m", shape, recipe, gpus=1)


def test_scoring_out_of_memory_goes_on_in_smaller_batches(deep):
    model, layout = load_model(PretrainedModel(folder=deep), 1), Layout(shipped_suite("gap_distance"))
    expected, before = score_table("m", model, layout, bos=True), model.predictor.batch_tokens
    with memory_limited_to(2**27):
        found = score_table("m", model, layout, bos=True)
    assert model.predictor.shares_prefixes
    assert model.predictor.batch_tokens < before
    assert list(found["surprisal"]) == pytest.approx(list(expected["surprisal"]), abs=1e-3)


def test_the_doctor_passes_at_full_size(tmp_path):
    run(tmp_path, "python", "-m", "rearing", "doctor", "--out", "report.json")
    report = json.loads((tmp_path / "report.json").read_text())
    assert (report["device"], report["cut_down"], len(report["tokens_per_second"])) == ("cuda", False, 4)


@pytest.mark.parametrize("encoder", ["deep", "google-bert/bert-base-cased"])
def test_word_vectors(request, hub, encoder):
    folder, vectors = request.getfixturevalue("deep") if encoder == "deep" else hub(encoder), []
    for device in ("cpu", "cuda"):
        encoder = Encoder(folder, [7], torch.device(device))
        vectors.append(next(encoder.vectors(encoder.pieces([["What", "did", "you", "unearth", "?"]])))[1])
    torch.testing.assert_close(*vectors, atol=1e-3, rtol=0)
