import os
import random
import resource
import signal
import subprocess
import time
from contextlib import chdir

import pytest
import torch
import transformers

import plain
from benchmarks.bare_runs import bare_order
from helpers import BIN, QUICK, SMALL, build_tokens, experiment_of, suite_of, train
from rearing.errors import RearingError
from rearing.io.files import sha256, write_json, write_text
from rearing.io.stored import read_card, read_measurement, write_card
from rearing.models.architectures import build_network, final_states, use_training_attention
from rearing.models.batches import heldout_blocks
from rearing.models.checkpoints import load_checkpoint, save_checkpoint
from rearing.models.loss import summed_loss
from rearing.models.optimizers import orthogonalise, rate_share, weight_groups
from rearing.models.settings import Tokenizer
from rearing.models.token_stream import open_stream
from rearing.runs.stack import Stack
from rearing.runs.text import TextFiles
from rearing.scoring.loading import load_model
from rearing.scoring.regions import Layout, score_table
from rearing.sources.settings import PretrainedModel
from rearing.study.runs import Run
from rearing.workflow.jobs import Job, Records, describe
from stacks import stack_of
from toy_corpus import toy_text

CPU = torch.device("cpu")


def changed(settings, **changes):
    return settings.model_copy(update=changes)


def weights(folder):
    return sha256(folder / "model.safetensors")


@pytest.mark.parametrize("family", ["gpt2", "opt", "lstm"])
def test_training_learns_and_is_seeded(toy, tmp_path, family):
    shape = changed(SMALL, family=family)
    one, again, other = (
        train(toy / "tokens", tmp_path / name, shape, seed=seed) for name, seed in (("a", 1), ("b", 1), ("c", 2))
    )
    assert weights(one) == weights(again) != weights(other)
    curve = read_measurement(tmp_path / "a.parquet")
    assert curve["heldout_loss"].iloc[-1] == read_card(one)["heldout_loss"] < curve["heldout_loss"].iloc[0] - 0.5


@pytest.mark.parametrize(("family", "tables"), [("gpt2", 1), ("opt", 1), ("lstm", 0)])
def test_sinusoidal_positions_start_in_order_and_learn_slowly(family, tables):
    stack = stack_of(changed(SMALL, family=family), changed(QUICK, positions="sinusoidal"))
    of_adam, of_muon = weight_groups(stack.networks, stack.recipe)
    rates, weights = [(name, group.peak_rate) for group in of_adam + of_muon for name in group.names], stack.weights(0)
    assert sorted(name for name, _ in rates) == sorted(weights)
    slow = [weights[name] for name, rate in rates if rate == pytest.approx(QUICK.learning_rate / 10)]
    assert len(slow) == tables
    for table in slow:
        likeness = (table[0] @ table[:5].T).tolist()
        assert likeness == sorted(likeness, reverse=True)
        assert (table[10] @ table[10:15].T).tolist() == pytest.approx(likeness, abs=1e-5)


def test_a_finished_model_is_an_ordinary_folder(toy, tmp_path):
    folder = train(toy / "tokens", tmp_path / "m", snapshots=[1000])
    network, tokenizer = plain.opened(folder)
    assert isinstance(transformers.AutoModelForCausalLM.from_pretrained(folder), transformers.GPT2LMHeadModel)
    regions = ["The farmer", "carried the basket"]
    table = score_table("m", load_model(PretrainedModel(folder=folder), 0), Layout(suite_of(regions)), bos=True)
    assert list(table["surprisal"]) == pytest.approx(
        plain.region_surprisals(folder, regions, tokenizer.bos_token_id), abs=1e-3
    )
    blocks = heldout_blocks(open_stream(toy / "tokens", "heldout"), SMALL.context, QUICK.evaluate_tokens)
    loss = torch.nn.functional.cross_entropy(network(blocks[:, :-1]).logits.flatten(0, 1), blocks[:, 1:].flatten())
    assert read_card(folder)["heldout_loss"] == pytest.approx(loss.item(), abs=1e-4)
    assert read_card(folder / "snapshots/1000")["tokens_seen"] == 1024
    assert read_card(folder)["recipe"]["optimizer"] == "muon"


