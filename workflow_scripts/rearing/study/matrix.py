"""A study's matrix of edits by contrasts, with the published ones that it is set beside."""

from itertools import product

import pandas as pd

from rearing.errors import RearingError
from rearing.study.setup import Setup
from rearing.study.wording import doing

COLUMNS = ["panel", "published", "runs", "edit", "label", "column", "test", "measure", "estimate", "low", "high"]


def matrix_table(setup: Setup, effects: pd.DataFrame) -> pd.DataFrame:
    """Give what each edit changes in the first model that has it. A design that has no runs yet gives no rows."""
    matrix = setup.study.matrix
    assert matrix
    cells, rows = list(product(enumerate(matrix.edits), enumerate(matrix.columns))), list[tuple]()
    edits = effects["role"].str.extract(r"^(.+)\.(\S+) vs \1$")[1]
    runs = {one.run.final.id for one in setup.members if one.corpus and not one.run.pilot}
    for (title, tests), ((_, edit), (place, column)) in product(matrix.ours.items(), cells):
        own = effects[edits == edit]
        if len(own) and tests[place] not in set(own["test"]):
            raise RearingError(f"The matrix of {setup.name} names {tests[place]!r}, and {edit} has no such test.")
        for found in own[own["test"] == tests[place]].head(1).itertuples():
            about = (title, False, len(runs), edit, doing(setup, edit), column, found.test, found.measure)
            rows.append((*about, found.estimate, found.low, found.high))
    for (title, theirs), ((line, edit), (place, column)) in product(matrix.published.items(), cells):
        change, reach = theirs.changes[line][place]
        about = (title, True, theirs.runs, edit, doing(setup, edit), column, "", theirs.measure)
        rows.append((*about, change, change - reach, change + reach))
    return pd.DataFrame(rows, columns=COLUMNS)
