"""Passive drops: the log probability of an active less that of its passive, in nats."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from rearing.stats.estimates import Estimate, from_components, of_mean
from rearing.stats.mixed import Fit, fit_mixed
from rearing.study.data import Model

REFERENCE_CLASS = "Agent-patient"
RESAMPLES = 1000


@dataclass(frozen=True)
class Drops:
    sentences: pd.DataFrame  # seed, item, voice, verb, verb_class, score, and frame where that is known

    @property
    def by_item(self) -> pd.DataFrame:
        """Rows of verb class, verb and item, and a column for each seed."""
        wide = self.sentences.pivot(index=["verb_class", "verb", "item"], columns=["voice", "seed"], values="score")
        return wide["active"] - wide["passive"]

    @property
    def by_verb(self) -> pd.DataFrame:
        return self.by_item.groupby("verb").mean()


def sentence_scores(model: Model, suite: str, bos: bool, measure: str = "sum") -> Drops:
    rows = model.scores(suite, bos)
    bits = rows["surprisal"] - (rows["unigram_surprisal"] if measure == "slor" else 0)
    # Without a start token the first token has no score.
    scored = 1 if measure == "sum" else (rows["n_tokens"] - (not bos)).clip(lower=1)
    return Drops(rows.assign(score=-math.log(2) * bits / scored))


def other_scorings(model: Model, suite: str) -> Iterator[tuple[str, Drops]]:
    """The robust analysis's checks on its own way of scoring."""
    if model.run.imported:
        return
    bos = model.bos("robust")
    if not (opposite := sentence_scores(model, suite, not bos)).sentences.empty:
        yield "sum, no start token" if bos else "sum, start token", opposite
    yield "mean a token", sentence_scores(model, suite, bos, "mean")
    if model.corpus:
        yield "SLOR", sentence_scores(model, suite, bos, "slor")


def published_interval(drops: np.ndarray) -> Estimate:
    """Of one verb's (items, seeds): centre each seed on the verb's mean, and bootstrap the pooled values."""
    values = (drops - drops.mean(0) + drops.mean()).ravel()
    means = np.random.default_rng(123).choice(values, (RESAMPLES, len(values))).mean(1)
    low, high = np.quantile(means, [0.025, 0.975])
    return Estimate(float(drops.mean()), float(low), float(high))


def class_by_voice(rows: pd.DataFrame, rater: str, *, slope: bool = False) -> Fit:
    """The authors' model, by maximum likelihood. `rater` is the column of seeds or of participants."""
    classes = sorted(rows["verb_class"].unique(), key=lambda name: (name != REFERENCE_CLASS, name))
    rows = rows.assign(
        active=(rows["voice"] == "active").astype(float), verb_class=pd.Categorical(rows["verb_class"], classes)
    )
    random = ["(1 | frame)"] * ("frame" in rows) + ["(1 | verb)", f"(1{' + active' * slope} | {rater})"]
    return fit_mixed(f"score ~ active * verb_class + {' + '.join(random)}", rows, reml=False)


def beyond_frequency(drops: np.ndarray, log_ratio: np.ndarray, extreme: np.ndarray) -> Estimate:
    """Of (seeds, verbs): how far the extreme verbs lie above the others' line, in one regression with frequency."""
    verbs = pd.DataFrame({"drop": drops.mean(0), "log_ratio": log_ratio, "extreme": extreme.astype(float)})
    if "extreme" not in (fit := fit_mixed("drop ~ log_ratio + extreme", verbs)).coefficients:
        return fit["extreme"]
    by_seed = np.linalg.lstsq(np.column_stack([np.ones(len(verbs)), log_ratio, extreme]), drops.T)[0][-1]
    over_verbs = (fit.errors["extreme"] ** 2, fit.freedom["extreme"])
    return from_components(fit.coefficients["extreme"], [over_verbs, *[of_mean(by_seed)] * (len(drops) > 1)])
