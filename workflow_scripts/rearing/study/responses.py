"""People's responses: joined to a study's items, so that analyses need no sentences; and who paid attention."""

import math
import unicodedata
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from rearing.corpus.language import ENGLISH, identify_language
from rearing.errors import RearingError, suggest
from rearing.io.files import sha256
from rearing.io.python import load_function
from rearing.io.stored import write_measurement
from rearing.io.tables import Table, column_key, read_table
from rearing.progress import log
from rearing.sources.download import fetch_named
from rearing.study.attention import ATTENTION, check_attention, refuse_idle_checks
from rearing.study.human import covariates
from rearing.study.settings import HumanData
from rearing.suites.reader import read_suite
from rearing.suites.suite import Suite

COLUMNS = ["participant", "suite", "item", "condition", "region", "attention", "value"]


def read_trials(human: HumanData, path: Path, suites: Mapping[str, Suite]) -> pd.DataFrame:
    """A trial with no response is left out. A filler has no item, and a whole sentence no region."""
    keys = [*(["item", "condition"] if human.suite else ["sentence"]), *["region"] * human.by_region]
    conditions = {sentence.condition for suite in suites.values() for sentence in suite.sentences}
    implied = {"participant": "all"} if human.means else {}
    implied |= {"condition": conditions.pop()} if len(conditions) == 1 else {}
    named = {key: column_key(human.columns.get(key, key)) for key in ("participant", *keys) if key not in implied}  # type: ignore[call-overload]
    table = read_table(path, [*named.values(), human.measure], sheet=human.sheet, encoding=human.encoding)
    regions: dict[str, Any] = {name: {} for name in suites}
    by_text = {}
    for name, suite in suites.items():
        for sentence in suite.sentences:
            names = [column_key(region.name) for region in sentence.regions]
            regions[name].setdefault(sentence.item, {})[sentence.condition] = names
            by_text[sentence.text.lower()] = (name, sentence.item, sentence.condition)
    rows = []
    for number, cells in table.rows.items():
        row = cells | implied | {key: cells[column] for key, column in named.items()}
        if not row["participant"]:
            raise table.error(number, "the participant is empty.")
        if math.isnan(value := table.number(number, column_key(human.measure))):
            continue
        # Beside item and condition, a column of that name may hold anything.
        attention = row.get("attention", "").lower()
        if attention in ATTENTION:
            rows.append((row["participant"], "", "", "", "", attention, value))
            continue
        if attention and not human.suite:
            raise table.error(number, f"attention is {attention!r}. {suggest(attention, ATTENTION)}")
        place = (human.suite, row["item"], row["condition"]) if human.suite else by_text.get(row["sentence"].lower())
        if not place:
            raise table.error(
                number,
                f"{row['sentence']!r} is in no suite of this study at this scale. If it is a filler, mark it "
                "`acceptable` or `unacceptable` in a column `attention`.",
            )
        region = [column_key(row["region"])] if human.by_region else []
        _require_place(table, number, place[0], regions[place[0]], [*place[1:], *region])
        rows.append((row["participant"], *place, "".join(region), "", value))
    trials = pd.DataFrame(rows, columns=COLUMNS)
    _require_one_spelling(path, trials["participant"].unique())
    if human.means and (twice := trials[trials["attention"] == ""].duplicated(COLUMNS[:5])).any():
        raise RearingError(
            f"{path} has several rows for item {trials['item'][twice.idxmax()]}, so they are no `means`."
        )
    return trials


def _require_one_spelling(path: Path, participants: Iterable[str]) -> None:
    spellings: dict[str, str] = {}
    for name in participants:
        if (first := spellings.setdefault(unicodedata.normalize("NFKC", name).casefold().rstrip("."), name)) != name:
            raise RearingError(
                f"{path} has the participants {first!r} and {name!r}. Spell one person in one way, or tell two apart "
                "by more than case or a stop."
            )


def _require_place(table: Table, number: int, suite: str, known: Any, keys: list[str]) -> None:
    for column, key in zip(("item", "condition", "region"), keys, strict=False):
        if key not in known:
            raise table.error(number, f"{suite} has no {column} {key!r}. {suggest(key, list(known)[:200])}")
        known = known[key] if isinstance(known, dict) else None


def prepare_ratings(human: HumanData, suites: dict[str, Path], out: Path) -> None:
    path = human.path or fetch_named(str(human.source))
    if human.read:
        table = load_function(human.read)(path)
    else:
        wanted = [human.suite] if human.suite else suites
        read = {name: read_suite(suites[name], name) for name in wanted}
        table = read_trials(human, path, read)
        table = table.merge(
            covariates(read, human.language or _language_of(read), by_region=human.by_region), how="left"
        )
    if table.empty:
        raise RearingError(f"{path} holds no responses.")
    if not human.read:
        _report_attention(table, human)
    write_measurement(out, table, settings={}, inputs={"ratings": sha256(path)})


def _language_of(suites: Mapping[str, Suite]) -> str:
    """Each word counts once, since stimuli repeat a few words far more than prose does."""
    words = dict.fromkeys(word for suite in suites.values() for one in suite.sentences for word in one.text.split())
    if (language := identify_language(" ".join(words))) != ENGLISH:
        log.warning("The stimuli seem to be in %r, so word frequencies are too. If not, set human.language.", language)
    return language


def _report_attention(trials: pd.DataFrame, human: HumanData) -> None:
    refuse_idle_checks(trials, human)
    if (checked := check_attention(trials, human)).rule:
        (log.warning if checked.excluded else log.info)(
            "%s: %d of %d participants fail the attention checks, and are excluded. %s",
            *(human.path or human.source, len(checked.excluded), trials["participant"].nunique(), checked.rule),
        )


def attentive(trials: pd.DataFrame, human: HumanData) -> pd.DataFrame:
    """The test trials of the participants who pass the attention checks."""
    excluded = trials["participant"].isin(check_attention(trials, human).excluded)
    if (kept := trials[~excluded & (trials["attention"] == "")]).empty:
        raise RearingError(
            f"No response to a test sentence in {human.path or human.source} is left. "
            "Are `scale` and `max_errors` right?"
        )
    return kept
