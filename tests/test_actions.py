"""What each action does to a corpus."""

import csv
from collections import Counter

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.bare_runs import bare_order
from editing import PASSIVISE, counts, texts
from helpers import QUICK, ROOT, SMALL
from rearing.corpus.store import open_split
from rearing.edits.auditing.overlap import Edited, count_overlap
from rearing.errors import RearingError
from rearing.experiment.config import Config
from rearing.io.stored import read_card
from rearing.models.batches import BlockOrder, take_blocks
from rearing.models.token_stream import load_tokenizer
from rearing.runs.stack import Member, Stack
from rearing.runs.text import TextFiles, read_text
from rearing.runs.twins import fingerprint
from rearing.settings import validate
from rearing.suites.suite import Region, Sentence, Suite

MINE = ROOT / "tests/fixtures/my_edit.py"
WUGS = {
    "add": "A {thing} {verb:VBD} #{n}.",
    "words": {"thing": ["wug", "ork"], "verb": ["fly", "sing"], "n": range(50)},
}
KEEPS = st.sampled_from([None, {"share": 0.3}, {"count": 5}, {"all_but": 20}])
ORDERS = st.sampled_from([["article", "numeral", "adjective", "noun"], ["numeral", "adjective", "article", "noun"]])


def action(**keys):
    return st.fixed_dictionaries({k: v if isinstance(v, st.SearchStrategy) else st.just(v) for k, v in keys.items()})


ACTIONS = {
    "remove": action(
        remove=st.sampled_from(["aann", "a_few"]),
        keep=KEEPS | st.just({"variability": {"slots": ["noun"], "half": "high"}}),
    ),
    "remove_random": action(remove_random=st.sampled_from(["aann", "passive"])),
    "order": action(rewrite="aann", order=ORDERS, keep=KEEPS),
    "to": action(**PASSIVISE, keep=KEEPS) | action(rewrite="pronoun", to="") | action(rewrite="noun", to="{'wug':NNS}"),
    "add": action(**WUGS, count=st.integers(1, 300), during=st.sampled_from([None, [0.2, 0.7]])),
    "permute": action(
        permute=st.sampled_from(["reverse", "shuffle"]),
        window=st.sampled_from([None, 3]),
        within=st.sampled_from([None, "aann"]),
    ),
    "call": action(call=st.sampled_from([f"{MINE}:without_the", f"{MINE}:sometimes_loud"])),
}


def assert_guarantees(edit, toy, actions, seed):
    one, again = (edit({"actions": actions, "seed": seed}) for _ in range(2))
    before, after = read_card(toy / "tokens"), read_card(one / "tokens")
    assert after["tokens"] == pytest.approx(before["tokens"], rel=0.001)
    assert (after["token_budget"], after["tokens"]) == (before["tokens"], counts(one).loc["after", "tokens"])
    assert (one / "corpus/train.arrow").read_bytes() == (again / "corpus/train.arrow").read_bytes()
    original, origins = texts(toy), open_split(one / "corpus")["origin"].to_pylist()
    assert all(text == original[origin] for text, origin in zip(texts(one), origins, strict=True) if origin >= 0)
    assert texts(one, "heldout") == texts(toy, "heldout")
    return len(original) - len(set(origins) - {-1}), counts(one)["sentences"]


@pytest.mark.parametrize("kind", ACTIONS)
@settings(max_examples=6)
@given(st.data(), st.integers(0, 5))
def test_an_action_keeps_the_token_count_and_the_untouched_sentences_and_is_seeded(edit, toy, kind, data, seed):
    touched, found = assert_guarantees(edit, toy, [data.draw(ACTIONS[kind])], seed)
    # So the refill brought no removed sentence back, and nothing else was changed.
    assert touched == found.filter(regex="^(removed|rewritten|permuted|changed)").sum() > 0


@settings(max_examples=8)
@given(st.one_of(*(ACTIONS[kind] for kind in ("remove", "order", "add"))), st.one_of(*ACTIONS.values()))
def test_so_do_two_in_a_row(edit, toy, first, second):
    assert_guarantees(edit, toy, [first | {"keep": None if "add" in first else {"share": 0.5}}, second], 0)


