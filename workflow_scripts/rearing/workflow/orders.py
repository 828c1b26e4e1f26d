"""What the studies ask of each run: its stages, and the suites to score at each."""

from functools import cache, cached_property
from typing import Any, Literal

from rearing import migrate
from rearing.archive.store import stage_key
from rearing.experiment.experiment import Experiment
from rearing.io.files import digest
from rearing.io.python import function_files
from rearing.models.settings import CorpusModel, NeuralModel
from rearing.runs.spec import END, Order, Scoring, Stage
from rearing.runs.text import TextFiles
from rearing.scoring.job import SCORING_VERSION
from rearing.study.runs import Run
from rearing.suites.declaration import read_declaration
from rearing.suites.reader import read_suite
from rearing.workflow.inputs import Inputs
from rearing.workflow.specs import Specs
from rearing.workflow.steps import VERSIONS, code


class Orders:
    def __init__(self, experiment: Experiment, inputs: Inputs) -> None:
        self.experiment, self.inputs, self.specs = experiment, inputs, Specs(experiment, inputs)
        self._suite = cache(self._suite_digest)

    def _suite_digest(self, name: str) -> str:
        """Digest a suite's sentences where they are at hand, so that a new comment does not ask for new scores."""
        declaration, files = read_declaration(path := self.experiment.suites.files[name])
        if declaration.source:
            own = function_files(declaration.selection) if declaration.selection else []
            given = declaration.but(selection=None).model_dump(mode="json", exclude_defaults=True)
            return digest(given, self.inputs.content([*(file for file in own if file != files[0]), declaration.source]))

        def of_sentences() -> str:
            suite = read_suite(path, name)
            return digest([one[:4] for one in suite.sentences], suite.predictions, suite.stride, suite.leading_space)

        return self.inputs.checksums.remembered(
            f"suite {path}", [*self.inputs.content(files), code("build_suite")], of_sentences
        )

    def stage(self, run: Run) -> Stage:
        experiment, scorings = self.experiment, []
        if run.id not in experiment.scored:
            return Stage(run.id, [], is_scored=False)
        read, brief = experiment.suites_read(run), experiment.brief_suites(run)
        folder = next(iter(self.inputs.edited_suites(experiment.edit_of(run))), f"{experiment.root}/suites")
        for suite in experiment.suites_scored(run):
            sample = experiment.suites.sample_sizes.get(suite)
            items = [experiment.scale.items, sample] if sample else experiment.scale.items
            kinds: list[Literal["whole", "detailed", "plain"]] = ["whole"]
            if suite in brief:
                kinds = ["detailed"] if brief[suite] else ["plain", "detailed"]
            keys = tuple(digest(SCORING_VERSION, self._suite(suite), items, kind) for kind in kinds)
            scorings.append(Scoring(suite, f"{folder}/{suite}.json", keys, kinds[0], suite in read))
        return Stage(run.id, scorings)

    def _order(self, run: Run, snapshots: list[int]) -> Order:
        experiment, inputs, model = self.experiment, self.inputs, self.experiment.config.models[run.model]
        assert isinstance(model, CorpusModel)
        edits = experiment.edits_on(run)
        names = {"corpus": model.corpus} | ({"edit": " + ".join(edits)} if edits else {})
        stages = {at: self.stage(run.but(snapshot=at or None)) for at in (END, *snapshots)}
        text = TextFiles(inputs.tokens(run), inputs.patches(run), tuple(edits))
        if not isinstance(model, NeuralModel):  # A design's n-gram models are many and large, and take seconds.
            return Order(self.specs.of(run), text, stages, names, "dropped" if run.aligned else "kept")
        start = None
        for parent in experiment.starts(run)[:1]:
            start = inputs.weights(parent) + (f"/snapshots/{at}" if (at := inputs.snapshot(parent)) else "")
        shape, recipe = experiment.config.architectures[model.architecture], experiment.recipe(run)
        settings = (shape.model_dump(mode="json"), recipe.model_dump(mode="json"))
        return Order(self.specs.of(run), text, stages, names, "kept", *settings, start, inputs.rates(run))

    @cached_property
    def by_run(self) -> dict[Run, Order]:
        """Give the order of each network and n-gram model."""
        snapshots: dict[Run, list[int]] = {run: [] for run in (*self.experiment.trained, *self.experiment.ngrams)}
        for run in self.experiment.runs_where(NeuralModel):
            snapshots[run.final] += [run.snapshot] if run.snapshot else []
        return {run: self._order(run, some) for run, some in snapshots.items()}

    @cached_property
    def former_keys(self) -> dict[str, str]:
        """Map the keys that release 468e827 gave these runs to their own."""
        former = migrate.FormerKeys(self.experiment, self.inputs, VERSIONS)
        stages = (
            (run, order, at) for run, order in self.by_run.items() if not order.spec.is_ngram for at in order.stages
        )
        return {former.of(run.but(snapshot=at or None)): stage_key(order.spec.key, at) for run, order, at in stages}

    def for_the_archive(self) -> dict[str, dict[str, Any]]:
        return {
            stage.name: {
                "key": stage_key(order.spec.key, at),
                "trained_as": order.name,
                "suites": {scoring.suite: scoring.keys[0] for scoring in stage.scorings},
            }
            for order in self.by_run.values()
            for at, stage in order.stages.items()
        }
