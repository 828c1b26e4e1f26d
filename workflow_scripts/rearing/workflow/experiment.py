"""What one run of the workflow is made of: its studies, runs and suites, from the config."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple

from rearing.config.base import validate
from rearing.config.corpora import Detector
from rearing.config.experiment import Config
from rearing.config.models import CorpusModel, ImportedModel, NeuralModel, NgramModel, PretrainedModel, Recipe
from rearing.config.references import check_references, suite_files
from rearing.config.studies import Aann, Hierarchy, Passives, Replication, Study
from rearing.doctor.report import Trial
from rearing.studies.brief import Brief, Member
from rearing.workflow.runs import Run, runs_of

PRETRAINED_VOCABULARY = 50_257


class Probe(NamedTuple):
    kind: str
    layer: int | None  # None is the layer chosen on the dev set
    seed: int


class Experiment:
    def __init__(self, given: Any) -> None:
        self.config = config = validate(Config, given, "config.yaml")
        self.root = f"results/{config.scale}"
        self.real = self  # In a rehearsal, the experiment that is rehearsed.
        self.stand_ins: dict[str, Any] = {}

    @classmethod
    def checked(cls, given: Any) -> "Experiment":
        experiment = cls(given)
        check_references(experiment.config)
        return experiment

    def resolved(self) -> str:
        """The config as JSON, without the keys that say how or where to work."""
        return self.config.model_dump_json(exclude={"compute", "archive", "bundle"}, exclude_defaults=True)

    @cached_property
    def offered(self) -> dict[str, Replication | Study]:
        built_in = self.config.scales[self.config.scale].studies
        return {name: settings for name, settings in built_in if settings} | self.config.studies

    @cached_property
    def studies(self) -> dict[str, Replication | Study]:
        by_default = [name for name, study in self.offered.items() if getattr(study, "by_default", True)]
        return {name: study for name, study in self.offered.items() if name in (self.config.run or by_default)}

    @cached_property
    def hierarchy(self) -> Hierarchy | None:
        return next((study for study in self.studies.values() if isinstance(study, Hierarchy)), None)

    @cached_property
    def benchmarks(self) -> list[str]:
        return self.config.scales[self.config.scale].benchmarks

    @cached_property
    def suites(self) -> list[str]:
        return list(
            dict.fromkeys([*(s for study in self.studies.values() for s in study.suite_names), *self.benchmarks])
        )

    @cached_property
    def suite_files(self) -> dict:
        return suite_files(self.config)

    def members(self, study: Replication | Study) -> Iterator[Member]:
        for role, name in study.cast.items():
            if name in self.config.leave_out:
                continue
            model = self.config.models[name]
            runs = list(runs_of(name, model))
            if isinstance(study, Aann) and role in ("trained", "ngram"):
                edits = study.train + (study.ngram_only if role == "ngram" else [])
                runs += [run for edit in edits for run in runs_of(name, model, edit)]
                if role == "trained" and study.second_rate:
                    runs += [
                        r for edit in (None, *study.second_rate) for r in runs_of(name, model, edit, second_rate=True)
                    ]
            corpus = self.corpus_label(model.corpus) if isinstance(model, CorpusModel) else None
            for run in runs[:1] if isinstance(study, Hierarchy) else runs:
                stands_for = self.config.corpora[model.corpus].stands_for if isinstance(model, CorpusModel) else None
                yield Member(role=role, label=model.label or name, run=run, corpus=corpus, stands_for=stands_for)

    @cached_property
    def scored(self) -> dict[str, Member]:
        """Each language model of any study, which is scored on each suite of any study."""
        studies = [study for study in self.studies.values() if not isinstance(study, Hierarchy)]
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
        return recipe.model_copy(
            update={"learning_rate": rate if run.trial is None else model.learning_rates[run.trial]}
        )

    def vocabulary(self, run: Run) -> int:
        return self.config.tokenizers[self.network(run.model).tokenizer].vocabulary or PRETRAINED_VOCABULARY

    def networks_to_try(self) -> dict[str, Trial]:
        """For `rearing doctor`: each architecture that is trained, as the first of its models is."""
        trials: dict[str, Trial] = {}
        for run in self.trained:
            model = self.network(run.model)
            trial = Trial(
                architecture=self.config.architectures[model.architecture],
                recipe=self.recipe(run),
                recipe_name=model.recipe,
                vocabulary=self.vocabulary(run),
            )
            trials.setdefault(model.architecture, trial)
        return trials

    def data(self, run: Run) -> str:
        """The name of the token stream that a run learns from: corpus, tokenizer and any edit."""
        model = self.config.models[run.model]
        assert isinstance(model, NeuralModel | NgramModel)
        return ".".join(filter(None, (model.corpus, model.tokenizer, run.edit or model.edit)))

    def snapshots(self, run: Run) -> list[int]:
        return [other.snapshot for other in self.runs.values() if other.snapshot and other.final == run]

    def pretrained(self, name: str) -> PretrainedModel:
        """By a run's id, or by the name of a model that only lends its tokenizer."""
        run = self.runs.get(name) or Run(model=name)
        model = self.config.models[run.model]
        assert isinstance(model, PretrainedModel)
        snapshot = {"revision": run.revision, "words": run.snapshot} if run.revision else {}
        return model.model_copy(update={"revisions": {}, **snapshot})

    def imported(self, run: Run) -> ImportedModel:
        model = self.config.models[run.model]
        assert isinstance(model, ImportedModel)
        return model.model_copy(update={"imported": [f for f in model.imported if run.seed in (None, f.seed)]})

    def lineage(self, corpus: str) -> list[str]:
        """A corpus, the one that it is a sample of, and so on to the one that is built from text and parsed."""
        parent = self.config.corpora[corpus].sample_of
        return [corpus, *(self.lineage(parent) if parent else [])]

    def corpus_label(self, corpus: str) -> str:
        return self.config.corpora[corpus].label or corpus

    def detectors(self, names: list[str]) -> dict[str, Detector]:
        """The declared detectors that these names rest on."""
        found = {name: self.config.detectors[name] for name in names if name in self.config.detectors}
        parts = [part for detector in found.values() for part in (*detector.union, *detector.difference)]
        return found | (self.detectors(parts) if parts else {})

    def probes(self) -> dict[str, Probe]:
        if not self.hierarchy:
            return {}
        first, *others = self.hierarchy.seeds
        return {
            **{f"layer{layer}": Probe("tree", layer, first) for layer in self.hierarchy.layers},
            **{f"seed{seed}": Probe("tree", None, seed) for seed in others},
            **{kind: Probe(kind, None, first) for kind in ("position", "untrained")},
        }

    @cached_property
    def briefs(self) -> dict[str, Brief]:
        briefs = {name: self._brief(name, study) for name, study in self.studies.items()}
        models = [self.config.models[run.model] for run in self.runs.values()]
        corpora = [
            c for model in models if isinstance(model, CorpusModel) for c in reversed(self.lineage(model.corpus))
        ]
        files = {
            "corpora": {self.corpus_label(corpus): f"corpora/{corpus}.parquet" for corpus in corpora},
            "curves": {run.id: f"curves/{run.id}.parquet" for run in self.trained},
        }
        members = [member.model_copy(update={"role": member.run.model}) for member in self.scored.values()]
        overview = Brief(
            name="overview",
            kind="overview",
            scale=self.config.scale,
            members=members,
            suites=self.benchmarks,
            files=files,
        )
        return briefs | {"overview": overview}

    def _brief(self, name: str, study: Replication | Study) -> Brief:
        members, suites = list(self.members(study)), study.suite_names
        files: dict[str, dict[str, str]] = {}
        labels = {}
        trained = next((member.run for member in members if member.role == "trained" and not member.run.imported), None)
        base = self.config.models[trained.model] if trained else None
        rated = getattr(study, "ratings", None) or getattr(study, "human", None)
        if rated or (isinstance(study, Aann) and "authors" in study.stimuli):
            files["ratings"] = {name: f"outside/ratings/{name}.parquet"}
        if isinstance(study, Passives):
            suites = suites + [suite for suite in self.benchmarks if suite == "blimp"]
            if isinstance(base, CorpusModel):
                files["voices"] = {base.corpus: f"voices/{base.corpus}.parquet"}
        elif isinstance(study, Aann):
            edits, network = [*study.train, *study.ngram_only, *study.audit_only], self.network(study.models["trained"])
            files["edits"] = {edit: f"edits/{network.corpus}.{network.tokenizer}.{edit}.parquet" for edit in edits}
            labels = {edit: self.config.edits[edit].label or edit for edit in edits}
        elif isinstance(study, Hierarchy):
            files["probes"] = {probe: f"probes/{probe}.parquet" for probe in self.probes()}
            files["stimuli"] = {name: "probed_stimuli"}
        return Brief(
            name=name,
            kind="own" if isinstance(study, Study) else name,
            scale=self.config.scale,
            settings=study.model_dump(mode="json", exclude_defaults=True),
            members=members,
            suites=suites,
            files=files,
            labels=labels,
        )
