"""The trainer: against transformers with torch.optim, each run against itself alone, and a stack's scores and files."""

import json
import math
import subprocess
import sys
import tarfile

import numpy as np
import pytest
import torch
from torch.nn.functional import cross_entropy
from transformers import AutoModelForCausalLM

from helpers import ROOT, SMALL
from rearing.errors import RearingError
from rearing.io.stored import write_card
from rearing.models.architectures import build_network
from rearing.models.batches import timed_order
from rearing.models.checkpoints import load_checkpoint, save_checkpoint
from rearing.models.families.lstm import LstmModel
from rearing.models.network_files import read_weights, write_network
from rearing.runs import capacity, gpu_check, step
from rearing.runs.stack import Stack, stack_size
from stacks import BRIEF, CPU, LSTM, MEMBERS, QWEN, SIZES, assert_same_weights, curve_losses, member, stack_of, trained

GPT2, OPT = SMALL.but(context=16), SMALL.but(family="opt", context=16)
SAMPLED = BRIEF.but(output_sample=0.25, micro_batch=3)


def logits_of(network, ids):
    return network(ids) @ network.embedding.weight.T if isinstance(network, LstmModel) else network(ids).logits


def weights_of(network):
    return {name: weight.detach().numpy().copy() for name, weight in network.named_parameters()}


def plain_muon(matrix, momentum, rate, decay):
    momentum.copy_(0.85 * momentum + 0.15 * matrix.grad)
    direction = 0.15 * matrix.grad + 0.85 * momentum
    u, values, v = torch.linalg.svd(direction.double() / direction.norm(), full_matrices=False)
    for _ in range(5):
        values = 3.4445 * values - 4.775 * values**3 + 2.0315 * values**5
    matrix.data = (1 - rate * decay) * matrix.data - rate * 0.2 * max(matrix.shape) ** 0.5 * (u * values @ v).float()


def plain_training(shape, recipe, run):
    """Gives the first weights, the last, and each step's loss. BRIEF has 8 steps of 8 blocks, out of 40."""
    torch.manual_seed(run.seed)
    network = build_network(shape, 200, 0, 0)
    first, losses = weights_of(network), []
    is_table = lambda name: any(word in name for word in ("embed", "wte", "wpe", "lm_head"))  # noqa: E731
    matrices = {name: weight for name, weight in network.named_parameters() if weight.ndim == 2}
    hidden = {w: torch.zeros_like(w) for n, w in matrices.items() if recipe.optimizer == "muon" and not is_table(n)}
    groups = [{"params": [w for w in matrices.values() if w not in hidden], "weight_decay": recipe.weight_decay}]
    groups.append({"params": [w for w in network.parameters() if w.ndim == 1], "weight_decay": 0})
    adam = torch.optim.AdamW(groups, betas=recipe.betas)
    order = np.concatenate([np.random.default_rng([run.seed, epoch]).permutation(40) for epoch in (0, 1)])
    order = timed_order(run.timed, 40, 16, 64, run.seed) if run.timed else order
    text = torch.tensor(run.stream.tolist() * 2)
    for number, share in enumerate([1, 1, 1, 1, 1, 6 / 7, 4 / 7, 2 / 7]):
        ids = torch.stack([text[16 * block : 16 * block + 17] for block in order[8 * number : 8 * number + 8]])
        drawn = np.random.default_rng([run.seed, number, 1]).random(200) < recipe.output_sample
        offsets = torch.tensor(np.where(drawn, -math.log(recipe.output_sample), -math.inf)).float()
        offsets[ids[:, 1:]] = 0
        network.zero_grad()
        (loss := cross_entropy((logits_of(network, ids[:, :-1]) + offsets).mT, ids[:, 1:])).backward()
        assert torch.nn.utils.clip_grad_norm_(network.parameters(), recipe.clip) > recipe.clip
        for group in adam.param_groups:
            group["lr"] = recipe.learning_rate * share
        adam.step()
        for matrix, momentum in hidden.items():
            plain_muon(matrix, momentum, recipe.learning_rate * recipe.matrix_rate_ratio * share, recipe.weight_decay)
        losses.append(loss.item())
    return first, weights_of(network), losses


