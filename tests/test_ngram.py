import math
from collections import Counter, defaultdict

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from helpers import suite_of, train
from rearing.models.ngram import KneserNey
from rearing.models.token_stream import open_stream
from rearing.scoring.loading import load_model, unigram_counts, unigram_model
from rearing.scoring.regions import Layout, score_table
from rearing.sources.settings import PretrainedModel

START = 0


def plain_kneser_ney(sentences, order, vocabulary):
    """Chen & Goodman's definition with dictionaries. A sentence opens with START, and the next START ends it."""
    raw = [Counter() for _ in range(order + 1)]
    raw[1][START,] += 1
    for number, sentence in enumerate(sentences):
        tokens = [START, *sentence] + [START] * (number < len(sentences) - 1)
        for k in range(1, order + 1):
            raw[k].update(tuple(tokens[i : i + k]) for i in range(k == 1, len(tokens) - k + 1))
    counts, discounts = {}, {}
    for k in range(1, order + 1):
        left = Counter(gram[1:] for gram in raw[k + 1]) if k < order else None
        adjusted = {
            gram: count if k == order or (k > 1 and gram[0] == START) else left[gram] for gram, count in raw[k].items()
        }
        counts[k] = defaultdict(dict)
        for gram, count in adjusted.items():
            if count:
                counts[k][gram[:-1]][gram[-1]] = count
        n, discounts[k] = Counter(adjusted.values()), [0, 0.5, 1, 1.5]
        if n[1] and n[2] and n[3]:
            y = n[1] / (n[1] + 2 * n[2])
            found = [1 - 2 * y * n[2] / n[1], 2 - 3 * y * n[3] / n[2], 3 - 4 * y * n[4] / n[3]]
            discounts[k] = [0, *found] if min(found) > 0 else discounts[k]

    def probability(word, history):
        lower = probability(word, history[1:]) if history else 1 / vocabulary
        seen, discount = counts[len(history) + 1].get(history), discounts[len(history) + 1]
        if not seen:
            return lower
        count, set_aside = seen.get(word, 0), sum(discount[min(c, 3)] for c in seen.values())
        return (count - discount[min(count, 3)] + set_aside * lower) / sum(seen.values())

    return lambda word, history: probability(word, tuple(history[max(len(history) - order + 1, 0) :]))


SENTENCE = st.lists(st.integers(1, 5), min_size=1, max_size=8)


@settings(max_examples=150)
@given(st.lists(SENTENCE, min_size=1, max_size=40), st.integers(1, 5), SENTENCE, st.booleans())
def test_it_equals_a_plain_version_and_sums_to_one(sentences, order, history, bos):
    model = KneserNey.fit(np.array([token for s in sentences for token in (START, *s)], np.uint32), order, 7, START)
    history = [START] * bos + history
    found = np.exp2(-model.predict([[*history, word] for word in range(7)]).bits.reshape(7, -1)[:, -1])
    assert found.sum() == pytest.approx(1, abs=1e-6)
    expected = plain_kneser_ney(sentences, order, 7)
    assert found == pytest.approx([expected(word, history) for word in range(7)], rel=1e-5)


def test_it_equals_the_plain_version_with_estimated_discounts():
    random = np.random.default_rng(0)
    sentences = [list(random.zipf(1.4, random.integers(2, 12)) % 299 + 1) for _ in range(1500)]
    model = KneserNey.fit(np.array([token for s in sentences for token in (START, *s)], np.uint32), 4, 300, START)
    expected = plain_kneser_ney(sentences, 4, 300)
    for sentence in ([START, *sentences[0], *sentences[9]], [START, *sentences[5]]):
        bits = [-math.log2(expected(word, sentence[:place])) for place, word in enumerate(sentence) if place]
        assert model.predict([sentence]).bits[1:] == pytest.approx(bits, abs=1e-4)


def test_a_stored_model_scores_with_the_unigrams_of_its_corpus(toy, tmp_path):
    train(toy / "tokens", tmp_path / "m", 3, None)
    model = load_model(PretrainedModel(folder=tmp_path / "m"))
    table = score_table(
        "m",
        model,
        Layout(suite_of(["I know", "what"], ["I know", "ß"])),
        bos=True,
        unigram=unigram_model(model, unigram_counts(tmp_path / "m")),
    )
    counts = Counter(open_stream(toy / "tokens").tolist())
    total = counts.total() - counts[model.start_id]
    for row, word in ((1, "what"), (3, "ß")):
        expected = sum(-math.log2(max(counts[token], 1) / total) for token in model.tokenizer.encode(word).ids)
        assert table["unigram_surprisal"][row] == pytest.approx(expected)
    assert table["surprisal"][1] == pytest.approx(1, abs=0.3)  # *what* or *that*
