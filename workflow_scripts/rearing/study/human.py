"""People's responses regressed on surprisal, beside what else is known to slow a reader."""

import math
from collections.abc import Mapping
from functools import cache

import pandas as pd

from rearing.errors import RearingError
from rearing.io.tables import column_key
from rearing.stats.mixed import NOT_IDENTIFIED, Fit, fit_mixed, without_aliased
from rearing.study.data import Model
from rearing.suites.suite import Suite

SENTENCE = ["suite", "item", "condition"]
CELL = [*SENTENCE, "region"]
SPILLOVER = (1, 2)  # regions back
RAREST = 1e-9  # a word that wordfreq does not list
COVARIATES = [
    *("length", "frequency", "position"),
    *(f"{name}_back_{back}" for back in SPILLOVER for name in ("surprisal", "length", "frequency")),
    *("is_first", "is_second"),
]


def covariates(suites: Mapping[str, Suite], language: str, *, by_region: bool) -> pd.DataFrame:
    """For each region or sentence: its characters, its words' summed log2 frequency, and its first word's place."""
    from wordfreq import word_frequency

    @cache
    def log_frequency(word: str) -> float:
        return math.log2(word_frequency(word, language, minimum=RAREST)) if any(map(str.isalnum, word)) else 0

    rows = []
    try:
        for name, suite in suites.items():
            for sentence in suite.sentences:
                position = 1
                parts = (
                    [(column_key(one.name), one.text) for one in sentence.regions]
                    if by_region
                    else [("", sentence.text)]
                )
                for region, text in parts:
                    frequency = sum(map(log_frequency, text.split()))
                    rows.append((name, sentence.item, sentence.condition, region, len(text), frequency, position))
                    position += len(text.split())
    except (LookupError, ImportError, ValueError) as error:
        raise RearingError(f"human.language: wordfreq cannot give frequencies for {language!r} ({error}).") from error
    table = pd.DataFrame(rows, columns=[*CELL, "length", "frequency", "position"]).drop_duplicates(CELL)
    return table.assign(**_spillover(table, table["length"] > 0, ["length", "frequency"]))


def _spillover(regions: pd.DataFrame, worded: pd.Series, names: list[str]) -> dict[str, pd.Series]:
    """An empty region is passed over, and what stands before the sentence counts 0."""
    sentences = regions[worded].groupby(SENTENCE, sort=False)
    return {
        f"{name}_back_{back}": sentences[name].shift(back, fill_value=0).reindex(regions.index, fill_value=0)
        for name in names
        for back in SPILLOVER
    }


def with_surprisal(responses: pd.DataFrame, model: Model, *, by_region: bool) -> pd.DataFrame:
    """Surprisal is averaged over seeds. A trial is left out if the model has no score for its region."""
    scores = pd.concat(
        model.scores(suite, model.bos("robust")).assign(suite=suite) for suite in responses["suite"].unique()
    )
    scores["region"] = scores["region"].map(column_key) if by_region else ""
    by_seed = scores.groupby(["seed", *CELL], sort=False)[["surprisal", "n_words"]].sum(skipna=False)
    cells = by_seed.groupby(CELL, sort=False).mean().reset_index()
    cells = cells.assign(**_spillover(cells, cells["n_words"] > 0, ["surprisal"])).dropna(subset="surprisal")
    return responses.merge(cells.drop(columns="n_words"))


def with_openings(trials: pd.DataFrame) -> pd.DataFrame:
    """The first two regions lack some spillover, so each gets a level of its own."""
    return trials.assign(
        is_first=(trials["length_back_1"] == 0).astype(float),
        is_second=((trials["length_back_1"] > 0) & (trials["length_back_2"] == 0)).astype(float),
    )


def regress(trials: pd.DataFrame) -> Fit:
    """Participants and items have uncorrelated intercepts and slopes, and each stretch of text has an intercept.

    All who read a region meet the same surprisal, so without that intercept its quirks would pass for an effect.
    """
    if trials.empty:
        return Fit(NOT_IDENTIFIED, 0)
    trials = with_openings(trials).assign(
        item=trials.groupby(["suite", "item"]).ngroup(),
        cell=trials.groupby(CELL).ngroup(),
        centred=trials["surprisal"] - trials["surprisal"].mean(),
    )
    known = [name for name in COVARIATES if trials[name].notna().all()]
    random = [
        f"(1 + centred || {unit})" if (trials.groupby(unit)["surprisal"].nunique() > 1).any() else f"(1 | {unit})"
        for unit in ("participant", "item")
    ]
    random += ["(1 | cell)"] * (trials["cell"].nunique() > trials["item"].nunique())
    return fit_mixed(f"value ~ {' + '.join(['surprisal', *without_aliased(known, trials), *random])}", trials)