@pytest.fixture(params=["as on a CPU", "as on a GPU"])
def either_way(request, monkeypatch):
    if request.param == "as on a GPU":
        monkeypatch.setattr("rearing.runs.stack.choose_mode", lambda *_, **__: step.Mode(True, False, False))
        monkeypatch.setattr("rearing.runs.stack.STEPS_AHEAD", {"cpu": 2})
        monkeypatch.setattr("rearing.models.families.qwen3_stack.ATTEND_BY_HAND", ())


@pytest.mark.parametrize(
    ("shape", "recipe"),
    [
        (QWEN, SAMPLED.but(matrix_rate_ratio=0.4)),
        (QWEN.but(key_value_heads=4), BRIEF.but(optimizer="adamw", learning_rate=0.003)),
        (LSTM, SAMPLED.but(clip=0.01)),
        (GPT2, SAMPLED.but(optimizer="adamw", learning_rate=0.001)),
    ],
    ids=["qwen3 with muon", "qwen3 with adamw", "lstm", "gpt2"],
)
def test_a_run_is_what_plain_layers_and_torchs_optimizer_give(either_way, shape, recipe):
    members = MEMBERS if shape.family == "qwen3" else MEMBERS[2:]
    stack = stack_of(shape, recipe, members)
    firsts = [stack.weights(run) for run in range(len(members))]
    stack.advance(100)
    for run, own in enumerate(members):
        first, last, losses = plain_training(shape, recipe, own)
        assert_same_weights(firsts[run], first, within=0)
        for name, weight in stack.weights(
            run
        ).items():  # By norm, since Adam magnifies the rounding of a tiny gradient.
            assert np.linalg.norm(weight - last[name]) < 2e-4 * np.linalg.norm(last[name] - first[name]), name
        assert [(point["step"], point["tokens"]) for point in stack.curves[run]] == [(3, 384), (6, 768), (8, 1024)]
        means = [np.mean(losses[start : start + 3]) for start in (0, 3, 6)]
        assert curve_losses(stack, run)[:, 0] == pytest.approx(means, abs=1e-5)


@pytest.mark.parametrize("states_in_cache", [2**17, 3072], ids=["all at once", "two at a time"])
def test_a_run_is_the_same_alone_and_beside_one_that_diverges(either_way, monkeypatch, states_in_cache):
    monkeypatch.setattr(capacity, "STATES_IN_CACHE", states_in_cache)
    stack = stack_of(QWEN, SAMPLED, MEMBERS)
    stack.advance(4)
    stack.networks.weights["model.layers.0.mlp.up_proj.weight"][1, 0, 0] = math.inf
    stack.advance(100)
    assert list(stack.failures) == [1]
    assert stack.failures[1].startswith("The training loss is nan at step 5 of 8, so training stopped. Lower")
    assert (len(stack.curves[1]), stack.restore_best()[1], math.isnan(stack.heldout_losses()[1])) == (1, {}, True)
    sequences = [[0, 5, 6], [0, 5, 7, 8]]
    for run in (0, 2):
        alone = trained(QWEN, SAMPLED, [MEMBERS[run]])
        assert_same_weights(stack.weights(run), alone.weights(0))
        assert curve_losses(stack, run) == pytest.approx(curve_losses(alone), abs=1e-5)
        assert stack.token_bits(sequences)[run] == pytest.approx(alone.token_bits(sequences)[0], abs=1e-4)


def test_a_stack_is_finished_once_all_have_diverged():
    stack = trained(QWEN, BRIEF.but(learning_rate=1e30), MEMBERS)
    assert (len(stack.failures), stack.step < stack.steps) == (3, True)


