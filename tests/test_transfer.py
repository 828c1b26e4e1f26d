"""The study `transfer`: its stimuli, design, measure of accuracy and prose, and what it quotes from Zhou et al."""

import shutil
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import rearing
from helpers import ROOT, experiment_of, shipped_suite
from rearing.archive.recompute import stored_experiment
from rearing.errors import RearingError
from rearing.experiment.setups import paper_contents, study_setups
from rearing.io.stored import read_measurement, write_measurement
from rearing.report.facts import Facts
from rearing.report.paper import paper_markdown
from rearing.report.typeset import to_text
from rearing.study.contrasts import outcome

ARCHIVE = ROOT / "results/archive"


@pytest.fixture(scope="module")
def experiment():
    return experiment_of(scale="laptop", run=["transfer"])


@pytest.mark.parametrize(("suite", "items"), [("three_constructions", 300), ("three_islands", 96)])
def test_no_5gram_sees_the_filler_from_the_word_that_is_measured(suite, items):
    contexts, sentences = {}, shipped_suite(suite).sentences
    for one in sentences:
        before = " ".join(region.text for region in one.regions[:-3]).lower().split()
        cell = (one.item, *(level for factor, level in one.factors.items() if factor != "filler"))
        contexts.setdefault(cell, []).append(before[-4:])
    assert all(none == wh and len(wh) == 4 for none, wh in contexts.values())
    assert (
        len({one.text for one in sentences if one.condition.startswith("embedded") and "wh_yes" in one.condition})
        >= items
    )


def test_the_design_can_tell_each_pair_of_removals_apart(experiment):
    design, edits = experiment.designs["transfer"], experiment.studies["transfer"].matrix.edits
    assert all(set(edits) - {edit} <= set(design.partners(edit)) for edit in edits)
    assert np.linalg.matrix_rank(design.matrix()) == design.terms.count < design.runs


def test_accuracy_is_the_share_of_the_two_comparisons_that_come_out_right(experiment):
    bits = {  # of each item, with no filler and with one: before a pronoun, and before the word after a gap
        "both": [1, 2, 2, 1],
        "one": [1, 9, 1, 2],
        "tied": [1, 1, 1, 2],
        "neither": [2, 1, 1, 2],
    }
    cells = [(filler, gap) for gap in ("no", "yes") for filler in ("none", "wh")]
    rows = pd.DataFrame(
        (item, *cell, "_".join(cell), "next" if cell[1] == "yes" else "pronoun", value, 0)
        for item, values in bits.items()
        for cell, value in zip(cells, values, strict=True)
    ).set_axis(["item", "filler", "gap", "condition", "region", "surprisal", "seed"], axis=1)
    contrast = experiment.studies["transfer"].contrasts["matrix_accuracy"]
    found = outcome("accuracy", contrast, SimpleNamespace(bos=lambda _: True), rows)
    assert found.values.iloc[0].to_dict() == {"both": 1, "one": 0.5, "tied": 0.25, "neither": 0}


def test_the_published_matrices_are_those_of_the_authors_table(experiment, mirror):
    theirs = pd.read_csv(mirror / "zhou2026/babylm_statistics.csv")
    change = theirs["difference_ablated_minus_control"]
    theirs = theirs.assign(
        change=change, reach=stats.t.ppf(0.975, 14) * abs(change) / stats.t.isf(theirs["p_value"] / 2, 14)
    )
    theirs = theirs.set_index(["model_config", "dataset_filter", "minimal_pair_category"])
    matrix = experiment.studies["transfer"].matrix
    for model, ours in zip(("gpt-705M", "llama-360M"), matrix.published.values(), strict=True):
        for edit, row in zip(matrix.edits, ours.changes, strict=True):
            for column, cell in zip(matrix.columns, row, strict=True):
                wanted = theirs.loc[(model, edit.removeprefix("no_"), column.lower()), ["change", "reach", "p_value"]]
                assert cell == pytest.approx(tuple(wanted[:2]), abs=0.00005)
                assert (abs(cell[0]) > cell[1]) == (wanted["p_value"] < 0.05)  # The figure shades what they found.


@pytest.fixture(scope="module")
def archived():
    return paper_contents(stored := stored_experiment(ARCHIVE), study_setups(stored))


@pytest.mark.parametrize(
    ("verdicts", "pending", "summary"),
    [
        ({}, [], "Removing a construction weakens a model’s expectation of a gap in that construction."),
        ({2: "contradicted"}, [], "weakens matrix questions and relative clauses, and costs embedded questions little"),
        ({4: "contradicted"}, [], "Removing embedded questions weakens matrix questions and embedded questions,"),
        ({3: "inconclusive", 9: "not learned"}, [], "Of the nine pairings, two stay open."),
        (dict.fromkeys(range(1, 19), "not run"), [35, 36], "this run has the models and data to decide none."),
    ],
    ids=["as found", "a loss is not found", "a loss is found", "open", "pending"],
)
@pytest.mark.long
def test_its_prose_follows_other_verdicts_and_waits_for_each_run(archived, tmp_path, verdicts, pending, summary):
    shutil.copytree(ARCHIVE, tmp_path, ignore=shutil.ignore_patterns("*scores", "score_layouts"), dirs_exist_ok=True)
    claims = read_measurement(file := tmp_path / "analyses/transfer/claims.parquet")
    changed = list(map(verdicts.get, claims["claim"], claims["verdict"]))
    write_measurement(file, claims.assign(verdict=changed), settings={}, inputs={})
    setup = archived.setups["transfer"]
    setups = archived.setups | {"transfer": setup.but(design=setup.design.but(pending=pending))}
    section = paper_markdown(archived.but(setups=setups), tmp_path)[2]["transfer"]
    assert summary in to_text(section.summary)
    assert ("as Zhou et al. (2026) concluded" in to_text(section.finding)) == (not verdicts)
    assert ("Results." in section.body, "Only 34 are finished" in section.body) == (not pending, bool(pending))


def test_a_mean_of_runs_leaves_out_the_other_levels_of_its_factors(archived):
    facts = Facts(ARCHIVE, archived.setups, archived.suites)
    runs = rearing.load(ARCHIVE).table("transfer_runs").query("contrast == 'embedded'")
    edits = runs["edits"].str.get_dummies(" ")
    wanted = runs.loc[edits.eval("no_matrix_questions == 1 and no_embedded_questions + no_inner_wh == 0"), "estimate"]
    found = facts.mean_of_runs("transfer", "listener", "embedded", ["no_matrix_questions"], ["no_embedded_questions"])
    assert found == (pytest.approx(wanted.mean()), 6)
    with pytest.raises(RearingError, match="no edit 'no_matrix'"):
        facts.mean_of_runs("transfer", "listener", "embedded", ["no_matrix"])
    missing = facts.estimate("transfer", "listener.no_such_edit", "embedded")
    assert (missing.high < 0, missing.low > 0, missing.p < 0.05) == (False, False, False)
