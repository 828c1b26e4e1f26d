"""A verdict's plain sentence, and the examples that go before it."""

from types import SimpleNamespace

import pytest

from helpers import ROOT, experiment_of
from rearing.errors import RearingError
from rearing.experiment.setups import study_setups
from rearing.report.examples import example_of, well_formed
from rearing.report.markup import table
from rearing.report.typeset import to_html
from rearing.study.wording import Wording

SUITES = ROOT / "studies/transfer/suites"


@pytest.fixture(scope="module")
def setups():
    return study_setups(experiment_of(scale="laptop", run=["transfer", "wh_exposure"]))


@pytest.mark.parametrize(
    ("role", "test", "found", "sentence"),
    [
        (
            "small vs small.embedded_wh-0pct",
            "licensing",
            (0.33, 0.14, 0.53),
            "Removing embedded wh-questions lowered licensing by 0.33 bits [0.14, 0.53].",
        ),
        (
            "small.embedded_wh-0pct vs small",
            "licensing",
            (-0.33, -0.53, -0.14),
            "Removing embedded wh-questions lowered licensing by 0.33 bits [0.14, 0.53].",
        ),
        (
            "small vs small.embedded_wh-25pct",
            "filled_gap",
            (-2, -3, -1),
            "The edit “embedded wh-questions, 25%” raised the filled-gap effect by 2.00 bits [1.00, 3.00].",
        ),
        (
            "small vs small.random_removal",
            "licensing",
            (0.1, -0.2, 0.4),
            "Removing text at random had no clear effect on licensing: −0.10 bits [−0.40, 0.20].",
        ),
        (
            "small.embedded_wh-0pct",
            "licensing",
            (0.85, 0.69, 1.01),
            "After removing embedded wh-questions, licensing was 0.85 bits [0.69, 1.01].",
        ),
        (
            "small vs gpt2",
            "licensing",
            (-5, -6, -4),
            "Licensing was 5.00 bits [4.00, 6.00] lower for small Qwen3 than for GPT-2.",
        ),
    ],
)
def test_it_gives_the_direction_size_interval_and_unit(setups, role, test, found, sentence):
    row = SimpleNamespace(
        role=role, test=test, measure="bits", **dict(zip(("estimate", "low", "high"), found, strict=True))
    )
    assert Wording(setups["wh_exposure"], {"small": "small Qwen3", "gpt2": "GPT-2"})(row) == sentence


def test_an_accuracy_changes_by_points_and_stands_at_a_percentage(setups):
    def worded(role, test):
        found = {"measure": "accuracy", "estimate": 0.6, "low": 0.55, "high": 0.651, "model": "the model"}
        return Wording(setups["transfer"], {})(SimpleNamespace(role=role, test=test, **found))

    assert (
        worded("listener", "matrix_accuracy") == "For the model, accuracy on matrix questions was 60.0% [55.0, 65.1]."
    )
    assert worded("listener vs listener.no_matrix_questions", "matrix_accuracy by no_relative_clauses") == (
        "Removing matrix questions and relative clauses together lowered accuracy on matrix questions by "
        "60.0 points [55.0, 65.1] beyond their two effects."
    )


def test_an_example_has_its_asterisks_its_gap_and_the_line_from_its_filler(setups, tmp_path):
    contrast, suite = setups["transfer"].study.contrasts["embedded"], SUITES / "three_constructions.yaml"
    page = to_html(example_of(contrast, suite), tmp_path, "%BODY%")
    clause = "the little boy will take"
    for sentence in (
        f"<span>I can see that {clause} <strong>it</strong> for me.",
        f"<span>*I can see that {clause} __ <strong>for</strong> me.",
        f"<span>*I can see what {clause} <strong>it</strong> for me.",
        f'<span>I can see <span class="dependency">what {clause} __</span> <strong>for</strong> me.',
    ):
        assert sentence in page
    assert list(well_formed(contrast, suite))[:2] == [
        f"I can see that {clause} it for me.",
        f"I can see what {clause} for me.",
    ]


def test_a_tree_is_drawn_with_its_words_in_order_and_as_text(tmp_path):
    page = to_html("See [](#t).\n\n```tree t\n[VP see [NP <him>]]\n```\n", tmp_path, "%BODY%")
    assert "See (1)." in page
    assert page.index(">see<") < page.index(">&lt;him&gt;<")
    assert page.count("<path") == 3
    with pytest.raises(RearingError, match="brackets do not match"):
        to_html("```tree\n[VP see [NP him]\n```\n", tmp_path, "%BODY%")


def test_a_table_with_no_rows_is_left_out():
    assert table(["Edit"], iter(())) == ""
