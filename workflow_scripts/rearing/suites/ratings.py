"""Join people's responses to a suite's items, so that analyses need no sentences."""

import math
from pathlib import Path
from typing import Any

import pandas as pd

from rearing.config.studies import HumanData, Passives, Study, TrialRatings
from rearing.errors import RearingError, suggest
from rearing.io.files import sha256
from rearing.io.stored import write_measurement
from rearing.io.tables import Table, column_key, read_table
from rearing.sources.registry import find_sources
from rearing.suites.aann_items import unseen_ratings
from rearing.suites.suite import Suite

ATTENTION = ("acceptable", "unacceptable")


def _responses(table: Table, measure: str) -> dict[int, float]:
    """By row. A trial with no response is left out."""
    for number, row in table.rows.items():
        if not row["participant"]:
            raise table.error(number, "the participant is empty.")
    values = {number: table.number(number, column_key(measure)) for number in table.rows}
    return {number: value for number, value in values.items() if not math.isnan(value)}


def read_human_data(data: HumanData, suite: Suite) -> pd.DataFrame:
    """participant, item, condition, region (empty for a whole sentence) and value."""
    table = read_table(data.path, ["participant", "item", "condition", data.measure, *["region"] * data.by_region])
    cells: dict[str, dict[str, list[str]]] = {}
    for sentence in suite.sentences:
        cells.setdefault(sentence.item, {})[sentence.condition] = [column_key(r.name) for r in sentence.regions]
    rows = []
    for number, value in _responses(table, data.measure).items():
        row = table.rows[number]
        known: Any = cells
        keys = [row["item"], row["condition"], *([column_key(row["region"])] if data.by_region else [])]
        for column, key in zip(("item", "condition", "region"), keys, strict=False):
            if key not in known:
                raise table.error(number, f"{suite.name} has no {column} {key!r}. {suggest(key, list(known)[:200])}")
            known = known[key] if isinstance(known, dict) else None
        rows.append((row["participant"], *keys[:2], keys[2] if data.by_region else "", value))
    return pd.DataFrame(rows, columns=["participant", "item", "condition", "region", "value"])


def read_trials(ratings: TrialRatings, suites: list[Suite]) -> pd.DataFrame:
    """participant, suite, item, voice, attention and rating. A filler has only the last two."""
    table = read_table(ratings.path, ["participant", "sentence", "rating"])
    known = {s.text.lower(): (suite.name, s.item, s.factors["voice"]) for suite in suites for s in suite.sentences}
    rows = []
    for number, rating in _responses(table, "rating").items():
        row = table.rows[number]
        attention, sentence = row.get("attention", "").lower(), row["sentence"].lower()
        if attention and attention not in ATTENTION:
            raise table.error(number, f"attention is {attention!r}. {suggest(attention, ATTENTION)}")
        if not attention and sentence not in known:
            raise table.error(
                number,
                f"{row['sentence']!r} is in no passives suite of this scale. If it is a filler, mark it "
                "`acceptable` or `unacceptable` in a column `attention`.",
            )
        rows.append((row["participant"], *(("", "", "") if attention else known[sentence]), attention, rating))
    return pd.DataFrame(rows, columns=["participant", "suite", "item", "voice", "attention", "rating"])


def prepare_ratings(kind: str, settings: dict[str, Any], suites: list[Path], out: Path) -> None:
    loaded = {path.stem: Suite.load(path) for path in suites}
    if kind == "own" and (data := Study.model_validate(settings).human):
        table, version = read_human_data(data, loaded[data.suite]), sha256(data.path)
    elif kind == "passives" and (trials := Passives.model_validate(settings).ratings):
        table, version = read_trials(trials, list(loaded.values())), sha256(trials.path)
    else:
        table = pd.DataFrame(unseen_ratings().items(), columns=["item", "rating"])
        version = find_sources("misra2024/ratings.csv")[0].sha256
    if table.empty:
        raise RearingError(f"The ratings for {out.stem} hold no responses.")
    write_measurement(out, table, settings={}, inputs={"ratings": version})
