"""The AANN study's tables."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from itertools import product

import numpy as np
import pandas as pd

from rearing.io.stored import read_measurement, read_metadata
from rearing.progress import Progress
from rearing.stats.correlation import pearson_jackknife, pearson_test
from rearing.stats.estimates import Estimate, arm_test, mean_test, wald
from rearing.stats.shares import above_chance, of_two_shares, share_test
from rearing.study.contrasts import ItemValues
from rearing.study.data import Measurements, Model, Results, number_name
from rearing.study.design_tables import Designed
from rearing.study.effects import Effects, flag_disagreement
from rearing.study.settings import ANALYSES, Analysis

from .designed import cell, designed_tests
from .measures import CHANCE, FOILS, UNEDITED, Comparison, Forms, Scored, forms_by_state
from .released import RELEASED, released_tests, their_mean

NEGLIGIBLE = 0.05  # the smallest margin of the claims
SECOND_RATE = " at the second rate"
ABLATIONS = ("dt_ann", "a_few", "measure", "measure_alone", "balance", "random", "random_large")
SLOTS = ("all", "adjective", "numeral", "noun")
EDIT_COLUMNS = ["edit", "count", "detector", "sentences", "tokens"]

Mean = Callable[[np.ndarray, str], Estimate]  # of (runs, items), in a unit

COMPARISONS = [
    Comparison("no_aann drop", UNEDITED, "no_aann", "accuracy"),
    Comparison(f"no_aann drop{SECOND_RATE}", UNEDITED + SECOND_RATE, "no_aann" + SECOND_RATE, "accuracy"),
    *(Comparison(f"no_aann over {order}", "no_aann", order, "accuracy", order) for order in ("anan", "naan")),
    *(Comparison(f"{edit} drop", UNEDITED, edit, "score") for edit in ABLATIONS),
    *(Comparison(f"no_aann_{edit} drop", "no_aann", f"no_aann_{edit}", "score") for edit in ABLATIONS),
    *(Comparison(f"{base}a_few beyond random", f"{base}random", f"{base}a_few", "score") for base in ("", "no_aann_")),
    *(Comparison(f"variability {slot}", f"high_{slot}", f"low_{slot}", "score") for slot in SLOTS),
]


def arm_of(model: Model) -> str:
    return (model.run.edit or UNEDITED) + SECOND_RATE * model.run.second_rate


def convention(model: Model, analysis: Analysis) -> bool:
    """The authors' own models open each sentence with a start token, and their gpt2 scores have none."""
    return model.bos("robust" if model.corpus else analysis)


def analyse(data: Measurements) -> Results:
    effects, arms, numbers, measured = Effects(data.claims), [], {}, partial(ItemValues, data.study)
    ratings, labels = data.table("ratings"), {UNEDITED: UNEDITED, **data.setup.edit_labels}
    for stimuli, suites in data.study.suites_by_stimuli.items():
        models = [model for model in data.variants if not (model.run.snapshot or model.run.number)]
        models = [model for model in models if model.has(suites[0])]
        scored: dict[tuple[str, str], dict[str, Scored]] = {}  # by analysis and role, and then by arm
        for model in Progress(f"arms on the {stimuli} stimuli", len(models), iterable=models):
            arm, conventions = arm_of(model), {analysis: convention(model, analysis) for analysis in ANALYSES}
            forms = {bos: forms_by_state(measured(model, suites[:1], bos)) for bos in set(conventions.values())}
            for analysis, bos in conventions.items():
                own = scored.setdefault((analysis, model.role), {})[arm] = forms[bos]["sound"]
                place = {"analysis": analysis, "stimuli": stimuli, "role": model.role, "model": model.label, "arm": arm}
                place["arm_label"] = labels[model.run.edit or UNEDITED]
                arms += [place | row for row in _arm_rows(arm, forms[bos], partial(_mean, analysis))]
                first = (measures := [measure for order, measure in own if order == "aann"])[0]
                if model.run.edit in (None, "no_aann"):
                    for measure in measures:
                        result = above_chance(_units(analysis, own["aann", measure].correct), CHANCE)
                        test, unit = f"{arm} above chance", f"accuracy by {measure}"
                        effects.add(analysis, stimuli, model, test, unit, result, deciding=measure == first)
                    if ratings is not None and stimuli == "authors":
                        result = _rated(measured(model, ["misra_rated"], bos), analysis, ratings, first)
                        effects.add(analysis, stimuli, model, f"{arm} ratings", first, result)
                if analysis == "published" and not model.run.second_rate:
                    name = number_name(model.role, stimuli, *filter(None, [model.run.edit]), "accuracy")
                    numbers[name] = own["aann", first].correct.mean()
                    numbers[f"{name}_by_logprob"] = own["aann", "logprob"].correct.mean()
        for model in (model for model in data.models if model.corpus):
            for analysis in ANALYSES:
                by_arm, seeded = scored.get((analysis, model.role), {}), model.is_trained_network
                for test, measure, deciding, result in compare_arms(analysis, by_arm, seeded=seeded):
                    effects.add(analysis, stimuli, model, test, measure, result, deciding=deciding)
        for model in data.designed:
            runs, by_state = Designed(data, model), forms_by_state(measured(model, suites[:1], model.bos("robust")))
            for analysis, arm in product(ANALYSES, labels):
                if (weights := cell(runs, arm)) is not None:
                    place = {"analysis": analysis, "stimuli": stimuli, "role": model.role, "model": model.label}
                    rows = _arm_rows(arm, by_state, partial(runs.mean, weights))
                    arms += [place | {"arm": arm, "arm_label": labels[arm]} | row for row in rows]
            for analysis in ANALYSES:
                for test, measure, deciding, result in designed_tests(runs, analysis, by_state["sound"], COMPARISONS):
                    effects.add(analysis, stimuli, model, test, measure, result, deciding=deciding)
    for analysis in ANALYSES:
        for test, measure, result in released_tests(COMPARISONS):
            effects.add(analysis, "authors", RELEASED, test, measure, result)
    table = effects.table()
    paired = (table["analysis"] == "robust") & table["measure"].str.startswith(("accuracy", "margin"))
    flag_disagreement(table, paired, NEGLIGIBLE)
    files = data.files("edits")
    edits = [read_measurement(path).assign(edit=edit)[EDIT_COLUMNS] for edit, path in files.items()]
    counts = pd.concat(edits, ignore_index=True) if edits else pd.DataFrame(columns=EDIT_COLUMNS)
    for row in counts.query("edit == 'no_aann' and count == 'matched'").itertuples():
        numbers["sentences_with_aann"] = row.sentences
    types = read_metadata(files["no_aann"]).get("types", {}).get("aann", {}) if "no_aann" in files else {}
    commonest = pd.DataFrame(sorted(types.items(), key=lambda one: (-one[1], one[0])), columns=["type", "sentences"])
    return Results({"arms": pd.DataFrame(arms), "effects": table, "edits": counts, "types": commonest}, numbers)


