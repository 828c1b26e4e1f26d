"""What one run of the workflow is made of: its studies, runs and suites, from the config."""

from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path
from typing import Any

from rearing.edits.actions.remove_random import RemoveRandom
from rearing.edits.settings import Detector, Edit
from rearing.experiment.config import Config
from rearing.experiment.suites import SuiteFiles
from rearing.migrate import state_design_snapshots
from rearing.models.settings import CorpusModel, NeuralModel, NgramModel, Recipe
from rearing.scoring.settings import ImportedModel
from rearing.settings import require
from rearing.sources.settings import PretrainedModel
from rearing.study.design import Design
from rearing.study.runs import Run, design_runs, runs_of
from rearing.study.settings import Study
from rearing.study.setup import PILOT, Member
from rearing.suites.declaration import read_declaration

PRETRAINED_VOCABULARY = 50_257
OF_THE_WORK = {"compute", "archive", "bundle", "reuse", "drop_runs", "design_runs", "effect"}


class Experiment:
    def __init__(self, config: Config) -> None:
        self.config, self.scale, self.root = config, config.scales[config.scale], f"results/{config.scale}"
        chosen = config.run or [
            name for name, study in config.studies.items() if study.by_default or name in self.scale.also_run
        ]
        self.studies = {name: study for name, study in config.studies.items() if name in chosen}

    @cached_property
    def suites(self) -> SuiteFiles:
        return SuiteFiles(self.studies, self.config.suites, self.scale.benchmarks, self.designs)

    def arm_roles(self, study: Study) -> list[str]:
        """List the roles whose models are trained again on each edited corpus."""
        models = {
            role: self.config.models[study.models[role]]
            for role in study.arms_of or study.models
            if role in study.models
        }
        return [role for role, model in models.items() if isinstance(model, CorpusModel)]

    @cached_property
    def designs(self) -> dict[str, Design]:
        """Give the designs that this run's studies follow, with their rows."""
        doses, found = {name: edit.dose for name, edit in self.config.edits.items()}, {}
        for name, study in self.studies.items():
            require(f"The study {name}: design", study.design, self.config.designs, "design")
            if study.design and study.design not in found:
                found[study.design] = self.config.designs[study.design].resolved(f"designs.{study.design}", doses)
        return found

    @property
    def studies_by_design(self) -> dict[str, list[str]]:
        """List the studies that follow each design and have contrasts."""
        following = {
            one: [n for n, s in self.studies.items() if s.design == one and s.contrasts] for one in self.designs
        }
        return {design: studies for design, studies in following.items() if studies}

    def alignment(self, study: Study) -> str | None:
        """Give the name under which the runs of the study's networks share a reserve."""
        name = next((name for name, other in self.studies.items() if other is study), None)
        return study.design or (f"{name}-arms" if study.aligned and study.arms and name else None)

    @cached_property
    def alignments(self) -> dict[str, list[list[str]]]:
        """List the factors of each alignment. Aligned arms are the levels of one factor."""
        return {
            name: self.designs[study.design].edits if study.design else [study.arms]
            for study in self.studies.values()
            if (name := self.alignment(study))
        }

    def aligned_models(self, study: Study) -> dict[str, NeuralModel]:
        """Give, by name, the study's networks whose runs share a reserve."""
        names = (study.models[role] for role in self.arm_roles(study) if self.alignment(study))
        return {name: model for name in names if isinstance(model := self.config.models[name], NeuralModel)}

    def _runs(self, study: Study, role: str, name: str) -> list[Run]:
        model = self.config.models[name]
        runs = list(runs_of(name, model))
        if role not in self.arm_roles(study):
            return runs
        if isinstance(model, NeuralModel) and study.design:
            design = self.designs[study.design]
            model = model if design.snapshots else model.but(snapshots=[])
            pilots = [run.but(pilot=study.design) for run in runs_of(name, model) if design.pilot]
            return [*pilots, *design_runs(name, study.design, design, model.snapshots)]
        edits = study.arms + (study.ngram_only if isinstance(model, NgramModel) else [])
        runs += [run for edit in edits for run in runs_of(name, model, edit)]
        if isinstance(model, NeuralModel) and (aligned := self.alignment(study)):
            return [run.but(aligned=aligned, levels=([None, *edits].index(run.edit),)) for run in runs]
        if study.second_rate and isinstance(model, NeuralModel):
            runs += [run for edit in (None, *study.second_rate) for run in runs_of(name, model, edit, second_rate=True)]
        return runs

    def _member(self, role: str, run: Run) -> Member:
        model = self.config.models[run.model]
        label = (model.label or run.model) + " (continued)" * bool(getattr(model, "start_from", None))
        member = Member(role=role, label=label, run=run)
        if isinstance(model, CorpusModel):
            stands_for = self.config.corpora[model.corpus].stands_for
            member = member.but(corpus=self.corpus_label(model.corpus), stands_for=stands_for)
        return member.but(role=PILOT.format(role), label=f"{label}, pilot") if run.pilot else member

    def members(self, study: Study) -> Iterator[Member]:
        for role, name in study.models_by_role.items():
            if name not in self.config.leave_out:
                runs = self._runs(study, role, name)
                yield from (self._member(role, run) for run in (runs if study.scores_models else runs[:1]))

    def references(self, study: Study) -> list[Member]:
        """List the models that the study's competence report is held against, and then those of its claims."""
        names = (study.competence.beside or []) if study.competence else []
        runs = (
            run
            for name in names
            if name not in self.config.leave_out
            for run in runs_of(name, self.config.models[name])
        )
        return [*(self._member(run.model, run) for run in runs if not run.snapshot), *self._surface(study)]

    def _surface(self, study: Study) -> Iterator[Member]:
        """Yield the n-gram models of the unedited text, and of each edit alone that a claim needs."""
        for wanted in study.surface:
            network = study.models_by_role[wanted.of]
            aligned = self.alignment(study) if network in self.aligned_models(study) else None
            for edit in (None, *wanted.edits) if not {network, wanted.model} & set(self.config.leave_out) else ():
                run = Run(model=wanted.model, edit=edit)
                if aligned and (not edit or any(edit in factor for factor in self.alignments[aligned])):
                    levels = tuple(some.index(edit) + 1 if edit in some else 0 for some in self.alignments[aligned])
                    run = run.but(aligned=aligned, levels=levels)
                yield self._member(wanted.model, run).but(held_against=wanted.of)

    def _suites_of_surface(self, run: Run) -> dict[str, bool]:
        found: dict[str, bool] = {}
        for name, study in self.studies.items():
            roles = {member.held_against for member in self._surface(study) if member.run == run}
            for contrast in (study.contrasts[c] for one in study.surface if one.of in roles for c in one.contrasts):
                for stored in (
                    stored for own, stored in self.suites.names[name].items() if fnmatchcase(own, contrast.suite)
                ):
                    found[stored] = found.get(stored, False) or contrast.measure == "slor"
        return found

    def runs_behind(self, study: Study) -> list[Run]:
        """List the study's runs and those that they rest on: trials of learning rates, and continued models."""
        runs = [member.run for member in (*self.members(study), *self.references(study))]
        for run in runs:
            runs += [other for other in (*self.trials(run.model), *self.starts(run)) if other not in runs]
        return runs

    def starts(self, run: Run) -> list[Run]:
        """List the run that this one continues, if any, and then the finished model of which that is a snapshot."""
        model = self.config.models[run.model]
        if not isinstance(model, NeuralModel) or not model.start_from:
            return []
        seeds = getattr(self.config.models[model.start_from], "seeds", [None])
        start = Run(model=model.start_from, seed=run.seed if run.seed in seeds else seeds[0], snapshot=model.start_at)
        return list(dict.fromkeys([start, start.final]))

    def suites_read(self, run: Run) -> dict[str, bool]:
        """Give the suites that a run's studies read, and for each whether more than plain surprisals may be needed."""
        read = dict.fromkeys(self._suites_reported(run), False) | self._suites_analysed(run)
        if isinstance(self.config.models[run.model], NgramModel):
            read |= {name: some or read.get(name, False) for name, some in self._suites_of_surface(run).items()}
        return read

    def _suites_reported(self, run: Run) -> Iterator[str]:
        """Yield the suites that competence reports add. A snapshot or a reference gets only samples."""
        for name, samples in self.suites.samples.items():
            if run in (member.run for member in self.references(self.studies[name]) if not member.held_against):
                yield from samples.values()
            if run in self._runs_by_study[name] and not (run.number or run.edit or run.second_rate):
                of_snapshot = (stored for own, stored in samples.items() if own not in self.suites.names[name])
                yield from of_snapshot if run.snapshot else self.suites.of_reports[name].values()

    def _suites_analysed(self, run: Run) -> dict[str, bool]:
        found: dict[str, bool] = {}
        for name, study in self.studies.items():
            if run in self._runs_by_study[name]:
                slor = [contrast.suite for contrast in study.contrasts.values() if contrast.measure == "slor"]
                for own, stored in self.suites.names[name].items():
                    has_code = bool(study.file("analysis.py")) and not study.brief_scores
                    detailed = has_code or any(fnmatchcase(own, one) for one in slor)
                    found[stored] = found.get(stored, False) or detailed
        is_tested = any(run in self._runs_by_study[name] for name, one in self.studies.items() if one.scores_models)
        return dict.fromkeys(self.suites.benchmarks.values() if is_tested else (), False) | found

    @cached_property
    def _runs_by_study(self) -> dict[str, set[Run]]:
        return {name: {member.run for member in self.members(study)} for name, study in self.studies.items()}

    def suites_scored(self, run: Run) -> list[str]:
        """List a run's suites. A design's runs get only those asked of them, and any other all that such runs need."""
        more = self.suites.of_designs[run.design] if run.design else self.suites.general * self._is_scored_in_full(run)
        return sorted({*self.suites_read(run), *more})

    def _is_scored_in_full(self, run: Run) -> bool:
        own = (study for name, study in self.studies.items() if run in self._runs_by_study[name])
        return not run.design and any(not study.brief_scores for study in own)

    def brief_suites(self, run: Run) -> dict[str, bool]:
        """Give the suites on which a run is scored coarsely and only as trained. The values are `suites_read`'s."""
        read = self.suites_read(run)
        if self._is_scored_in_full(run):
            return {name: read[name] for name in sorted(read.keys() - self._suites_analysed(run).keys())}
        return {name: read.get(name, False) for name in self.suites_scored(run)}

    @cached_property
    def scored(self) -> dict[str, Member]:
        """Give each language model of any study."""
        studies = [study for study in self.studies.values() if study.scores_models]
        return {one.run.id: one for study in studies for one in (*self.members(study), *self.references(study))}

    @cached_property
    def runs(self) -> dict[str, Run]:
        runs = [run for study in self.studies.values() for run in self.runs_behind(study)]
        return {run.id: run for run in sorted(runs, key=lambda run: run.trial is not None)}

    def trials(self, name: str) -> list[Run]:
        """List the runs that choose a model's learning rate: one for each rate, at its first seed."""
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
        tokenizer = self.config.tokenizers[self.network(run.model).tokenizer]
        if tokenizer.of_model and isinstance(self.config.models[tokenizer.of_model], NeuralModel):
            return self.vocabulary(Run(model=tokenizer.of_model))
        return tokenizer.vocabulary or PRETRAINED_VOCABULARY

    def data(self, run: Run) -> str:
        """Name the token stream that a run learns from: corpus, tokenizer and any edit."""
        model = self.config.models[run.model]
        assert isinstance(model, NeuralModel | NgramModel)
        edit = f"{run.aligned}+{'-'.join(map(str, run.levels))}" if run.aligned else self.edit_of(run)
        return ".".join(filter(None, (model.corpus, model.tokenizer, edit)))

    def edit_of(self, run: Run) -> str | None:
        model = self.config.models[run.model]
        return run.edit or (model.edit if isinstance(model, CorpusModel) else None)

    def edits_on(self, run: Run) -> list[str]:
        if not run.aligned:
            return [edit] if (edit := self.edit_of(run)) else []
        return [
            factor[level - 1] for factor, level in zip(self.alignments[run.aligned], run.levels, strict=True) if level
        ]

    def edited_texts(self, study: Study) -> list[Run]:
        """Give a run for each edited text that the study trains on or counts. A design's have one edit each."""
        runs = [run for run in self.runs_behind(study) if not run.number]
        runs += [Run(model=study.models[role], edit=e) for role in self.arm_roles(study)[:1] for e in study.audit_only]
        for model in self.aligned_models(study) if study.design else ():
            design = self.designs[str(study.design)]
            for factor, level in design.terms.levels:
                levels = tuple(level * (index == factor) for index in range(len(design.edits)))
                runs.append(Run(model=model, edit=design.edits[factor][level - 1], aligned=study.design, levels=levels))
        return list({self.data(run): run for run in runs if self.edit_of(run)}.values())

    @cached_property
    def edits(self) -> dict[str, Edit]:
        """Give the edits that this run makes."""
        names = [edit for one in self.studies.values() for run in self.edited_texts(one) for edit in self.edits_on(run)]
        names += [edit for factors in self.alignments.values() for factor in factors for edit in factor]
        return {name: self.config.edits[name] for name in names}

    def stored(self) -> dict[str, Any]:
        """Give the config with the run's studies in full, and without the keys that say how or where to work."""
        config = self.config.but(studies=self.studies, run=list(self.studies), designs=self.designs)
        stored = config.model_dump(mode="json", exclude=OF_THE_WORK, exclude_defaults=True)
        state_design_snapshots(stored, scored=True)
        return {"version": config.version, **stored}

    def snapshots(self, run: Run) -> list[int]:
        return [other.snapshot for other in self.runs.values() if other.snapshot and other.final == run]

    def pretrained(self, name: str) -> PretrainedModel:
        """Find a pretrained model by a run's id, or by the name of a model that only lends its tokenizer."""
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
        """List a corpus, the one that it is a sample of, and so on to the one that is built from text and parsed."""
        parent = self.config.corpora[corpus].sample_of
        return [corpus, *(self.lineage(parent) if parent else [])]

    def corpus_label(self, corpus: str) -> str:
        return self.config.corpora[corpus].label or corpus

    def detectors(self, names: Iterable[str]) -> dict[str, Detector]:
        """Give the declared detectors that these names rest on."""
        found = {name: self.config.detectors[name] for name in names if name in self.config.detectors}
        parts = [part for detector in found.values() for part in (*detector.union, *detector.difference)]
        return found | (self.detectors(parts) if parts else {})

    def edits_of_study(self, study: Study) -> list[str]:
        """List the edits of its arms, of its design and of its models."""
        models = (self.config.models[name] for name in study.models_by_role.values())
        own = [model.edit for model in models if isinstance(model, CorpusModel) and model.edit]
        return list(dict.fromkeys([*study.edits, *(self.designs[study.design].names if study.design else ()), *own]))

    def quotable_suites(self, study: str) -> dict[str, Path]:
        """Give the study's suites whose sentences are its own, and so may be printed."""
        suites = self.suites.of_study(study).items()
        return {name: path for name, path in suites if path.exists() and not read_declaration(path)[0].source}

    def illustrated_edits(self, name: str) -> list[str]:
        """List the edits whose work the paper shows, if the study has sentences to show it on."""
        study = self.studies[name]
        if not (study.examples or (study.contrasts and not study.file("analysis.py"))):
            return []
        edits = ((edit, self.config.edits[edit]) for edit in self.edits_of_study(study))
        return [name for name, edit in edits if not any(isinstance(one, RemoveRandom) for one in edit.actions)]

    def audited_detectors(self, study: Study) -> list[str]:
        """List the detectors of its edits that say what they should find in a treebank."""
        used = (name for edit in self.edits_of_study(study) for name in self.config.edits[edit].detectors)
        return [name for name, detector in self.detectors(used).items() if detector.trees]

    def corpora(self, study: Study) -> list[str]:
        """List the corpora that the study's models or treebank rest on."""
        models = [
            *(self.config.models[run.model] for run in self.runs_behind(study)),
            *self.aligned_models(study).values(),
        ]
        used = [model.corpus for model in models if isinstance(model, CorpusModel)]
        used += [study.probe.treebank.silver_of] if study.probe and study.probe.treebank.silver_of else []
        return list(dict.fromkeys(name for corpus in used for name in reversed(self.lineage(corpus))))
