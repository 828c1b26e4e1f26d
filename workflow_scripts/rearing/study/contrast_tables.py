"""The tables of the contrasts that a study declares."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np
import pandas as pd

from rearing.errors import RearingError, suggest
from rearing.io.stored import read_measurement
from rearing.progress import log
from rearing.stats.estimates import ROUNDING, Estimate, mean_test
from rearing.stats.shares import of_two_shares, share_test
from rearing.study.claims import HUMAN
from rearing.study.contrasts import Outcome, by_level, can_measure, outcome, selected_rows, suites_of, values_by_level
from rearing.study.data import Measurements, Model, Results
from rearing.study.design_tables import Designed
from rearing.study.effects import Effects, Subject, compare_models, subject_of
from rearing.study.human import regress, with_surprisal
from rearing.study.matrix import matrix_table
from rearing.study.reading_times import by_region, reading_time_fits
from rearing.study.released import released_families
from rearing.study.responses import attentive
from rearing.study.settings import Contrast, HumanData
from rearing.study.targets import Family, Targets, aimed_at

FIT_COLUMNS = ["term", "estimate", "se", "low", "high", "p", "observations", "status", "df"]
INTERVAL = ["estimate", "low", "high"]
COLUMNS = {
    "fits": ["contrast", "model", *FIT_COLUMNS],
    "means": ["contrast", "model", "condition", "region_number", "region", *INTERVAL],
    "accuracy": ["contrast", "model", "items", "ties", *INTERVAL],
    "learning": ["contrast", "model", "measure", "words_seen", *INTERVAL],
    "human": ["measure", "model", *FIT_COLUMNS],
    "doses": ["contrast", "model", "edit", "unit", "dose", "measure", *INTERVAL],
    "targets": ["contrast", "model", "edit", "label", "level", "targeted", "measure", "unedited", "edited", *INTERVAL],
    "edits": ["edit", "label", "count", "detector", "sentences", "tokens", "share"],
    "reading_times": ["measure", "model", "words_seen", "snapshot", "observations", "fit", "term", *INTERVAL, "p"],
    "design": ["contrast", "title", "model", "edit", "label", "claimed", "control", "measure", *INTERVAL, "p", "flag"],
    "design_learning": [
        *("contrast", "model", "edit", "label", "measure", "snapshot", "words_seen"),
        *("unedited", "edited", *INTERVAL, "p", "flag"),
    ],
    "runs": ["contrast", "model", "run", "seed", "edits", "measure", "estimate"],
    "aliases": ["edit", "interaction_of", "interaction_with", "share"],
    "variances": ["contrast", "model", "model_name", "definition", "measure", "run_sd", "df"],
}


def _test(found: Outcome) -> Estimate:
    """An accuracy gets no p, since a formula has no chance level."""
    return (share_test if found.measure == "accuracy" else mean_test)(found.values.to_numpy())


def _tests(outcomes: list[tuple[Model, Outcome]]) -> Iterator[tuple[Model | Subject, Estimate]]:
    yield from ((model, _test(found)) for model, found in outcomes)
    for (other, second), (one, first) in combinations(outcomes, 2):
        if (one.run.edit or other.run.edit) and one.run.model != other.run.model:
            continue  # An arm is compared only within its own model.
        if one.is_masked != other.is_masked and first.measure != "accuracy":
            continue  # Their bits are not the same quantity.
        items = first.values.columns.intersection(second.values.columns, sort=False)
        pair, result = compare_models(one, first.values[items].to_numpy(), other, second.values[items].to_numpy())
        yield pair, of_two_shares(result, len(items)) if first.measure == "accuracy" else result


class _Tables:
    def __init__(self, data: Measurements) -> None:
        self.data, self.effects = data, Effects(data.claims)
        self.rows: dict[str, list] = {name: [] for name in COLUMNS}
        self.numbers: dict[str, float] = {}
        # Each keeps its runs' scores, so that a suite is read once for all of its contrasts.
        self.designed = [Designed(data, model) for model in data.variants if model.run.number]

    def selected(self, name: str, contrast: Contrast, models: list[Model]) -> Iterator[tuple[Model, pd.DataFrame]]:
        """One at a time: many arms' scores on a large suite would not fit in memory together."""
        for model in (model for model in models if all(map(model.has, suites_of(contrast, model)))):
            if can_measure(contrast, rows := selected_rows(name, contrast, model)):
                yield model, rows
            else:
                log.warning(
                    "%s has no SLOR, since its corpus is not known. The contrast %s skips it.", model.label, name
                )

    def add_contrast(self, name: str, contrast: Contrast) -> None:
        models = [*self.data.models, *([] if contrast.targets else self.data.arms)]
        for choice, variant in contrast.variants.items():
            outcomes: dict[str, list[tuple[Model, Outcome]]] = {}
            for model, rows in self.selected(name, variant, models):
                levels = () if contrast.targets else by_level(name, variant, rows)
                for test, some in ((name, rows), *((f"{name} {level}", some) for level, some in levels)):
                    outcomes.setdefault(test, []).append((model, found := outcome(test, variant, model, some)))
                    if not choice:
                        self.describe(test, model, found)
                        self.add_variance(
                            test, contrast.definition + test.removeprefix(name), model, found.values, contrast
                        )
                if not choice:
                    self.describe_whole(name, model, outcomes[name][-1][1], rows)
            for test, of_test in outcomes.items():
                for subject, result in _tests(of_test):
                    self.effects.add("robust", contrast.suite, subject, test, contrast.unit, result, choice=choice)
            for runs in (one for one in self.scored_on(variant) if not one.model.run.snapshot):
                for table, row in runs.add(name, variant, choice, self.effects):
                    self.rows[table].append(row)
        for model, rows in self.selected(name, contrast, self.data.learning_curves()):
            found = outcome(name, contrast, model, rows)
            self.rows["learning"].append((name, model.label, found.measure, model.words_seen, *_test(found)[:3]))

    def scored_on(self, contrast: Contrast) -> list[Designed]:
        return [one for one in self.designed if all(map(one.model.has, suites_of(contrast, one.model)))]

    def add_design_over_training(self, name: str, contrast: Contrast) -> None:
        roles = {one.model.role for one in self.designed if one.model.run.snapshot}
        points = (one for one in self.scored_on(contrast) if one.model.role in roles)
        for runs in sorted(points, key=lambda one: (one.model.role, one.model.words_seen or 0)):
            for table, row in runs.point_in_training(name, contrast):
                self.rows[table].append(row)

    def describe(self, test: str, model: Model, found: Outcome) -> None:
        values, result = found.values.to_numpy(), _test(found)
        self.numbers[f"{model.role}.{test}"] = result.estimate
        is_share = found.measure == "accuracy"
        ties = np.nan if is_share else (abs(values) <= ROUNDING).sum(1).mean()
        right = result if is_share else share_test(values > ROUNDING)
        self.rows["accuracy"].append((test, model.label, values.shape[1], ties, *right[:3]))
        doses, role = self.data.setup.doses, model.role.partition(".")[0]
        if model.run.edit:
            points = [(dose, dose.amount) for edit, dose in doses.items() if edit == model.run.edit]
        else:
            own = {arm.run.edit for arm in self.data.variants if arm.role == role}
            series = {dose.of: dose for edit, dose in doses.items() if edit in own}
            points = [(dose, dose.unedited) for dose in series.values() if dose.unedited is not None]
        label = next(one.label for one in self.data.models if one.role == role)
        for dose, amount in points:
            self.rows["doses"].append((test, label, dose.label, dose.unit, amount, found.measure, *result[:3]))

    def add_variance(self, test: str, definition: str, model: Model, values: pd.DataFrame, contrast: Contrast) -> None:
        """How much a model's runs differ, from which `plan` tells a design's power."""
        if model.is_trained_network and not model.run.edit and len(values) > 1:
            spread = values.mean(axis=1).std()
            self.rows["variances"].append(
                (test, model.label, model.run.model, definition, contrast.unit, spread, len(values) - 1)
            )

    def describe_whole(self, name: str, model: Model, found: Outcome, rows: pd.DataFrame) -> None:
        if fit := found.fit():
            self.rows["fits"] += fit.rows(contrast=name, model=model.label)
        for place, cell in rows.groupby(["condition", "region_number", "region"], sort=False):
            by_item = cell.pivot(index="seed", columns="item", values="surprisal").to_numpy()
            self.rows["means"].append((name, model.label, *place, *mean_test(by_item)[:3]))

    def add_targets(self, name: str, contrast: Contrast) -> None:
        families: dict[str, Family] = {}
        for model, rows in self.selected(name, contrast, [*self.data.models, *self.data.arms]):
            if not model.run.edit:
                families[model.role] = Family(subject_of(model, contrast.suite), {})
            levels = values_by_level(name, contrast, model, rows)[1]
            means, names = {level: values.mean(1) for level, values in levels.items()}, pd.Index(list(levels))
            for edit in contrast.targets if model.is_trained_network and not model.run.edit else ():
                own = np.hstack([levels[level] for level in names[aimed_at(name, contrast, edit, names)]])
                part = f" on targets of {edit}"
                self.add_variance(name + part, contrast.definition + part, model, pd.DataFrame(own), contrast)
            families[model.role.partition(".")[0]].means[model.run.edit or ""] = pd.DataFrame(means)
        released = self.data.study.released
        if released and released.contrast == name and (table := self.data.table("released")) is not None:
            if unknown := contrast.targets.keys() - set(table["edit"]):
                cause = f"has no arm {min(unknown)!r}. {suggest(min(unknown), set(table['edit']) - {''})}"
                raise RearingError(f"{released.path or released.source} {cause}")
            families |= released_families(released, table)
        aimed = Targets(name, contrast, self.data.setup.edit_labels)
        for subject, test, result in aimed.tests(list(families.values())):
            self.effects.add("robust", contrast.suite, subject, test, contrast.unit, result)
            if " vs " not in subject.role:
                self.numbers[f"{subject.role}.{test}"] = result.estimate
        self.rows["targets"] += (row for family in families.values() for row in aimed.rows(family))

    def add_people(self, human: HumanData, trials: pd.DataFrame) -> None:
        data, responses = self.data, attentive(trials, human)
        for model in (*data.models, *data.arms):
            if model.is_masked:
                log.warning(
                    "%s gives no left-to-right surprisals, so people's responses are not fitted to it.", model.label
                )
            elif all(map(model.has, responses["suite"].unique())):
                trials = with_surprisal(responses, model, by_region=human.by_region)
                fit = regress(trials[trials["position"] > human.skip_first] if human.skip_first else trials)
                self.rows["human"] += fit.rows(measure=human.measure, model=model.label)
                if data.claims and data.claims.served_by(model.role, HUMAN) and HUMAN not in data.study.contrasts:
                    self.effects.add("robust", human.suite or "", model, HUMAN, human.measure, fit["surprisal"])
        snapshots = [model for model in data.learning_curves() if model.run.snapshot]
        for model in (*data.models, *data.arms, *snapshots) if human.by_region else ():
            if not model.is_masked and all(map(model.has, responses["suite"].unique())):
                regions = by_region(with_surprisal(responses, model, by_region=True), human.skip_first)
                about = (human.measure, model.label, model.words_seen, bool(model.run.snapshot), len(regions))
                for terms, term, result in reading_time_fits(regions):
                    self.rows["reading_times"].append((*about, terms, term, *result[:4]))
                    if not model.run.snapshot:
                        self.numbers[f"{model.role}.reading_times.{terms}.{term}"] = result.estimate

    def add_edits(self) -> None:
        for edit, path in self.data.files("edits").items():
            counts = read_measurement(path)
            shares = counts["tokens"] / counts["tokens"].iloc[0]
            label = self.data.setup.edit_labels[edit]
            self.rows["edits"] += ((edit, label, *row) for row in counts.assign(share=shares).itertuples(index=False))
        for counts in map(read_measurement, self.data.files("alignments").values()):
            shares, labels = counts["tokens"] / counts["tokens"].iloc[0], self.data.setup.edit_labels
            rows = counts.assign(share=shares).itertuples(index=False)
            self.rows["edits"] += ((edit, labels.get(edit, ""), *row) for edit, *row in rows)


def analyse(data: Measurements) -> Results:
    made, study = _Tables(data), data.study
    for name, contrast in study.contrasts.items():
        made.add_contrast(name, contrast)
        made.add_design_over_training(name, contrast)
        if contrast.targets:
            made.add_targets(name, contrast)
    if (human := study.human_data) and not human.read and (trials := data.table("ratings")) is not None:
        made.add_people(human, trials)
    made.add_edits()
    made.rows["aliases"] += data.setup.design.aliases() if data.setup.design else ()
    designed = {model.role for model in data.designed}
    for row in made.effects.rows:
        if row["role"].partition(".")[0] in designed and " vs " not in row["role"] and not row["choice"]:
            made.numbers[f"{row['role']}.{row['test']}"] = row["estimate"]
    tables = {
        data.setup.contrast_output(name): pd.DataFrame(some, columns=COLUMNS[name]) for name, some in made.rows.items()
    }
    tables |= {"effects": made.effects.table(), "choices": made.effects.choices()}
    if study.matrix:
        tables[data.setup.contrast_output("matrix")] = matrix_table(data.setup, tables["effects"])
    return Results(tables, made.numbers)
