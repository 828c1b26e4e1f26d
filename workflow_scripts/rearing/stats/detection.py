"""A detector's recall and precision, from its counts against a treebank."""

import numpy as np
import pandas as pd

from rearing.stats.shares import share_test

ALL_FILES = "(all)"


def recall_and_precision(counts: pd.DataFrame) -> pd.DataFrame:
    """Give both, with Wilson's intervals, for each detector: in all files together, and in each of several."""
    whole = counts.groupby("detector", sort=False, as_index=False).sum().assign(file=ALL_FILES)
    rows = []
    for row in (pd.concat([whole, counts]) if len(counts) > len(whole) else whole).itertuples():
        for measure, wrong in (("recall", row.missed), ("precision", row.false)):
            share = share_test(np.repeat([1, 0], [row.both, wrong]))
            rows.append((row.detector, row.file, measure, row.both, row.both + wrong, *share[:3]))
    return pd.DataFrame(rows, columns=["detector", "file", "measure", "right", "of", "estimate", "low", "high"])
