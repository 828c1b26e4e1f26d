"""The settings of the five replications at a scale, and studies of a researcher's own."""

from pathlib import Path
from typing import Annotated, ClassVar, Literal, Self

from pydantic import Field, NonNegativeInt, PositiveInt, model_validator

from rearing.config.base import Name, Settings
from rearing.errors import suggest

Stimuli = Literal["own", "authors"]


class Replication(Settings):
    """`models` gives the model that plays each role in the study's claims. Those in `also` are only reported."""

    ROLES: ClassVar[tuple[str, ...]] = ()
    SUITES: ClassVar[dict[str, tuple[str, ...]]] = {}

    models: dict[str, Name]
    also: list[Name] = []
    stimuli: list[Stimuli] = Field(["own"], min_length=1)

    @model_validator(mode="after")
    def _known_roles(self) -> Self:
        for role in self.models.keys() - set(self.ROLES):
            raise ValueError(f"models: unknown role {role!r}. {suggest(role, self.ROLES)}")
        return self

    @property
    def cast(self) -> dict[str, str]:
        return self.models | {name: name for name in self.also if name not in self.models.values()}

    @property
    def suite_names(self) -> list[str]:
        return [suite for stimuli in self.stimuli for suite in self.SUITES.get(stimuli, ())]


class FillerGap(Replication):
    ROLES = ("smaller", "larger", "concrete", "babble", "gpt2")
    SUITES: ClassVar = {
        "own": ("gap_distance", "double_gaps", "wh_islands", "adjunct_islands"),
        "authors": ("chang_gap_distance", "chang_double_gaps", "chang_wh_islands", "chang_adjunct_islands"),
    }


class Islands(Replication):
    ROLES = ("google", "gulordava", "released_ngram", "lstm", "ngram", "gpt2")
    SUITES: ClassVar = {
        "own": ("subject_gap", *FillerGap.SUITES["own"], "complex_np_islands", "subject_islands"),
        "authors": (
            *("wilcox_basic", "wilcox_embedding", "chang_double_gaps", "wilcox_wh_islands"),
            *("wilcox_adjunct_islands", "wilcox_complex_np_islands", "wilcox_subject_islands"),
        ),
    }


class TrialRatings(Settings):
    path: Path
    midpoint: float = 50
    max_errors: PositiveInt = 15


class Passives(Replication):
    ROLES = ("trained", "followup", "gpt2", "bigram", "trigram", "released_bigram", "released_trigram")
    SUITES: ClassVar = {"own": ("passives",), "authors": ("leong_passives",)}

    ratings: TrialRatings | None = None


class Aann(Replication):
    ROLES = ("trained", "ngram", "gpt2")
    SUITES: ClassVar = {"own": ("aann",), "authors": ("misra_aann", "misra_rated")}

    train: list[Name] = []
    ngram_only: list[Name] = []
    audit_only: list[Name] = []
    second_rate: list[Name] = []


class Treebank(Settings):
    label: str = "the treebank"
    sources: Annotated[list[str], Field(min_length=3, max_length=3)] = []
    paths: Annotated[list[Path], Field(min_length=3, max_length=3)] = []
    silver_of: Name | None = None
    sentences: PositiveInt | None = None

    @model_validator(mode="after")
    def _one_origin(self) -> Self:
        self.exactly_one("sources", "paths", "silver_of")
        return self


class Hierarchy(Replication):
    ROLES = ("encoder",)

    treebank: Treebank
    layers: list[NonNegativeInt]
    rank: PositiveInt = 128
    seeds: list[NonNegativeInt] = Field([1], min_length=1)
    sentences: int = Field(ge=5)

    @model_validator(mode="after")
    def _has_its_null_layer(self) -> Self:
        if 0 not in self.layers:
            raise ValueError("`layers` must hold 0, which is one of the null models")
        return self


class Replications(Settings):
    filler_gap: FillerGap | None = None
    islands: Islands | None = None
    passives: Passives | None = None
    aann: Aann | None = None
    hierarchy: Hierarchy | None = None


class Contrast(Settings):
    suite: Name
    # For each factor, two levels: the baseline, then the one whose effect is wanted.
    interaction: dict[str, tuple[str, str]] = {}
    # The acceptable condition, then the other.
    pair: tuple[str, str] | None = None
    formula: str | None = None
    predictions: bool = False
    regions: list[str] = []
    where: dict[str, str] = {}

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        self.exactly_one("interaction", "pair", "formula", "predictions")
        if self.regions and (self.formula or self.predictions):
            raise ValueError("a formula names its own regions")
        return self


class HumanData(Settings):
    path: Path
    suite: Name
    measure: str
    by_region: bool = False


class Study(Settings):
    label: str = ""
    models: list[Name] = Field(min_length=1)
    contrasts: dict[Name, Contrast] = Field(min_length=1)
    human: HumanData | None = None
    by_default: bool = True

    @property
    def cast(self) -> dict[str, str]:
        return {name: name for name in self.models}

    @property
    def suite_names(self) -> list[str]:
        named = [contrast.suite for contrast in self.contrasts.values()] + ([self.human.suite] if self.human else [])
        return list(dict.fromkeys(named))