def test_a_later_action_sees_what_the_earlier_ones_wrote(edit):
    made = texts(edit({"actions": [{"remove": "passive"}, PASSIVISE]}))
    assert sum(" by " in text for text in made) > 500
    assert not any(" by " in text for text in texts(edit({"actions": [PASSIVISE, {"remove": "passive"}]})))
    turned = texts(edit({"actions": [{"add": "The {x} fell.", "words": {"x": ["wug"]}}, {"permute": "reverse"}]}))
    assert "Fell wug the." in turned


def test_a_rewrite_that_keeps_its_pattern_is_not_removed(edit):
    found = counts(edit({"actions": [{"rewrite": "noun", "to": "{'table':like=noun}", "keep": {"all_but": 50}}]}))
    assert found.loc["rewritten", "sentences"] == 50
    assert found.loc["removed after rewriting", "sentences"] == 0


def test_an_edit_of_each_sentence_leaves_none_as_it_was(edit, toy):
    made = edit({"actions": [{"call": f"{MINE}:without_the"}], "also": ["heldout"]})
    assert counts(made).loc["refilled", "sentences"] > 100
    assert not any(" the " in text or "few" in text for text in texts(made))
    assert texts(made, "heldout") == [t.replace(" the ", " ") for t in texts(toy, "heldout") if "few" not in t]


def doses(**action):
    return validate(Config, {"scale": "s", "scales": {}, "edits": {"e": {"actions": [action]}}}, "config.yaml").edits


def test_doses_nest(edit):
    def at_each(wanted, **action):
        made = {name: edit(one.model_dump()) for name, one in doses(**action).items()}
        return {name: Counter(filter(wanted, texts(folder))) for name, folder in made.items()}

    kept = at_each(lambda text: "a few" in text, remove="a_few", keep={"share": [1, 0.5, 0.125, 0]})
    assert list(kept) == ["e-50pct", "e-12_5pct", "e-0pct"]
    assert kept["e-50pct"] > kept["e-12_5pct"] > kept["e-0pct"] == Counter()
    found = counts(edit(doses(remove="a_few", keep={"share": [0.125]})["e-12_5pct"].model_dump()))["sentences"]
    assert found["spared"] == round(found["matched"] / 8)
    added = at_each(lambda text: "#" in text, **WUGS, count=[0, 10, 250])
    assert added["e-10"] < added["e-250"]
    assert [(some.total(), len(some)) for some in added.values()] == [(10, 10), (250, 200)]
    assert "An ork sang #7." in added["e-250"]


@pytest.mark.parametrize(
    ("action", "message"),
    [
        ({"remove": "d", "keep": {"share": [1]}}, "one of them must change something"),
        ({"remove": "d", "keep": {"share": [0.5, "half"]}}, "must be numbers"),
        ({"remove": "d", "keep": {"share": [0.5, 2]}}, "less than or equal to 1"),
        ({"remove": "d", "keep": {"share": 1}}, "would change nothing"),
        ({"add": "x.txt", "count": [1.5]}, "valid integer"),
        ({"add": "x.txt", "during": [0.5, 0.1]}, "two shares of training"),
        ({"add": "The {noun}."}, "needs a list for 'noun'"),
        ({"rewrite": "d", "to": "{verb:VNB}"}, "no form of a word"),
        ({"rewrite": "d", "to": "{verb"}, "no partner"),
        ({"rewrite": "d"}, "exactly one of to, order"),
        ({"permute": "revers"}, "Did you mean 'reverse'"),
    ],
)
def test_a_mistaken_action_is_refused(action, message):
    with pytest.raises(RearingError, match=message):
        doses(**action)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_files_sentences_are_spread_evenly(edit, toy, tmp_path, encoding):
    lines = [f"Mr. Zoë met café guest {number}. Really" for number in range(20)]
    (tmp_path / "new.txt").write_bytes("\r\n".join([*lines, "", ""]).encode(encoding))
    made = texts(edit({"actions": [{"add": str(tmp_path / "new.txt"), "rate": 20 / len(texts(toy))}]}))
    assert sorted(text for text in made if "Zo" in text) == sorted(lines)
    places = np.flatnonzero(["Zo" in text for text in made]) / len(made)
    assert places == pytest.approx((np.arange(20) + 0.5) / 20, abs=0.015)


