"""One step of training: a sample of the output layer, Qwen3 in fewer passes, and an overflow in fp16."""

import pytest
import torch
from rearing.models.trainer import Trainer

from helpers import QUICK, SMALL
from rearing.models import trainer as trainer_module
from rearing.models.architectures import build_network, final_states
from rearing.models.families import qwen3_step
from rearing.models.loss import summed_loss
from rearing.models.output_sample import sample_outputs

CPU = torch.device("cpu")


@pytest.mark.parametrize("key_value_heads", [4, 2])
def test_qwen3s_step_gives_the_states_and_gradients_of_transformers(key_value_heads):
    torch.manual_seed(0)
    network = build_network(SMALL.but(family="qwen3", layers=2, heads=4, key_value_heads=key_value_heads), 300, 0, 0)
    for weight in network.parameters():  # Gains of one would hide one that is folded in wrongly.
        weight.data += 0.2 * torch.randn_like(weight)
    ids, direction = torch.randint(300, (3, 17)), torch.randn(3, 17, SMALL.width)
    found = []
    for compute in (final_states, qwen3_step.final_states):
        states = compute(network, ids)
        found.append([states, *torch.autograd.grad((states * direction).mean(), list(network.model.parameters()))])
    torch.testing.assert_close(*found)


def test_a_sample_of_outputs_gives_the_whole_loss_and_gradient_on_average():
    torch.manual_seed(0)
    states, weight = torch.randn(40, 8), (0.3 * torch.randn(2000, 8)).requires_grad_()
    targets = torch.randint(2000, (40,))
    whole = torch.nn.functional.cross_entropy(states @ weight.T, targets, reduction="sum")
    samples = [sample_outputs(targets, 2000, 0.125, 1, step) for step in range(400)]
    assert sum(len(one.rows) for one in samples) / 400 == pytest.approx(40 + 1960 / 8, rel=0.02)
    sampled = sum(summed_loss(states, weight, targets, torch.float32, one) for one in samples) / 400
    assert sampled.item() / 40 == pytest.approx(whole.item() / 40, abs=0.01)
    ours, exact = (torch.autograd.grad(loss, weight)[0] for loss in (sampled, whole))
    others = torch.bincount(targets, minlength=2000) == 0
    assert (ours - exact)[~others].norm() < 0.001 * exact.norm()
    assert (ours - exact)[others].norm() < 0.2 * exact[others].norm()


def test_a_sampled_training_learns_as_a_whole_one_does_whatever_its_micro_batch(toy, monkeypatch):
    monkeypatch.setattr(trainer_module, "training_precision", lambda _: torch.float32)
    recipe, losses = QUICK.but(optimizer="adamw"), []
    for changes in ({}, {"output_sample": 0.25}, {"output_sample": 0.25, "micro_batch": 3}):
        trainer = Trainer(toy / "tokens", SMALL, recipe.but(**changes), 1, CPU)
        for _ in range(20):
            trainer.take_step()
        losses.append(trainer.heldout_loss())
    whole, sampled, in_parts = losses
    assert sampled != whole
    assert sampled == pytest.approx(whole, abs=0.05)
    assert in_parts == pytest.approx(sampled, abs=1e-3)


def test_an_overflow_in_one_optimizers_gradients_skips_the_whole_step(toy, monkeypatch):
    monkeypatch.setattr(trainer_module, "training_precision", lambda _: torch.float16)
    trainer = Trainer(toy / "tokens", SMALL, QUICK, 1, CPU)
    before, scale = [weight.clone() for weight in trainer.network.parameters()], trainer.scaler.get_scale()
    trainer.network.get_input_embeddings().weight.register_hook(lambda gradient: gradient * torch.nan)
    trainer.take_step()
    assert all(map(torch.equal, before, trainer.network.parameters()))
    assert trainer.scaler.get_scale() == scale / 2
