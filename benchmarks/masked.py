"""Pseudo-log-likelihood with BERT, against minicons. Loading the model is timed for neither."""

import math
from pathlib import Path

import numpy as np
from minicons.scorer import MaskedLMScorer

from benchmarks.scoring import shipped
from benchmarks.timing import experiment, medians, seconds
from rearing.scoring.scorer import Scorer
from rearing.sources.hub import locate

VARIANTS = {"within_word": "within_word_l2r", "original": "original"}  # ours, and minicons' name for it
BATCH_SIZES = (1, 4, 16)
SENTENCES = 80


def open_peer(folder: Path) -> MaskedLMScorer:
    peer = MaskedLMScorer(str(folder), "cpu")
    peer.tokenizer.batch_encode_plus = peer.tokenizer  # minicons calls it by a name that transformers 5 has dropped.
    return peer


def minicons_bits(peer: MaskedLMScorer, texts: list[str], pll: str) -> list[list[float]]:
    scores = peer.token_score(texts, PLL_metric=VARIANTS[pll])
    return [[-score / math.log(2) for _, score in some] for some in scores]


def compare(pll: str, scorer: Scorer, peer: MaskedLMScorer, texts: list[str]) -> None:
    found = {}

    def with_minicons(some: list[str], size: int) -> None:
        batches = (minicons_bits(peer, some[start : start + size], pll) for start in range(0, len(some), size))
        found["minicons"] = [sum(bits) for batch in batches for bits in batch]

    best = min(BATCH_SIZES, key=lambda size: seconds(lambda: with_minicons(texts[: max(BATCH_SIZES)], size)))
    times = medians(
        {
            "rearing": lambda: found.update(rearing=list(scorer.score(texts)["surprisal"])),
            "minicons": lambda: with_minicons(texts, best),
        }
    )
    print(
        f"{pll}: {len(texts)} sentences in {times['rearing']:.1f} s; minicons {times['minicons']:.1f} s in batches of "
        f"{best}; {times['minicons'] / times['rearing']:.2f} times as fast; values within "
        f"{np.abs(np.subtract(*found.values())).max():.5f} bits",
        flush=True,
    )


def main() -> None:
    folder = locate(experiment("demo").pretrained("bert"))
    peer, sentences = open_peer(folder), shipped("passives").sentences
    texts = [sentence.text for sentence in sentences[:: len(sentences) // SENTENCES][:SENTENCES]]
    texts.sort(key=lambda text: len(peer.tokenizer.tokenize(text)))  # so that the peer pads least
    for pll in VARIANTS:
        compare(pll, Scorer(folder, pll=pll), peer, texts)
