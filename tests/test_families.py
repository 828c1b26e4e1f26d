"""Any causal model that transformers can run is scored rightly, or refused with the cause."""

import logging
import random

import numpy as np
import pandas as pd
import pytest
import tokenizers
import torch
import transformers

import plain
import rearing
from helpers import suite_of
from rearing.errors import RearingError
from rearing.models.token_stream import save_tokenizer
from rearing.models.tokenizer import fit_bpe
from rearing.scoring import transformer
from rearing.scoring.loading import load_model
from rearing.scoring.regions import Layout, score_table
from rearing.sources.hub import locate
from rearing.sources.settings import PretrainedModel
from rearing.stats.accuracy import judge_items
from rearing.suites.formula import MINIMAL_PAIR

WINDOW = 24
# Each family takes those of these names that it knows.
TINY = {
    **dict.fromkeys(("hidden_size", "d_model", "n_embd", "word_embed_proj_dim", "attention_hidden_size"), 32),
    **dict.fromkeys(("num_hidden_layers", "n_layer", "n_layers", "num_layers", "decoder_layers"), 2),
    **dict.fromkeys(("num_attention_heads", "n_head", "n_heads", "num_heads", "num_key_value_heads"), 4),
    **dict.fromkeys(("intermediate_size", "ffn_dim", "decoder_ffn_dim", "moe_intermediate_size"), 48),
    **dict.fromkeys(("decoder_attention_heads", "num_experts", "num_local_experts", "rotary_dim"), 4),
    **dict.fromkeys(("pad_token_id", "bos_token_id", "eos_token_id"), 0),
    **dict.fromkeys(("sliding_window", "window_size"), WINDOW),
    "vocab_size": 300,
    "head_dim": 8,
    "num_experts_per_tok": 2,
    "initializer_range": 0.2,
    "is_decoder": True,
}
SPECIAL = {
    "gpt_neo": {"attention_types": [[["global", "local"], 1]]},
    "jamba": {"attn_layer_period": 2, "attn_layer_offset": 1, "use_mamba_kernels": False},
    "mamba2": {"num_heads": 8, "n_groups": 1, "chunk_size": 16, "state_size": 8},
}
FAMILIES = (
    *("gpt2", "gpt_neo", "gpt_neox", "gptj", "gpt_bigcode", "openai-gpt", "opt", "bloom", "mpt", "falcon", "xglm"),
    *("llama", "mistral", "mixtral", "qwen2", "qwen3", "qwen3_moe", "gemma", "gemma2", "gemma3_text", "phi", "phi3"),
    *("olmo", "olmo2", "cohere", "granite", "starcoder2", "stablelm", "biogpt", "bart", "roberta"),
    *("mamba", "mamba2", "falcon_mamba", "jamba", "rwkv"),
)
draw = random.Random(0)
# Short sentences that fill rows far wider than the window, and ones that are longer than it.
BRANCHING = [" ".join(["a", "b", *draw.choices("abcdefgh", k=draw.randint(1, 8))]) for _ in range(40)]
LONG = [" ".join(["a", "b", *draw.choices("abcdefgh", k=length)]) for length in (70, 140)]
TOKENIZER = fit_bpe(BRANCHING, 300)


def saved(folder, family, tokenizer=TOKENIZER, **changes):
    kind = transformers.CONFIG_MAPPING[family]
    known = {name: value for name, value in TINY.items() if name in kind().to_dict()}
    torch.manual_seed(0)
    network = transformers.AutoModelForCausalLM.from_config(kind(**known | SPECIAL.get(family, {}) | changes)).eval()
    network.save_pretrained(folder)
    save_tokenizer(tokenizer, folder)
    return network


@torch.no_grad()
def one_by_one(network, texts):
    for text in texts:
        ids = torch.tensor([0, *TOKENIZER.encode(text).ids])
        logits = network(input_ids=ids[None], use_cache=False).logits[0, :-1].double()
        yield from (torch.nn.functional.cross_entropy(logits, ids[1:], reduction="none") / np.log(2)).tolist()


def scored(folder, *texts):
    return score_table(
        "m", load_model(PretrainedModel(folder=folder), 0), Layout(suite_of(*([t] for t in texts))), bos=True
    )


@pytest.mark.parametrize("family", FAMILIES)
def test_a_tiny_model_of_each_family_is_within_a_thousandth_of_a_bit_of_a_plain_pass(tmp_path, family):
    network, model = saved(tmp_path, family), load_model(PretrainedModel(folder=tmp_path), 0)
    branching, long = (list(one_by_one(network, texts)) for texts in (BRANCHING, LONG))
    assert model.score(BRANCHING, bos=True).bits == pytest.approx(branching, abs=1e-3)
    assert model.score(BRANCHING + LONG, bos=True).bits == pytest.approx(branching + long, abs=1e-3)


