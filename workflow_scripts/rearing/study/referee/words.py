"""Words: how well the unedited model knows a contrast's critical words, and the items that it cannot read."""

import numpy as np
import pandas as pd

from rearing.study.referee.measured import Measured
from rearing.study.referee.outcome import NOTED, PASSED, WORDS, Detail, Outcome, shown
from rearing.study.referee.question import Question
from rearing.study.referee.splits import Selection

COLUMNS = ["contrast", "model", "item", "bits_a_token", "blind_guess", "unreadable"]
ALL_ITEMS = "(all)"
NOTABLE_SHARE = 0.05


def critical_words(measured: Measured) -> pd.DataFrame:
    """Give each item's cost in its acceptable sentence, or where none is named, in its cheapest.

    It is unreadable if that exceeds the cost of a blind guess among all tokens, or if it has an unknown word.
    """
    family, rows = measured.family, measured.rows
    if "" not in family.edits or "n_tokens" not in rows:
        return pd.DataFrame(columns=COLUMNS)
    tokens, unknown = (
        measured.summed(rows.get(name, 0 * rows["n_tokens"]).to_numpy(float))[0] for name in ("n_tokens", "n_unknown")
    )
    cost = family.by_item(family.level(""), measured.totals) / np.where(tokens > 0, tokens, np.nan)
    acceptable = (measured.cell == 0) | (len(measured.compared) != 1)
    by_item = pd.DataFrame({"bits": cost, "unknown": unknown})[acceptable].groupby(measured.item[acceptable]).min()
    model, by_item = family.models[family.edits.index("")], by_item.dropna()
    guess = np.log2(model.card.get("vocabulary") or np.nan)
    unreadable = (by_item["bits"] > guess) | (by_item["unknown"] > 0)
    found = (measured.name, model.label, measured.items[by_item.index], by_item["bits"], guess, unreadable)
    return pd.DataFrame(dict(zip(COLUMNS, found, strict=True)))


def listed(items: pd.DataFrame) -> pd.DataFrame:
    """Keep the mean, with the share that is unreadable, and then each such item."""
    items = items.astype({"unreadable": float})
    mean = items[:1].assign(item=ALL_ITEMS, **items[["bits_a_token", "unreadable"]].mean())
    return pd.concat([mean, items[items["unreadable"] > 0]])


def check_words(question: Question, items: pd.DataFrame) -> Outcome | None:
    sentences = question.measured.sentences["item"]
    items = items[items["item"].isin(sentences[np.any(list(map(question.mask, question.terms)), axis=0)])]
    if items.empty:
        return None
    cost = f"The critical words cost the unedited model {items['bits_a_token'].mean():.1f} bits a token"
    unreadable = items.loc[items["unreadable"], "item"]
    if len(unreadable) < NOTABLE_SHARE * len(items):
        return Outcome(WORDS, PASSED, f"{cost}.")
    finding = f"{cost}, and in {len(unreadable):,} of {len(items):,} items it does no better than a blind guess."
    if question.family.is_pilot or len(items) - len(unreadable) < 2:
        return Outcome(WORDS, NOTED, finding)
    rest = question.within(Selection(~sentences.isin(unreadable).to_numpy())).found
    finding += f" On the others it is {shown(rest, question.unit)}."
    return Outcome(WORDS, NOTED, finding, "", [Detail("readable items", rest)])
