"""The scorer against minicons, and against the machine's matrix rate. Loading a model is timed for neither."""

import gc
import math
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from minicons.scorer import IncrementalLMScorer

from benchmarks.timing import experiment, medians, seconds, snakemake
from rearing.models.cpu_kernels import PackedLinear
from rearing.scoring.loading import load_model
from rearing.scoring.prefix_tree import PrefixTree
from rearing.scoring.regions import Layout, score_table
from rearing.scoring.token_model import TokenModel
from rearing.sources.hub import locate
from rearing.sources.settings import PretrainedModel
from rearing.suites.reader import read_suite
from rearing.suites.suite import Suite
from rearing.workflow.runner import OBJECTS_BETWEEN_COLLECTIONS

BATCH_SIZES = (8, 16, 32, 64, 128, 256)
PRODUCT_SHAPE, PRODUCTS = (1024, 768, 1024), 150


def shipped(*names: str) -> Suite:
    files = experiment("laptop").suites.files
    return Suite("all", [sentence for name in names for sentence in read_suite(files[name]).sentences])


def matrix_work() -> dict[str, Callable[[], object]]:
    """Nothing but products, of the shape that runs fastest, by each library that torch has."""
    rows, width, outputs = PRODUCT_SHAPE
    inputs, weight = torch.randn(rows, width), torch.randn(outputs, width)
    packed = PackedLinear(weight, None)
    return {
        "torch.mm": lambda: [(inputs @ weight.T).shape for _ in range(PRODUCTS)],
        "oneDNN": lambda: [packed(inputs).shape for _ in range(PRODUCTS)],
    }


def compare(
    title: str,
    model: TokenModel,
    peer: IncrementalLMScorer,
    suite: Suite,
    *,
    limit: bool,
    sizes: tuple[int, ...] = BATCH_SIZES,
) -> None:
    texts = [sentence.text for sentence in suite.sentences]
    sequences = [encoding.ids for encoding in model.tokenizer.encode_batch(texts, add_special_tokens=False)]
    # The peer gets each distinct sentence once, sorted by length.
    distinct = [text for _, text in sorted(set(zip(map(len, sequences), texts, strict=True)))]
    ours, theirs = [], {}

    def with_rearing() -> None:
        model.encoded.clear()
        ours[:] = [score_table("m", model, Layout(suite), bos=False)]

    def with_minicons(some: list[str], size: int) -> None:
        for start in range(0, len(some), size):
            batch = some[start : start + size]
            theirs.update(zip(batch, peer.sequence_score(batch, reduction=lambda x: -x.sum(0).item()), strict=True))

    middle = distinct[max(len(distinct) - max(sizes), 0) // 2 :][: max(sizes)]
    with_minicons(middle[:8], 8)
    best = min(sizes, key=lambda size: seconds(lambda: with_minicons(middle, size)))
    products = matrix_work() if limit else {}
    times = medians({**products, "rearing": with_rearing, "minicons": lambda: with_minicons(distinct, best)})
    totals = np.bincount((ours[0]["region_number"] == 1).cumsum() - 1, ours[0]["surprisal"])
    gap = np.abs(totals - np.array([theirs[text] for text in texts]) / math.log(2)).max()
    print(
        f"{title}: {len(texts):,} sentences in {times['rearing']:.2f} s; minicons {times['minicons']:.2f} s in batches "
        f"of {best}; {times['minicons'] / times['rearing']:.1f} times as fast; values within {gap:.5f} bits",
        flush=True,
    )
    if limit:
        config, prefixes = peer.model.config, len(PrefixTree.of(sequences).continued)
        operations = 2 * prefixes * (12 * config.n_layer * config.n_embd**2 + config.n_embd * config.vocab_size)
        for name in products:
            rate = 2 * math.prod(PRODUCT_SHAPE) * PRODUCTS / times[name]
            share = operations / rate / times["rearing"]
            print(
                f"  {prefixes:,} prefixes at {name}'s {rate / 1e9:.0f} GFLOP/s: {share:.0%} of that limit", flush=True
            )


def main() -> None:
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)  # as in the workflow's jobs, and for the peer too
    demo = experiment("demo")
    folder = locate(demo.pretrained("gpt2"))
    model, peer = load_model(PretrainedModel(folder=folder), 0), IncrementalLMScorer(str(folder), "cpu")
    compare(
        "gpt2 on Chang et al.'s suites",
        model,
        peer,
        shipped(*demo.studies["filler_gap"].stimulus_sets["authors"]),
        limit=True,
    )
    items = Suite("aann", [s for s in shipped("misra_aann").sentences if s.factors["order"] == "aann"])
    compare("gpt2 on the AANN items and their corruptions", model, peer, items, limit=True)

    small = "results/demo/models/demo_larger.seed1"
    snakemake("demo", small)
    model, peer = load_model(PretrainedModel(folder=Path(small)), 0), IncrementalLMScorer(small, "cpu")
    compare(
        "The demo's small GPT-2 on all suites", model, peer, shipped(*experiment("laptop").suites.files), limit=False
    )
    compare("The same on the project's own suites alone", model, peer, shipped(*demo.suites.files), limit=False)
