"""Tokenizers, architectures, recipes, and the models that are trained here."""

from typing import Annotated, Literal, Self

from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt, model_validator

from rearing.models.families import FAMILIES
from rearing.settings import Name, OlderRunsHad, Settings, registered

# Raise this when a change to the trainer changes the weights that it gives. It retrains each model.
RECIPE_VERSION = 1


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
    family: Annotated[str, registered(FAMILIES)]
    layers: PositiveInt
    width: PositiveInt
    heads: PositiveInt = 1
    context: int = Field(ge=2)
    key_value_heads: Annotated[PositiveInt | None, OlderRunsHad(None)] = None  # by default, as many as `heads`

    @model_validator(mode="after")
    def _heads_divide_width(self) -> Self:
        if self.width % self.heads:
            raise ValueError("`width` must be a multiple of `heads`")
        if FAMILIES[self.family].is_rotary and self.width % (2 * self.heads):
            raise ValueError("rotary positions need an even width for each head")
        if self.key_value_heads and (not FAMILIES[self.family].is_rotary or self.heads % self.key_value_heads):
            raise ValueError("`key_value_heads` goes with the family qwen3, and must divide `heads`")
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
    output_sample: Annotated[float, Field(gt=0, le=1), OlderRunsHad(1)] = (
        1  # of the tokens that are no target in a batch
    )

    def optimised_like(self, other: "Recipe") -> "Recipe":
        """This recipe's batches, length and evaluation, with another's way of optimising."""
        kept = ("batch", "micro_batch", "epochs", "evaluate_every", "evaluate_tokens", "patience")
        return other.model_copy(update={key: getattr(self, key) for key in kept})


class CorpusModel(Settings):
    label: str = ""
    corpus: Name
    tokenizer: Name
    edit: Name | None = None


class NeuralModel(CorpusModel):
    tokenizer: Name = ""
    architecture: Name = ""
    recipe: Name
    seeds: list[NonNegativeInt] = Field([1], min_length=1)
    snapshots: list[PositiveInt] = []
    learning_rates: list[PositiveFloat] = []
    start_from: Name | None = None  # a model to continue, which also gives the tokenizer and the architecture
    start_at: PositiveInt | None = None  # its snapshot after so many tokens
    context: int | None = Field(None, ge=2)  # in training, if it starts from a pretrained model

    @model_validator(mode="after")
    def _from_scratch_or_continued(self) -> Self:
        if not self.start_from and not (self.tokenizer and self.architecture):
            raise ValueError(f"it needs {'an `architecture`' if self.tokenizer else 'a `tokenizer`'}, or `start_from`")
        if not self.start_from and (self.start_at or self.context):
            raise ValueError("`start_at` and `context` go with `start_from`")
        return self


class NgramModel(CorpusModel):
    order: int = Field(ge=1, le=5)
