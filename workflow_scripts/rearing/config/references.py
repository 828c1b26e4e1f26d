"""Check that each name in the config leads somewhere, before any job starts."""

import re
from collections.abc import Collection, Mapping
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

from rearing.config.corpora import BUILT_IN_DETECTORS
from rearing.config.experiment import Config
from rearing.config.models import CorpusModel, NeuralModel, PretrainedModel
from rearing.config.studies import Aann, Hierarchy, Replication, Replications
from rearing.errors import RearingError, suggest
from rearing.layout import resource

TARGETS = (
    "all",
    "figures",
    "tables",
    "paper",
    "plan",
    "mirror",
    "archive",
    "review",
    "rearchive",
    "overview",
    "measurements",
)


def mistake(key: str, cause: str) -> RearingError:
    return RearingError(f"config.yaml: {key}: {cause}")


def require(key: str, name: object, valid: Collection[str], what: str) -> None:
    if name is not None and name not in valid:
        raise mistake(key, f"there is no {what} {name!r}. {suggest(name, valid)}")


def suite_files(config: Config) -> dict[str, Path]:
    return {path.stem: path for path in sorted(resource("suites").glob("*.yaml"))} | config.suites


def check_references(config: Config) -> None:
    require("scale", config.scale, config.scales, "scale")
    require("recipe", config.recipe, config.recipes, "recipe")
    for name in config.leave_out:
        require("leave_out", name, config.models, "model")
    _check_corpora(config)
    _check_models(config)
    suites = suite_files(config)
    for name, scale in config.scales.items():
        for suite in scale.benchmarks:
            require(f"scales.{name}.benchmarks", suite, suites, "suite")
        for study, settings in scale.studies:
            if settings:
                _check_replication(config, f"scales.{name}.studies.{study}", settings)
    for name, own in config.studies.items():
        if name in (*TARGETS, *Replications.model_fields) or not name.isidentifier():
            raise mistake(f"studies.{name}", "a study needs a name of its own, of letters, digits and _.")
        for model in own.models:
            require(f"studies.{name}.models", model, config.models, "model")
        for suite in own.suite_names:
            require(f"studies.{name}", suite, suites, "suite")
    offered = [study for study, settings in config.scales[config.scale].studies if settings]
    for name in config.run:
        require("run", name, [*offered, *config.studies], f"study at the {config.scale} scale called")


def _check_corpora(config: Config) -> None:
    detectors = {*BUILT_IN_DETECTORS, *config.detectors}
    for name, corpus in config.corpora.items():
        require(f"corpora.{name}.sample_of", corpus.sample_of, config.corpora, "corpus")
        require(f"corpora.{name}.keep", corpus.keep, detectors, "detector")
    for name, detector in config.detectors.items():
        for part in (*detector.union, *detector.difference):
            require(f"detectors.{name}", part, detectors, "detector")
        try:
            re.compile(detector.search or "")
        except re.error as error:
            raise mistake(f"detectors.{name}.search", f"not a regular expression: {error}.") from error
    _refuse_circles("detectors", {name: [*d.union, *d.difference] for name, d in config.detectors.items()})
    for name, detector in config.detectors.items():
        for slot in detector.where:
            require(f"detectors.{name}.where", slot, _slots(config, name), "slot")
    for name, edit in config.edits.items():
        for number, action in enumerate(edit.actions):
            for used in action.detectors:
                require(f"edits.{name}.actions.{number}", used, detectors, "detector")
            slots = _slots(config, action.detector)
            for slot in action.order:
                require(f"edits.{name}.actions.{number}.order", slot, slots, "slot")
            for slot in action.keep.variability.slots if action.keep and action.keep.variability else ():
                require(f"edits.{name}.actions.{number}.keep", slot, slots, "slot")
            if len(set(action.order)) < len(action.order):
                raise mistake(f"edits.{name}.actions.{number}.order", "it names a slot twice.")
    _refuse_circles("corpora", {name: [c.sample_of] if c.sample_of else [] for name, c in config.corpora.items()})


def _slots(config: Config, name: str) -> set[str]:
    """Those that each match of a detector can have."""
    if not (detector := config.detectors.get(name)):
        return set(BUILT_IN_DETECTORS[name])
    if parts := [*detector.union, *detector.difference[:1]]:
        return set.intersection(*(_slots(config, part) for part in parts))
    return {part.slot for part in detector.tokens if part.slot} | {
        str(node.get("RIGHT_ID")) for node in detector.dependency
    }


def _refuse_circles(key: str, needs: Mapping[str, list[str]]) -> None:
    try:
        TopologicalSorter(needs).prepare()
    except CycleError as error:
        raise mistake(key, f"these are defined by one another: {' -> '.join(error.args[1])}.") from error


def _check_models(config: Config) -> None:
    pretrained = [name for name, model in config.models.items() if isinstance(model, PretrainedModel)]
    for name, tokenizer in config.tokenizers.items():
        require(f"tokenizers.{name}.of_model", tokenizer.of_model, pretrained, "pretrained model")
    for name, model in config.models.items():
        if isinstance(model, CorpusModel):
            require(f"models.{name}.corpus", model.corpus, config.corpora, "corpus")
            require(f"models.{name}.tokenizer", model.tokenizer, config.tokenizers, "tokenizer")
            require(f"models.{name}.edit", model.edit, config.edits, "edit")
        if isinstance(model, NeuralModel):
            require(f"models.{name}.architecture", model.architecture, config.architectures, "architecture")
            require(f"models.{name}.recipe", model.recipe, config.recipes, "recipe")
            if len(set(model.seeds)) < len(model.seeds):
                raise mistake(f"models.{name}.seeds", "it names a seed twice.")


def _check_replication(config: Config, key: str, settings: Replication) -> None:
    for model in settings.cast.values():
        require(f"{key}.models", model, config.models, "model")
    if isinstance(settings, Hierarchy):
        require(f"{key}.treebank.silver_of", settings.treebank.silver_of, config.corpora, "corpus")
        encoder = config.models.get(settings.models.get("encoder", ""))
        ours = isinstance(encoder, NeuralModel) and config.architectures[encoder.architecture].family != "lstm"
        if not ours and not isinstance(encoder, PretrainedModel):
            raise mistake(f"{key}.models", "`encoder` must be a transformer, pretrained or trained here.")
    if isinstance(settings, Aann):
        for edit in (*settings.train, *settings.ngram_only, *settings.audit_only):
            require(key, edit, config.edits, "edit")
        for edit in settings.second_rate:
            require(f"{key}.second_rate", edit, settings.train, "trained arm")
        trained = config.models.get(settings.models.get("trained", ""))
        if not isinstance(trained, NeuralModel):
            raise mistake(f"{key}.models", "`trained` must be a network that the workflow trains.")
        if settings.second_rate and len(trained.learning_rates) < 2:
            raise mistake(f"{key}.second_rate", "the trained model needs two or more `learning_rates`.")
        if "ngram" in settings.models and not isinstance(config.models[settings.models["ngram"]], CorpusModel):
            raise mistake(f"{key}.models", "`ngram` must be a model that the workflow fits.")
