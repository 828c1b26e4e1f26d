"""The figure of each edit against each measure."""

import pandas as pd
import pytest

from rearing.report.cross_table import MOST_ROWS, draw_effects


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
    ("edits", "kept", "notes"), [(5, range(5), []), (MOST_ROWS, [1], [f"({MOST_ROWS - 1} more in the table)"])]
)
def test_a_crowded_figure_keeps_whole_measures_and_claimed_targets_and_says_what_it_left_out(edits, kept, notes):
    targets = [f"Drop: targets of {edit}" for edit in range(edits)]
    figure = draw_effects(effects([*targets, "Drop"], claimed=[targets[1]]))
    rows = [label.get_text().removesuffix(" (bits)") for label in figure.axes[0].get_yticklabels()]
    assert rows == [*(targets[edit] for edit in kept), "Drop"]
    assert [text.get_text() for text in figure.axes[0].texts] == ["+1.00", "±1.00"] * len(rows)
    assert [text.get_text() for text in figure.legends[0].get_texts()][3:] == notes
