from collections import Counter, defaultdict

import numpy as np
import pandas as pd
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse.csgraph import minimum_spanning_tree, shortest_path

from helpers import ROOT, train
from rearing.errors import RearingError
from rearing.probe.distance import make_batches, pair_distances, predict, train_probe
from rearing.probe.encoder import Encoder
from rearing.probe.metrics import evaluate, linear_distances, spanning_tree
from rearing.probe.treebank import Tree, read_conllu
from rearing.settings import read_yaml
from studies.hierarchy.analysis import published_tests, robust_tests
from studies.hierarchy.contrasts import matched_contrast
from studies.hierarchy.questions import CONDITIONS, generate

LISTS = read_yaml(ROOT / "studies/hierarchy/questions.yaml")
CPU = torch.device("cpu")


def random_tree(random, size):
    order = random.permutation(size)
    heads = np.empty(size, int)
    heads[order] = [order[random.integers(max(place, 1))] for place in range(size)]
    return Tree(["w"] * size, heads.tolist(), [False] * size)


@given(st.integers(2, 15), st.integers(0, 1000))
def test_tree_distances_and_spanning_trees_agree_with_scipy(size, seed):
    random = np.random.default_rng(seed)
    tree = random_tree(random, size)
    assert (tree.distances() == shortest_path(np.eye(size)[tree.heads], directed=False)).all()
    points = torch.from_numpy(random.normal(size=(size, 4)))
    distances = pair_distances(points).numpy()
    assert distances == pytest.approx(torch.cdist(points, points).square().numpy(), abs=1e-9)
    assert spanning_tree(distances, tree.punctuation) == set(
        zip(*minimum_spanning_tree(np.triu(distances, 1)).nonzero(), strict=True)
    )


def test_the_linear_baseline_on_ewt(mirror):
    trees = read_conllu(mirror / "ud_ewt/en_ewt-ud-test.conllu")
    assert (len(trees), sum(len(tree.words) for tree in trees), sum(sum(tree.punctuation) for tree in trees)) == (
        2077,
        25094,
        2935,
    )
    found = evaluate(trees, (linear_distances(len(tree.words)) for tree in trees))
    assert (found["uuas"], round(found["spearman"], 4)) == (8636 / 20087, 0.5495)
    assert found["lead_error"] == 0 < found["uuas_error"]


def conllu(*rows):
    return "".join(
        "\t".join([id_, form, "_", upos, "_", "_", head, "_", "_", "_"]) + "\n" for id_, form, upos, head in rows
    )