def patched(toy, made):
    return TextFiles(str(toy / "tokens"), str(made / "patches"), ("e",))


@pytest.mark.parametrize(("epochs", "during"), [(1, [0, 0.2]), (3, [0.7, 0.9])])
def test_a_network_sees_added_sentences_only_in_their_stretch(edit, toy, epochs, during):
    text = read_text(patched(toy, edit({"actions": [WUGS | {"count": 30, "during": during}]})))
    sizes = {name: text.card[name] for name in ("vocabulary", "start_id", "token_budget")}
    trainer = Stack(SMALL, QUICK.but(epochs=epochs), [Member(1, *text[:3])], torch.device("cpu"), **sizes)
    mark = load_tokenizer(toy / "tokens").token_to_id("#")
    (timed,), places = trainer.orders, trainer.steps * QUICK.batch
    untimed = BlockOrder(timed.blocks, 1, (), SMALL.context, places)
    now, usual = (take_blocks(text.stream, one.at(0, places), SMALL.context) for one in (timed, untimed))
    seen = (now[:, 1:] == mark).view(trainer.steps, -1).sum(1).numpy()
    steps = np.flatnonzero(seen) / trainer.steps
    assert [steps.min(), steps.max()] == pytest.approx(during, abs=0.02)
    assert 30 * epochs <= seen.sum() <= 30 * epochs + 2  # The last batch runs on into another epoch.
    assert sorted(usual.tolist()) == sorted(now.tolist())
    assert (usual == now).all(1).float().mean() > 0.75


def test_the_stretch_tells_two_trainings_on_the_same_tokens_apart(edit, toy):
    made = [edit({"actions": [WUGS | {"count": 3, "during": during}]}) for during in (None, [0, 1])]
    assert texts(made[0]) == texts(made[1])
    orders = [bare_order(patched(toy, folder), SMALL, QUICK) for folder in made]
    assert len({fingerprint(order, read_text(order.text)) for order in orders}) == 2


def test_more_than_a_stretch_can_hold_is_refused(edit):
    with pytest.raises(RearingError, match="Widen `during`"):
        edit({"actions": [WUGS | {"count": 300, "during": [0, 0.01]}]})


@pytest.mark.parametrize(
    ("function", "message"),
    [("broken", r"my_edit.py, line 18: AttributeError.*\nThe sentence is: "), ("words", "must give text or None")],
)
def test_a_functions_fault_names_the_file_and_the_sentence(edit, function, message):
    with pytest.raises(RearingError, match=message):
        edit({"actions": [{"call": f"{MINE}:{function}"}]})


def test_test_sentences_are_counted_before_and_after(edit, toy, tmp_path):
    passive, active = (next(text for text in texts(toy) if part in text) for part in (" by ", "I know that"))
    stimuli = [passive.upper(), active.removeprefix("I know that "), "The wug fell!", "The wug fell down.", "We knew"]
    Suite("s", [Sentence(text, "c", {}, [Region("r", text)]) for text in stimuli]).save(tmp_path / "s.json")
    edits = {"less": {"remove": "passive"}, "more": {"add": "“The {x} fell,” she said.", "words": {"x": ["wug"]}}}
    made = {name: edit({"actions": [one]}, name=name) / "patches" for name, one in edits.items()}
    edited = [Edited(toy / "corpus", toy / "tokens", patches, name, None) for name, patches in made.items()]
    count_overlap([tmp_path / "s.json"], edited, tmp_path / "o.csv")
    with (tmp_path / "o.csv").open() as file:
        found = [(row["edit"], row["sentences"], row["before"], row["after"]) for row in csv.DictReader(file)]
    assert found == [("less", "5", "2", "1"), ("more", "5", "2", "3")]
