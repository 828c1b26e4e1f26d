"""The config as a whole, with the studies of one scale."""

from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, PositiveFloat, PositiveInt, field_validator

from rearing.corpus.settings import Corpus
from rearing.edits.doses import with_doses
from rearing.edits.settings import Detector, Edit
from rearing.models.settings import Architecture, Recipe, Tokenizer
from rearing.scoring.settings import Model
from rearing.settings import Name, Settings
from rearing.study.settings import Study


class Scale(Settings):
    label: str = ""
    benchmarks: list[Name] = []
    items: PositiveInt | None = None


class Compute(Settings):
    """How jobs use the machine. No change here reruns anything."""

    allow_cpu: bool = False
    compile: bool = False
    checkpoint_minutes: PositiveFloat = 10
    max_minutes: PositiveInt | None = None  # of a cluster's job, where that is less than its partition allows


class Config(Settings):
    version: Literal[2] = 2
    scale: Name
    run: list[Name] = []
    leave_out: list[Name] = []
    rehearse: bool = False
    recipe: Name | None = None
    parser: str = "en_core_web_sm"
    archive: Path = Path("results/archive")
    bundle: Path | None = None
    compute: Compute = Compute()

    scales: dict[Name, Scale]
    corpora: dict[Name, Corpus] = {}
    detectors: dict[Name, Detector] = {}
    edits: Annotated[dict[Name, Edit], BeforeValidator(with_doses)] = {}
    tokenizers: dict[Name, Tokenizer] = {}
    architectures: dict[Name, Architecture] = {}
    recipes: dict[Name, Recipe] = {}
    models: dict[Name, Model] = {}
    suites: dict[Name, Path] = {}
    studies: dict[Name, Study] = {}  # each that has models at this scale

    @field_validator("run", "leave_out", mode="before")
    @classmethod
    def _names_with_commas(cls, given: Any) -> Any:
        """So that `--config run=aann,passives` works."""
        return [name.strip() for name in given.split(",")] if isinstance(given, str) else given