def test_a_window_that_the_scorer_does_not_know_of_is_found_in_the_rows_that_a_run_uses(tmp_path, monkeypatch):
    network = saved(tmp_path, "gpt_neo", window_size=60)
    monkeypatch.setattr(transformer.TransformerPredictor, "_fits_the_window", lambda *_: True)
    model = load_model(PretrainedModel(folder=tmp_path), 0)
    model.score(BRANCHING[:8], bos=True)
    assert model.predictor.shares_prefixes
    assert model.score(BRANCHING, bos=True).bits == pytest.approx(list(one_by_one(network, BRANCHING)), abs=1e-3)
    assert not model.predictor.shares_prefixes


@pytest.mark.parametrize(("family", "name"), [("mpt", "max_seq_len"), ("gptj", "n_positions")])
def test_a_context_length_under_another_name_is_kept_to(tmp_path, family, name):
    saved(tmp_path, family, **{name: 32})
    with pytest.raises(RearingError, match=r"item 2.*context holds 32"):
        scored(tmp_path, "a b", LONG[0])


def test_a_token_beyond_the_embedding_is_refused_by_name(tmp_path):
    tokenizer = tokenizers.Tokenizer.from_str(TOKENIZER.to_str())
    tokenizer.add_tokens(["mole"])
    saved(tmp_path, "gpt2", tokenizer, vocab_size=TOKENIZER.get_vocab_size())
    assert len(scored(tmp_path, "a b")) == 1
    with pytest.raises(RearingError, match=r"item 2.*token 'mole' is number \d+, and the model knows only"):
        scored(tmp_path, "a b", "a mole")


@pytest.mark.parametrize(("spread", "warns"), [(0.02, False), (2.0, True)])
def test_surprisal_far_above_a_uniform_guess_gets_a_warning(tmp_path, caplog, spread, warns):
    saved(tmp_path, "gpt2", initializer_range=spread)
    with caplog.at_level(logging.WARNING, "rearing"):
        scored(tmp_path, *BRANCHING)
    assert ("a uniform guess would cost 8.2" in caplog.text) == warns


def test_a_missing_score_is_no_wrong_answer(caplog):
    rows = pd.DataFrame(
        {"item": list("aabbcc"), "condition": ["good", "bad"] * 3, "surprisal": [1, 2, 1, np.nan, 2, 1]}
    )
    assert judge_items(rows, [MINIMAL_PAIR]).set_index("item")["correct"].to_dict() == {"a": True, "c": False}
    assert "1 of 3 items have no score, such as b" in caplog.text


def test_a_normalizer_that_transformers_drops_is_honoured(tmp_path):
    lower = fit_bpe(["the mole digs", "the heron wades"] * 3, 300, lowercase=True)
    network = saved(tmp_path, "gpt2", lower)
    (tmp_path / "tokenizer_config.json").write_text('{"tokenizer_class": "GPT2Tokenizer"}')
    expected = sum(plain.surprisals(network, [0, *lower.encode("the mole digs").ids]))
    assert list(scored(tmp_path, "The Mole digs", "the mole digs")["surprisal"]) == pytest.approx(
        [expected] * 2, abs=1e-3
    )


def test_a_sentence_whose_letters_the_tokens_do_not_cover_is_refused(tmp_path):
    tokenizer = tokenizers.Tokenizer(tokenizers.models.BPE())
    tokenizer.pre_tokenizer = tokenizers.pre_tokenizers.Whitespace()
    tokenizer.train_from_iterator(
        ["the mole digs"], tokenizers.trainers.BpeTrainer(special_tokens=["<|endoftext|>"], show_progress=False)
    )
    saved(tmp_path, "gpt2", tokenizer)
    with pytest.raises(RearingError, match=r"item 2.*drops its 'T'"):
        scored(tmp_path, "the mole digs", "The mole digs")


@pytest.mark.parametrize(
    ("name", "bits"),
    [
        ("phonemetransformers/GPT2-85M-BPE-TXT", [4.853, 4.775, 22.458]),
        ("colinglab/ConcreteGPT-124M-128ctx-Strict-Small-mixed_bins", [0, 4.839, 32.569]),
    ],
    ids=["BabbleGPT", "ConcreteGPT"],
)
def test_the_babylm_entries_give_the_authors_values(tmp_path, name, bits):
    """Chang et al.'s outputs. They add a start token only where the tokenizer does."""
    try:
        folder = locate(PretrainedModel(hub=name))
    except RearingError as error:
        pytest.skip(str(error))
    (tmp_path / "a.txt").write_text("I know that your friend gave a baguette to Mary last weekend.\n")
    bos = load_model(PretrainedModel(folder=folder), 0).card["tokenizer_adds_bos"]
    words = rearing.score(tmp_path / "a.txt", folder, bos=bos, words=True).set_index("word")["surprisal"]
    assert list(words[["I", "know", "baguette"]]) == pytest.approx(bits, abs=2e-3)
