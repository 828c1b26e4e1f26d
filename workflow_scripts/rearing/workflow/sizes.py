"""How large a job is, from the config alone: for a cluster's requests, and for `snakemake plan`."""

from functools import cached_property
from pathlib import Path

from rearing.doctor.report import Trial, measured_rates
from rearing.edits.changing.change import Change
from rearing.experiment.experiment import Experiment
from rearing.io.files import files_under
from rearing.models.families import FAMILIES
from rearing.models.settings import NeuralModel
from rearing.sources.registry import find_sources
from rearing.sources.settings import PretrainedModel
from rearing.study.runs import Run

BYTES_PER_WORD = 5.5
TOKENS_PER_WORD = 1.45
UNKNOWN_WORDS = 10_000_000
LARGE_PARAMETERS = 20_000_000
# An assumption, not a measurement: about a quarter of an A40's or an A100's bf16 peak.
GPU_OPERATIONS_PER_SECOND = 40e12
PARSED_WORDS_PER_SECOND = 6000
# Below the 684 that spaCy's own benchmark gives for en_core_web_trf on a CPU.
PARSED_WORDS_PER_SECOND_BY_TRANSFORMER = 400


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

    def trial(self, run: Run) -> Trial:
        model = self.experiment.network(run.model)
        return Trial(
            architecture=self.config.architectures[model.architecture],
            recipe=self.experiment.recipe(run),
            recipe_name=model.recipe,
            vocabulary=self.experiment.vocabulary(run),
        )

    def networks_to_try(self) -> dict[str, Trial]:
        """For `rearing doctor`: each architecture that is trained, as the first of its models is."""
        trials: dict[str, Trial] = {}
        for run in self.experiment.trained:
            trials.setdefault(self.experiment.network(run.model).architecture, self.trial(run))
        return trials

    def parameters(self, run: Run, *, multiplied: bool = False) -> float:
        """An input embedding of its own is only looked up, and is not among those that are `multiplied`."""
        shape = self.config.architectures[self.experiment.network(run.model).architecture]
        family = FAMILIES[shape.family]
        shared = 2 * (1 - (shape.key_value_heads or shape.heads) / shape.heads)
        embeddings = 1 if multiplied or family.ties_embeddings else 2
        layers = (family.matrices_per_layer - shared) * shape.layers * shape.width**2
        return layers + embeddings * self.experiment.vocabulary(run) * shape.width

    def training_mb(self, run: Run, runs: int) -> float:
        """Estimate a job's memory. Each run of a stack has its own text, and its weights pass through the host."""
        text = 2 * TOKENS_PER_WORD * self.millions(self.experiment.data(run))
        return 5000 + 100 * self.parameters(run) / 1e6 + 15 * text + runs * (text + 12 * self.parameters(run) / 1e6)

    def training_tokens(self, run: Run) -> float:
        """At most: early stopping may end a run sooner."""
        return self.words(self.experiment.data(run)) * TOKENS_PER_WORD * self.experiment.recipe(run).epochs

    @cached_property
    def _rates(self) -> list[tuple[Trial, float, str]]:
        """This scale's own report first, and then the newest."""
        reports = sorted(
            [*Path().glob("doctor*.json"), *Path("results").glob("*/doctor.json")], key=lambda p: -p.stat().st_mtime
        )
        return [
            rate
            for path in sorted(reports, key=lambda p: str(p.parent) != self.experiment.root)
            for rate in measured_rates(path)
        ]

    def measured_rate(self, run: Run) -> tuple[float, str] | None:
        """Tokens a second, and on what, if the doctor has timed this network on a GPU."""
        wanted = self.trial(run)
        return next(((rate, where) for tried, rate, where in self._rates if tried.is_as_fast_as(wanted)), None)

    def assumed_gpu_hours(self, run: Run) -> float:
        return 6 * self.parameters(run, multiplied=True) * self.training_tokens(run) / GPU_OPERATIONS_PER_SECOND / 3600

    def gpu_hours(self, run: Run) -> float:
        measured = self.measured_rate(run)
        return self.training_tokens(run) / measured[0] / 3600 if measured else self.assumed_gpu_hours(run)

    def is_large(self, run: Run) -> bool:
        model = self.config.models[run.model]
        return isinstance(model, PretrainedModel) or (
            isinstance(model, NeuralModel) and self.parameters(run) > LARGE_PARAMETERS
        )

    @cached_property
    def parses_by_transformer(self) -> bool:
        return "_trf" in self.config.parser or Path(self.config.parser, "transformer").is_dir()

    def parse_minutes(self, corpus: str) -> float:
        rate = PARSED_WORDS_PER_SECOND_BY_TRANSFORMER if self.parses_by_transformer else PARSED_WORDS_PER_SECOND
        return self.words(corpus) / self.config.corpora[corpus].shards / rate / 60

    def edit_minutes(self, corpus: str, edit: str) -> float:
        """An action that follows a change parses the changed sentences again, which may be all of them."""
        again = sum(isinstance(action, Change) for action in self.config.edits[edit].actions[:-1])
        parsing = again * self.parse_minutes(corpus) * self.config.corpora[corpus].shards
        return 10 + (2 if self.parses_by_transformer else 0.8) * self.millions(corpus) + parsing

    @property
    def parser_mb(self) -> int:
        return 8000 if self.parses_by_transformer else 3000
