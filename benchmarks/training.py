"""The trainer against Hugging Face's Trainer: to the held-out loss that it gives a small GPT-2 on ChiLit."""

import statistics
import tempfile
import time
from pathlib import Path

import torch
import transformers

from benchmarks.stacks import one_run
from benchmarks.timing import experiment, seconds
from rearing.corpus.build import build_corpus
from rearing.corpus.settings import Corpus, Text
from rearing.io.stored import read_card
from rearing.models.architectures import build_network
from rearing.models.batches import take_blocks
from rearing.models.device import training_precision
from rearing.models.settings import Architecture
from rearing.models.tokenizer import tokenize_corpus, train_tokenizer
from rearing.runs.stack import Stack

PEER_TOKENS = 2_000_000
PEER_RATES = (0.001, 0.002, 0.004, 0.008)
PEER_BATCH = 8
# Our schedule ends in a decay, so each budget is a run of its own. The first that reaches the peer's loss counts.
BUDGETS = (350_000, 400_000, 450_000, 500_000, 600_000, 800_000, 1_400_000, 2_000_000)
SEEDS = (1, 2, 3)
CONFIG = experiment("laptop").config
SHAPE, OUR_SHAPE = CONFIG.architectures["gpt2_4x128"], CONFIG.architectures["qwen3_2x128"]


def our_trainer(
    tokens: Path, budget: int, seed: int, shape: Architecture = OUR_SHAPE, start: dict | None = None
) -> Stack:
    changes = {"epochs": budget / read_card(tokens)["tokens"], "evaluate_every": 10**9}
    return one_run(tokens, shape, CONFIG.recipes["fast"].model_copy(update=changes), seed, start)


def run_ours(tokens: Path, budget: int, seed: int) -> tuple[float, float]:
    """Held-out loss, and seconds, which include that one evaluation."""
    start, trainer = time.perf_counter(), our_trainer(tokens, budget, seed)
    trainer.advance(trainer.steps)
    return trainer.curves[0][-1]["heldout_loss"], time.perf_counter() - start


def run_peer(tokens: Path, rate: float, seed: int) -> tuple[float, float]:
    """With all that helps it on a CPU: bf16, no dropout, eager attention, fused AdamW and our memory settings."""
    judge = our_trainer(tokens, PEER_TOKENS, seed, SHAPE)
    order = judge.orders[0].at(0, PEER_TOKENS // SHAPE.context)
    blocks = take_blocks(judge.members[0].stream, order, SHAPE.context)[:, :-1]
    torch.manual_seed(seed)
    network = build_network(SHAPE, judge.vocabulary, read_card(tokens)["start_id"], dropout=0)
    network.set_attn_implementation("eager")
    arguments = transformers.TrainingArguments(
        output_dir=str(tokens.parent / "peer"),
        learning_rate=rate,
        per_device_train_batch_size=PEER_BATCH,
        num_train_epochs=1,
        warmup_steps=len(blocks) // PEER_BATCH // 20,
        optim="adamw_torch_fused",
        use_cpu=True,
        bf16=training_precision(judge.device) == torch.bfloat16,
        seed=seed,
        save_strategy="no",
        logging_strategy="no",
        report_to="none",
        disable_tqdm=True,
    )
    peer = transformers.Trainer(network, arguments, train_dataset=[{"input_ids": b, "labels": b} for b in blocks])
    peer.remove_callback(transformers.PrinterCallback)
    taken = seconds(peer.train)
    weights = {name: weight.numpy() for name, weight in network.state_dict().items()}
    return our_trainer(tokens, PEER_TOKENS, seed, SHAPE, weights).heldout_losses()[0], taken


def main() -> None:
    transformers.logging.set_verbosity_error()
    with tempfile.TemporaryDirectory() as scratch:
        corpus, tokenizer, tokens = (Path(scratch, name) for name in ("corpus", "tokenizer", "tokens"))
        build_corpus(
            "chilit", Corpus(texts=[Text(source="chilit/*", format="chilit")]), corpus, Path(scratch, "counts")
        )
        train_tokenizer(CONFIG.tokenizers["bpe_4k"], corpus, None, tokenizer)
        tokenize_corpus(corpus, tokenizer, tokens)

        trials = {}
        for rate in PEER_RATES:
            trials[rate] = run_peer(tokens, rate, SEEDS[0])
            print("Trainer at a rate of {}: loss {:.3f} in {:.1f} s".format(rate, *trials[rate]), flush=True)
        best, shares = min(trials, key=lambda rate: trials[rate]), []
        for seed in SEEDS:
            target, allowed = trials[best] if seed == SEEDS[0] else run_peer(tokens, best, seed)
            runs = ((budget, *run_ours(tokens, budget, seed)) for budget in BUDGETS)
            budget, loss, taken = next((run for run in runs if run[1] <= target), (0, float("nan"), float("inf")))
            shares.append(taken / allowed)
            print(
                f"Seed {seed}: Trainer {target:.3f} in {allowed:.1f} s; "
                f"rearing {loss:.3f} in {taken:.1f} s, on {budget:,} tokens",
                flush=True,
            )
        print(f"Median share of Trainer's wall time: {statistics.median(shares):.2f}")
