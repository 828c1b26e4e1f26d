"""Detectors, and edits as lists of actions."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, NonNegativeInt, SerializeAsAny, model_validator

from rearing.edits.actions import read_action
from rearing.edits.changing.change import Change
from rearing.edits.changing.plan import Action
from rearing.edits.doses import Dose
from rearing.edits.finding.word_lists import Words
from rearing.settings import Name, OlderRunsHad, Settings


class TokenSlot(Settings):
    slot: Name | None = None
    match: list[dict[str, Any]] = Field(min_length=1)


class Detector(Settings):
    tokens: list[TokenSlot] = []
    dependency: list[dict[str, Any]] = []
    union: list[Name] = []
    difference: list[Name] = []
    where: dict[str, Words] = {}
    without: dict[str, dict[str, Any]] = {}  # for a slot, what none of its dependents may be
    search: str | None = None
    trees: Annotated[str | None, OlderRunsHad(None)] = None  # a TGrep2 pattern for the same thing in a treebank

    @model_validator(mode="after")
    def _one_definition(self) -> Self:
        if not self.search or self.has_a_pattern:
            self.exactly_one("tokens", "dependency", "union", "difference")
        return self

    @property
    def has_a_pattern(self) -> bool:
        """Without one, it is a wide filter, which matches all that its `search` finds."""
        return bool(self.tokens or self.dependency or self.union or self.difference)


class Treebank(Settings):
    """Trees in Penn brackets, against which the detectors that have `trees` are held."""

    label: str = ""
    path: Path | None = None  # a file or a folder
    source: str | None = None

    @model_validator(mode="after")
    def _one_origin(self) -> Self:
        self.exactly_one("path", "source")
        return self


class Edit(Settings):
    label: str = ""
    actions: list[Annotated[SerializeAsAny[Action], BeforeValidator(read_action)]] = Field(min_length=1)
    also: list[Literal["heldout", "suites"]] = []
    seed: NonNegativeInt = 0
    dose: Dose | None = None  # set on each edit that a list of doses gives

    @model_validator(mode="after")
    def _has_work(self) -> Self:
        if all(action.is_idle for action in self.actions):
            raise ValueError("it would change nothing")
        if "suites" in self.also and not any(isinstance(action, Change) for action in self.actions):
            raise ValueError("also: stimuli are never removed or added to, so `suites` needs rewrite, permute or call")
        for action in self.actions:
            if action.keep and action.keep.share is None and action.CARRIES_OVER and "heldout" in self.also:
                raise ValueError("also: of the ways to `keep` matches, only a `share` fits the held-out text")
            if action.keep and not action.detector and (action.keep.variability or action.keep.balanced_with):
                raise ValueError("keep: that needs a detector. Name one with `within`")
        return self

    @property
    def detectors(self) -> list[str]:
        return [detector for action in self.actions for detector in action.detectors]

    @property
    def files(self) -> list[Path]:
        return [file for action in self.actions for file in action.files]

    @property
    def unnamed(self) -> Self:
        """All that decides its result."""
        return self.but(label="", dose=None, also=sorted(set(self.also)))
