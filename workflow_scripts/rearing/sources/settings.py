"""A model that someone else trained."""

from pathlib import Path
from typing import Literal, Self

from pydantic import PositiveInt, model_validator

from rearing.settings import Settings, later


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
    pll: Literal["within_word", "original"] | None = later(None)  # for a masked model; by default, the first

    @model_validator(mode="after")
    def _one_origin(self) -> Self:
        self.exactly_one("hub", "folder")
        if self.folder and (self.revision or self.revisions):
            raise ValueError("revisions go with `hub`")
        return self
