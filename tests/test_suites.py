import json
from collections import Counter, defaultdict

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from helpers import ROOT, shipped_study, shipped_suite
from rearing.errors import RearingError
from rearing.io.text import tidy
from rearing.settings import read_yaml
from rearing.suites.formula import Reference, evaluate, parse_formula
from rearing.suites.reader import read_suite

# Verbs that reject *what* or *that*, and verbs that drop their object, in the published materials.
BAD_MATRIX = {"think", "thought", "expected", "believe", "believed", "wondered", "asked", "claimed", "argued"}
OPTIONALLY_TRANSITIVE = {
    "ate",
    "read",
    "painted",
    "broke",
    "opened",
    "washed",
    "cooked",
    "won",
    "studied",
    "wrote",
    "cleaned",
}


@pytest.mark.parametrize("name", shipped_study("islands").stimulus_sets["own"])
def test_own_suites_cross_filler_and_gap_and_nothing_else(name):
    sentences = shipped_suite(name).sentences
    cells = defaultdict(dict)
    for s in sentences:
        cells[s.item, s.factors["construction"], s.factors["level"]][s.factors["filler"], s.factors["gap"]] = s
    assert len({s.item for s in sentences}) >= 48
    for cell in cells.values():
        assert len(cell) == 4
        for (filler, gap), s in cell.items():
            by_role = defaultdict(list)
            for region in s.regions:
                by_role[region.role].append(region.text)
            (word,) = by_role["filler"]
            assert word.removesuffix(",") in (["that"] if filler == "that" else ["what", "who"])
            assert bool(by_role["site"][0]) == (gap == "no")
            assert all(by_role["postgap"])
            others = [[r for r in one.regions if r.role not in ("filler", "site")] for one in (s, cell["that", "no"])]
            assert others[0] == others[1]
            assert s.text[0].isupper()
            assert s.text.endswith(".")
            assert not BAD_MATRIX & set(s.regions[0].text.split())
    verbs = Counter(
        r.text for (_, _, level), cell in cells.items() for r in cell["that", "no"].regions if r.name == "verb"
    )
    assert not OPTIONALLY_TRANSITIVE & set(verbs)
    assert len({cell["that", "no"].text for cell in cells.values()}) >= 48


def test_modifiers_have_their_lengths():
    lengths = {"control": (0, 0), "short": (3, 5), "medium": (6, 8), "long": (9, 12)}
    for s in shipped_suite("gap_distance").sentences:
        low, high = lengths[s.factors["level"]]
        assert low <= len(next(r.text for r in s.regions if r.role == "intervener").split()) <= high


def test_own_passives_have_five_frames_for_each_rated_verb():
    sentences = shipped_suite("passives").sentences
    assert Counter(s.factors["verb"] for s in sentences) == dict.fromkeys(
        read_yaml(ROOT / "studies/passives/published.yaml"), 10
    )
    for active, passive in zip(sentences[::2], sentences[1::2], strict=True):
        assert active.factors["verb"] in active.text.split()
        assert " by " in passive.text
        assert len(passive.text.split()) == len(active.text.split()) + 2


def test_own_aann_forms_are_built_as_the_authors_are(mirror, tmp_path):
    (tmp_path / "words").mkdir()
    (tmp_path / "words/aann.tsv").write_text(
        "item\tprefix\tadjective\tnumeral\tnoun\n1\tWe spent\tastonishing\tthree\tdays\n"
    )
    (tmp_path / "aann.yaml").write_bytes((ROOT / "studies/aann/suites/aann.yaml").read_bytes())
    for s in read_suite(tmp_path / "aann.yaml").sentences:
        theirs = pd.read_csv(mirror / f"misra2024/items_{s.factors['order']}.csv", nrows=1).iloc[0]
        assert s.regions[1].text == theirs[s.factors["form"].replace("target", "construction")]


def test_the_aann_test_set_is_the_authors(mirror, reference):
    theirs = pd.read_csv(reference / "misra2024_test_set.csv", dtype={"idx": str})
    sentences = shipped_suite("misra_aann").sentences
    assert {s.item for s in sentences} == set(theirs.query("in_test_set == 1")["idx"])
    repaired = [s for s in sentences if s.factors["prefix_state"] == "repaired"]
    assert len(repaired) == 95 * 15
    assert all(s.text[0].isupper() and not s.regions[0].text for s in repaired)
    assert {s.item for s in shipped_suite("misra_rated").sentences} == set(theirs.query("unseen == 1")["idx"])


