"""A study in YAML: doses, a counterfactual language, and contrasts by level, by SLOR and over several suites."""

import math

import pandas as pd
import pytest
import yaml

from rearing.workflow.project import lay_out
from small_project import items, rules, snakemake, trained
from toy_corpus import THINGS, toy_text

STUDY = """
corpora: {mine: {texts: [{path: text.txt}], heldout_share: 0.1, shards: 1}}
tokenizers: {mine: {vocabulary: 400}}
detectors:
  thing: {tokens: [{slot: noun, match: [{POS: NOUN}]}], where: {noun: things.txt}}
edits:
  thin: {label: fewer things, actions: [{remove: thing, keep: {share: [1, 0.25, 0]}}]}
  backwards: {actions: [{call: edit.py:backwards}], also: [heldout, suites]}
models:
  trigram: {corpus: mine, tokenizer: mine, order: 3}
arms: [thin, backwards]
contrasts:
  order: {suite: order_*, pair: [good, bad]}
  slor: {suite: order_carried, pair: [good, bad], measure: slor, by: half}
"""
CLAIMS = """
margins: {bits: 0.1, slor: 0.1}
claims:
  1: {statement: Fewer things., checks: [{roles: [trigram vs trigram.thin-0pct], tests: [order order_carried]}]}
  2: {statement: Backwards too., checks: [{roles: [trigram.backwards], tests: ["slor *"]}]}
"""
FUNCTION = "def backwards(sentence):\n    return ' '.join(sentence.words[-2::-1]) + '.'\n"


@pytest.mark.long
def test_it_runs_to_its_paper(tmp_path, pipeline):
    lay_out(tmp_path)
    (study := tmp_path / "studies/mine").joinpath("suites").mkdir(parents=True)
    files = {"study.yaml": STUDY, "claims.yaml": CLAIMS, "edit.py": FUNCTION, "text.txt": toy_text(600)}
    for name, text in (files | {"things.txt": "\n".join(THINGS)}).items():
        (study / name).write_text(text)
    for verb in ("carried", "washed"):
        header, *lines = items(verb).splitlines()
        halves = [f"{header},half", *(f"{line},{'first' if int(line[0]) < 5 else 'second'}" for line in lines)]
        (study / f"suites/order_{verb}.csv").write_text("\n".join(halves))
        (study / f"suites/order_{verb}.yaml").write_text("{regions: [sentence], factors: [half]}")
    (tmp_path / "mine.yaml").write_text(yaml.safe_dump({"run": ["mine"], "parser": pipeline}))
    assert len(trained(snakemake(tmp_path))) == 4
    root = tmp_path / "results/demo"
    assert list(pd.read_csv(root / "claims.csv")["verdict"]) == ["supported"] * 2

    effects = pd.read_csv(root / "tables/mine_effects.csv").query("role == 'trigram'").set_index("test")["estimate"]
    assert list(effects.index) == [
        "order",
        "order order_carried",
        "order order_washed",
        "slor",
        "slor first",
        "slor second",
    ]
    assert effects["order"] == pytest.approx(effects[1:3].mean(), abs=1e-5)
    scores = pd.read_parquet(root / "measurements/scores/trigram/order_carried.parquet").query(
        "bos and half == 'first'"
    )
    slor = (
        ((scores["unigram_surprisal"] - scores["surprisal"]) * math.log(2) / scores["n_tokens"])
        .groupby(scores["condition"])
        .mean()
    )
    assert effects["slor first"] == pytest.approx(slor["good"] - slor["bad"], abs=1e-5)

    doses = pd.read_csv(root / "tables/mine_doses.csv").query("contrast == 'order'").set_index("dose")["estimate"]
    assert doses[1] == pytest.approx(effects["order"])
    assert doses[1] > doses[0.25] > doses[0]
    assert "the dose of an edit" in (root / "paper.html").read_text()
    assert pd.read_csv(root / "edited_suites/backwards/order_washed.csv")["after"][0] == "basket the washed We."
    overlap = pd.read_csv(root / "audits/mine.test_sentences.csv").groupby("edit")[["before", "after"]].sum()
    assert (
        overlap.loc["thin-0pct", "after"] == 0 < overlap.loc["backwards", "before"] == overlap.loc["backwards", "after"]
    )

    assert "edit_corpus" not in rules(snakemake(tmp_path, "--dry-run"))
    (study / "edit.py").write_text(FUNCTION.replace("'.'", "'!'"))
    assert trained(snakemake(tmp_path, "mine")) == ["trigram.backwards"]

    (study / "study.yaml").write_text(STUDY.replace("POS: NOUN", "DEP: obj").replace("0.1, shards", "0.2, shards"))
    printed = snakemake(tmp_path, succeeds=False)
    assert "use dobj" in printed
    assert "parse_corpus" not in rules(printed)