@pytest.mark.parametrize(("encoding", "end"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")])
def test_multiword_tokens_empty_nodes_and_one_word_sentences(tmp_path, encoding, end):
    first = conllu(
        ("1-2", "don't", "_", "_"),
        ("1", "do", "AUX", "3"),
        ("2", "n't", "PART", "3"),
        ("2.1", "x", "X", "_"),
        ("3", "_", "VERB", "0"),
        ("4", "!", "PUNCT", "3"),
    )
    text = f"# text = a\n{first}\n\n{conllu(('1', '#', 'SYM', '0'))}\n{conllu(('1', 'New  York', 'PROPN', '0'))}"
    (tmp_path / "a.conllu").write_bytes(text.replace("\n", end).encode(encoding))
    assert read_conllu(tmp_path / "a.conllu") == [
        Tree(["do", "n't", "_", "!"], [2, 2, 2, 2], [False, False, False, True]),
        Tree(["#"], [0], [False]),
        Tree(["New  York"], [0], [False]),
    ]


@pytest.mark.parametrize("heads", [("2", "1"), ("0", "0"), ("0", "7"), ("0", "_"), ("0", "x")])
def test_a_sentence_that_is_no_tree_is_refused_by_line(tmp_path, heads):
    (tmp_path / "a.conllu").write_text(
        conllu(("1", "a", "X", "0")) + "\n" + conllu(("1", "a", "X", heads[0]), ("2", "b", "X", heads[1]))
    )
    with pytest.raises(RearingError, match=r"a\.conllu, line 3"):
        read_conllu(tmp_path / "a.conllu")


def test_the_probe_recovers_trees_from_vectors_built_to_encode_them():
    """A word is the sum of one axis for each edge above it, plus noise along other axes, all rotated."""
    random = np.random.default_rng(0)
    mixing = 2 * np.linalg.qr(random.normal(size=(24, 24)))[0]
    trees = [random_tree(random, int(random.integers(2, 11))) for _ in range(2200)]

    def batches(some):
        vectors = []
        for tree in some:
            root, axes = next(word for word, head in enumerate(tree.heads) if word == head), random.permutation(12)
            distances, signal = tree.distances(), np.zeros((len(tree.words), 12))
            signal[:, axes[: len(signal)]] = distances + distances[root] == distances[root][:, None]
            vectors.append(np.hstack([signal, random.normal(0, 1, (len(signal), 12))]) @ mixing)
        return make_batches(torch.from_numpy(np.vstack(vectors)).float(), [tree.distances() for tree in some])

    training, dev, test = batches(trees[:2000]), batches(trees[2000:2100]), batches(trees[2100:])
    assert evaluate(trees[2100:], predict(train_probe(training, dev, 16, 1), test))["uuas"] > 0.99
    assert evaluate(trees[2100:], predict(torch.eye(24), test))["uuas"] < 0.6


def test_word_vectors_are_the_means_of_their_pieces(hub):
    import transformers

    folder = hub("google-bert/bert-base-cased")
    sentences = [["Unbelievably", "##", "n't", "\u00ad", "_", "U.S."], ["Hi"], ["a", "b", "c"]]
    encoder = Encoder(folder, [0, 3], CPU)
    ((batch, vectors),) = encoder.vectors(encoder.pieces(sentences))
    network, tokenizer = (
        transformers.AutoModel.from_pretrained(folder),
        transformers.AutoTokenizer.from_pretrained(folder),
    )
    for index, found in zip(batch, vectors.split([len(sentences[index]) for index in batch], 1), strict=True):
        encoded = tokenizer(
            [word.replace("\u00ad", "[UNK]") for word in sentences[index]],
            is_split_into_words=True,
            return_tensors="pt",
        )
        with torch.no_grad():
            states = torch.stack(network(**encoded, output_hidden_states=True).hidden_states)[[0, 3], 0]
        words = [
            [place for place, owner in enumerate(encoded.word_ids()) if owner == word] for word in range(found.shape[1])
        ]
        torch.testing.assert_close(
            found, torch.stack([states[:, places].mean(1) for places in words], 1), atol=1e-4, rtol=0
        )


def test_the_workflows_own_models_can_be_probed(toy, tmp_path):
    from rearing.io.files import write_json
    from rearing.io.stored import read_measurement, read_metadata
    from rearing.probe.embed import embed_treebank
    from rearing.probe.fit import fit_probe

    trees = [
        Tree(["We", "waited", "a", "few", "days", "."], [1, 1, 4, 4, 1, 1], [False] * 5 + [True]),
        Tree(["We"], [0], [False]),
    ]
    too_long = Tree(["We"] * 40, [0] * 40, [False] * 40)
    write_json(tmp_path / "trees.json", {"train": trees * 2000 + [too_long], "dev": trees, "test": trees})
    embed_treebank(
        tmp_path / "trees.json", train(toy / "tokens", tmp_path / "m"), [0, 1], None, 0, tmp_path / "vectors"
    )
    fit_probe("tree", 1, None, 1, 8, tmp_path / "vectors", tmp_path / "probe", tmp_path / "metrics.parquet")
    assert list(read_measurement(tmp_path / "metrics.parquet")["uuas"]) == [1, 1]
    assert read_metadata(tmp_path / "metrics.parquet")["settings"]["too_long"] == 1
    for _ in range(3):
        fit_probe("tree", 1, None, 1, 8, tmp_path / "vectors", tmp_path / "again", tmp_path / "metrics.parquet")
        assert (tmp_path / "again").read_bytes() == (tmp_path / "probe").read_bytes()


def test_the_stimuli_are_distinct_balanced_and_overlap_in_length():
    stimuli = list(generate(LISTS, 18_000))
    assert len({stimulus.words for stimulus in stimuli}) == 18_000
    assert Counter(stimulus.condition for stimulus in stimuli) == dict.fromkeys(CONDITIONS, 3600)
    cells = defaultdict(Counter)
    last_verbs = {form for pair in LISTS["verbs"].items() for form in pair}
    for stimulus in stimuli:
        cells[stimulus.condition][stimulus.matrix_verb, stimulus.linear_distance] += 1
        assert stimulus.words[stimulus.linear_distance] in last_verbs
        embedded = stimulus.words[stimulus.words.index(stimulus.matrix_verb) + 1 + stimulus.complementizer]
        assert embedded in (LISTS["pronouns"].values() if "cp" in stimulus.condition else LISTS["pronouns"])
        assert stimulus.words.count("to") == {"ecm": 1, "double_ecm": 2}.get(stimulus.condition, 0)
    for counts in cells.values():
        assert max(counts.values()) - min(counts.values()) <= 1
        assert len({verb for verb, _ in counts}) >= 6
        assert {distance for _, distance in counts} >= {9, 10}
    assert {stimulus.condition for stimulus in stimuli if stimulus.single_form} == set(CONDITIONS)


@pytest.fixture(scope="module")
def stimuli():
    return pd.DataFrame(generate(LISTS, 900)).drop(columns="words").assign(seed=1).reset_index(names="item")


def simulated(stimuli, random, step=0.0):
    """Distance grows with linear distance, and not in a straight line. Each verb has an offset of its own."""
    offsets = {verb: random.normal(0, 0.2) for verb in stimuli["matrix_verb"].unique()}
    size = stimuli["condition"].map({"bare": 0, "ecm": 1, "cp": 2, "double_ecm": 3, "double_cp": 4})
    distance = (
        0.03 * stimuli["linear_distance"] ** 2
        + stimuli["matrix_verb"].map(offsets)
        + step * size
        + random.normal(0, 0.3, len(stimuli))
    )
    return stimuli.assign(distance=distance, linked=distance < 2.5)


def orders(rows, nulls):
    return [result for test, measure, result in robust_tests(rows, nulls) if measure == "distance"]


def test_linear_distance_alone_gives_no_hierarchy(stimuli):
    exact = stimuli.assign(distance=stimuli["linear_distance"] ** 2.0, linked=True)
    thinned = exact.sample(frac=0.2, random_state=0)  # as by the filter, which leaves cells empty
    assert [result[:4] for rows in (exact, thinned) for result in orders(rows, {})] == [(0, 0, 0, 1)] * 10


def test_a_planted_hierarchy_is_found_unless_a_null_model_shows_it_too(stimuli):
    random = np.random.default_rng(0)
    planted = simulated(stimuli, random, 0.6)
    assert all(
        result.low > 0 and not result.flag for result in orders(planted, {"layer 0": stimuli.assign(distance=1.0)})
    )
    assert all("layer 0" in result.flag for result in orders(planted, {"layer 0": simulated(stimuli, random, 0.6)}))


def test_an_empty_condition_and_an_unidentified_design_are_reported(stimuli):
    rows = simulated(stimuli, np.random.default_rng(0))
    found = {
        test: result.flag for test, _, result in published_tests(rows.assign(linked=rows["condition"] != "double_cp"))
    }
    assert (found["double_cp over bare"], found["cp over bare"]) == (
        "the filter leaves no sentence of the condition double_cp",
        "",
    )
    fixed = rows.assign(
        linked=True, linear_distance=rows["condition"].map(dict(zip(CONDITIONS, (5, 6, 5, 9, 7), strict=True)))
    )
    assert next(published_tests(fixed))[2].flag == "the fit is not identified"
    assert "not identified" in matched_contrast(fixed, ["ecm"], ["bare"]).flag
