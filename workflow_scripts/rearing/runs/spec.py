"""A run as a value, and what a study asks of it."""

from dataclasses import asdict, dataclass, field
from functools import cached_property
from typing import Any, Literal

import numpy as np

from rearing.io.files import digest
from rearing.runs.text import TextFiles

END = 0  # the stage of a finished run. Each other stage is a snapshot, known by its count of tokens.
Record = dict[str, Any]
Arrays = dict[str, np.ndarray]


@dataclass(frozen=True)
class RunSpec:
    """All that determines a run, with each default written out, and with no name, label or path."""

    text: Record
    tokenizer: Record
    edits: Record  # digests of the edits that are on, and of those whose reserve it shares
    network: Record  # an architecture, or the order of an n-gram model
    versions: Record  # of the code behind it
    recipe: Record = field(default_factory=dict)
    seed: int | None = None
    start: Record | None = None  # the model that it continues
    rate: Record | None = None  # the trials that choose its learning rate, and which of them it takes

    @cached_property
    def key(self) -> str:
        return digest(whole_numbers(asdict(self)))

    @property
    def is_ngram(self) -> bool:
        return "order" in self.network


def whole_numbers(value: Any) -> Any:
    """Make 1.0 and 1 the same setting."""
    if isinstance(value, dict):
        return {key: whole_numbers(part) for key, part in value.items()}
    if isinstance(value, list | tuple):
        return list(map(whole_numbers, value))
    return int(value) if isinstance(value, float) and value.is_integer() else value


@dataclass(frozen=True)
class Scoring:
    suite: str
    file: str
    keys: tuple[str, ...]  # of the table to make, and then of others that would do as well
    detail: Literal["whole", "detailed", "plain"]
    is_read: bool  # by a study. A run without weights is trained again only for those.


@dataclass(frozen=True)
class Stage:
    name: str  # under measurements/scores/
    scorings: list[Scoring]
    is_scored: bool = True


@dataclass(frozen=True)
class Order:
    """A run, with where its inputs are in this folder and what is wanted of it."""

    spec: RunSpec
    text: TextFiles
    stages: dict[int, Stage]
    names: Record  # what its card calls its corpus and its edit
    weights: Literal["needed", "kept", "dropped"] = "kept"
    network: Record = field(default_factory=dict)  # the spec's, with the settings that change no key
    recipe: Record = field(default_factory=dict)
    start: str | None = None  # a model's folder, or a fetched one's receipt
    rates: str | None = None  # a file of the rates that were tried, best first

    @property
    def name(self) -> str:
        return self.stages[END].name


@dataclass(frozen=True, eq=False)
class Task:
    """A run as its trainer needs it."""

    name: str
    key: str
    text: TextFiles
    network: Record
    recipe: Record
    seed: int
    start: str | None = None

    @cached_property
    def kind(self) -> str:
        """Say what the runs of one stack must share."""
        return repr((self.text.tokens, self.text.token_budget, self.network, self.recipe))
