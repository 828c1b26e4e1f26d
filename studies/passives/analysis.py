"""The passive study's tables."""

from collections.abc import Iterator, Mapping
from pathlib import Path

import numpy as np
import pandas as pd

from rearing.settings import read_yaml
from rearing.stats.accuracy import judge_suite
from rearing.stats.correlation import pearson, pearson_jackknife, pearson_test, spearman
from rearing.stats.estimates import Estimate, bootstrap, group_test, mean_test
from rearing.study.contrasts import ItemValues
from rearing.study.data import Measurements, Model, Results, number_name
from rearing.study.effects import Effects, Subject
from rearing.study.responses import attentive
from rearing.study.settings import ANALYSES, Analysis

from . import ratings
from .drops import Drops, beyond_frequency, class_by_voice, other_scorings, published_interval

HUMAN = "human_drop_digitised"
EXTREME_VERBS = 5
BASELINE_OF = {"trained": "trigram", "gpt2": "trigram", "followup": "released_trigram", "poster": "released_trigram"}
RELEASED = ("poster", "followup")  # The authors counted the voices in these models' corpus.
FREQUENCY_COLUMNS = ["stimuli", "model", "verb", "active", "passive", "other", "log_ratio", "drop", HUMAN]


def human_drops() -> pd.DataFrame:
    table = pd.DataFrame(read_yaml(Path(__file__).with_name("published.yaml"))).T.astype(
        {"drop": float, "log_ratio": float}
    )
    return table.assign(extreme=table["drop"].rank(ascending=False) <= EXTREME_VERBS)


def analyse(data: Measurements) -> Results:
    human = human_drops()
    voices, trials = data.table("voices"), data.table("ratings")
    effects, numbers = Effects(data.claims), {}
    rows: dict[str, list] = {name: [] for name in ("verbs", "classes", "fits", "frequency", "ratings")}
    for stimuli, (suite,) in data.study.suites_by_stimuli.items():
        models = [model for model in data.models if model.has(suite)]
        for analysis in ANALYSES:
            # The authors' n-gram baselines have sentence boundaries, as the project's own do.
            bos = {m.role: m.bos("robust" if m.card["family"] == "ngram" else analysis) for m in models}
            scored = {m.role: Drops(ItemValues(data.study, m, [suite], bos[m.role])) for m in models}
            for model in models:
                drops, labels = scored[model.role], {"analysis": analysis, "stimuli": stimuli, "model": model.label}
                rows["verbs"] += _verb_rows(drops, human, labels)
                for name, verbs in drops.by_item.groupby(["verb_class", "verb"]).mean().groupby("verb_class"):
                    rows["classes"].append({**labels, "verb_class": name, **_interval(mean_test(verbs.to_numpy().T))})
                baseline = scored.get(BASELINE_OF.get(model.role, ""))
                tests = against_people(analysis, drops, human, baseline)
                if model.role in RELEASED:
                    tests |= _against_frequency(analysis, drops, human, human.filter(drops.by_verb.index, axis=0))
                elif model.role == "trained" and voices is not None:
                    frequency = _frequency(drops, human, voices)
                    tests |= _against_frequency(analysis, drops, human, frequency)
                    if analysis == "robust":
                        rows["frequency"] += frequency.reset_index().assign(**labels).to_dict("records")
                for test, result in tests.items():
                    effects.add(analysis, stimuli, model, test, "sum", result)
                if analysis == "published":
                    rows["fits"] += class_by_voice(drops.sentences, "seed").rows(stimuli=stimuli, model=model.label)
                    numbers[number_name(model.role, stimuli, "pearson_r")] = tests["pearson"].estimate
                else:
                    for test in ("spearman", "pearson_without_five"):
                        numbers[number_name(model.role, stimuli, test)] = tests[test].estimate
                    for order in ("bigram", "trigram") if baseline else ():
                        if ngram := scored.get(BASELINE_OF[model.role].replace("trigram", order)):
                            test, lead = f"pearson_without_five_over_{order}", lead_without_five(drops, ngram, human)
                            effects.add(analysis, stimuli, model, test, "sum", lead, topic="against n-grams")
                    for measure, other in other_scorings(data.study, model, suite, drops.scores):
                        for test, result in against_people(analysis, other, human, None).items():
                            effects.add(analysis, stimuli, model, test, measure, result, deciding=False)
        if trials is not None and data.study.human and models:
            kept = attentive(trials, data.study.human).rename(columns={"condition": "voice", "value": "rating"})
            by_item = {m.label: scored[m.role] for m in models if "frame" in scored[m.role].sentences}
            first = next(iter(by_item.values()), scored[models[0].role])
            if not (kept := kept[(kept["suite"] == suite) & kept["item"].isin(first.sentences["item"])]).empty:
                rows["ratings"] += ratings.rating_rows(trials, kept, by_item, stimuli)
                rows["fits"] += _people(effects, stimuli, kept, first)
        for model in (model for model in models if "blimp" in data.setup.suites and model.has("blimp")):
            for analysis in ANALYSES:
                effects.add(analysis, stimuli, model, "blimp_above_chance", "accuracy", _blimp(model, analysis))
    columns = {"frequency": FREQUENCY_COLUMNS, "ratings": ratings.COLUMNS}
    tables = {name: pd.DataFrame(some, columns=columns.get(name)) for name, some in rows.items()}
    return Results(tables | {"effects": effects.table()}, numbers)


