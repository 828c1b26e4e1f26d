"""Pretrained GPT-2 on PoSH-Bench's nine suites, against the accuracies that Yang et al. 2026 publish."""

from pathlib import Path

from rearing import Scorer
from rearing.stats.accuracy import judge_suite
from rearing.suites.formula import PER_TOKEN_PAIR

PUBLISHED = {
    "island-adjunct": 0.974,
    "island-complex-np": 0.948,
    "island-wh": 0.932,
    "principle_a_command": 0.594,
    "principle_a_locality": 0.956,
    "question-formation_or": 0.810,
    "question-formation_rr": 0.754,
    "question-formation_sr": 0.796,
    "wanna": 0.436,
}
WITHIN = 0.0021  # one pair of 500


def accuracies(suite: Path) -> dict[str, float]:
    """Score as the authors do, with no start token."""
    scores = Scorer("openai-community/gpt2", bos=False).score(suite)
    judged = judge_suite(scores, dict.fromkeys(PUBLISHED, (PER_TOKEN_PAIR,)))
    return judged.groupby("paradigm")["correct"].mean().to_dict()


def main() -> None:
    found = accuracies(Path("posh"))
    for name, published in PUBLISHED.items():
        print(f"{name}: {found[name]:.3f}, and {published:.3f} as published")
    if differing := [name for name in PUBLISHED if abs(found[name] - PUBLISHED[name]) > WITHIN]:
        raise SystemExit(f"These differ by more than one pair: {', '.join(differing)}")