def test_the_sliced_loss_and_plain_attention_give_the_usual_gradients():
    ids = torch.randint(5000, (20, 33), generator=torch.Generator().manual_seed(0))
    gradients = []
    for ours in (False, True):
        torch.manual_seed(0)
        network = build_network(SMALL, 5000, 0, 0)
        if ours:
            use_training_attention(network, CPU)
            loss = (
                summed_loss(final_states(network, ids[:, :-1]), network.lm_head.weight, ids[:, 1:], torch.float32) / 640
            )
        else:
            loss = torch.nn.functional.cross_entropy(network(ids[:, :-1]).logits.flatten(0, 1), ids[:, 1:].flatten())
        loss.backward()
        gradients.append([loss.detach(), *(weight.grad for weight in network.parameters())])
    torch.testing.assert_close(*gradients)


def test_orthogonalising_keeps_the_directions_and_evens_the_singular_values():
    matrices = torch.randn(2, 48, 16, generator=torch.Generator().manual_seed(0))
    u, _, v = torch.linalg.svd(matrices, full_matrices=False)
    inner = u.mT @ orthogonalise(matrices) @ v.mT
    torch.testing.assert_close(inner, torch.eye(16).expand(2, 16, 16), atol=0.35, rtol=0)


def test_schedules():
    shares = {
        name: [rate_share(changed(QUICK, schedule=name), step, 100) for step in (0, 9, 55)]
        for name in ("hold", "linear", "cosine")
    }
    assert shares == {"hold": [0.1, 1, 1], "linear": [0.1, 1, 0.5], "cosine": [0.1, 1, pytest.approx(0.5)]}


def test_early_stopping_returns_to_the_best_weights(monkeypatch):
    stack, seen = stack_of(SMALL, changed(QUICK, epochs=4, evaluate_every=1, patience=2)), []
    monkeypatch.setattr(stack, "heldout_losses", iter([[5.0], [4.0], [4.5], [4.2], [1.0]]).__next__)
    while not stack.finished:
        stack.advance(1)
        seen.append(stack.weights(0)["transformer.wte.weight"])
    assert (stack.step, stack.restore_best()[0]["step"]) == (4, 2)
    assert [(stack.weights(0)["transformer.wte.weight"] == one).all() for one in seen] == [False, True, False, False]


def test_a_loss_that_is_not_finite_stops_training(toy, tmp_path):
    with pytest.raises(RearingError, match=r"loss is nan at step.*learning_rate"):
        train(toy / "tokens", tmp_path / "m", recipe=changed(QUICK, learning_rate=1e30))
    assert not (tmp_path / "m").exists()


LONG = changed(QUICK, epochs=8, dropout=0.1, patience=100)


def start_training(toy, out):
    order = bare_order(TextFiles(str(toy / "tokens")), SMALL, LONG, 1, [20000])
    arguments = {"orders": [order], "root": out.with_suffix(".root")}
    with chdir(out.parent):
        job = describe(Job("train_model", out.name, params=arguments), Records("results/test"), set_date=False)
    command = [BIN / "rearing", "step", job, out.with_suffix(".json"), "--log", out.with_suffix(".log")]
    return subprocess.Popen(
        command, cwd=out.parent, env=os.environ | {"REARING_CHECKPOINT_MINUTES": "0.0005"}, stderr=subprocess.DEVNULL
    )


def stop_after_new_checkpoint(job, out, sign, delay):
    def checkpoints():
        return set(out.with_suffix(".root").glob("checkpoints/*/*.npz"))

    before = checkpoints()
    while len(checkpoints() - before) < 2:
        assert job.poll() is None, out.with_suffix(".log").read_text()
        time.sleep(0.005)
    time.sleep(delay)
    job.send_signal(sign)
    assert job.wait() != 0


@pytest.mark.long
def test_a_run_killed_at_random_moments_ends_with_the_same_weights(toy, tmp_path):
    draw, out = random.Random(0), tmp_path / "broken"
    for sign in (signal.SIGKILL, signal.SIGKILL, signal.SIGTERM, signal.SIGKILL):
        stop_after_new_checkpoint(start_training(toy, out), out, sign, draw.uniform(0, 0.25))
    newest = max(out.with_suffix(".root").glob("checkpoints/*/*.npz"))
    newest.write_bytes(newest.read_bytes()[:-100])
    assert start_training(toy, out).wait() == 0
    for folder in (out, tmp_path / "whole"):  # The first is in its store by now.
        train(toy / "tokens", folder, recipe=LONG, snapshots=[20000])
    log = out.with_suffix(".log").read_text()
    assert (log.count("resumed from"), log.count("Stopped by a signal"), log.count("is torn")) == (4, 1, 1)
    for part in ("", "snapshots/20000"):
        assert weights(out / part) == weights(tmp_path / "whole" / part)
    assert read_measurement(tmp_path / "broken.parquet").equals(read_measurement(tmp_path / "whole.parquet"))
    assert not list(out.with_suffix(".root").glob("checkpoints/*"))


