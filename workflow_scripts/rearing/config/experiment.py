"""config.yaml as a whole."""

from pathlib import Path
from typing import Any

from pydantic import PositiveFloat, PositiveInt, field_validator

from rearing.config.base import Name, Settings
from rearing.config.corpora import Corpus, Detector, Edit
from rearing.config.models import Architecture, Model, Recipe, Tokenizer
from rearing.config.studies import Replications, Study


class Scale(Settings):
    label: str = ""
    studies: Replications = Replications()
    benchmarks: list[Name] = []
    items: PositiveInt | None = None


class Compute(Settings):
    """How jobs use the machine. No change here reruns anything."""

    allow_cpu: bool = False
    compile: bool = False
    checkpoint_minutes: PositiveFloat = 10


class Config(Settings):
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
    edits: dict[Name, Edit] = {}
    tokenizers: dict[Name, Tokenizer] = {}
    architectures: dict[Name, Architecture] = {}
    recipes: dict[Name, Recipe] = {}
    models: dict[Name, Model] = {}
    suites: dict[Name, Path] = {}
    studies: dict[Name, Study] = {}

    @field_validator("run", "leave_out", mode="before")
    @classmethod
    def _names_with_commas(cls, given: Any) -> Any:
        """So that `--config run=aann,passives` works."""
        return [name.strip() for name in given.split(",")] if isinstance(given, str) else given
