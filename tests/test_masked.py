"""Pseudo-log-likelihood, against minicons' scores and against whole passes."""

import json
import math

import pandas as pd
import pytest
import tokenizers
import torch
import transformers
import yaml

import rearing
from helpers import ROOT, run
from rearing.errors import RearingError
from rearing.workflow.project import lay_out

BERT = "google-bert/bert-base-cased"
SHAPE = {"hidden_size": 32, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 32}


@pytest.mark.parametrize("pll", ["within_word", "original"])
def test_bert_agrees_with_minicons(hub, pll):
    """benchmarks/peer_scores.py wrote its scores."""
    theirs = json.loads((ROOT / "tests/fixtures/peer_scores.json").read_text())["minicons"][pll]
    scorer = rearing.Scorer(hub(BERT), **({"pll": pll} if pll == "original" else {}))
    tokens = scorer.score(list(theirs), by="token")
    assert list(tokens["surprisal"]) == pytest.approx([bits for some in theirs.values() for bits in some], abs=1e-3)
    assert list(scorer.score(list(theirs))["surprisal"]) == pytest.approx(list(map(sum, theirs.values())), abs=1e-3)
    assert set(tokens["pll"]) == {pll}
    assert scorer._loaded.predictor.narrowing.__name__ == "_after_last_attention"


@pytest.mark.parametrize("kind", ["roberta", "distilbert", "albert", "electra", "deberta-v2", "modernbert", "mpnet"])
def test_other_families_equal_whole_passes(hub, kind):
    torch.manual_seed(0)
    tokenizer = transformers.AutoTokenizer.from_pretrained(hub(BERT))
    config = transformers.AutoConfig.for_model(kind, vocab_size=len(tokenizer), pad_token_id=0, **SHAPE)
    network, text = transformers.AutoModelForMaskedLM.from_config(config).eval(), "Moles dig tunnels."
    ids, expected = tokenizer(text)["input_ids"], []
    for place in range(1, len(ids) - 1):
        hidden = torch.tensor([[*ids[:place], tokenizer.mask_token_id, *ids[place + 1 :]]])
        expected.append(-network(hidden).logits[0, place].log_softmax(0)[ids[place]].item() / math.log(2))
    found = rearing.Scorer(network, tokenizer, pll="original").score([text], by="token")
    assert list(found["surprisal"]) == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("split", [True, False], ids=["split at spaces", "not split"])
@pytest.mark.parametrize("leading_space", [False, True])
def test_only_the_rest_of_a_word_is_masked_where_no_space_ends_it(split, leading_space):
    pieces = [
        "<s>",
        "<pad>",
        "</s>",
        "<unk>",
        "<mask>",
        "▁",
        "▁a",
        "▁mo",
        "les",
        "▁dig",
        "猫",
        "が",
        "寝る",
        "。",
        "แมว",
        "นอน",
    ]
    backend = tokenizers.Tokenizer(tokenizers.models.Unigram([(piece, -1.0) for piece in pieces], 3))
    backend.pre_tokenizer = tokenizers.pre_tokenizers.Metaspace(split=split)
    backend.post_processor = tokenizers.processors.TemplateProcessing("<s> $A </s>", None, [("<s>", 0), ("</s>", 2)])
    tokenizer = transformers.PreTrainedTokenizerFast(tokenizer_object=backend, mask_token="<mask>")
    torch.manual_seed(0)
    config = transformers.XLMRobertaConfig(vocab_size=len(pieces), initializer_range=0.5, **SHAPE)
    network, texts = transformers.XLMRobertaForMaskedLM(config), ["猫が寝る。", "แมวนอน", "moles dig 猫が"]
    within, original = (
        rearing.Scorer(network, tokenizer, pll=pll, leading_space=leading_space).score(texts, by="token")
        for pll in ("within_word", "original")
    )
    assert list(within["token"][(within["surprisal"] - original["surprisal"]).abs() > 1e-4]) == ["▁mo"]


def test_what_suits_only_the_other_kind_of_model_is_refused(hub):
    with pytest.raises(RearingError, match="is for masked models"):
        rearing.Scorer(hub("openai-community/gpt2"), pll="original")
    with pytest.raises(RearingError, match="does not continue"):
        rearing.Scorer(hub(BERT)).continuations("The")


@pytest.mark.long
def test_a_study_says_which_score_it_holds_and_fits_no_reading_times_to_it(hub, tmp_path):
    lay_out(tmp_path)
    nouns = ["keys", "dogs", "farmers", "books"]
    rows = [
        (n, c, f"The {noun}", verb, "here.") for n, noun in enumerate(nouns) for c, verb in (("a", "are"), ("b", "is"))
    ]
    pd.DataFrame(rows, columns=["item", "condition", "subject", "verb", "end"]).to_csv(tmp_path / "s.csv", index=False)
    trials = [(who, *row[:2], 40 + who + 7 * row[0] + 20 * (row[1] == "a")) for who in range(4) for row in rows]
    pd.DataFrame(trials, columns=["participant", "item", "condition", "rating"]).to_csv(tmp_path / "r.csv", index=False)
    study = {
        "models": ["bert", "gpt2"],
        "contrasts": {"agreement": {"suite": "s", "pair": ["a", "b"], "regions": ["verb"]}},
        "human": {"path": "r.csv", "suite": "s"},
    }
    (tmp_path / "mine.yaml").write_text(
        yaml.dump({"suites": {"s": "s.csv"}, "studies": {"mine": study}, "run": ["mine"]})
    )
    run(tmp_path, "snakemake", "--configfile", "mine.yaml")
    results = rearing.load(tmp_path / "results/demo")
    effects = results.table("mine_effects").set_index("role")
    verbs = rearing.score(tmp_path / "s.csv", hub(BERT)).query("region == 'verb'").groupby("condition")["surprisal"]
    assert effects["estimate"]["bert"] == pytest.approx(verbs.mean().diff().iloc[1], abs=1e-3)
    assert "pseudo-log-likelihood" in effects["model"]["bert"]
    assert sorted(effects.index) == ["bert", "gpt2"]
    assert set(results.table("mine_human")["model"]) == {effects["model"]["gpt2"]}
    assert set(results.scores("bert")["pll"]) == {"within_word"}
