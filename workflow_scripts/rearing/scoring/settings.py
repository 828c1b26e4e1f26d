"""The four kinds of model that can be scored, with the settings of imported scores."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Discriminator, Field, NonNegativeInt, PositiveInt, Tag, model_validator

from rearing.models.settings import NeuralModel, NgramModel
from rearing.settings import Name, Settings
from rearing.sources.settings import PretrainedModel

NEEDED = {"tokens": ["sentences"], "sentences": ["columns"], "regions": ["suite"], "groups": ["suite", "columns", "by"]}


class ScoreFile(Settings):
    """Someone else's scores."""

    path: Path | None = None
    source: str | None = None
    layout: Literal["tokens", "sentences", "regions", "groups"]
    unit: Literal["bits", "nats", "log2", "ln", "log10"]
    seed: NonNegativeInt = 0
    # layout: tokens
    sentences: str | None = None
    lines: list[tuple[PositiveInt, PositiveInt]] = []
    end_token: str | None = None
    unknown_token: str | None = None
    space_marker: str = ""
    # layout: sentences
    columns: dict[str, str] = {}
    # layout: regions
    suite: Name | None = None
    where: dict[str, str] = {}
    condition: str = "{condition}"
    # layout: groups, with `suite` and `columns`
    by: str | None = None

    @model_validator(mode="after")
    def _complete(self) -> Self:
        self.exactly_one("path", "source")
        for needed in (key for key in NEEDED[self.layout] if not getattr(self, key)):
            raise ValueError(f"the layout `{self.layout}` needs `{needed}`")
        return self


class ImportedModel(Settings):
    label: str = ""
    imported: list[ScoreFile] = Field(min_length=1)
    bos: bool = False
    words: PositiveInt | None = None

    @property
    def origins(self) -> list[Path | str]:
        """The user's files as paths, and the names of sources as text."""
        found: list[Path | str | None] = []
        for file in self.imported:
            found += [
                file.path or file.source,
                Path(file.sentences) if file.sentences and file.path else file.sentences,
            ]
        return list(filter(None, found))


def _kind(given: Any) -> str:
    if not isinstance(given, dict):
        return f"<{type(given).__name__}>" if isinstance(given, Settings) else "<PretrainedModel>"
    kinds: list[type[Settings]] = [PretrainedModel, NeuralModel, NgramModel, ImportedModel]
    # The kind that knows the most keys, so that one misspelt key is reported as that.
    return f"<{max(kinds, key=lambda kind: len(given.keys() & kind.model_fields.keys())).__name__}>"


Model = Annotated[
    Annotated[PretrainedModel, Tag("<PretrainedModel>")]
    | Annotated[NeuralModel, Tag("<NeuralModel>")]
    | Annotated[NgramModel, Tag("<NgramModel>")]
    | Annotated[ImportedModel, Tag("<ImportedModel>")],
    Discriminator(_kind),
]
