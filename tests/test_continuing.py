"""`start_from`, and the family with rotary positions and grouped queries."""

import json

import pandas as pd
import pytest
import torch
from transformers import AutoModelForCausalLM

from helpers import QUICK, SMALL, build_tokens, experiment_of, train
from rearing.errors import RearingError
from rearing.io.files import write_json
from rearing.io.stored import read_card
from rearing.models.continuing import open_to_continue
from rearing.models.settings import Architecture, Tokenizer
from rearing.models.tokenizer import tokenize_corpus, train_tokenizer
from rearing.runs.stack import Member, Stack
from rearing.runs.text import TextFiles, read_text
from rearing.scoring.loading import load_model
from rearing.settings import written_out
from rearing.sources.settings import PretrainedModel
from rearing.workflow.project import lay_out
from small_project import CONFIG, snakemake, trained, write_files
from toy_corpus import toy_text

QWEN = Architecture(family="qwen3", layers=2, width=32, heads=4, key_value_heads=2, context=32)
CPU = torch.device("cpu")


def stack_of_one(tokens, shape, recipe, seed, start=None):
    text = read_text(TextFiles(str(tokens)))
    sizes = {name: text.card[name] for name in ("vocabulary", "start_id", "token_budget")}
    return Stack(
        shape, recipe, [Member(seed, *text[:3])], CPU, **sizes, start=start and open_to_continue(start, shape, 0)
    )


def transformers_loss(folder, blocks):
    network = AutoModelForCausalLM.from_pretrained(folder, dtype=torch.float32).eval()
    with torch.no_grad():
        return torch.nn.functional.cross_entropy(network(blocks[:, :-1]).logits.mT, blocks[:, 1:]).item()


def test_transformers_gives_a_trained_qwen3_the_trainers_own_loss(toy, tmp_path):
    model = train(toy / "tokens", tmp_path / "model", QWEN, QUICK.but(positions="sinusoidal"))
    fresh = stack_of_one(toy / "tokens", QWEN, QUICK, 1)
    assert read_card(model)["heldout_loss"] == pytest.approx(transformers_loss(model, fresh.heldout[0]), abs=1e-5)
    assert read_card(model)["heldout_loss"] < fresh.heldout_losses()[0] - 2
    assert json.loads((model / "config.json").read_text())["num_key_value_heads"] == 2


def test_a_setting_that_came_later_is_in_no_earlier_key():
    assert list(written_out(SMALL)) == ["family", "layers", "width", "heads", "context"]


@pytest.mark.parametrize("shape", [SMALL, QWEN, SMALL.but(family="lstm", heads=1)], ids=lambda shape: shape.family)
def test_a_continued_model_starts_at_its_snapshot(toy, tmp_path, shape):
    first = train(toy / "tokens", tmp_path / "first", shape, snapshots=[2000])
    recipe, snapshot = QUICK.but(positions="sinusoidal"), first / "snapshots/2000"
    start = stack_of_one(toy / "tokens", shape, recipe, 2, snapshot).heldout_losses()[0]
    assert start == pytest.approx(read_card(snapshot)["heldout_loss"], abs=1e-5)
    cards = [read_card(train(toy / "tokens", tmp_path / "next", shape, start=one)) for one in (snapshot, first)]
    assert cards[0]["continued"]
    assert start > cards[0]["heldout_loss"] != cards[1]["heldout_loss"]


def test_a_hub_model_is_continued_with_its_own_tokenizer(hub, tmp_path):
    folder, toy = hub("EleutherAI/pythia-70m"), build_tokens(tmp_path, toy_text(400))
    write_json(receipt := tmp_path / "receipt.json", {"model": {"folder": str(folder)}, "version": "1"})
    train_tokenizer(Tokenizer(of_model="pythia"), toy / "corpus", receipt, toy / "tokenizer")
    tokenize_corpus(toy / "corpus", toy / "tokenizer", toy / "tokens")
    recipe = QUICK.but(optimizer="adamw", learning_rate=1e-5, batch=2, epochs=0.03, evaluate_every=100)
    start = stack_of_one(toy / "tokens", SMALL, recipe, 1, receipt)
    assert start.heldout_losses()[0] == pytest.approx(transformers_loss(folder, start.heldout[0]), abs=1e-3)
    train(toy / "tokens", toy / "next", SMALL, recipe, start=receipt)
    card = load_model(PretrainedModel(folder=toy / "next"), gpus=0).card
    assert (card["family"], card["architecture"]) == ("gpt_neox", {"context": 32})
    assert card["heldout_loss"] < start.heldout_losses()[0]


@pytest.mark.parametrize(
    ("model", "message"),
    [
        ({"start_from": "demo_largr"}, "no model 'demo_largr'"),
        ({"start_from": "demo_2gram"}, "takes a network"),
        ({"start_from": "gpt2", "start_at": 5}, "give that model a `revision`"),
        ({"start_from": "demo_larger", "tokenizer": "chang"}, "tokenizer: it is that of demo_larger"),
        ({"start_from": "late"}, "defined by one another"),
        ({"tokenizer": "bpe_4k"}, "it needs an `architecture`, or `start_from`"),
    ],
)
def test_a_mistake_in_start_from_is_named(model, message):
    with pytest.raises(RearingError, match=message):
        experiment_of(models={"late": {"corpus": "sotu", "recipe": "fast"} | model})


@pytest.mark.long
def test_aligned_arms_of_a_continued_model_decide_no_claim_about_rearing(tmp_path, pipeline):
    lay_out(tmp_path)
    late = {"corpus": "mine", "recipe": "mine", "start_from": "early", "start_at": 2000, "seeds": [1, 2]}
    early = CONFIG["models"]["network"] | {"edit": None}
    study = {
        "models": ["late"],
        "arms": ["no_river"],
        "aligned": True,
        "contrasts": CONFIG["studies"]["mine"]["contrasts"],
    }
    config = {key: value for key, value in CONFIG.items() if key != "studies"}
    write_files(tmp_path, config | {"parser": pipeline, "models": {"early": early, "late": late}})
    checks = [{"roles": ["late vs late.no_river"], "tests": ["c"]}]
    claims = {1: {"statement": "a", "checks": checks}, 2: {"statement": "b", "checks": checks, "evidence": "continued"}}
    (folder := tmp_path / "studies/mine").mkdir()
    write_json(folder / "study.yaml", study)
    write_json(folder / "claims.yaml", {"margins": {"bits": 0.5}, "claims": claims})
    assert len(trained(snakemake(tmp_path))) == 5
    found = pd.read_csv(tmp_path / "results/demo/claims.csv")
    assert list(found["evidence"]) == ["continued"] * 2
    assert list(found["verdict"] == "not run") == [True, False]
    effects = pd.read_csv(tmp_path / "results/demo/tables/mine_effects.csv")
    assert effects["model"].str.contains("(continued)", regex=False).all()
    assert "reserve" in set(pd.read_csv(tmp_path / "results/demo/tables/mine_edits.csv")["count"])
