"""A design of 16 runs against separate arms of 8 seeds, on generated text with eight planted constructions.

In a construction, an adverb is always followed by the same one of two endings, as in *slowly up*. Elsewhere each ending
is as likely as the other. An edit removes one construction, and its measure is the model's preference for that ending.

It is done twice. Unrelated constructions each have two endings of their own. Related ones all share *up* and *down*, so
each is evidence about the others, and their edits interact.
"""

import random
import tempfile
from pathlib import Path
from typing import NamedTuple

import numpy as np
import torch
import transformers

from benchmarks.bare_runs import bare_order, run_bare
from benchmarks.timing import experiment
from rearing.corpus.build import build_corpus
from rearing.corpus.parser import parse_shard
from rearing.corpus.settings import Corpus, Text
from rearing.edits.alignment import plan_alignment
from rearing.edits.settings import Detector, Edit
from rearing.models.settings import Architecture, Tokenizer
from rearing.models.tokenizer import tokenize_corpus, train_tokenizer
from rearing.runs.text import TextFiles
from rearing.scoring.loading import load_model
from rearing.sources.settings import PretrainedModel
from rearing.stats.estimates import Estimate, arm_test
from rearing.stats.factorial import Factorial
from rearing.study.design import Design

ADVERBS = ["slowly", "gently", "quickly", "firmly", "softly", "boldly", "neatly", "calmly"]
Endings = list[tuple[str, str]]  # for each adverb, the right one and the wrong one
UNRELATED: Endings = [
    *(("up", "down"), ("in", "out"), ("on", "off"), ("here", "there")),
    *(("away", "back"), ("over", "under"), ("north", "south"), ("today", "yesterday")),
]
RELATED: Endings = [("up", "down"), ("down", "up")] * 4
SUBJECTS = ["The farmer", "The teacher", "My sister", "Our neighbor", "The doctor", "Her brother"]
VERBS = ["carried", "pushed", "pulled", "moved", "handed"]
THINGS = ["basket", "letter", "ladder", "wagon", "blanket", "bottle", "picture", "table"]
SENTENCES, SHARE_OF_EACH, SEEDS_AN_ARM = 6000, 0.025, 8
SHAPE = Architecture(family="qwen3", layers=1, width=32, heads=2, context=32)


class Comparison(NamedTuple):
    by_design: list[Estimate]
    by_arms: list[Estimate]
    design_runs: int
    arm_runs: int

    @property
    def compute_share(self) -> float:
        """For intervals of the same mean squared width. Each run costs the same."""
        design, arms = (np.mean([(e.high - e.low) ** 2 for e in some]) for some in (self.by_design, self.by_arms))
        return float(self.design_runs * design / (self.arm_runs * arms))

    @property
    def agrees_for_a_third(self) -> bool:
        pairs = list(zip(self.by_design, self.by_arms, strict=True))
        agree = all(max(one.low, other.low) < min(one.high, other.high) for one, other in pairs)
        return agree and all(max(one.high, other.high) < 0 for one, other in pairs) and self.compute_share <= 1 / 3


def _text(endings: Endings) -> str:
    draw, lines, words = random.Random(0), [], list(dict.fromkeys(word for pair in endings for word in pair))
    for _ in range(SENTENCES):
        who, verb, thing, adverb, ending = map(draw.choice, (SUBJECTS, VERBS, THINGS, ADVERBS, words))
        if draw.random() < SHARE_OF_EACH * len(ADVERBS):
            lines.append(f"{who} {verb} the {thing} {adverb} {endings[ADVERBS.index(adverb)][0]}.")
        else:
            rest = draw.choice((f"{ending} {adverb}", f"right {ending}", ending, adverb))
            lines.append(f"{who} {verb} the {thing} {rest}.")
    return "\n".join(lines)


def _preferences(model: Path, endings: Endings) -> np.ndarray:
    """(constructions, items), in bits."""
    frames = [f"{who} {verb} the {thing}" for who in SUBJECTS for verb, thing in zip(VERBS, THINGS, strict=False)]
    pairs = zip(ADVERBS, endings, strict=True)
    texts = [f"{frame} {adverb} {ending}" for adverb, pair in pairs for frame in frames for ending in pair]
    tokens = load_model(PretrainedModel(folder=model), gpus=0).score(texts, bos=True)
    return np.diff(np.bincount(tokens.sentence, tokens.bits).reshape(len(ADVERBS), -1, 2))[..., 0]


def compare(folder: Path, endings: Endings, parser: str = "en_core_web_sm") -> Comparison:
    corpus, tokenizer, tokens, parse, plan = (folder / n for n in ("corpus", "tokenizer", "tokens", "parse", "plan"))
    (folder / "text.txt").write_text(_text(endings))
    build_corpus("planted", Corpus(texts=[Text(path=folder / "text.txt")]), corpus, folder / "counts")
    train_tokenizer(Tokenizer(vocabulary=500), corpus, None, tokenizer)
    tokenize_corpus(corpus, tokenizer, tokens)
    parse_shard(corpus, parser, 0, 1, parse)
    detectors = {one: Detector(tokens=[{"match": [{"LOWER": one}, {"IS_ALPHA": True}]}]) for one in ADVERBS}
    edits = {one: Edit(actions=[{"remove": one}]) for one in ADVERBS}
    design = Design(edits=ADVERBS, runs=16).resolved("the benchmark", dict.fromkeys(ADVERBS))
    outputs = (plan, folder / "edit counts", folder / "audit")
    plan_alignment("planted", design.edits, edits, detectors, parser, corpus, [parse], tokens, *outputs)
    recipe = experiment("laptop").config.recipes["fast"]

    def rear(on: list[str], seed: int) -> np.ndarray:
        order = bare_order(TextFiles(str(tokens), str(plan), tuple(on)), SHAPE, recipe, seed)
        return _preferences(run_bare(order, folder), endings)

    runs = np.array([rear(design.edits_of(row), design.first_seed + n) for n, row in enumerate(design.rows)])
    # The arms get all that helps them: they are aligned, and paired by seed.
    unedited, *arms = (
        np.array([rear(on, seed) for seed in range(SEEDS_AN_ARM)]) for on in ([], *([one] for one in ADVERBS))
    )
    fit = Factorial(design.matrix())
    return Comparison(
        [fit.test(design.effect(edit), runs[:, index]) for index, edit in enumerate(ADVERBS)],
        [arm_test(arm[:, index], unedited[:, index]) for index, arm in enumerate(arms)],
        len(runs),
        SEEDS_AN_ARM * (len(arms) + 1),
    )


def main() -> None:
    torch.set_num_threads(1)
    transformers.logging.set_verbosity_error()
    for name, endings in (("Unrelated", UNRELATED), ("Related", RELATED)):
        with tempfile.TemporaryDirectory() as scratch:
            found = compare(Path(scratch), endings)
        print(f"{name} constructions, {found.design_runs} runs against {found.arm_runs}:")
        for adverb, *both in zip(ADVERBS, found.by_design, found.by_arms, strict=True):
            print("{}: design {}, arms {}".format(adverb, *("{:.2f} [{:.2f}, {:.2f}]".format(*one) for one in both)))
        print(f"For as narrow an interval, the design takes {found.compute_share:.2f} of the compute.", flush=True)
        if endings is UNRELATED and not found.agrees_for_a_third:
            raise SystemExit("The design and the arms should find the same losses, for a third of the compute.")
