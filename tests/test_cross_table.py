"""The figure of each edit against each measure."""

import pandas as pd
import pytest

from rearing.report.cross_table import MOST_PANELS, draw_effects


def effects(titles, claimed=()):
    fixed = {
        "label": "no an",
        "model": "small",
        "control": False,
        "measure": "bits",
        "estimate": 1,
        "low": 0,
        "high": 2,
    }
    return pd.DataFrame({**fixed, "title": titles, "claimed": [title in claimed for title in titles]})


@pytest.mark.parametrize(
    ("edits", "kept", "notes"), [(2, [0, 1], []), (MOST_PANELS, [1], [f"({MOST_PANELS - 1} more in the table)"])]
)
def test_a_crowded_figure_keeps_whole_measures_and_claimed_targets_and_says_what_it_left_out(edits, kept, notes):
    targets = [f"Drop: targets of {edit}" for edit in range(edits)]
    figure = draw_effects(effects([*targets, "Drop"], claimed=[targets[1]]))
    assert [axes.get_title() for axes in figure.axes] == [*(targets[edit] for edit in kept), "Drop"]
    assert [text.get_text() for text in figure.legends[0].get_texts()][2:] == notes
