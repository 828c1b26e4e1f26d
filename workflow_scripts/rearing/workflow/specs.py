"""Write each run out as a value, from the config and the user's files.

Nothing need be built first, so a fresh clone can tell which runs it need not train.
"""

from functools import cache
from pathlib import Path
from typing import Any

from rearing.edits.settings import Detector
from rearing.experiment.experiment import Experiment
from rearing.io.files import digest
from rearing.models.settings import CorpusModel, NeuralModel, NgramModel
from rearing.runs.spec import Record, RunSpec, whole_numbers
from rearing.settings import written_out
from rearing.sources.parser_model import VERSION as FETCHED_PARSER
from rearing.study.runs import Run
from rearing.workflow.inputs import Inputs
from rearing.workflow.steps import BEHIND_A_RUN, VERSIONS


class Specs:
    def __init__(self, experiment: Experiment, inputs: Inputs) -> None:
        self.experiment, self.config, self.inputs = experiment, experiment.config, inputs
        self.of, self._corpus, self._edit = cache(self._spec), cache(self._corpus_facts), cache(self._edit_digest)

    def _found_by(self, detectors: dict[str, Detector]) -> Record:
        """Describe detectors and their parser. `trees`, and a `search` beside a pattern, only audit."""
        name = "" if Path(self.config.parser).is_dir() else self.config.parser
        patterns = {
            key: written_out(one.but(trees=None, search=None if one.has_a_pattern else one.search))
            for key, one in detectors.items()
        }
        return {"parser": [name, self.inputs.parser_version or FETCHED_PARSER], "detectors": patterns}

    def _corpus_facts(self, name: str) -> Record:
        corpus, params = self.config.corpora[name], self.inputs.corpus_params(name)
        facts = written_out(params["corpus"]) | {"content": params["content"]}
        for text in (*facts["texts"], *facts["heldout_texts"]):
            text["path"] = text["path"] and Path(text["path"]).name
        facts["sample_of"] = corpus.sample_of and self._corpus(corpus.sample_of)
        return facts | (self._found_by(self.experiment.detectors([corpus.keep])) if corpus.keep else {})

    def _edit_digest(self, name: str) -> str:
        edit = self.config.edits[name]
        facts = written_out(edit.unnamed) | self._found_by(self.experiment.detectors(edit.detectors))
        for action, written in zip(edit.actions, facts["actions"], strict=True):
            if files := action.files:
                written |= {key: Path(written[key]).name for key in ("add", "call") if key in written}
                written["files"] = self.inputs.checksums.of_sources(files)
        return digest(whole_numbers(facts))

    def _edits(self, run: Run) -> Record:
        if not run.aligned:
            return {"on": [self._edit(edit)] if (edit := self.experiment.edit_of(run)) else []}
        factors, design = self.experiment.alignments[run.aligned], self.experiment.designs.get(run.aligned)
        first = design.first_factors if design else len(factors)
        last = max([first, *(number for number, level in enumerate(run.levels, 1) if level)])
        digests = [list(map(self._edit, factor)) for factor in factors]
        return {
            "on": list(map(self._edit, self.experiment.edits_on(run))),
            "reserve": {"for": digests[:first], "spare": design.reserve if design else 0, "added": digests[first:last]},
        }

    def _tokenizer(self, name: str) -> Record:
        model = self.config.models[name]
        if not isinstance(model, CorpusModel):
            pretrained = self.experiment.pretrained(name)
            return {
                "hub": pretrained.hub,
                "revision": pretrained.revision,
                "files": self.inputs.model_content(pretrained),
            }
        facts = written_out(tokenizer := self.config.tokenizers[model.tokenizer])
        if lender := tokenizer.of_model:
            corpus = getattr(self.config.models[lender], "corpus", None)
            facts["of_model"] = self._tokenizer(lender) | ({"text": self._corpus(corpus)} if corpus else {})
        return facts

    def _spec(self, run: Run) -> RunSpec:
        """Write out a finished run. Its snapshots are stages of it."""
        experiment, model = self.experiment, self.config.models[run.model]
        assert isinstance(model, NeuralModel | NgramModel)
        text = (self._corpus(model.corpus), self._tokenizer(run.model), self._edits(run))
        versions = {step: VERSIONS[step] for step in BEHIND_A_RUN}
        if isinstance(model, NgramModel):
            return RunSpec(*text, {"order": model.order}, versions | {"fit_ngram": VERSIONS["fit_ngram"]})
        recipe = written_out(experiment.recipe(run))
        del recipe["micro_batch"]  # It changes memory, and nothing else.
        start: Any = None
        for parent in experiment.starts(run)[:1]:
            is_own = isinstance(self.config.models[parent.model], NeuralModel)
            start = {"run": self.of(parent.final).key, "at": parent.snapshot} if is_own else self._tokenizer(parent.id)
        rate = None
        if model.learning_rates and run.trial is None:
            rate = {"trials": [self.of(one).key for one in experiment.trials(run.model)], "rank": int(run.second_rate)}
        shape = written_out(self.config.architectures[model.architecture])
        return RunSpec(*text, shape, versions | {"train_model": VERSIONS["train_model"]}, recipe, run.seed, start, rate)