def test_runs_go_on_from_their_checkpoints_in_another_stack(either_way, tmp_path):
    stack = stack_of(QWEN, SAMPLED, MEMBERS)
    stack.advance(4)
    for run in (0, 2):
        save_checkpoint(tmp_path / str(run), stack.state(run))
    stack.advance(100)
    other = stack_of(QWEN, SAMPLED, [MEMBERS[2], MEMBERS[0]])
    other.load_states([load_checkpoint(tmp_path / name) for name in "20"])
    other.advance(100)
    for place, run in enumerate((2, 0)):
        assert_same_weights(other.weights(place), stack.weights(run))
        assert curve_losses(other, place) == pytest.approx(curve_losses(stack, run), abs=1e-5)
    with pytest.raises(ValueError, match="of steps"):
        other.load_states([load_checkpoint(tmp_path / "2"), stack.state(0)])
    with pytest.raises(RearingError, match="checkpoint is of another network"):
        stack_of(QWEN.but(width=64)).load_states([stack.state(0)])


@pytest.mark.parametrize("shape", [QWEN, GPT2, OPT, LSTM], ids=lambda shape: shape.family)
def test_scores_and_files_are_those_of_a_plain_pass_and_leave_training_as_it_was(shape, tmp_path):
    recipe, members = (BRIEF, MEMBERS) if shape is QWEN else (BRIEF.but(dropout=0.1, patience=5), MEMBERS[:1])
    random = np.random.default_rng(0)
    sequences = [[0], *([0, *random.integers(1, 4, random.integers(1, 16)).tolist()] for _ in range(200))]
    stack = stack_of(shape, recipe, members)
    stack.advance(4)
    bits, heldout = stack.token_bits(sequences), stack.heldout_losses()
    for run in range(len(members)):
        write_network(folder := tmp_path / str(run), shape, 200, 0, recipe.dropout, stack.weights(run))
        assert_same_weights(dict(sorted(read_weights(folder).items())), dict(sorted(stack.weights(run).items())), 0)
        network = (LstmModel if shape is LSTM else AutoModelForCausalLM).from_pretrained(folder)
        assert sum(weight.numel() for weight in network.parameters()) == stack.parameters
        ids, blocks = torch.tensor([one + [0] * (16 - len(one)) for one in sequences]), stack.heldout[run]
        nats = cross_entropy(logits_of(network, ids)[:, :-1].mT, ids[:, 1:], reduction="none").tolist()
        wanted = [value for one, row in zip(sequences, nats, strict=True) for value in [0, *row[: len(one) - 1]]]
        assert bits[run] * math.log(2) == pytest.approx(wanted, abs=1e-4)
        loss = cross_entropy(logits_of(network, blocks[:, :-1]).mT, blocks[:, 1:]).item()
        assert heldout[run] == pytest.approx(loss, abs=1e-5)
        continued = stack_of(shape, recipe, [members[run]], start=read_weights(folder))
        assert continued.heldout_losses() == pytest.approx([loss], abs=1e-5)
    resumed = stack_of(shape, recipe, members)
    resumed.load_states([stack.state(run) for run in range(len(members))])
    unbroken = trained(shape, recipe, members)
    for one in (stack, resumed):
        one.advance(100)
        assert_same_weights(one.weights(0), unbroken.weights(0), within=0)
        assert one.curves == unbroken.curves


def test_a_pretrained_network_is_continued_scored_and_written_and_stays_as_it_was(tmp_path):
    network = build_network(GPT2, 200, 0, 0).eval()
    before = weights_of(network)
    stack = trained(QWEN, start=network)  # Of the shape, only the context counts.
    write_network(tmp_path, QWEN, 200, 0, 0, stack.weights(0), network)
    assert_same_weights(weights_of(network), before, within=0)
    written, ids = AutoModelForCausalLM.from_pretrained(tmp_path), torch.tensor([0, 1, 4, 2])
    assert_same_weights(weights_of(written), stack.weights(0), within=0)
    nats = cross_entropy(written(ids[None]).logits[0, :-1], ids[1:], reduction="none").tolist()
    assert stack.token_bits([ids.tolist()])[0] * math.log(2) == pytest.approx([0, *nats], abs=1e-4)


