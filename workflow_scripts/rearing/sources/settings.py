"""A model that someone else trained."""

from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import PositiveInt, model_validator

from rearing.settings import OlderRunsHad, Settings


class PretrainedModel(Settings):
    label: str = ""
    hub: str | None = None
    folder: Path | None = None
    revision: str | None = None
    revisions: dict[str, PositiveInt] = {}
    words: PositiveInt | None = None
    trained_with_bos: bool | None = None
    trust_remote_code: bool = False
    allow_pickle: bool = False
    pll: Annotated[Literal["within_word", "original"] | None, OlderRunsHad(None)] = (
        None  # for a masked model; by default, the first
    )

    @model_validator(mode="after")
    def _one_origin(self) -> Self:
        self.exactly_one("hub", "folder")
        if self.folder and (self.revision or self.revisions):
            raise ValueError("revisions go with `hub`")
        return self
