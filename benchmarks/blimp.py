"""A sample of each BLiMP paradigm with GPT-2, against lm-evaluation-harness. Loading the model is timed for neither."""

import json
import math
from collections.abc import Callable
from pathlib import Path

import numpy as np
from lm_eval.api.instance import Instance
from lm_eval.models.huggingface import HFLM

from benchmarks.timing import experiment, medians, seconds
from rearing.scoring.scorer import Scorer
from rearing.sources.download import fetch_named
from rearing.sources.hub import locate
from rearing.sources.registry import find_sources

PAIRS = 12  # of each paradigm's 1,000. Ours gains more on the whole, where more prefixes are shared.
BATCH_SIZES = (16, 64, 128)


def read_pairs(count: int) -> list[dict[str, str]]:
    files = [fetch_named(source.name) for source in find_sources("blimp/*.jsonl")]
    return [json.loads(line) for file in files for line in file.read_text(encoding="utf-8").splitlines()[:count]]


def harness_bits(folder: Path, batch_size: int) -> Callable[[list[str]], list[float]]:
    """With the requests that its BLiMP tasks make: no context, and a space before the sentence."""
    harness = HFLM(str(folder), device="cpu", dtype="float32", batch_size=batch_size)

    def score(texts: list[str]) -> list[float]:
        requests = [Instance("loglikelihood", {}, ("", f" {text}"), index) for index, text in enumerate(texts)]
        return [-nats / math.log(2) for nats, _ in harness.loglikelihood(requests, disable_tqdm=True)]

    return score


def main() -> None:
    folder, found = locate(experiment("demo").pretrained("gpt2")), {}
    texts = [pair[f"sentence_{side}"] for pair in read_pairs(PAIRS) for side in ("good", "bad")]
    scorer, peers = Scorer(folder, leading_space=True), {size: harness_bits(folder, size) for size in BATCH_SIZES}
    best = min(peers, key=lambda size: seconds(lambda: peers[size](texts[:: len(texts) // 128][:128])))
    times = medians(
        {
            "rearing": lambda: found.update(rearing=list(scorer.score(texts)["surprisal"])),
            "harness": lambda: found.update(harness=peers[best](texts)),
        }
    )
    print(
        f"{len(texts):,} sentences in {times['rearing']:.1f} s; the harness {times['harness']:.1f} s in batches of "
        f"{best}; a share of {times['rearing'] / times['harness']:.2f}; values within "
        f"{np.abs(np.subtract(*found.values())).max():.5f} bits"
    )