def test_what_would_let_one_run_reach_another_is_refused():
    for shape, recipe in ((GPT2, BRIEF), (LSTM, BRIEF), (QWEN, BRIEF.but(dropout=0.1)), (QWEN, BRIEF.but(patience=2))):
        assert stack_size(shape, recipe, 200, 700, CPU) == 1
        with pytest.raises(ValueError, match="one at a time"):
            stack_of(shape, recipe, MEMBERS)
    with pytest.raises(RearingError, match=r"token number 199, and the network knows only 150"):
        stack_of(members=[MEMBERS[0]._replace(stream=np.arange(200)), MEMBERS[1]], vocabulary=150)
    with pytest.raises(RearingError, match="token number 200"):
        stack_of(members=MEMBERS).token_bits([[0, 200, 1]])


def test_a_stacks_size_follows_from_free_memory_on_a_gpu_and_from_the_cache_on_a_cpu(monkeypatch):
    shape, recipe = QWEN.but(width=384, layers=8, context=256), BRIEF.but(batch=128, micro_batch=64)
    sizes = []
    for gigabytes in (1, 40, 80):
        monkeypatch.setattr(torch.cuda, "mem_get_info", lambda _, free=gigabytes * 10**9: (free, 80 * 10**9))
        sizes.append(stack_size(shape, recipe, 16384, 13_000_000, torch.device("cuda")))
    assert sizes == [1, 2, 5]  # A run needs 6.3 GB, and a stack may take two fifths of what is free.
    assert (stack_size(shape, recipe, 16384, 13_000_000, CPU), stack_size(QWEN, BRIEF, 200, 700, CPU)) == (1, 32)


def test_the_gpu_checks_comparison_passes_rounding_and_fails_a_fault(monkeypatch, capsys):
    """The CPU in bf16 stands in for the GPU."""
    monkeypatch.setattr("rearing.runs.stack.training_precision", lambda _: torch.bfloat16)
    trial = gpu_check.Trial(QWEN.but(layers=1), SAMPLED, MEMBERS, SIZES)
    assert gpu_check.agrees_with_the_cpu(trial, CPU)
    real_take, real_bits = step.Step.take, Stack.token_bits

    def lazy_take(self, blocks, drawn, share):
        return real_take(self, blocks, drawn, share * (0.8 if self.dtype == torch.bfloat16 else 1))

    def rough_bits(self, sequences):
        return real_bits(self, sequences) + 0.002 * (self.dtype == torch.bfloat16)

    for owner, name, faulty in ((step.Step, "take", lazy_take), (Stack, "token_bits", rough_bits)):
        with monkeypatch.context() as patch:
            patch.setattr(owner, name, faulty)
            assert not gpu_check.agrees_with_the_cpu(trial, CPU)
    assert capsys.readouterr().out.count("Scores:") == 3


ON_A_BARE_IMAGE = """
import json, sys
from pathlib import Path
from types import SimpleNamespace

class OnlyTorchAndNumpy:
    HAS = {"rearing", "torch", "torchgen", "functorch", "numpy", "filelock", "typing_extensions", "sympy", "mpmath",
           "networkx", "jinja2", "markupsafe", "fsspec", "setuptools", *sys.stdlib_module_names}
    def __init__(self, finder):
        self.finder = finder
    def find_spec(self, name, *rest):
        has = name.partition(".")[0] in self.HAS or name.startswith("_sysconfigdata")
        return self.finder.find_spec(name, *rest) if has else None
sys.meta_path[:] = map(OnlyTorchAndNumpy, sys.meta_path)

import numpy as np
from rearing.models.checkpoints import load_checkpoint, save_checkpoint
from rearing.models.device import choose_device
from rearing.runs import gpu_check
from rearing.runs.stack import Member, Stack

*shapes, recipe = (SimpleNamespace(**one) for one in json.loads(sys.argv[1]))
members, sizes = [Member(1, np.arange(700) % 200, np.arange(90))], json.loads(sys.argv[2])
for shape in shapes:
    (stack := Stack(shape, recipe, members, choose_device(0), **sizes)).advance(3)
    save_checkpoint(Path(shape.family), stack.state(0))
    stack.load_states([load_checkpoint(Path(shape.family))])
    print(shape.family, stack.step, stack.token_bits([[0, 1, 2]]).shape)
gpu_check.TIMED_STEPS = 4
assert gpu_check.check(shapes[0], recipe, members, **sizes)
"""