def test_the_later_studys_suites_spell_its_sentences(mirror):
    theirs = set(map(tidy, (mirror / "wilcox2024/suites/test_sents.txt").read_text().splitlines()))
    for name in (name for name in shipped_study("islands").stimulus_sets["authors"] if name.startswith("wilcox")):
        sentences = shipped_suite(name).sentences
        assert {s.text for s in sentences} <= theirs
        assert (
            len(set(Counter((s.factors["level"], s.factors["filler"], s.factors["gap"]) for s in sentences).values()))
            == 1
        )


def test_yaml_beside_a_table_declares_its_layout(tmp_path):
    (tmp_path / "a.csv").write_text(
        'ID,Gap,Start,Object,End\n007,no,I know what he lost,the key,", sadly"\n'
        '007,null,I know what he lost,,", sadly"\n'
    )
    (tmp_path / "a.yaml").write_text('item: "{ID}"\ncondition: "{gap}"\nfactors: [gap]\nattach: [end]\n')
    found = [(s.item, s.factors, s.text) for s in read_suite(tmp_path / "a.csv").sentences]
    assert found == [
        ("007", {"gap": "no"}, "I know what he lost the key, sadly"),
        ("007", {"gap": "null"}, "I know what he lost, sadly"),
    ]
    (tmp_path / "a.yaml").write_text("factor: [gap]\n")
    with pytest.raises(RearingError, match=r"a\.yaml: unknown key 'factor'\. Did you mean 'factors'"):
        read_suite(tmp_path / "a.csv")


VALUES = {Reference(1, "a"): 1.0, Reference(2, "a"): 5.0, Reference(2, "b-c"): 5.0005, Reference(None, "a"): 6.0}


@pytest.mark.parametrize(
    ("formula", "holds"),
    [
        ("(2;%a%) > (1;%a%)", True),
        ("[(2;%a%) = (2;%b-c%)]", True),
        ("((2;%a%) + 0.002) = (2;%b-c%)", False),
        ("(*;%a%) - (2;%a%) - (1;%a%) = 0", True),
        ("[(*;%a%) - [(2;%a%) - (1;%a%)]] = 2", True),
        ("(1;%a%) > -1", True),
        ("(1;%a%) > (1;%a%)", False),
        ("[1 < 2] | [1 < 2] & [2 < 1]", False),  # left to right: & does not bind more tightly
        ("[2 < 1] & [1 < 2] | [1 < 2]", True),
    ],
)
def test_formulas(formula, holds):
    assert evaluate(parse_formula(formula), VALUES.__getitem__) == holds


@pytest.mark.parametrize(
    "formula",
    [
        "",
        "(1;%a%)",
        "1 < 2 < 3",
        "[1 < 2) ",
        "1 & 2",
        "[1 < 2] + 1 > 0",
        "print(1) > 0",
        "[" * 60 + "1<2" + "]" * 60,
        "1<2&" * 2000 + "1<2",
    ],
    ids=lambda formula: formula[:20],
)
def test_bad_formulas(formula):
    with pytest.raises(RearingError, match="formula"):
        parse_formula(formula)


@settings(max_examples=500)
@given(
    st.lists(st.sampled_from(["(1;%a%)", "(*;%a%)", "2.5", *"()[]<>=&|+- %;x"]), max_size=12).map("".join)
    | st.text(max_size=12)
)
def test_any_formula_gives_a_truth_value_or_a_clear_error(formula):
    try:
        outcome = evaluate(parse_formula(formula), lambda _: 1.0) in (True, False)
    except RearingError as error:
        outcome = "formula" in str(error)
    assert outcome


JSON = st.recursive(
    st.none() | st.integers(0, 3) | st.text(max_size=3), lambda inner: st.lists(inner, max_size=2), max_leaves=3
)


@given(st.data())
def test_any_change_to_a_syntaxgym_suite_gives_a_suite_or_a_clear_error(tmp_path_factory, data):
    condition = {"condition_name": "a", "regions": [{"region_number": 1, "content": "Dogs"}]}
    suite = {
        "region_meta": {"1": "np"},
        "predictions": [{"formula": "(1;%a%) > 0"}],
        "items": [{"item_number": 1, "conditions": [condition]}],
    }
    part = data.draw(
        st.sampled_from(
            [
                suite,
                suite["region_meta"],
                suite["predictions"][0],
                suite["items"][0],
                condition,
                condition["regions"][0],
            ]
        )
    )
    part[data.draw(st.sampled_from(sorted(part)))] = data.draw(JSON)
    path = tmp_path_factory.mktemp("gym") / "a.json"
    path.write_text(json.dumps(suite))
    try:
        outcome = len(read_suite(path).sentences) == 1
    except RearingError as error:
        outcome = "a.json" in str(error)
    assert outcome
