"""What the doctor is asked to try, and what it reports. `plan` reads this too, so it imports no torch."""

from collections.abc import Iterator
from pathlib import Path

from pydantic import BaseModel, ValidationError

from rearing.models.settings import Architecture, Recipe
from rearing.settings import Settings


class Trial(Settings):
    architecture: Architecture
    recipe: Recipe
    recipe_name: str
    vocabulary: int

    def is_as_fast_as(self, other: "Trial") -> bool:
        mine, theirs = ((one.architecture, one.vocabulary, one.recipe.optimizer) for one in (self, other))
        return mine == theirs


class Failure(BaseModel):
    check: str  # device, disk, memory, training, resuming or scoring
    architecture: str | None = None
    message: str  # what went wrong, and what to do


class Findings(BaseModel):
    """Of one architecture. What a failed check did not reach stays None."""

    tried: Trial
    precision: str | None = None
    step: str | None = None  # eager, compiled, replayed as a CUDA graph, or both
    attention: str | None = None
    largest_micro_batch: int | None = None
    loss_before: float | None = None
    loss_after: float | None = None
    resumed_off_by: float | None = None  # as a share of how far the weights moved
    scorer_off_by_bits: float | None = None


class Report(BaseModel):
    device: str  # cpu or cuda
    device_name: str
    driver: str | None
    precision: str
    compiled: bool
    cut_down: bool
    free_disk_gb: float
    versions: dict[str, str]
    tokens_per_second: dict[str, float] = {}
    architectures: dict[str, Findings] = {}
    failures: list[Failure] = []

    def machine_lines(self) -> Iterator[str]:
        yield f"Device:     {self.device_name} ({self.device})"
        yield f"Driver:     {self.driver or 'none'}"
        yield f"Software:   {', '.join(f'{name} {version}' for name, version in self.versions.items())}"
        yield f"Precision:  {self.precision}{', with torch.compile' if self.compiled else ''}"
        yield f"Free disk:  {self.free_disk_gb:,.1f} GB"
        if self.cut_down:
            yield "On a CPU each network is cut down, so the rates below are not those of the real ones."

    def architecture_lines(self, name: str) -> Iterator[str]:
        found = self.architectures[name]
        shape, batch = found.tried.architecture, found.tried.recipe.batch
        size = f"{shape.layers} layers of {shape.width}, context {shape.context}, vocabulary {found.tried.vocabulary:,}"
        yield f"\n{name}{', cut down to' if self.cut_down else ':'} {size}"
        if found.largest_micro_batch:
            yield f"  Memory:     the largest micro-batch is {found.largest_micro_batch}, of a batch of {batch}"
        if found.loss_after is not None:
            yield f"  Training:   held-out loss from {found.loss_before:.2f} to {found.loss_after:.2f}"
            yield f"  Speed:      {self.tokens_per_second[name]:,.0f} tokens a second, in {found.precision}"
            yield f"  Step:       {found.step}"
            yield f"  Attention:  {found.attention}"
        if found.resumed_off_by is not None:
            yield f"  Resuming:   off an unbroken run by {found.resumed_off_by:.2%} of the weights' movement"
        if found.scorer_off_by_bits is not None:
            yield f"  Scoring:    off a plain pass by {found.scorer_off_by_bits:.5f} bits"


def measured_rates(path: Path) -> list[tuple[Trial, float, str]]:
    """What a report timed on a GPU, at what rate, and where. A CPU's networks are cut down, and say nothing."""
    try:
        report = Report.model_validate_json(path.read_bytes())
    except ValidationError:
        return []
    rates = report.tokens_per_second if report.device == "cuda" and not report.cut_down else {}
    return [
        (report.architectures[name].tried, rate, f"{report.device_name}, in {path}") for name, rate in rates.items()
    ]
