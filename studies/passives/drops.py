"""Passive drops: the log probability of an active less that of its passive, in nats."""

import math
from collections.abc import Iterator

import numpy as np
import pandas as pd

from rearing.stats.estimates import Estimate, from_components, of_mean
from rearing.stats.mixed import Fit, fit_mixed
from rearing.study.contrasts import ItemValues
from rearing.study.data import Model
from rearing.study.settings import Study

REFERENCE_CLASS = "Agent-patient"
RESAMPLES = 1000


class Drops:
    """One model's drops, with a column for each seed. Each row of `sentences` has its log probability as `score`."""

    def __init__(self, scores: ItemValues, measure: str = "bits") -> None:
        nats, sentences = math.log(2) if measure == "bits" else 1, scores.sentences("passive_drop", measure)
        self.scores, self.sentences = scores, sentences.assign(score=-nats * sentences["surprisal"])
        self.by_item = nats * scores.values("passive_drop", measure)  # by verb class, verb and item
        self.by_verb = self.by_item.groupby("verb").mean()


def other_scorings(study: Study, model: Model, suite: str, usual: ItemValues) -> Iterator[tuple[str, Drops]]:
    """The robust analysis's checks on its own way of scoring."""
    if model.run.imported:
        return
    if len((opposite := ItemValues(study, model, [suite], not usual.bos)).rows):
        yield "sum, no start token" if usual.bos else "sum, start token", Drops(opposite)
    yield "mean a token", Drops(usual, "logprob")
    if model.corpus:
        yield "SLOR", Drops(usual, "slor")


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
