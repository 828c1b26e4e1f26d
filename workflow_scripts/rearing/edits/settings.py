"""Detectors, and edits as lists of actions."""

from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, NonNegativeInt, SerializeAsAny, model_validator

from rearing.edits.actions import read_action
from rearing.edits.plan import Action
from rearing.settings import Name, Settings


class TokenSlot(Settings):
    slot: Name | None = None
    match: list[dict[str, Any]] = Field(min_length=1)


class Detector(Settings):
    tokens: list[TokenSlot] = []
    dependency: list[dict[str, Any]] = []
    union: list[Name] = []
    difference: list[Name] = []
    where: dict[str, list[str]] = {}
    search: str | None = None

    @model_validator(mode="after")
    def _one_definition(self) -> Self:
        self.exactly_one("tokens", "dependency", "union", "difference")
        return self


class Edit(Settings):
    label: str = ""
    actions: list[Annotated[SerializeAsAny[Action], BeforeValidator(read_action)]] = Field(min_length=1)
    seed: NonNegativeInt = 0

    @property
    def detectors(self) -> list[str]:
        return [detector for action in self.actions for detector in action.detectors]
