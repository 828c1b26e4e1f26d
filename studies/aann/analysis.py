"""The AANN study's tables."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from rearing.io.stored import read_measurement
from rearing.progress import Progress
from rearing.settings import read_yaml
from rearing.stats.correlation import pearson, pearson_test
from rearing.stats.estimates import Estimate, arm_test, bootstrap, mean_test, wald
from rearing.study.data import Measurements, Model, Results, number_name
from rearing.study.effects import Effects, flag_disagreement
from rearing.study.settings import ANALYSES, Analysis

from .measures import CHANCE, FOILS, Forms, phrase_scores

UNEDITED = "unedited"
NEGLIGIBLE = 0.05  # the smallest margin of the claims
SECOND_RATE = " at the second rate"
ABLATIONS = ("dt_ann", "a_few", "measure", "measure_alone", "balance", "random", "random_large")
SLOTS = ("all", "adjective", "numeral", "noun")
EDIT_COLUMNS = ["edit", "count", "detector", "sentences", "tokens"]

Scored = dict[tuple[str, str], Forms]  # by word order and measure


class Comparison(NamedTuple):
    test: str
    first: str
    second: str
    quantity: str  # accuracy, or the target's score
    second_order: str = "aann"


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
    effects, arms, numbers = Effects(), [], {}
    published, ratings = read_yaml(Path(__file__).with_name("published.yaml")), data.table("ratings")
    labels = {UNEDITED: UNEDITED, **data.setup.edit_labels}
    for stimuli, suites in data.study.suites_by_stimuli.items():
        models = [model for model in data.variants if not model.run.snapshot and model.has(suites[0])]
        scored: dict[tuple[str, str, str], Scored] = {}
        for model in Progress(f"arms on the {stimuli} stimuli", len(models), iterable=models):
            arm = arm_of(model)
            by_convention = {
                bos: phrase_scores(model.scores(suites[0], bos)) for bos in {convention(model, a) for a in ANALYSES}
            }
            for analysis in ANALYSES:
                rows = by_convention[convention(model, analysis)]
                measures = [measure for measure in ("slor", "logprob") if measure in rows]
                for (state, order), some in rows.groupby(["prefix_state", "order"]):
                    for measure in measures:
                        forms = Forms.of(some, measure)
                        if state == "sound":
                            scored.setdefault((analysis, model.role, arm), {})[order, measure] = forms
                        theirs = published.get(arm, {}) if measure == "slor" else {}
                        place = {
                            "analysis": analysis,
                            "stimuli": stimuli,
                            "role": model.role,
                            "model": model.label,
                            "arm": arm,
                        }
                        place |= {
                            "arm_label": labels[model.run.edit or UNEDITED],
                            "items": state,
                            "order": order,
                            "measure": measure,
                        }
                        arms.append(
                            place
                            | _summary(
                                analysis, forms, theirs.get(order), theirs.get("slor") if order == "aann" else None
                            )
                        )
                own = scored[analysis, model.role, arm]
                if model.run.edit in (None, "no_aann"):
                    for measure in measures:
                        result = _mean(analysis, own["aann", measure].correct - CHANCE)
                        effects.add(
                            analysis,
                            stimuli,
                            model,
                            f"{arm} above chance",
                            f"accuracy by {measure}",
                            result,
                            deciding=measure == measures[0],
                        )
                    if ratings is not None and stimuli == "authors":
                        effects.add(
                            analysis,
                            stimuli,
                            model,
                            f"{arm} ratings",
                            measures[0],
                            _rated(model, analysis, ratings, measures[0]),
                        )
                if analysis == "published" and not model.run.second_rate:
                    name = number_name(model.role, stimuli, *filter(None, [model.run.edit]), "accuracy")
                    numbers[name] = own["aann", measures[0]].correct.mean()
        for model in (model for model in data.models if model.corpus):
            for analysis in ANALYSES:
                own_arms = {
                    arm: forms for (a, role, arm), forms in scored.items() if (a, role) == (analysis, model.role)
                }
                for test, measure, deciding, result in compare_arms(
                    analysis, own_arms, seeded=model.is_trained_network
                ):
                    effects.add(analysis, stimuli, model, test, measure, result, deciding=deciding)
    table = effects.table()
    paired = (table["analysis"] == "robust") & table["measure"].str.startswith(("accuracy", "margin"))
    flag_disagreement(table, paired, NEGLIGIBLE)
    edits = [read_measurement(path).assign(edit=edit)[EDIT_COLUMNS] for edit, path in data.files("edits").items()]
    counts = pd.concat(edits, ignore_index=True) if edits else pd.DataFrame(columns=EDIT_COLUMNS)
    for row in counts.query("edit == 'no_aann' and count == 'matched'").itertuples():
        numbers["sentences_with_aann"] = row.sentences
    return Results({"arms": pd.DataFrame(arms), "effects": table, "edits": counts}, numbers)


def _pooled_error(values: np.ndarray) -> float:
    return float(values.std(ddof=1) / np.sqrt(values.size)) if values.size > 1 else np.nan


def _mean(analysis: str, values: np.ndarray) -> Estimate:
    """As published, items and seeds are pooled as if they were independent."""
    return wald(values.mean(), _pooled_error(values)) if analysis == "published" else mean_test(values)


def _summary(analysis: str, forms: Forms, accuracy: float | None, score: float | None) -> dict[str, object]:
    quantities = {"accuracy": forms.correct, "score": forms.target}
    quantities |= {f"margin_{foil}": forms.margins[..., index] for index, foil in enumerate(FOILS)}
    row: dict[str, object] = {"n_items": forms.target.shape[1], "n_seeds": len(forms.target)}
    for name, values in quantities.items():
        row[name], row[f"{name}_low"], row[f"{name}_high"], *_ = _mean(analysis, values)
    row["accuracy_low"], row["accuracy_high"] = np.clip(_mean(analysis, forms.correct)[1:3], 0, 1)
    row |= {f"beats_{foil}": (forms.margins[..., index] > 1e-9).mean() for index, foil in enumerate(FOILS)}
    theirs = {"accuracy": np.nan if accuracy is None else accuracy / 100, "score": np.nan if score is None else score}
    return row | {f"misra_mahowald_{name}": value for name, value in theirs.items()}


def compare_arms(
    analysis: str, arms: Mapping[str, Scored], *, seeded: bool
) -> Iterator[tuple[str, str, bool, Estimate]]:
    """Test, measure, whether it decides, and the estimate. Robustly, the margin over the foils replaces the score."""
    for test, first, second, quantity, order in COMPARISONS:
        if first not in arms or second not in arms:
            continue
        names = (
            ["accuracy"] if quantity == "accuracy" else ["score"] if analysis == "published" else ["margin", "score"]
        )
        for name in names:
            for measure in ("slor", "logprob"):
                one, other = (
                    _quantity(forms, name) for forms in (arms[first]["aann", measure], arms[second][order, measure])
                )
                if analysis == "published":
                    result = wald(one.mean() - other.mean(), float(np.hypot(_pooled_error(one), _pooled_error(other))))
                    result = result.flagged("one seed an arm") if seeded and len(one) == 1 else result
                else:
                    result = arm_test(one, other) if seeded else mean_test(one - other)
                yield test, f"{name} by {measure}", (name, measure) == (names[0], "slor"), result


def _quantity(forms: Forms, name: str) -> np.ndarray:
    return forms.correct if name == "accuracy" else forms.target if name == "score" else forms.margins.mean(-1)


def _rated(model: Model, analysis: Analysis, ratings: pd.DataFrame, measure: str) -> Estimate:
    """The correlation of the target's score with its rating, over all rated items with a sound prefix."""
    rows = phrase_scores(model.scores("misra_rated", convention(model, analysis))).query("prefix_state == 'sound'")
    scores = rows.pivot(index="seed", columns="item", values=measure)
    people = ratings.set_index("item")["rating"][scores.columns].to_numpy(float)
    if analysis == "published":
        return pearson_test(scores.mean().to_numpy(), people)
    return bootstrap(pearson, scores.to_numpy(), people[None])
