"""CUDA against the CPU."""

import pytest
import torch

from helpers import QUICK, SMALL, shipped_suite, train
from rearing.config.models import PretrainedModel
from rearing.io.stored import read_card
from rearing.models.trainer import Trainer
from rearing.probe.encoder import Encoder
from rearing.scoring.loading import load_model
from rearing.scoring.regions import Layout, score_table

pytestmark = [pytest.mark.gpu, pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no GPU")]


def assert_scores_agree(folder):
    layout = Layout(shipped_suite("double_gaps"))
    on_cpu, on_gpu = (
        score_table("m", load_model(PretrainedModel(folder=folder), gpus), layout, bos=True) for gpus in (0, 1)
    )
    assert list(on_gpu["surprisal"]) == pytest.approx(list(on_cpu["surprisal"]), abs=1e-3)


def test_pretrained_scores(hub):
    assert_scores_agree(hub("openai-community/gpt2"))


@pytest.mark.parametrize("compiled", ["0", "1"])
@pytest.mark.parametrize("family", ["gpt2", "opt", "lstm"])
def test_training(toy, tmp_path, monkeypatch, family, compiled):
    shape = SMALL.model_copy(update={"family": family, "context": 128})
    on_cpu = train(toy / "tokens", tmp_path / "cpu", shape)
    monkeypatch.setenv("REARING_COMPILE", compiled)
    on_gpu = train(toy / "tokens", tmp_path / "gpu", shape, gpus=1)
    assert read_card(on_gpu)["heldout_loss"] == pytest.approx(read_card(on_cpu)["heldout_loss"], abs=0.05)
    assert_scores_agree(on_gpu)


def test_resuming(toy, tmp_path):
    from rearing.models.checkpoints import load_checkpoint, save_checkpoint

    def trainer():
        return Trainer(toy / "tokens", SMALL, QUICK.model_copy(update={"dropout": 0.1}), 1, torch.device("cuda"))

    first = trainer()
    first.take_step()
    save_checkpoint(tmp_path, 1, first.state_dict())
    unbroken = [first.take_step() for _ in range(3)]
    second = trainer()
    second.load_state_dict(load_checkpoint(tmp_path))
    assert [second.take_step() for _ in range(3)] == pytest.approx(unbroken, abs=1e-2)


def test_word_vectors(hub):
    vectors = []
    for device in ("cpu", "cuda"):
        encoder = Encoder(hub("google-bert/bert-base-cased"), [7], torch.device(device))
        vectors.append(next(encoder.vectors(encoder.pieces([["What", "did", "you", "unearth", "?"]])))[1])
    torch.testing.assert_close(*vectors, atol=1e-3, rtol=0)
