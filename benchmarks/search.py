"""Short trainings on the BabyLM-like corpus at equal time, each of which changes one thing.

They are judged on held-out sentences, each scored alone, and on Zorro. BLiMP and the studies' suites are not read.
Finished trials are kept in results/search/, so the search goes on after a stop.
"""

import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import torch
from transformers import AutoTokenizer

from benchmarks.stacks import one_run
from rearing import Scorer
from rearing.corpus.build import build_corpus
from rearing.corpus.conventions import conventional
from rearing.corpus.store import open_split
from rearing.io.files import digest, read_json, write_json
from rearing.models.architectures import build_network
from rearing.models.settings import Architecture, Tokenizer
from rearing.models.tokenizer import tokenize_corpus, train_tokenizer
from rearing.runs.stack import Stack
from rearing.sources.download import fetch
from rearing.sources.registry import find_sources
from rearing.workflow.start import shipped_experiment

FOLDER = Path("results/search")
HELDOUT_SENTENCES = 4000
MICRO_BATCH_TOKENS = 2048
AVERAGED_SHARE = 0.1


class Trial(NamedTuple):
    seconds: int = 80
    layers: int = 2
    width: int = 64
    vocabulary: int = 2048
    context: int = 64
    batch_tokens: int = 4096
    epochs: int = 1  # More epochs go over less text, in the same time.
    weight_decay: float = 0
    learning_rate: float = 0.02
    seed: int = 1
    output_sample: float = 1


CHANGES: list[dict[str, Any]] = [
    {},
    {"seed": 2},
    {"context": 32},
    {"weight_decay": 0.1},
    {"vocabulary": 4096},
    {"layers": 4},
    {"width": 96},
    {"epochs": 2},
    {"batch_tokens": 2048},
    {"learning_rate": 0.01},
    {"vocabulary": 8192},
    SAMPLED := {"vocabulary": 8192, "output_sample": 0.125},
    SAMPLED | {"width": 96},
]


def train(trial: Trial) -> tuple[Stack, dict[str, np.ndarray]]:
    """The schedule is fitted to the time that is left, so each trial ends its decay after the same CPU seconds."""
    shape = Architecture(
        family="qwen3", layers=trial.layers, width=trial.width, heads=trial.width // 32, context=trial.context
    )
    recipe = shipped_experiment("laptop").config.recipes["fast"]
    recipe = recipe.but(
        learning_rate=trial.learning_rate,
        weight_decay=trial.weight_decay,
        batch=trial.batch_tokens // trial.context,
        micro_batch=MICRO_BATCH_TOKENS // trial.context,
        output_sample=trial.output_sample,
        warmup_steps=20,
        evaluate_every=10**9,
    )
    trainer = one_run(FOLDER / f"tokens{trial.vocabulary}", shape, recipe, trial.seed)
    (order,), start, summed, count = trainer.orders, time.process_time(), {}, 0
    while (spent := (time.process_time() - start) / trial.seconds) < 1:
        if trainer.step >= recipe.warmup_steps:
            trainer.steps = int(trainer.step / spent) + 2
        if trial.epochs > 1 and order.whole is None and spent * trial.epochs >= 1:
            read = order.at(0, trainer.step * recipe.batch)
            again = np.random.default_rng(trial.seed).permuted(np.tile(read, (2 * trial.epochs, 1)), axis=1)
            order.whole = again.flatten()
        trainer.advance(1)
        if spent > 1 - AVERAGED_SHARE:
            summed, count = {name: summed.get(name, 0) + one for name, one in trainer.weights(0).items()}, count + 1
    return trainer, {name: one / count for name, one in summed.items()}


def judge(trial: Trial) -> dict[str, float]:
    if (kept := FOLDER / f"{digest(trial)}.json").exists():
        return read_json(kept)
    torch.set_num_threads(1)
    trainer, averaged = train(trial)
    tokenizer = AutoTokenizer.from_pretrained(FOLDER / f"tokens{trial.vocabulary}")
    heldout = open_split(FOLDER / "corpus", "heldout").to_pandas().query("words <= 15")
    heldout = heldout.sample(HELDOUT_SENTENCES, random_state=0)
    zorro = [conventional(line) for one in find_sources("zorro/*") for line in fetch(one).read_text().splitlines()]

    def bits(weights: dict[str, np.ndarray], texts: Any) -> np.ndarray:
        # Rotary positions go on, so each context reads the same texts.
        network = build_network(trainer.shape.but(context=256), trainer.vocabulary, tokenizer.bos_token_id, 0)
        network.load_state_dict({name: torch.from_numpy(weight) for name, weight in weights.items()})
        return Scorer(network, tokenizer).score(list(texts))["surprisal"].to_numpy()

    bad, good = bits(trainer.weights(0), zorro).reshape(-1, 2).T
    found = {
        "tokens": trainer.tokens_seen,
        "bits a word": bits(trainer.weights(0), heldout.text).sum() / heldout.words.sum(),
        "averaged": bits(averaged, heldout.text).sum() / heldout.words.sum(),
        "Zorro": 100 * np.mean(good < bad),
    }
    write_json(kept, found := {name: float(value) for name, value in found.items()})
    print(trial, found, flush=True)
    return found


def tokenize(vocabulary: int) -> None:
    if not (tokens := FOLDER / f"tokens{vocabulary}").exists():
        train_tokenizer(Tokenizer(vocabulary=vocabulary), FOLDER / "corpus", None, FOLDER / f"tokenizer{vocabulary}")
        tokenize_corpus(FOLDER / "corpus", FOLDER / f"tokenizer{vocabulary}", tokens)


def prepare_corpus() -> None:
    if not (FOLDER / "corpus").exists():
        corpus = shipped_experiment("laptop").config.corpora["babylm_like"]
        build_corpus("babylm_like", corpus, FOLDER / "corpus", FOLDER / "counts.parquet")


def main() -> None:
    prepare_corpus()
    trials = [Trial(**change) for change in CHANGES]
    with ProcessPoolExecutor(mp_context=get_context("spawn")) as pool:
        list(pool.map(tokenize, {trial.vocabulary for trial in trials}))
        table = pd.DataFrame(pool.map(judge, trials), index=[str(change) for change in CHANGES])
    print(table.round(3).to_string())
