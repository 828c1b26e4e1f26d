"""What one run of the workflow is made of: its studies, runs and suites, from the config."""

from collections.abc import Iterable, Iterator
from functools import cached_property

from rearing.edits.settings import Detector, Edit
from rearing.experiment.config import Config
from rearing.experiment.suites import SuiteFiles
from rearing.models.settings import CorpusModel, NeuralModel, NgramModel, Recipe
from rearing.scoring.settings import ImportedModel
from rearing.sources.settings import PretrainedModel
from rearing.study.runs import Run, runs_of
from rearing.study.settings import Study
from rearing.study.setup import Member

PRETRAINED_VOCABULARY = 50_257


class Experiment:
    def __init__(self, config: Config) -> None:
        self.config, self.scale, self.root = config, config.scales[config.scale], f"results/{config.scale}"
        chosen = config.run or [name for name, study in config.studies.items() if study.by_default]
        self.studies = {name: study for name, study in config.studies.items() if name in chosen}

    @cached_property
    def suites(self) -> SuiteFiles:
        return SuiteFiles(self.studies, self.config.suites, self.scale.benchmarks)

    def arm_roles(self, study: Study) -> list[str]:
        """Those whose models are trained again on each edited corpus."""
        models = {
            role: self.config.models[study.models[role]]
            for role in study.arms_of or study.models
            if role in study.models
        }
        return [role for role, model in models.items() if isinstance(model, CorpusModel)]

    def members(self, study: Study) -> Iterator[Member]:
        for role, name in study.models_by_role.items():
            if name in self.config.leave_out:
                continue
            model = self.config.models[name]
            runs = list(runs_of(name, model))
            if role in self.arm_roles(study):
                edits = study.arms + (study.ngram_only if isinstance(model, NgramModel) else [])
                runs += [run for edit in edits for run in runs_of(name, model, edit)]
                if study.second_rate and isinstance(model, NeuralModel):
                    again = (None, *study.second_rate)
                    runs += [run for edit in again for run in runs_of(name, model, edit, second_rate=True)]
            member = Member(role=role, label=model.label or name, run=runs[0])
            if isinstance(model, CorpusModel):
                stands_for = self.config.corpora[model.corpus].stands_for
                member = member.but(corpus=self.corpus_label(model.corpus), stands_for=stands_for)
            yield from (member.but(run=run) for run in (runs if study.suite_names else runs[:1]))

    @cached_property
    def scored(self) -> dict[str, Member]:
        """Each language model of any study, which is scored on each suite of any study."""
        studies = [study for study in self.studies.values() if study.suite_names]
        return {member.run.id: member for study in studies for member in self.members(study)}

    @cached_property
    def runs(self) -> dict[str, Run]:
        runs = [member.run for study in self.studies.values() for member in self.members(study)]
        trials = [trial for run in runs for trial in self.trials(run.model)]
        return {run.id: run for run in (*runs, *trials)}

    def trials(self, name: str) -> list[Run]:
        """The runs that choose a model's learning rate: one for each rate, at its first seed."""
        model = self.config.models[name]
        rates = model.learning_rates if isinstance(model, NeuralModel) else []
        return [Run(model=name, seed=self.network(name).seeds[0], trial=index) for index in range(len(rates))]

    def runs_where(self, *kinds: type) -> list[Run]:
        return [run for run in self.runs.values() if isinstance(self.config.models[run.model], kinds)]

    @cached_property
    def trained(self) -> list[Run]:
        return [run for run in self.runs_where(NeuralModel) if not run.snapshot]

    @cached_property
    def ngrams(self) -> list[Run]:
        return self.runs_where(NgramModel)

    def network(self, name: str) -> NeuralModel:
        model = self.config.models[name]
        assert isinstance(model, NeuralModel)
        return model

    def recipe(self, run: Run) -> Recipe:
        model = self.network(run.model)
        recipe = self.config.recipes[model.recipe]
        if self.config.recipe:
            recipe = recipe.optimised_like(self.config.recipes[self.config.recipe])
        rate = recipe.learning_rate
        if recipe.rate_width:
            rate *= min(recipe.rate_width / self.config.architectures[model.architecture].width, 1)
        return recipe.but(learning_rate=rate if run.trial is None else model.learning_rates[run.trial])

    def vocabulary(self, run: Run) -> int:
        return self.config.tokenizers[self.network(run.model).tokenizer].vocabulary or PRETRAINED_VOCABULARY

    def data(self, run: Run) -> str:
        """The name of the token stream that a run learns from: corpus, tokenizer and any edit."""
        model = self.config.models[run.model]
        assert isinstance(model, NeuralModel | NgramModel)
        return ".".join(filter(None, (model.corpus, model.tokenizer, self.edit_of(run))))

    def edit_of(self, run: Run) -> str | None:
        model = self.config.models[run.model]
        return run.edit or (model.edit if isinstance(model, CorpusModel) else None)

    def edited_corpora(self, study: Study) -> list[str]:
        """The names, as `data` gives them, of those that the study trains on or only counts."""
        runs = [member.run for member in self.members(study)]
        runs += [Run(model=study.models[role], edit=e) for role in self.arm_roles(study)[:1] for e in study.audit_only]
        return list(dict.fromkeys(self.data(run) for run in runs if self.edit_of(run)))

    @cached_property
    def edits(self) -> dict[str, Edit]:
        """Those that this run makes."""
        names = (data.split(".")[-1] for study in self.studies.values() for data in self.edited_corpora(study))
        return {name: self.config.edits[name] for name in names}

    def snapshots(self, run: Run) -> list[int]:
        return [other.snapshot for other in self.runs.values() if other.snapshot and other.final == run]

    def pretrained(self, name: str) -> PretrainedModel:
        """By a run's id, or by the name of a model that only lends its tokenizer."""
        run = self.runs.get(name) or Run(model=name)
        model = self.config.models[run.model]
        assert isinstance(model, PretrainedModel)
        snapshot = {"revision": run.revision, "words": run.snapshot} if run.revision else {}
        return model.but(revisions={}, **snapshot)

    def imported(self, run: Run) -> ImportedModel:
        model = self.config.models[run.model]
        assert isinstance(model, ImportedModel)
        return model.but(imported=[file for file in model.imported if run.seed in (None, file.seed)])

    def lineage(self, corpus: str) -> list[str]:
        """A corpus, the one that it is a sample of, and so on to the one that is built from text and parsed."""
        parent = self.config.corpora[corpus].sample_of
        return [corpus, *(self.lineage(parent) if parent else [])]

    def corpus_label(self, corpus: str) -> str:
        return self.config.corpora[corpus].label or corpus

    def detectors(self, names: Iterable[str]) -> dict[str, Detector]:
        """The declared detectors that these names rest on."""
        found = {name: self.config.detectors[name] for name in names if name in self.config.detectors}
        parts = [part for detector in found.values() for part in (*detector.union, *detector.difference)]
        return found | (self.detectors(parts) if parts else {})

    def corpora(self, study: Study) -> list[str]:
        """Each that the study's models or treebank rest on."""
        models = (self.config.models[member.run.model] for member in self.members(study))
        used = [model.corpus for model in models if isinstance(model, CorpusModel)]
        used += [study.probe.treebank.silver_of] if study.probe and study.probe.treebank.silver_of else []
        return list(dict.fromkeys(name for corpus in used for name in reversed(self.lineage(corpus))))
