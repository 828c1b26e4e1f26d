"""A design's runs are scored at their model's snapshots, which gives each edit's effect over training."""

import pandas as pd
import pytest

from helpers import experiment_of
from planted import World
from planted_designs import with_cost
from rearing.experiment.experiment import Experiment
from rearing.experiment.loading import load_stored_config
from rearing.experiment.setups import study_setups
from rearing.io.files import write_json
from rearing.report import contrast_figures
from rearing.report.analyse import analyse
from rearing.study.data import Measurements

WORDS = {30_000: 20_000, 100_000: 70_000, None: 200_000}  # by the snapshots of demo_larger


def designed(**design):
    study = {
        "models": {"net": "demo_larger"},
        "design": {"runs": 8, "edits": ["no_those", "no_an"], **design},
        "contrasts": {"plural": {"suite": "after_those", "pair": ["plural", "singular"], "regions": ["noun"]}},
    }
    return experiment_of(run=["mine"], studies={"mine": study})


def test_each_run_keeps_and_scores_its_snapshots():
    experiment = designed(pilot=True)
    assert [experiment.snapshots(run) for run in experiment.trained] == [[30_000, 100_000]] * 9
    assert {"demo_larger.mine.run8.at30000", "demo_larger.mine.pilot.seed1.at100000"} < experiment.scored.keys()
    assert len(designed(pilot=True, snapshots=False).scored) == 9


def test_an_edits_effect_grows_over_training_as_planted(tmp_path):
    setup, world = study_setups(designed())["mine"].but(files={}), World(tmp_path, "demonstration")
    for run in (member.run for member in setup.members):
        learned = WORDS[run.snapshot] / 50_000
        bits = learned * (0.25 if "no_those" in setup.design.edits_of(run.levels) else 1)
        scores = {"after_those": with_cost("after_those", "number == 'singular'", bits, world.random)}
        world.write_scores(run, 10**6, scores, {"recipe": {}, "words_seen": WORDS[run.snapshot]})
    tables = analyse(Measurements(tmp_path, setup)).tables
    changes = tables["design_learning"].set_index(["edit", "words_seen"]).sort_index()
    assert list(changes.loc["no_those"].index) == list(WORDS.values())
    assert list(changes.loc["no_those", "estimate"]) == pytest.approx([-0.3, -1.05, -3], abs=0.05)
    assert list(changes.loc["no_those", "edited"]) == pytest.approx([0.1, 0.35, 1], abs=0.05)
    assert list(changes.loc["no_an", "estimate"]) == pytest.approx([0] * 3, abs=0.05)
    unedited = tables["learning"].query("model == 'small GPT-2'")
    assert list(unedited["estimate"]) == pytest.approx([0.4, 1.4, 4], abs=0.05)
    # The claims and the design's own table are about the finished runs alone.
    finished = changes.xs(WORDS[None], level="words_seen")["estimate"]
    pd.testing.assert_series_equal(tables["design"].set_index("edit")["estimate"].sort_index(), finished)
    assert not tables["effects"].duplicated(["role", "test"]).any()
    drawn = dict(contrast_figures.draw(tables | {"effects": tables["effects"][:0]}))
    assert {"design_learning", "learning"} <= drawn.keys() & setup.figures.keys()


def test_crowded_curves_get_a_row_each_and_say_what_is_left_out():
    names = {"contrast": ["a: near", "a", "b", "c"], "model": list("ABCDEFGHIJKLMN"), "words_seen": [100, 1000]}
    rows = pd.MultiIndex.from_product(names.values(), names=names).to_frame(index=False)
    rows = rows.assign(estimate=1, low=0, high=2, measure="bits", is_level=rows["contrast"] == "a: near")
    ((_, figure),) = contrast_figures.draw({"effects": rows[:0], "learning": rows})
    assert [axes.get_title() for axes in figure.axes[:4]] == ["a\n(bits)", "b\n(bits)", "c\n(bits)", ""]
    assert [axes.get_ylabel() for axes in figure.axes[::3]] == list("ABCDEFGHIJKL")
    assert [text.get_text() for text in figure.legends[0].texts] == ["(2 more in the table)"]


def test_a_design_that_was_stored_without_its_snapshots_still_opens(tmp_path):
    stored = designed().stored()
    write_json(tmp_path / "now.json", stored)
    del stored["designs"]["mine"]["snapshots"]
    write_json(tmp_path / "before.json", stored)
    scored = [Experiment(load_stored_config(tmp_path / name)).scored for name in ("now.json", "before.json")]
    assert list(map(len, scored)) == [24, 8]