def test_a_checkpoint_from_other_settings_or_data_is_never_resumed(toy, tmp_path, monkeypatch):
    def leave_checkpoints(out):
        with monkeypatch.context() as patch:
            patch.setenv("REARING_CHECKPOINT_MINUTES", "0")
            patch.setattr(Stack, "restore_best", lambda _: 1 / 0)
            with pytest.raises(ZeroDivisionError):
                train(toy / "tokens", out)
        assert list(out.with_suffix(".root").glob("checkpoints/*/*.npz"))
        return out

    other_data = build_tokens(tmp_path, toy_text(seed=1)) / "tokens"
    for name, (tokens, recipe) in {
        "rate": (toy / "tokens", changed(QUICK, learning_rate=0.02)),
        "data": (other_data, QUICK),
    }.items():
        resumed = train(tokens, leave_checkpoints(tmp_path / name), recipe=recipe)
        assert weights(resumed) == weights(train(tokens, tmp_path / f"fresh_{name}", recipe=recipe))


def test_a_full_disk_gives_a_clear_error_and_destroys_nothing(toy, tmp_path):
    finished = weights(train(toy / "tokens", tmp_path / "m"))
    save_checkpoint(tmp_path / "checkpoints", {"step": 1})
    write_json(tmp_path / "a.json", "before")
    writes = [
        lambda: train(toy / "tokens", tmp_path / "m", seed=2),
        lambda: save_checkpoint(tmp_path / "checkpoints", {"step": 2, "weights": torch.zeros(10_000).numpy()}),
        lambda: write_text(tmp_path / "a.json", "x" * 10_000),
        lambda: build_tokens(tmp_path, toy_text(100)),
    ]
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    messages = []
    resource.setrlimit(resource.RLIMIT_FSIZE, (6000, limits[1]))  # The kernel then fails each write past this size.
    try:
        for write in writes:
            with pytest.raises(RearingError) as raised:
                write()
            messages.append(str(raised.value))
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert all("disk or your quota is full" in message for message in messages)
    assert weights(tmp_path / "m") == finished
    assert load_checkpoint(tmp_path / "checkpoints")["step"] == 1
    assert (tmp_path / "a.json").read_text() == '"before"\n'
    assert not list(tmp_path.rglob(".draft-*"))


@pytest.mark.parametrize(
    ("name", "millions"), [("gpt2_100M", 124.4), ("owt_gpt2", 124.0), ("babylm_opt", 97.8), ("lstm_100M", 17.4)]
)
@pytest.mark.long
def test_each_paper_architecture_trains_and_is_scored_at_full_size(tmp_path, name, millions):
    experiment = experiment_of(scale="paper")
    model = experiment.network(name)
    shape, tokenizer = (
        experiment.config.architectures[model.architecture],
        experiment.config.tokenizers[model.tokenizer],
    )
    tokens = (
        build_tokens(tmp_path, toy_text(), Tokenizer(**tokenizer.model_dump() | {"vocabulary": 600, "of_model": None}))
        / "tokens"
    )
    # The toy text cannot fill the vocabulary, so the card gives the network its full size.
    card = read_card(tokens) | {"vocabulary": tokenizer.vocabulary or 50257, "token_budget": 2 * shape.context}
    write_card(tokens, card)
    recipe = changed(
        experiment.recipe(Run(model=name)), batch=1, epochs=1, warmup_steps=0, warmup_share=0, evaluate_tokens=1
    )
    folder = train(tokens, tmp_path / "m", shape, recipe)
    assert read_card(folder)["parameters"] / 1e6 == pytest.approx(millions, abs=0.1)
    assert read_card(folder)["tokens_seen"] == 2 * shape.context
    curve = read_measurement(tmp_path / "m.parquet")
    assert curve["heldout_loss"].iloc[-1] < curve["train_loss"].iloc[0]
    table = score_table(
        "m",
        load_model(PretrainedModel(folder=folder), 0),
        Layout(suite_of(["I know", "what"])),
        bos=card["trained_with_bos"],
    )
    assert (table["surprisal"] > 0).all()
    (folder / "model.safetensors").unlink()
