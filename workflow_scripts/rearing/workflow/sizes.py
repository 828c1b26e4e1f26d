"""How large a job is, from the config alone: for a cluster's requests, and for `snakemake plan`."""

import math
from collections.abc import Callable
from typing import Any

from rearing.config.models import NeuralModel, PretrainedModel
from rearing.io.files import files_under
from rearing.sources.registry import find_sources
from rearing.workflow.experiment import Experiment
from rearing.workflow.runs import Run

BYTES_PER_WORD = 5.5
TOKENS_PER_WORD = 1.45
UNKNOWN_WORDS = 10_000_000
PRETRAINED_VOCABULARY = 50_257
LARGE_PARAMETERS = 20_000_000
# An assumption, not a measurement: about a quarter of an A40's or an A100's bf16 peak.
GPU_OPERATIONS_PER_SECOND = 40e12
PARSED_WORDS_PER_SECOND = 6000


def growing(estimate: float | Callable[[Any], float]) -> Callable[..., int]:
    """A request for memory or time that is half as large again on each retry."""
    return lambda wildcards, attempt: math.ceil(
        (estimate(wildcards) if callable(estimate) else estimate) * 1.5 ** (attempt - 1)
    )


class Sizes:
    def __init__(self, experiment: Experiment) -> None:
        self.experiment, self.config = experiment, experiment.config
        self._words: dict[str, float] = {}

    def words(self, data: str) -> float:
        """Of a corpus, or of a token stream made from it."""
        name = data.partition(".")[0]
        if name not in self._words:
            corpus = self.config.corpora[name]
            size = sum(
                f.stat().st_size for text in corpus.texts if text.path for f in files_under(text.path) if f.exists()
            )
            size += sum(
                source.size or 0 for text in corpus.texts if text.source for source in find_sources(text.source)
            )
            self._words[name] = corpus.words or corpus.about_words or size / BYTES_PER_WORD or UNKNOWN_WORDS
        return self._words[name]

    def millions(self, data: str) -> float:
        return self.words(data) / 1e6

    def parameters(self, run: Run) -> float:
        model = self.experiment.network(run.model)
        shape = self.config.architectures[model.architecture]
        vocabulary = self.config.tokenizers[model.tokenizer].vocabulary or PRETRAINED_VOCABULARY
        return (8 if shape.family == "lstm" else 12) * shape.layers * shape.width**2 + vocabulary * shape.width

    def training_tokens(self, run: Run) -> float:
        """At most: early stopping may end a run sooner."""
        return self.words(self.experiment.data(run)) * TOKENS_PER_WORD * self.experiment.recipe(run).epochs

    def gpu_hours(self, run: Run) -> float:
        return 6 * self.parameters(run) * self.training_tokens(run) / GPU_OPERATIONS_PER_SECOND / 3600

    def is_large(self, run: Run) -> bool:
        model = self.config.models[run.model]
        return isinstance(model, PretrainedModel) or (
            isinstance(model, NeuralModel) and self.parameters(run) > LARGE_PARAMETERS
        )

    def parse_minutes(self, corpus: str) -> float:
        return self.words(corpus) / self.config.corpora[corpus].shards / PARSED_WORDS_PER_SECOND / 60
