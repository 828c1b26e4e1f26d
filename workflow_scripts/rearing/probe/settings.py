"""The probes that a study asks for, and the sentences that they measure."""

from pathlib import Path
from typing import Any, NamedTuple, Self

from pydantic import Field, NonNegativeInt, PositiveInt, model_validator

from rearing.settings import Name, Settings


class Treebank(Settings):
    label: str = "the treebank"
    sources: list[str] = []
    paths: list[Path] = []
    silver_of: Name | None = None
    sentences: PositiveInt | None = None

    @model_validator(mode="after")
    def _one_origin(self) -> Self:
        self.exactly_one("sources", "paths", "silver_of")
        if len([*self.sources, *self.paths]) not in (0, 3):
            raise ValueError("give three files: train, dev and test")
        return self


class Probe(NamedTuple):
    kind: str
    layer: int | None  # None is the layer chosen on the dev set
    seed: int


class Probing(Settings):
    treebank: Treebank
    layers: list[NonNegativeInt]
    rank: PositiveInt = 128
    seeds: list[NonNegativeInt] = Field([1], min_length=1)
    stimuli: str  # file.py:function, which takes `sentences` and gives `WordPair`s and `ExampleTree`s
    sentences: int = Field(ge=5)

    @model_validator(mode="after")
    def _has_its_null_layer(self) -> Self:
        if 0 not in self.layers:
            raise ValueError("`layers` must hold 0, which is one of the null models")
        return self

    @property
    def probes(self) -> dict[str, Probe]:
        first, *others = self.seeds
        return {
            **{f"layer{layer}": Probe("tree", layer, first) for layer in self.layers},
            **{f"seed{seed}": Probe("tree", None, seed) for seed in others},
            **{kind: Probe(kind, None, first) for kind in ("position", "untrained")},
        }


class WordPair(NamedTuple):
    """Holds a sentence, and the two words whose distance is measured."""

    words: tuple[str, ...]
    pair: tuple[int, int]  # counted from 0
    columns: dict[str, Any]  # of its row in the table, with `condition` first


class ExampleTree(NamedTuple):
    """Holds a sentence whose whole tree is set beside the probe's."""

    words: tuple[str, ...]
    heads: list[int]  # counted from 0; the root is its own head
    condition: str
