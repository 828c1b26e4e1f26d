"""A trained run's name in an archive: a digest of all in the config, and in the user's files, that determines it.

It is known before anything is built, so a fresh clone can tell which runs it need not train.
"""

from functools import cache
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from rearing.experiment.experiment import Experiment
from rearing.io.files import digest
from rearing.io.python import function_files
from rearing.models.settings import NeuralModel
from rearing.study.runs import Run
from rearing.suites.declaration import read_declaration
from rearing.suites.reader import read_suite
from rearing.workflow.inputs import Inputs
from rearing.workflow.steps import VERSIONS

# Raise this when a mend of the scorer changes what it gives. No archived run is reused after that.
SCORING_VERSION = 1
BEHIND_A_RUN = ("build_corpus", "sample_corpus", "parse_shard", "edit_corpus", "train_tokenizer", "tokenize_corpus")


def _plain(value: Any) -> Any:
    """Without defaults, so that a setting which is added later changes no key."""
    if isinstance(value, BaseModel):
        return value.model_dump(mode="json", exclude_defaults=True)
    if isinstance(value, dict):
        return {key: _plain(part) for key, part in value.items()}
    return list(map(_plain, value)) if isinstance(value, list | tuple) else value


class Keys:
    def __init__(self, experiment: Experiment, inputs: Inputs) -> None:
        self.experiment, self.config, self.inputs = experiment, experiment.config, inputs
        self.of_run, self._of_edit, self._of_suite = cache(self._run), cache(self._edit), cache(self._suite)
        self._brief = cache(experiment.brief_suites)

    @property
    def _parser(self) -> str | None:
        return self.inputs.parser_version if Path(self.config.parser).is_dir() else self.config.parser

    def _corpus(self, name: str) -> list[Any]:
        corpus, params = self.config.corpora[name], self.inputs.corpus_params(name)
        kept = [self._parser, self.experiment.detectors([corpus.keep])] if corpus.keep else []
        return [params["corpus"], params["content"], kept, corpus.sample_of and self._corpus(corpus.sample_of)]

    def _edit(self, name: str) -> str:
        return digest(_plain(self.inputs.edit_params(name) | {"pipeline": self._parser}))

    def _text(self, name: str) -> list[Any]:
        """What a model's tokenizer rests on."""
        model = self.config.models[name]
        if not isinstance(model, NeuralModel):
            pretrained = self.experiment.pretrained(name)
            return [pretrained.hub, pretrained.revision, self.inputs.model_content(pretrained)]
        tokenizer = self.config.tokenizers[model.tokenizer]
        lender = tokenizer.of_model and self._text(tokenizer.of_model)
        return [self._corpus(model.corpus), tokenizer.but(of_model=None), lender]

    def _run(self, run: Run) -> str:
        model, experiment = self.config.models[run.model], self.experiment
        if not isinstance(model, NeuralModel):
            return digest(_plain(self._text(run.model)))
        edits: Any = (edit := experiment.edit_of(run)) and self._of_edit(edit)
        if run.aligned:
            factors = [list(map(self._of_edit, factor)) for factor in experiment.alignments[run.aligned]]
            edits = [factors, run.levels, VERSIONS["plan_alignment"], VERSIONS["assemble_corpus"]]
        rates = [model.learning_rates, model.seeds[0], run.second_rate] if model.learning_rates else []
        facts = [
            [VERSIONS[step] for step in (*BEHIND_A_RUN, "train_model")],
            *(self._text(run.model), edits, self.config.architectures[model.architecture]),
            *(experiment.recipe(run).but(micro_batch=None), rates if run.trial is None else [], run.seed, run.snapshot),
            [self.of_run(start) for start in experiment.starts(run)],
        ]
        return digest(_plain(facts))

    def _suite(self, name: str) -> str:
        """Of its sentences, where they are at hand, so that a new comment in its file asks for no new measurement."""
        declaration, files = read_declaration(path := self.experiment.suites.files[name])
        if declaration.source:
            code = function_files(declaration.selection) if declaration.selection else []
            code = [file for file in code if file != files[0]]
            return digest(_plain(declaration.but(selection=None)), self.inputs.content([*code, declaration.source]))
        suite = read_suite(path, name)
        return digest(
            [sentence[:4] for sentence in suite.sentences], suite.predictions, suite.stride, suite.leading_space
        )

    def of_scores(self, run: Run, suite: str, *, detailed: bool) -> str:
        kind = ("detailed" if detailed else "plain") if suite in self._brief(run) else "whole"
        items: Any = self.experiment.scale.items
        if sample := self.experiment.suites.sample_sizes.get(suite):
            items = [items, sample]
        return digest(SCORING_VERSION, self._of_suite(suite), items, kind)

    def for_the_archive(self) -> dict[str, dict[str, Any]]:
        found = {}
        for run in self.experiment.runs_where(NeuralModel):
            read = self.experiment.suites_read(run)
            scored = self.experiment.suites_scored(run) if run.id in self.experiment.scored else []
            suites = {name: self.of_scores(run, name, detailed=read.get(name, False)) for name in scored}
            found[run.id] = {"key": self.of_run(run), "trained_as": run.final.id, "suites": suites}
        return found