def _arm_rows(arm: str, by_state: Mapping[str, Scored], mean: Mean) -> Iterator[dict[str, object]]:
    for state, scored in by_state.items():
        for (order, measure), forms in scored.items():
            theirs = {
                "misra_mahowald_accuracy": their_mean(arm, order) if measure == "slor" else np.nan,
                "misra_mahowald_score": their_mean(arm, "slor") if (order, measure) == ("aann", "slor") else np.nan,
            }
            yield {"items": state, "order": order, "measure": measure, **_summary(forms, mean), **theirs}


def _units(analysis: str, values: np.ndarray) -> np.ndarray:
    return values.ravel() if analysis == "published" else values


def _pooled_error(values: np.ndarray) -> float:
    return float(values.std(ddof=1) / np.sqrt(values.size)) if values.size > 1 else np.nan


def _mean(analysis: str, values: np.ndarray, unit: str) -> Estimate:
    """As published, items and seeds are pooled as if they were independent."""
    if unit == "accuracy":
        return share_test(_units(analysis, values))
    return wald(values.mean(), _pooled_error(values)) if analysis == "published" else mean_test(values)


def _summary(forms: Forms, mean: Mean) -> dict[str, object]:
    results = {"accuracy": mean(forms.correct, "accuracy"), "score": mean(forms.target, "score")}
    results |= {f"margin_{foil}": mean(forms.margins[..., index], "margin") for index, foil in enumerate(FOILS)}
    row: dict[str, object] = {"n_items": forms.target.shape[1], "n_seeds": len(forms.target)}
    for name, result in results.items():
        row[name], row[f"{name}_low"], row[f"{name}_high"], *_ = result
    beaten = {foil: (forms.margins[..., index] > 1e-9).astype(float) for index, foil in enumerate(FOILS)}
    return row | {f"beats_{foil}": mean(values, "accuracy").estimate for foil, values in beaten.items()}


def compare_arms(
    analysis: str, arms: Mapping[str, Scored], *, seeded: bool
) -> Iterator[tuple[str, str, bool, Estimate]]:
    """Test, measure, whether it decides, and the estimate."""
    for comparison in COMPARISONS:
        test, first, second, _, order = comparison
        if first not in arms or second not in arms:
            continue
        for name in (names := comparison.quantities(analysis)):
            for measure in ("slor", "logprob"):
                one, other = (
                    forms.quantity(name) for forms in (arms[first]["aann", measure], arms[second][order, measure])
                )
                if analysis == "published":
                    result = wald(one.mean() - other.mean(), float(np.hypot(_pooled_error(one), _pooled_error(other))))
                    result = result.flagged("one seed an arm") if seeded and len(one) == 1 else result
                else:
                    result = arm_test(one, other) if seeded else mean_test(one - other)
                result = of_two_shares(result, one.shape[1]) if name == "accuracy" else result
                yield test, f"{name} by {measure}", (name, measure) == (names[0], "slor"), result


def _rated(rated: ItemValues, analysis: Analysis, ratings: pd.DataFrame, measure: str) -> Estimate:
    """The correlation of the target's score with its rating, over all rated items with a sound prefix."""
    rows = rated.sentences(FOILS[0], measure).query("prefix_state == 'sound'")
    scores = -rows.pivot(index="seed", columns="item", values="surprisal")
    people = ratings.set_index("item")["rating"][scores.columns].to_numpy(float)
    if analysis == "published":
        return pearson_test(scores.mean().to_numpy(), people)
    return pearson_jackknife(scores.to_numpy(), people)
