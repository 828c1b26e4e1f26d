import itertools
import json
import math

import numpy as np
import pandas as pd
import pytest
import tokenizers
import torch
import transformers
from hypothesis import given, settings
from hypothesis import strategies as st
from tokenizers import normalizers, pre_tokenizers, processors, trainers

import plain
import rearing
from helpers import run, suite_of
from rearing.errors import RearingError
from rearing.io.stored import read_metadata
from rearing.models.families.lstm import LstmModel
from rearing.scoring.loading import load_model
from rearing.scoring.recurrent import LstmPredictor
from rearing.scoring.regions import Layout, score_table
from rearing.scoring.transformer import TransformerPredictor
from rearing.sources.settings import PretrainedModel
from toy_corpus import toy_text

SENTENCES = [
    ["The farmer", "carried", "", "the basket ."],
    ["The farmer", "dropped", "Zoë’s naïve café", "by the 42 xylophones"],
    ["Мама мыла", "раму 🙂", "我 知道", "שלום नमस्ते"],
]
SHAPE = {"hidden_size": 32, "num_hidden_layers": 2, "num_attention_heads": 2, "initializer_range": 0.3}
LLAMA = {**SHAPE, "intermediate_size": 64, "num_key_value_heads": 2}


def random_network(kind, vocabulary=12, **options):
    torch.manual_seed(0)
    config = transformers.AutoConfig.for_model(kind, vocab_size=vocabulary, bos_token_id=1, eos_token_id=2, **options)
    return transformers.AutoModelForCausalLM.from_config(config).eval()


@pytest.fixture(scope="module")
def networks():
    torch.manual_seed(0)
    return {"gpt2": random_network("gpt2", **SHAPE), "lstm": LstmModel(12, 2, 16).eval()}


@pytest.mark.parametrize("kind", ["gpt2", "lstm"])
@settings(max_examples=60)
@given(
    st.lists(st.lists(st.integers(0, 3), min_size=1, max_size=12), min_size=1, max_size=25),
    st.sampled_from([1, 7, 30, 1024]),
)
def test_tree_scoring_equals_a_plain_pass_in_any_order_and_batch_size(networks, kind, sequences, batch_tokens):
    predictor = (TransformerPredictor if kind == "gpt2" else LstmPredictor)(networks[kind], batch_tokens)
    expected = [bits for sequence in sequences for bits in plain.surprisals(networks[kind], sequence)]
    assert predictor.predict(sequences).bits == pytest.approx(expected, abs=1e-3)
    assert getattr(predictor, "shares_prefixes", True)


WORDS = st.sampled_from(
    ["the", "dog's", "dog’s", "naïve", "café", "🙂", "👩‍👩‍👧", "well-known", ",", "I", "日本語", "'", "1,000"]
)
REGIONS = st.lists(st.lists(WORDS, max_size=3).map(" ".join), min_size=1, max_size=4).filter(any)


@settings(max_examples=12)
@given(st.lists(REGIONS, min_size=1, max_size=3), st.booleans())
def test_regions_add_up_to_their_sentence_in_gpt2(gpt2, hub, sentences, bos):
    table = score_table("gpt2", gpt2, Layout(suite_of(*sentences)), bos=bos)
    for (_, rows), regions in zip(table.groupby("item", sort=False), sentences, strict=True):
        expected = plain.region_surprisals(hub("openai-community/gpt2"), regions, 50256 if bos else None)
        assert list(rows["surprisal"]) == pytest.approx(expected, abs=1e-3)
        assert rows["surprisal"].sum() == pytest.approx(sum(expected), abs=1e-3)
        assert list(rows["n_tokens"] == 0) == [not region for region in regions]
    assert gpt2.predictor.shares_prefixes


def assert_matches_plain(folder, start_id, shares_prefixes=True):
    model = load_model(PretrainedModel(folder=folder), gpus=0)
    for start in (start_id, None):
        table = score_table("m", model, Layout(suite_of(*SENTENCES)), bos=start is not None)
        expected = [bits for regions in SENTENCES for bits in plain.region_surprisals(folder, regions, start)]
        assert list(table["surprisal"]) == pytest.approx(expected, abs=1e-3)
    assert model.predictor.shares_prefixes == shares_prefixes
    return model


@pytest.mark.long
def test_smollm2(hub):
    assert_matches_plain(hub("HuggingFaceTB/SmolLM2-135M"), 0)
    plain.opened.cache_clear()


@pytest.mark.parametrize("start_id", [0, None])
def test_pythia(hub, start_id):
    """Its activations are so large that a plain fp32 pass is itself over 0.001 bits from fp64."""
    folder = hub("EleutherAI/pythia-70m")
    model = load_model(PretrainedModel(folder=folder), 0)
    table = score_table("m", model, Layout(suite_of(*SENTENCES)), bos=start_id is not None)
    exact = np.concatenate([plain.region_surprisals(folder, regions, start_id, torch.float64) for regions in SENTENCES])
    assert list(table["surprisal"]) == pytest.approx(list(exact), abs=1e-3)
    assert model.predictor.shares_prefixes


