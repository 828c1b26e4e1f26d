"""Select Misra & Mahowald's test items from their files: rated above 7, and not seen in BabyLM."""

from pathlib import Path

import pandas as pd

from rearing.io.tables import Table, read_table
from rearing.sources.download import fetch_named

PHRASES = ("construction", "order_swap", "no_article", "no_modifier", "no_numeral")
ACCEPTABLE_ABOVE = 7


def unseen_ratings(path: Path) -> dict[str, float]:
    """By item, the one rating of each rated sentence whose phrase is not among BabyLM's AANNs."""
    ratings = read_table(path, ["sentence", "answer"])
    by_sentence = {row["sentence"]: ratings.number(number, "answer") for number, row in ratings.rows.items()}
    spans = read_table(fetch_named("misra2024/babylm_aanns.csv"), ["sentence", "pos"])
    seen = {row["sentence"].lower() for row in spans.rows.values()}
    items = read_table(fetch_named("misra2024/items_aann.csv"), ["idx", "sentence"]).rows.values()
    return {
        row["idx"]: by_sentence[row["sentence"]]
        for row in items
        if row["sentence"] in by_sentence and row["construction"].lower() not in seen
    }


def item_ratings(path: Path) -> pd.DataFrame:
    return pd.DataFrame(unseen_ratings(path).items(), columns=["item", "rating"])


def acceptable_items(path: Path) -> Table:
    return rated_items(path, ACCEPTABLE_ABOVE)


def rated_items(path: Path, floor: float = 0) -> Table:
    """Where the phrase opens the sentence the files give the whole sentence as its prefix. That is repaired here."""
    table = read_table(path, ["idx", "sentence", "prefix", *PHRASES])
    ratings = unseen_ratings(fetch_named("misra2024/ratings.csv"))
    rows = {}
    for number, row in table.rows.items():
        if ratings.get(row["idx"], 0) > floor:
            rows[number] = row | {"prefix_state": "sound"}
            if f"{row['prefix']}." == row["sentence"]:
                opening = {name: row[name][0].upper() + row[name][1:] for name in PHRASES}
                rows[number] |= opening | {"prefix": "", "prefix_state": "repaired"}
    return Table(path, [*table.columns, "prefix_state"], rows)
