"""The checks, from a generated corpus whose truth is known through real training to the verdicts."""

import random

import pandas as pd
import pytest
import yaml

from rearing.workflow.project import lay_out
from small_project import snakemake

ANIMALS = ["cat", "dog", "hen", "fox", "owl", "cow"]
ENDINGS = {"Today": "sings", "Once": "sang"}
STUDY = """
corpora: {mine: {texts: [{path: text.txt, format: lines}], heldout_share: 0.05, shards: 1}}
tokenizers: {mine: {vocabulary: 320}}
architectures: {mine: {family: qwen3, layers: 1, width: 32, heads: 2, context: 16}}
recipes: {mine: {optimizer: muon, learning_rate: 0.02, schedule: hold, batch: 16, epochs: 2, evaluate_tokens: 256}}
models: {net: {corpus: mine, tokenizer: mine, architecture: mine, recipe: mine}}
detectors:
  near: {search: near}
  cat_near: {tokens: [{match: [{LOWER: cat}, {LOWER: near}]}], search: near}
edits:
  all: {actions: [{remove: near}]}
  leaky: {actions: [{remove: cat_near}]}
design: {runs: 8, edits: [[all, leaky]]}
contrasts:
  tense: {suite: items, pair: [good, tense], regions: [verb]}
  order: {suite: items, pair: [good, noun], regions: [verb]}
  backwards: {suite: items, pair: [tense, good], regions: [verb]}
"""
CLAIMS = """
margins: {bits: 0.5}
claims:
  1: {statement: Tense carries over., checks: [{roles: [net.all], tests: [tense]}]}
  2: {statement: So does word order., checks: [{roles: [net.all], tests: [order]}]}
  3: {statement: The wide filter bounds this leak., checks: [{roles: [net.leaky], tests: [tense]}]}
  4: {statement: The wrong tense is spared., checks: [{roles: [net vs net.leaky], tests: [backwards], expect: absent}]}
"""


def start(draw, first, preposition):
    """Six words part the first from the verb that it decides, so no 5-gram sees both."""
    return f"{first} the {draw.choice(ANIMALS)} {preposition} the {draw.choice(ANIMALS)} now"


@pytest.mark.long
def test_what_carries_over_is_told_from_what_an_ngram_has_and_from_what_was_never_learned(tmp_path, pipeline):
    lay_out(tmp_path)
    (study := tmp_path / "studies/mine").joinpath("suites").mkdir(parents=True)
    draw, places = random.Random(0), ["near", "under", "behind", "above", "beside", "below"]
    firsts = draw.choices(list(ENDINGS), k=2400)
    text = "".join(f"{start(draw, first, draw.choice(places))} {ENDINGS[first]}.\n" for first in firsts)
    items = []
    for item, (first, other) in enumerate([("Today", "Once"), ("Once", "Today")] * 8):
        verbs, context = {"good": ENDINGS[first], "tense": ENDINGS[other], "noun": "cat"}, start(draw, first, "near")
        items += [f"{item},{condition},{context},{verb}\n" for condition, verb in verbs.items()]
    files = {"study.yaml": STUDY, "claims.yaml": CLAIMS, "text.txt": text}
    for name, content in (files | {"suites/items.csv": "".join(["item,condition,context,verb\n", *items])}).items():
        (study / name).write_text(content)
    (tmp_path / "mine.yaml").write_text(yaml.safe_dump({"run": ["mine"], "parser": pipeline}))
    snakemake(tmp_path, "results/demo/claims.csv")

    claims = pd.read_csv(tmp_path / "results/demo/claims.csv")
    assert list(claims["unchecked"][:3]) == ["supported"] * 3
    assert list(claims["verdict"]) == ["supported", "inconclusive", "supported", "not learned"], list(claims["note"])
    assert "leak: passed; surface: failed" in claims["checks"][1]
    assert "Under the wide filter “all”" in claims["note"][2]
    checks = pd.read_csv(tmp_path / "results/demo/tables/mine_checks.csv")
    assert checks.query("claim == 1 and part == '5-gram, all'")["estimate"].item() == pytest.approx(0, abs=0.5)