def test_gpt2_is_scored_in_fp32(hub):
    assert load_model(PretrainedModel(folder=hub("openai-community/gpt2")), 0).predictor.network.dtype == torch.float32


def saved_model(folder, kind="llama", options=LLAMA, pieces="sentencepiece", lowercase=False, adds=None, **wrapping):
    if pieces == "wordpiece":
        backend = tokenizers.Tokenizer(tokenizers.models.WordPiece(unk_token="<unk>"))
        backend.pre_tokenizer, trainer = pre_tokenizers.BertPreTokenizer(), trainers.WordPieceTrainer
    else:
        backend = tokenizers.Tokenizer(tokenizers.models.BPE(unk_token="<unk>", byte_fallback=True))
        backend.pre_tokenizer, trainer = pre_tokenizers.Metaspace(prepend_scheme="first"), trainers.BpeTrainer
    if lowercase:
        backend.normalizer = normalizers.Lowercase()
    backend.train_from_iterator(
        [toy_text(200).replace("\n", " ")],
        trainer(vocab_size=150, special_tokens=["<unk>", "<s>", "</s>"], show_progress=False),
    )
    if pieces != "wordpiece":
        stored = json.loads(backend.to_str())
        stored["model"]["vocab"] |= {f"<0x{byte:02X}>": backend.get_vocab_size() + byte for byte in range(256)}
        backend = tokenizers.Tokenizer.from_str(json.dumps(stored))
    if adds:
        backend.post_processor = processors.TemplateProcessing(single=adds, special_tokens=[("<s>", 1), ("</s>", 2)])
    if wrapping:
        backend.enable_padding(direction="left", length=80)
        backend.enable_truncation(4)
    special = {"unk_token": "<unk>", "bos_token": "<s>", "eos_token": "</s>", "pad_token": "</s>"}
    transformers.PreTrainedTokenizerFast(tokenizer_object=backend, **special, **wrapping).save_pretrained(folder)
    random_network(kind, backend.get_vocab_size() + 3, **options).save_pretrained(folder)
    return folder


def test_a_lone_space_marker_belongs_to_the_word_after_it(tmp_path):
    model = assert_matches_plain(saved_model(tmp_path), 1)
    assert "▁" in model.tokenizer.encode("dropped Zoë").tokens[1:]


@pytest.mark.parametrize(
    "tokenizer",
    [
        {"adds": "<s> $A"},
        {"adds": "<s> $A </s>", "lowercase": True},
        {"padding_side": "left"},
        {"pieces": "wordpiece", "lowercase": True},
    ],
    ids=["adds its start token", "lower-cases and adds both", "pads on the left", "wordpiece"],
)
def test_kinds_of_tokenizer(tmp_path, tokenizer):
    model = assert_matches_plain(saved_model(tmp_path, **tokenizer), 1)
    assert model.card["tokenizer_adds_bos"] == ("adds" in tokenizer)


@pytest.mark.parametrize(
    ("kind", "options", "shares_prefixes"),
    [
        ("opt", {**SHAPE, "ffn_dim": 64, "word_embed_proj_dim": 32, "pad_token_id": 0}, True),
        ("mistral", {**LLAMA, "sliding_window": 200}, True),
        ("gemma2", {**LLAMA, "head_dim": 16, "final_logit_softcapping": 2.0}, False),
        ("bloom", SHAPE, False),
    ],
)
def test_a_model_that_cannot_share_prefixes_is_found_out(tmp_path, kind, options, shares_prefixes):
    assert_matches_plain(saved_model(tmp_path, kind, options), 1, shares_prefixes)


def test_sliding_windows(tmp_path):
    assert_matches_plain(saved_model(tmp_path / "a", "mistral", {**LLAMA, "sliding_window": 4}), 1)
    local = {
        "hidden_size": 32,
        "num_layers": 2,
        "num_heads": 2,
        "attention_types": [[["global", "local"], 1]],
        "window_size": 4,
    }
    assert_matches_plain(saved_model(tmp_path / "b", "gpt_neo", local | {"initializer_range": 0.3}), 1)


def test_a_long_sentence_is_refused_by_name_and_a_nan_fails(tmp_path):
    folder = saved_model(tmp_path, "gpt2", {**SHAPE, "n_positions": 20})
    model = load_model(PretrainedModel(folder=folder), gpus=0)
    with pytest.raises(RearingError, match=r"item 2, condition a of test: it has \d+ tokens.*holds 20"):
        score_table("m", model, Layout(suite_of(["We"], ["We waited " * 20])), bos=True)
    model.predictor.network.base_model.ln_f.bias.data[0] = math.nan
    with pytest.raises(RearingError, match=r"item 1.*surprisal of nan"):
        score_table("m", model, Layout(suite_of(["We waited"])), bos=True)


def test_a_special_token_in_a_users_text_is_text(gpt2):
    assert score_table("m", gpt2, Layout(suite_of(["<|endoftext|>"])), bos=True)["n_tokens"].item() > 1