def _interval(result: Estimate) -> dict[str, float]:
    return {"estimate": result.estimate, "low": result.low, "high": result.high}


def _verb_rows(drops: Drops, human: pd.DataFrame, labels: Mapping[str, str]) -> Iterator[dict[str, object]]:
    for (verb_class, verb), items in drops.by_item.groupby(["verb_class", "verb"]):
        values = items.to_numpy()
        result = published_interval(values) if labels["analysis"] == "published" else mean_test(values.T)
        yield {**labels, "verb_class": verb_class, "verb": verb, **_interval(result), HUMAN: human["drop"].get(verb)}


def _split(values: pd.DataFrame, extreme: pd.Series) -> list[dict[str, np.ndarray]]:
    return [{verb: row.to_numpy() for verb, row in values[side].iterrows()} for side in (extreme, ~extreme)]


def against_people(analysis: str, drops: Drops, human: pd.DataFrame, baseline: Drops | None) -> dict[str, Estimate]:
    by_verb = drops.by_verb.filter(human.index, axis=0)
    people, extreme = human["drop"][by_verb.index].to_numpy()[None], human["extreme"][by_verb.index]
    model = by_verb.to_numpy().T
    tests = {"extreme_five": group_test(*_split(by_verb, extreme))}
    if analysis == "published":
        return tests | {"pearson": pearson_test(model.mean(0), people[0])}
    tests |= {
        "pearson": pearson_jackknife(model, people[0]),
        "spearman": bootstrap(spearman, model, people),
        "pearson_without_five": pearson_jackknife(model[:, ~extreme], people[0, ~extreme]),
    }
    means, items = by_verb.mean(axis=1), drops.by_item.droplevel("verb_class")
    if extreme.any() and not extreme.all():
        edges = (items.loc[verb] for verb in (means[extreme].idxmin(), means[~extreme].idxmax()))
        tests["lowest_extreme_over_highest_other"] = group_test(
            *({i: row.to_numpy() for i, row in e.iterrows()} for e in edges)
        )
    if baseline:
        ngram = baseline.by_verb.loc[by_verb.index].to_numpy().T
        tests["spearman_over_trigram"] = bootstrap(
            lambda m, n, p: spearman(m, p) - spearman(n, p), model, ngram, people
        )
    return tests


def lead_without_five(drops: Drops, ngram: Drops, human: pd.DataFrame) -> Estimate:
    """Test a model's r with people less an n-gram's, on the same resampled verbs, without the five most extreme."""
    by_verb = drops.by_verb.filter(human.index[~human["extreme"]], axis=0)
    tables = (by_verb, ngram.by_verb.loc[by_verb.index], human.loc[by_verb.index, ["drop"]])
    return bootstrap(lambda m, n, p: pearson(m, p) - pearson(n, p), *(table.to_numpy().T for table in tables))


def _frequency(drops: Drops, human: pd.DataFrame, voices: pd.DataFrame) -> pd.DataFrame:
    """Half a count is added to each voice. A verb that occurs in neither has no ratio."""
    verbs = human.filter(drops.by_verb.index, axis=0).rename_axis("verb")
    counts = voices.set_index("lemma").reindex(verbs["lemma"], fill_value=0).set_axis(verbs.index)
    ratio = np.log((counts["active"] + 0.5) / (counts["passive"] + 0.5)).where(counts["active"] + counts["passive"] > 0)
    return counts.assign(log_ratio=ratio, drop=drops.by_verb.mean(axis=1), **{HUMAN: verbs["drop"]})


def _against_frequency(
    analysis: str, drops: Drops, human: pd.DataFrame, frequency: pd.DataFrame
) -> dict[str, Estimate]:
    ratio = frequency["log_ratio"].dropna()
    by_verb, x = drops.by_verb.loc[ratio.index], ratio.to_numpy()
    people = human["drop"][ratio.index].to_numpy()
    if analysis == "published":
        tests = {
            "frequency": pearson_test(x, by_verb.mean(axis=1).to_numpy()),
            "frequency_people": pearson_test(x, people),
        }
    else:
        tests = {
            "frequency": bootstrap(spearman, x[None], by_verb.to_numpy().T),
            "frequency_people": bootstrap(spearman, x[None], people[None]),
        }
    beyond = beyond_frequency(by_verb.to_numpy().T, x, human["extreme"][ratio.index].to_numpy())
    return tests | {"extreme_five_beyond_frequency": beyond}


def _people(effects: Effects, stimuli: str, kept: pd.DataFrame, items: Drops) -> list[dict[str, object]]:
    factors = items.sentences[["item", "verb", "verb_class", "frame"]].drop_duplicates()
    rows = kept.merge(factors).rename(columns={"rating": "score"})
    fit = class_by_voice(rows, "participant", slope=True)
    results = {"published": fit["active:verb_class[T.Duration]"], "robust": ratings.class_difference(rows)}
    for analysis, result in results.items():
        effects.add(analysis, stimuli, Subject("people", "people"), "duration_over_agent_patient", "rating", result)
    return fit.rows(stimuli=stimuli, model="people")


def _blimp(model: Model, analysis: Analysis) -> Estimate:
    """Accuracy less one half, with paradigms as the unit."""
    predictions = model.predictions("blimp")
    by_seed = [
        judge_suite(rows, predictions).groupby("paradigm")["correct"].mean()
        for _, rows in model.scores("blimp", model.bos(analysis)).groupby("seed")
    ]
    return mean_test(np.array(by_seed) - 0.5)
