"""Tokenizers, architectures, recipes and the four kinds of model."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Discriminator, Field, NonNegativeInt, PositiveFloat, PositiveInt, Tag, model_validator

from rearing.config.base import Name, Settings


class Tokenizer(Settings):
    vocabulary: int | None = Field(None, gt=257)
    of_model: Name | None = None
    lowercase: bool = False
    start_token: Literal["sentence", "none"] = "sentence"

    @model_validator(mode="after")
    def _trained_or_taken(self) -> Self:
        self.exactly_one("vocabulary", "of_model")
        if self.of_model and self.lowercase:
            raise ValueError("another model's tokenizer cannot be made to lower-case")
        return self


class Architecture(Settings):
    family: Literal["gpt2", "opt", "lstm"]
    layers: PositiveInt
    width: PositiveInt
    heads: PositiveInt = 1
    context: int = Field(ge=2)

    @model_validator(mode="after")
    def _heads_divide_width(self) -> Self:
        if self.width % self.heads:
            raise ValueError("`width` must be a multiple of `heads`")
        return self


class Recipe(Settings):
    optimizer: Literal["adamw", "muon"]
    learning_rate: PositiveFloat
    matrix_rate_ratio: PositiveFloat = 1
    rate_width: PositiveInt | None = None
    positions: Literal["random", "sinusoidal"] = "random"
    schedule: Literal["linear", "cosine", "hold"]
    warmup_share: float = Field(0, ge=0, lt=1)
    warmup_steps: NonNegativeInt = 0
    betas: tuple[float, float] = (0.9, 0.999)
    weight_decay: float = Field(0, ge=0)
    dropout: float = Field(0, ge=0, lt=1)
    clip: PositiveFloat = 1
    batch: PositiveInt
    micro_batch: PositiveInt | None = None
    epochs: PositiveFloat
    evaluate_every: PositiveInt | None = None
    evaluate_tokens: PositiveInt = 32768
    patience: PositiveInt | None = None

    def optimised_like(self, other: "Recipe") -> "Recipe":
        """This recipe's batches, length and evaluation, with another's way of optimising."""
        kept = ("batch", "micro_batch", "epochs", "evaluate_every", "evaluate_tokens", "patience")
        return other.model_copy(update={key: getattr(self, key) for key in kept})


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

    @model_validator(mode="after")
    def _one_origin(self) -> Self:
        self.exactly_one("hub", "folder")
        if self.folder and (self.revision or self.revisions):
            raise ValueError("revisions go with `hub`")
        return self


class CorpusModel(Settings):
    label: str = ""
    corpus: Name
    tokenizer: Name
    edit: Name | None = None


class NeuralModel(CorpusModel):
    architecture: Name
    recipe: Name
    seeds: list[NonNegativeInt] = Field([1], min_length=1)
    snapshots: list[PositiveInt] = []
    learning_rates: list[PositiveFloat] = []


class NgramModel(CorpusModel):
    order: int = Field(ge=1, le=5)


class ScoreFile(Settings):
    """Someone else's scores."""

    path: Path | None = None
    source: str | None = None
    layout: Literal["tokens", "sentences", "regions"]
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

    @model_validator(mode="after")
    def _complete(self) -> Self:
        self.exactly_one("path", "source")
        needed = {"tokens": "sentences", "sentences": "columns", "regions": "suite"}[self.layout]
        if not getattr(self, needed):
            raise ValueError(f"the layout `{self.layout}` needs `{needed}`")
        return self


class ImportedModel(Settings):
    label: str = ""
    imported: list[ScoreFile] = Field(min_length=1)
    bos: bool = False
    words: PositiveInt | None = None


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