def test_training_scoring_and_the_gpu_check_need_only_torch_and_numpy(tmp_path):
    settings = [vars(one) for one in (QWEN, LSTM, SAMPLED)]
    command = [
        "env",
        "CUDA_VISIBLE_DEVICES=",
        sys.executable,
        "-c",
        ON_A_BARE_IMAGE,
        *map(json.dumps, (settings, SIZES)),
    ]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    for line in (
        "qwen3 3 (1, 3)\nlstm 3 (1, 3)\nThere is no GPU",
        "weights differ by up to 0, and losses by 0 nats",
        "Trainer is not timed. ModuleNotFoundError: No module named 'transformers'",
        "/ One run at a time: ",
    ):
        assert line in done.stdout


IN_AN_OLD_RELEASE = """
import json, sys
from pathlib import Path
import numpy as np, torch
from rearing.models import trainer as module
from rearing.models.checkpoints import save_checkpoint

module.training_precision = lambda _: torch.float32
*shapes, recipe = json.loads(sys.argv[1])
for shape in shapes:
    trainer = module.Trainer(Path("."), module.Architecture(**shape), module.Recipe(**recipe), 1, torch.device("cpu"))
    while not trainer.finished:
        trainer.take_step()
        if trainer.step == 4:
            save_checkpoint(Path(shape["family"]), 4, trainer.state_dict())
    weights = {name: weight.detach().numpy() for name, weight in trainer.network.named_parameters()}
    np.savez(shape["family"], curve=json.dumps(trainer.curve), **weights)
"""


@pytest.mark.parametrize("release", ["b59f5f5", "468e827"])
def test_a_checkpoint_of_an_earlier_release_ends_with_that_releases_weights(tmp_path, release):
    command = ["git", "archive", "-o", tmp_path / "code.tar", f"{release}:workflow_scripts"]
    if subprocess.run(command, cwd=ROOT, capture_output=True).returncode:
        pytest.skip("this copy has no git history")
    with tarfile.open(tmp_path / "code.tar") as archive:
        archive.extractall(tmp_path, filter="data")
    run, recipe = member(1), BRIEF.but(dropout=0.1, patience=5, positions="sinusoidal", micro_batch=3)
    run.stream.tofile(tmp_path / "train.bin")
    run.heldout.tofile(tmp_path / "heldout.bin")
    write_card(tmp_path, SIZES)
    shapes = [GPT2, OPT, LSTM, *[QWEN] * (release == "468e827")]
    settings = [{k: v for k, v in vars(one).items() if v and k != "output_sample"} for one in (*shapes, recipe)]
    subprocess.run([sys.executable, "-c", IN_AN_OLD_RELEASE, json.dumps(settings)], cwd=tmp_path, check=True)
    for shape in shapes:
        stack, wanted = stack_of(shape, recipe, [run]), dict(np.load(tmp_path / f"{shape.family}.npz"))
        stack.load_states([load_checkpoint(tmp_path / shape.family)])
        assert (stack.step, "best/" + stack.networks.output in stack.state(0)) == (4, True)
        stack.advance(100)
        rounding = 2e-5 * (shape is QWEN)  # Its products are now taken in another order.
        curve = json.loads(str(wanted.pop("curve")))
        assert stack.curves[0] == [pytest.approx(point, rel=0, abs=1e-5) for point in curve]
        assert_same_weights(stack.weights(0), wanted, within=rounding)
