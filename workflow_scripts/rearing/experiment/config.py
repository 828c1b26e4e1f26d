"""The config as a whole, with the studies of one scale."""

import re
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, NonNegativeInt, PositiveFloat, PositiveInt, field_validator

from rearing.corpus.settings import Corpus
from rearing.edits.doses import with_doses
from rearing.edits.settings import Detector, Edit
from rearing.models.settings import Architecture, Recipe, Tokenizer
from rearing.scoring.settings import Model
from rearing.settings import Name, Settings
from rearing.study.design import Design
from rearing.study.settings import Paper, Study


class Scale(Settings):
    label: str = ""
    benchmarks: list[Name] = []
    items: PositiveInt | None = None
    also_run: list[Name] = []  # studies that run by default here alone
    caveat: str = ""  # for each verdict on a model that is trained here
    compared_with: Name | None = None  # a scale against whose cost `plan` sets this one's


class Compute(Settings):
    """Says how jobs use the machine. No change here reruns anything."""

    allow_cpu: bool = False
    compile: bool | None = None
    checkpoint_minutes: PositiveFloat = 10
    runs_per_job: PositiveInt | None = None  # by default, as many as suit the CPU or the GPU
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
    reuse: bool = True
    drop_runs: bool = False  # whether `archive` may lose runs or scores that it holds
    design_runs: list[NonNegativeInt] | None = None  # the only ones that may be trained now
    effect: PositiveFloat | None = None  # for which `plan` gives the runs needed
    compute: Compute = Compute()
    paper: Paper = Paper()

    scales: dict[Name, Scale]
    corpora: dict[Name, Corpus] = {}
    detectors: dict[Name, Detector] = {}
    edits: Annotated[dict[Name, Edit], BeforeValidator(with_doses)] = {}
    tokenizers: dict[Name, Tokenizer] = {}
    architectures: dict[Name, Architecture] = {}
    recipes: dict[Name, Recipe] = {}
    models: dict[Name, Model] = {}
    designs: dict[Name, Design] = {}
    suites: dict[Name, Path] = {}
    studies: dict[Name, Study] = {}  # each that has models at this scale

    @field_validator("run", "leave_out", mode="before")
    @classmethod
    def _names_with_commas(cls, given: Any) -> Any:
        """Split a text at its commas, so that `--config run=aann,passives` works."""
        return [name.strip() for name in given.split(",")] if isinstance(given, str) else given

    @field_validator("design_runs", mode="before")
    @classmethod
    def _ranges(cls, given: Any) -> Any:
        """Read `8` as the first eight runs, and `9-16,20` as those that it names."""
        if given is None or isinstance(given, list):
            return given
        if not re.fullmatch(r"\d{1,4}(-\d{1,4})?(,\d{1,4}(-\d{1,4})?)*", text := str(given).replace(" ", "")):
            raise ValueError("give a number, such as 8 for the first eight runs, or ranges such as 9-16,20")
        ranges = [list(map(int, part.split("-"))) for part in (f"1-{text}" if text.isdigit() else text).split(",")]
        if not text.isdigit() and any(ends[0] > ends[-1] for ends in ranges):
            raise ValueError("a range goes from the lower number to the higher, as in 9-16")
        return [number for ends in ranges for number in range(ends[0], ends[-1] + 1)]
