"""`rearing.Scorer` and `rearing score` on lists, tables and long texts, against plain forward passes."""

import json
import re

import numpy as np
import pandas as pd
import pytest
import torch
import transformers
from hypothesis import given
from hypothesis import strategies as st
from typer.testing import CliRunner

import plain
import rearing
from helpers import ROOT
from rearing.cli import app
from rearing.errors import RearingError
from rearing.io.stored import read_metadata
from rearing.scoring.windows import windows
from test_scoring import LLAMA, saved_model
from toy_corpus import toy_text

TEXTS = ["The farmer carried the basket.", "Zoë’s café, 42 🙂", "The farmer carried the basket.", "NA", "=1+1", "007"]


@pytest.fixture(scope="module")
def folder(hub):
    return hub("openai-community/gpt2")


@pytest.fixture(scope="module")
def scorer(folder):
    return rearing.Scorer(folder)


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    return saved_model(tmp_path_factory.mktemp("small") / "model", options=LLAMA | {"max_position_embeddings": 16})


def plain_bits(folder, text):
    network, tokenizer = plain.opened(folder)
    return plain.surprisals(network, [tokenizer.eos_token_id, *tokenizer(text)["input_ids"]])[1:]


def command(*arguments):
    done = CliRunner().invoke(app, ["score", *map(str, arguments)], catch_exceptions=False)
    assert done.exit_code == 0, done.output
    return done.output


def test_a_list_keeps_its_order_and_duplicates_at_each_level(scorer, folder):
    expected = [plain_bits(folder, text) for text in TEXTS]
    sentences, words, tokens = (scorer.score(TEXTS, by=by) for by in ("sentence", "word", "token"))
    assert list(sentences["sentence"]) == TEXTS
    assert list(sentences["surprisal"]) == pytest.approx(list(map(sum, expected)), abs=1e-3)
    assert list(tokens["surprisal"]) == pytest.approx([bits for some in expected for bits in some], abs=1e-3)
    assert list(words["word"]) == " ".join(TEXTS).split()
    by_word = tokens.groupby(["sentence_number", "word_number"])["surprisal"].sum()
    assert list(words["surprisal"]) == pytest.approx(list(by_word))


def test_a_series_keeps_its_index(scorer):
    column = pd.Series(TEXTS[:2], index=[7, 3])
    assert list(scorer.score(column).index) == [7, 3]


def test_a_prefix_conditions_a_text_and_is_not_counted(scorer, folder):
    found = scorer.score(["are here", "is here"], prefixes="The keys")["surprisal"]
    expected = [sum(plain_bits(folder, f"The keys {text}")[2:]) for text in ("are here", "is here")]
    assert list(found) == pytest.approx(expected, abs=1e-3)
    with pytest.raises(RearingError, match="cannot be parted"):
        scorer.score(["s"], prefixes=["The key"], separator="")


def test_entropy_and_continuations_come_from_the_whole_distribution(scorer, folder):
    network, tokenizer = plain.opened(folder)
    table = plain.log2_probabilities(network, [tokenizer.eos_token_id, *tokenizer("Once upon a")["input_ids"]])
    found = scorer.score(["Once upon a"], by="token", entropy=True)["entropy"]
    assert list(found) == pytest.approx((-(2**table * table).sum(1))[:-1].tolist(), abs=1e-3)
    best = scorer.continuations("Once upon a", top=3)
    assert best["text"][0] == " time"
    assert list(best["surprisal"]) == pytest.approx((-table[-1].topk(3).values).tolist(), abs=1e-3)


def test_a_lent_model_is_scored_without_dropout_and_left_as_it_was(small):
    network = transformers.AutoModelForCausalLM.from_pretrained(small, attention_dropout=0.5).train()
    lent = rearing.Scorer(network, transformers.AutoTokenizer.from_pretrained(small))
    before, expected = lent.score(["We waited"])["surprisal"][0], rearing.score(["We waited"], small)["surprisal"][0]
    assert before == pytest.approx(expected, abs=1e-3)
    assert all(module.training for module in network.modules())
    with torch.no_grad():
        network.lm_head.weight.mul_(2)
    assert abs(lent.score(["We waited"])["surprisal"][0] - before) > 0.1


def test_a_suite_is_the_same_as_a_frame_and_as_a_file(scorer, tmp_path):
    frame = pd.DataFrame({"item": [1, 1], "condition": ["a", "b"], "subject": "The keys", "verb": ["are", "is"]})
    frame.to_csv(tmp_path / "frame.csv", index=False)
    pd.testing.assert_frame_equal(scorer.score(frame), scorer.score(tmp_path / "frame.csv"))


@pytest.mark.parametrize(
    ("texts", "message"), [([], "no text"), (["a", " "], "text 2: it is empty"), (["a", None], "no string"), (3, "int")]
)
def test_what_is_no_text_is_refused(scorer, texts, message):
    with pytest.raises(RearingError, match=message):
        scorer.score(texts)


