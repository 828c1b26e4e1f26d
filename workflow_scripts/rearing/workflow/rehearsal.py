"""`--config rehearse=true`: the same arms, seeds, rates and claims, with small networks and stand-in corpora."""

from pathlib import Path
from typing import NamedTuple

from rearing.corpus.settings import Corpus, Text
from rearing.experiment.config import Config
from rearing.experiment.experiment import Experiment
from rearing.models.settings import Architecture, CorpusModel, NeuralModel, Recipe
from rearing.scoring.settings import Model
from rearing.sources.registry import find_sources
from rearing.study.settings import Study
from rearing.workflow.sizes import Sizes

STAND_IN_WORDS = 30_000
OWN_WORDS = 200_000  # More of a user's own text, since their detectors must find something in it.
STAND_IN_FILES = 3
ITEMS = 70  # One for each of BLiMP's paradigms, and two for each of the 28 passive verbs.
VOCABULARY, CONTEXT, BATCH = 2000, 256, 8
TREEBANK_SENTENCES, PROBED_SENTENCES, PROBE_RANK = 150, 420, 16


class StandIn(NamedTuple):
    source: str
    layout: str
    words: int


class Rehearsal:
    def __init__(self, real: Experiment) -> None:
        self.real, self.sizes = real.config, Sizes(real)
        self.scale = f"{real.config.scale}-rehearsal"
        self.stand_ins: dict[str, StandIn] = {}  # by path
        self.words: dict[str, float] = {}
        used = (corpus for study in real.studies.values() for corpus in real.corpora(study))
        self.corpora = {name: self._corpus(name) for name in dict.fromkeys(used)}

    @property
    def config(self) -> Config:
        real, scale = self.real, self.real.scales[self.real.scale]
        label = f"a rehearsal of the {real.scale} scale, whose numbers mean nothing"
        return real.but(
            scale=self.scale,
            scales={self.scale: scale.but(label=label, items=min(scale.items or ITEMS, ITEMS))},
            studies={name: _study(study) for name, study in real.studies.items()},
            corpora=real.corpora | self.corpora,
            tokenizers={
                name: one.but(vocabulary=one.vocabulary and min(one.vocabulary, VOCABULARY))
                for name, one in real.tokenizers.items()
            },
            architectures={name: _architecture(one) for name, one in real.architectures.items()},
            recipes={name: _recipe(one) for name, one in real.recipes.items()},
            models={name: self._model(name, one) for name, one in real.models.items()},
        )

    def _corpus(self, name: str) -> Corpus:
        corpus, words = self.real.corpora[name], self.sizes.words(name)
        small = corpus.but(label=f"a stand-in for {corpus.label or name}", stands_for=round(words))
        small = small.but(shards=min(corpus.shards, 2))
        if parent := corpus.sample_of:
            self.words[name] = min(max(words / self.sizes.words(parent), 0.2), 0.8) * self.words[parent]
            return small.but(words=round(self.words[name]))
        if all(map(_has_stand_in, (*corpus.texts, *corpus.heldout_texts))):
            self.words[name] = STAND_IN_WORDS
            texts, heldout = (
                [new for text in some for new in self._stand_ins(text)] for some in (corpus.texts, corpus.heldout_texts)
            )
            cap = corpus.words and round(STAND_IN_WORDS * 0.8)
            return small.but(texts=texts, heldout_texts=heldout, words=cap, about_words=STAND_IN_WORDS)
        # The size is an estimate from bytes, so a text is cut short only if it is surely long enough.
        if words > 2 * OWN_WORDS:
            self.words[name] = OWN_WORDS
            return small.but(words=OWN_WORDS, one_convention=False, without_repeats=False)
        self.words[name] = words
        return small

    def _stand_ins(self, text: Text) -> list[Text]:
        names = [source.name for source in find_sources(text.source)] if text.source else [f"{text.package}/all.txt"]
        texts = []
        for name in (names := names[:STAND_IN_FILES]):
            path = f"results/{self.scale}/stand_ins/{name}"
            self.stand_ins[path] = StandIn(name, text.format, STAND_IN_WORDS // len(names))
            texts.append(text.but(path=Path(path), source=None, package=None))
        return texts

    def _model(self, name: str, model: Model) -> Model:
        if not isinstance(model, CorpusModel) or model.corpus not in self.corpora:
            return model
        model = model.but(label=f"{model.label or name} (stand-in)")
        if not isinstance(model, NeuralModel):
            return model
        start_at = model.start_at and self._scaled(self.real.models[str(model.start_from)], model.start_at)
        return model.but(snapshots=sorted({self._scaled(model, at) for at in model.snapshots}), start_at=start_at)

    def _scaled(self, model: Model, tokens: int) -> int:
        """A snapshot comes as far into training as the real one does, or a little sooner."""
        assert isinstance(model, NeuralModel)
        epochs = max(self.real.recipes[model.recipe].epochs, 1)
        share = self.words.get(model.corpus, 0) / self.sizes.words(model.corpus) / epochs
        return max(round(0.7 * share * tokens), 1)


def _has_stand_in(text: Text) -> bool:
    shipped = ("babylm2023", "babylm2024", "aochildes_by_age/", "openwebtext/", "chilit/", "childes/")
    return bool(text.package) or (text.source or "").startswith(shipped)


def _study(study: Study) -> Study:
    if not (probe := study.probe):
        return study
    treebank, sentences = probe.treebank.but(sentences=TREEBANK_SENTENCES), min(probe.sentences, PROBED_SENTENCES)
    return study.but(probe=probe.but(treebank=treebank, sentences=sentences, rank=PROBE_RANK))


def _architecture(shape: Architecture) -> Architecture:
    heads = {"heads": 2, "key_value_heads": shape.key_value_heads and 1}
    return shape.but(layers=min(shape.layers, 2), width=32, context=min(shape.context, CONTEXT), **heads)


def _recipe(recipe: Recipe) -> Recipe:
    return recipe.but(
        batch=min(recipe.batch, BATCH),
        micro_batch=recipe.micro_batch and BATCH // 2,
        epochs=min(recipe.epochs, 1),
        warmup_steps=min(recipe.warmup_steps, 3),
        evaluate_every=None,
        evaluate_tokens=1024,
    )
