"""The paper's tables of what each edit does to the text."""

from collections.abc import Mapping

import pandas as pd

from rearing.report.markup import Markdown, escape, listed, readable, table

COLUMNS = {
    "Matched": ("matched",),
    "Removed": ("removed", "removed after rewriting", "removed at random"),
    "Changed": ("rewritten", "permuted", "changed by the function"),
    "Added": ("added",),
    "Survivors": ("candidates left",),
}
BY_DETECTOR = ("Matched", "Survivors")  # Two detectors may find one sentence, so these cannot be summed.


def edit_table(counts: pd.DataFrame) -> Markdown:
    """Give a row for each edit in a study's table `edits`, and a column for each kind of count that there is."""
    total = counts.loc[counts["count"] == "before", "sentences"].iloc[0]
    counts = counts[counts["edit"] != ""]
    kinds = {title: counts[counts["count"].isin(names)] for title, names in COLUMNS.items()}
    kinds = {title: some for title, some in kinds.items() if some["sentences"].any() or title in BY_DETECTOR}
    kinds = {title: some for title, some in kinds.items() if len(some)}

    def cell(title: str, edit: str) -> str:
        found = kinds[title].loc[kinds[title]["edit"] == edit, "sentences"]
        return listed(f"{count:,}" for count in (found if title in BY_DETECTOR else [found.sum()])) or "–"

    labels = dict(zip(counts["edit"], counts["label"], strict=True))
    rows = ([readable(label), *(cell(title, edit) for title in kinds)] for edit, label in labels.items())
    caption = f"What each edit did to the corpus's {total:,} sentences."
    if "Survivors" in kinds:
        caption += " *Survivors* are those in which a plain search for the construction still finds a candidate."
    return Markdown(f"{caption}\n\n{table(['Edit', *kinds], rows)}")


def before_and_after(examples: pd.DataFrame, labels: Mapping[str, str]) -> Markdown:
    """Give a row for each edit, with a sentence as it was and as the edit leaves it."""
    rows = (
        (readable(labels.get(edit, edit)), before or "–", after or Markdown(f"~~{escape(before)}~~"))
        for edit, before, after in examples.itertuples(index=False)
    )
    return table(["Edit", "Before", "After"], rows)