@given(st.integers(1, 80), st.integers(2, 20), st.data())
def test_each_token_is_scored_once_in_the_first_window_that_holds_it_and_the_one_before(length, size, data):
    stride = data.draw(st.integers(1, size - 1))
    found = [(token, one.start) for one in windows(length, size, stride) for token in range(one.first_scored, one.end)]
    first = [next(s for s in range(0, length, stride) if s <= max(t - 1, 0) and t < s + size) for t in range(length)]
    assert found == list(enumerate(first))


@pytest.mark.parametrize("stride", [1, 5, 15])
def test_a_long_text_is_scored_in_windows(small, stride):
    text, (network, tokenizer) = " ".join(toy_text().split()[:30]), plain.opened(small)
    scorer = rearing.Scorer(small, stride=stride)
    found = scorer.score(["We waited", text], by="token").query("sentence_number == 2")
    start = tokenizer.convert_tokens_to_ids(found.attrs["settings"]["start_token"])
    ids = [start, *tokenizer(text, add_special_tokens=False)["input_ids"]]
    starts = [next(s for s in range(0, t, stride) if t < s + 16) for t in range(1, len(ids))]
    expected = [plain.surprisals(network, ids[s : t + 1])[-1] for t, s in enumerate(starts, 1)]
    assert list(found["surprisal"]) == pytest.approx(expected, abs=1e-3)


def test_without_a_stride_the_refusal_names_it(small):
    with pytest.raises(RearingError, match="--stride"):
        rearing.score([toy_text()[:400]], small)
    with pytest.raises(RearingError, match="below 16"):
        rearing.Scorer(small, stride=16)


def test_the_command_keeps_a_tables_columns_and_finds_each_rows_critical_word(folder, scorer, tmp_path):
    rows = {"ID": ["007", "NA"], "Stimulus": ["The keys are here.", "Are the keys here?"], "Target": ["are", "3"]}
    pd.DataFrame(rows).assign(surprisal="mine").to_csv(tmp_path / "a.csv", index=False, sep=";")
    out = tmp_path / "b.csv"
    command(tmp_path / "a.csv", "--model", folder, "--text", "stimulus", "--critical", "target", "--out", out)
    table = pd.read_csv(out, dtype={"ID": str}, keep_default_na=False)
    words = scorer.score(rows["Stimulus"], by="word").query("word_number == 3")
    assert (list(table["ID"]), set(table["surprisal"])) == (rows["ID"], {"mine"})
    assert list(table["critical_word"]) == ["are", "keys"]
    assert list(table["critical_surprisal"]) == pytest.approx(list(words["surprisal"]), abs=1e-3)


def test_the_command_scores_a_text_file_to_the_terminal_and_with_a_leading_space(folder, tmp_path):
    (tmp_path / "a.txt").write_text("Moles dig.\nDo moles dig?\n")
    printed = command(tmp_path / "a.txt", "--model", folder)
    assert re.search(rf"Do moles dig\? +\d+ +{sum(plain_bits(folder, 'Do moles dig?')):.1f}"[:-1], printed)
    command(tmp_path / "a.txt", "--model", folder, "--tokens", "--leading-space", "--out", tmp_path / "a.parquet")
    expected = plain_bits(folder, " Moles dig.") + plain_bits(folder, " Do moles dig?")
    assert list(pd.read_parquet(tmp_path / "a.parquet")["surprisal"]) == pytest.approx(expected, abs=1e-3)
    assert read_metadata(tmp_path / "a.parquet")["settings"]["leading_space"]


def test_a_leading_space_gives_the_harnesss_scores(folder, mirror):
    """benchmarks/peer_scores.py wrote them, with lm-evaluation-harness."""
    theirs = json.loads((ROOT / "tests/fixtures/peer_scores.json").read_text())["harness"]
    texts = [
        json.loads((mirror / "blimp" / f"{paradigm}.jsonl").read_text().partition("\n")[0])[f"sentence_{side}"]
        for paradigm in theirs
        for side in ("good", "bad")
    ]
    found = rearing.Scorer(folder, leading_space=True).score(texts)["surprisal"]
    assert list(found) == pytest.approx(np.ravel(list(theirs.values())), abs=1e-3)


@pytest.mark.long
def test_each_example_of_the_notebook_page_runs(hub, monkeypatch, tmp_path):
    hub("openai-community/gpt2"), hub("google-bert/bert-base-cased")
    (tmp_path / "results").symlink_to(ROOT / "results")
    monkeypatch.chdir(tmp_path)
    page, names = (ROOT / "docs/notebook.md").read_text(), {}
    for code, shown in re.findall(r"```python\n(.*?)```\s*(?:```text\n(.*?)```)?", page, re.DOTALL):
        *steps, last = code.strip().splitlines()
        exec("\n".join(steps if shown else [*steps, last]), names)
        if shown:
            assert eval(last, names).round(1).to_string().split() == shown.split()
    calls = re.findall(r"^\| `.*?` \| `(.*?)`", page.partition("## From minicons")[2], re.MULTILINE)
    assert len(calls) > 5
    for call in calls:
        eval(call, names)
