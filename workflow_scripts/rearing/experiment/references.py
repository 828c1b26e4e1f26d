"""Check that each name in the config leads somewhere, before any job starts."""

import re
from collections.abc import Collection, Mapping
from graphlib import CycleError, TopologicalSorter

from rearing import settings
from rearing.edits.finding.match import built_in_detectors
from rearing.errors import RearingError
from rearing.experiment.config import Config
from rearing.models.settings import CorpusModel, NeuralModel
from rearing.sources.settings import PretrainedModel


def mistake(key: str, cause: str) -> RearingError:
    return RearingError(f"config.yaml: {key}: {cause}")


def require(key: str, name: object, valid: Collection[str], what: str) -> None:
    settings.require(f"config.yaml: {key}", name, valid, what)


def check_references(config: Config, unused: Collection[str] = ()) -> None:
    """Refuse a name that leads nowhere, except in the `unused` models, which only a study that is not run defines."""
    require("recipe", config.recipe, config.recipes, "recipe")
    for name in config.leave_out:
        require("leave_out", name, config.models, "model")
    for name in config.run:
        require("run", name, config.studies, f"study at the {config.scale} scale called")
    _check_corpora(config)
    check_edit_references(config)
    require(f"scales.{config.scale}.compared_with", config.scales[config.scale].compared_with, config.scales, "scale")
    used = {name: model for name, model in config.models.items() if name not in unused}
    _check_models(config.but(models=used), unused)


def _check_corpora(config: Config) -> None:
    for name, corpus in config.corpora.items():
        require(f"corpora.{name}.sample_of", corpus.sample_of, config.corpora, "corpus")
        require(f"corpora.{name}.keep", corpus.keep, {*built_in_detectors(), *config.detectors}, "detector")
    refuse_circles("corpora", {name: [c.sample_of] if c.sample_of else [] for name, c in config.corpora.items()})


def check_edit_references(config: Config) -> None:
    detectors = {*built_in_detectors(), *config.detectors}
    for name, detector in config.detectors.items():
        for part in (*detector.union, *detector.difference):
            require(f"detectors.{name}", part, detectors, "detector")
        try:
            re.compile(detector.search or "")
        except re.error as error:
            raise mistake(f"detectors.{name}.search", f"not a regular expression: {error}.") from error
    refuse_circles("detectors", {name: [*d.union, *d.difference] for name, d in config.detectors.items()})
    for name, detector in config.detectors.items():
        for key, named in (("where", detector.where), ("without", detector.without)):
            for slot in named:
                require(f"detectors.{name}.{key}", slot, _slots(config, name), "slot")
    for name, edit in config.edits.items():
        for number, action in enumerate(edit.actions):
            for used in action.detectors:
                require(f"edits.{name}.actions.{number}", used, detectors, "detector")
            for key, slots in action.slots.items():
                for slot in slots if action.detector else ():
                    require(f"edits.{name}.actions.{number}.{key}", slot, _slots(config, str(action.detector)), "slot")


def _slots(config: Config, name: str) -> set[str]:
    """List the slots that each match of a detector can have."""
    if not (detector := config.detectors.get(name)):
        return set(built_in_detectors()[name].slots)
    if parts := [*detector.union, *detector.difference[:1]]:
        return set.intersection(*(_slots(config, part) for part in parts))
    return {part.slot for part in detector.tokens if part.slot} | {
        str(node.get("RIGHT_ID")) for node in detector.dependency
    }


def refuse_circles(key: str, needs: Mapping[str, list[str]]) -> list[str]:
    """Order the names, each after those that it needs, and refuse a circle."""
    try:
        return list(TopologicalSorter(needs).static_order())
    except CycleError as error:
        raise mistake(key, f"these are defined by one another: {' -> '.join(error.args[1])}.") from error


def _check_models(config: Config, unused: Collection[str]) -> None:
    lenders = [name for name, model in config.models.items() if isinstance(model, PretrainedModel | NeuralModel)]
    for name, tokenizer in config.tokenizers.items():
        require(f"tokenizers.{name}.of_model", tokenizer.of_model, [*lenders, *unused], "pretrained or trained model")
    for name, model in config.models.items():
        if isinstance(model, CorpusModel):
            require(f"models.{name}.corpus", model.corpus, config.corpora, "corpus")
            require(f"models.{name}.tokenizer", model.tokenizer, config.tokenizers, "tokenizer")
            if doses := [one for one, edit in config.edits.items() if edit.dose and edit.dose.of == model.edit]:
                raise mistake(f"models.{name}.edit", f"name one of its doses ({', '.join(doses)}), or use `arms`.")
            require(f"models.{name}.edit", model.edit, config.edits, "edit")
        if isinstance(model, NeuralModel):
            require(f"models.{name}.architecture", model.architecture, config.architectures, "architecture")
            require(f"models.{name}.recipe", model.recipe, config.recipes, "recipe")
            if len(set(model.seeds)) < len(model.seeds):
                raise mistake(f"models.{name}.seeds", "it names a seed twice.")