def test_the_correction_follows_its_formula(gpt2, hub):
    network, tokenizer = plain.opened(hub("openai-community/gpt2"))
    starts = [index for token, index in tokenizer.get_vocab().items() if token[0] in "ĠĊĉ"] + [50256]

    def log_b(text):
        return (
            plain.log2_probabilities(network, [50256, *tokenizer(text)["input_ids"]])[-1, starts]
            .exp2()
            .sum()
            .log2()
            .item()
        )

    words = ["The", "unremarkable", "dog", "barked."]
    layout = Layout(suite_of([" ".join(words[:3]), words[3]]))
    raw, corrected = (
        score_table("m", gpt2, layout, bos=True, whitespace_correction=flag, by_word=True) for flag in (False, True)
    )
    assert list(corrected["word"]) == words
    for index in (1, 2, 3):
        expected = raw["surprisal"][index] + log_b(" ".join(words[:index])) - log_b(" ".join(words[: index + 1]))
        assert corrected["surprisal"][index] == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("marks_first_word", [True, False])
@pytest.mark.parametrize("context", [[], ["ab"]])
def test_corrected_word_probabilities_sum_to_at_most_one(marks_first_word, context):
    from rearing.scoring.token_model import TokenModel

    vocabulary = {token: index for index, token in enumerate(["<s>", "a", "b", "▁a", "▁b", "▁"])}
    backend = tokenizers.Tokenizer(tokenizers.models.BPE(vocabulary, [("▁", "a"), ("▁", "b")]))
    backend.pre_tokenizer = pre_tokenizers.Metaspace(prepend_scheme="first" if marks_first_word else "never")
    model = TokenModel(
        backend, TransformerPredictor(random_network("gpt2", 5, **SHAPE | {"initializer_range": 0.02})), 0, 0
    )
    words = ["".join(letters) for length in range(1, 9) for letters in itertools.product("ab", repeat=length)]
    layout = Layout(suite_of(*([*context, word] for word in words)))
    table = score_table("m", model, layout, bos=True, whitespace_correction=True)
    total = np.exp2(-table.loc[table["region_number"] == len(context) + 1, "surprisal"]).sum()
    assert 0.55 < total <= 1  # The rest is the end of the text, and longer words.


def test_remote_code_and_pickles_need_care(tmp_path):
    from safetensors.torch import load_file

    (tmp_path / "a.csv").write_text("item,condition,text\n1,a,We waited\n")
    folder = saved_model(tmp_path / "model")
    expected = rearing.score(tmp_path / "a.csv", folder)
    torch.save(load_file(folder / "model.safetensors"), folder / "pytorch_model.bin")
    (folder / "model.safetensors").unlink()
    with pytest.raises(RearingError, match="--allow-pickle"):
        rearing.score(tmp_path / "a.csv", folder)
    pd.testing.assert_frame_equal(rearing.score(tmp_path / "a.csv", folder, allow_pickle=True), expected)
    (folder / "config.json").write_text(json.dumps({"model_type": "mine", "auto_map": {"AutoConfig": "mine.Config"}}))
    with pytest.raises(RearingError, match="--trust-remote-code"):
        rearing.score(tmp_path / "a.csv", folder, allow_pickle=True)


def test_the_command_scores_blimp_and_counts_a_tie_as_a_tie(tmp_path, hub):
    pairs = [("The dogs bark.", "The dogs barks bark the."), ("It is.", "It is."), ("Is is the the of it.", "It is.")]
    lines = [
        json.dumps({"sentence_good": good, "sentence_bad": bad, "UID": "mine", "pairID": n})
        for n, (good, bad) in enumerate(pairs)
    ]
    (tmp_path / "my pairs.jsonl").write_text("\n".join(lines))
    printed = run(
        tmp_path,
        "rearing",
        "score",
        "my pairs.jsonl",
        "--model",
        hub("openai-community/gpt2"),
        "--out",
        "a b/c.parquet",
        "--no-bos",
    )
    assert "mine: accuracy 0.333 (1 of 3 items correct, 1 tied)" in printed
    table = pd.read_parquet(tmp_path / "a b/c.parquet")
    assert list(table)[:9] == [
        "model",
        "suite",
        "item",
        "condition",
        "region_number",
        "region",
        "n_tokens",
        "surprisal",
        "bos",
    ]
    stored = read_metadata(tmp_path / "a b/c.parquet")
    assert (stored["format_version"], stored["settings"]["bos"], stored["settings"]["unit"]) == (1, False, "bits")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["absent.csv", "--model", "./m", "--out", "a.parquet"], "absent.csv does not exist"),
        (["a.csv", "--model", "./m", "--out", "a.parquet"], "The model folder m does not exist"),
        (["a.csv", "--model", "./m", "--out", "a.doc"], "must be a file whose name ends in .parquet"),
        (["a.csv", "--model", "./m", "--out", "a.csv"], "would replace the file that is scored"),
    ],
)
def test_a_mistake_gives_one_message(tmp_path, arguments, message):
    (tmp_path / "a.csv").write_text("item,condition,text\n1,a,We waited\n")
    printed = run(tmp_path, "rearing", "score", *arguments, succeeds=False)
    *before, last = printed.splitlines()
    assert message in last
    assert before in ([], ['a has 1 sentence. The first is "We waited"'])
