"""A study's slice of the config, and the names of what it writes. The Snakefile reads this, so it stays light."""

from typing import Any, NamedTuple

from rearing.config.base import Settings
from rearing.workflow.runs import Run

ISLAND_EXPERIMENTS = (
    *("flexibility", "intervening", "double_gap", "wh_island"),
    *("adjunct_island", "complex_np_island", "subject_island"),
)


class Outputs(NamedTuple):
    tables: tuple[str, ...]
    figures: tuple[str, ...]  # each has its caption in resources/captions


OUTPUTS = {
    "overview": Outputs(("corpora", "models", "training", "benchmarks"), ("training",)),
    "filler_gap": Outputs(
        ("fits", "effects", "verdicts", "means", "learning"), ("local", "global", "double_gaps", "robust", "learning")
    ),
    "islands": Outputs(("fits", "effects", "verdicts", "means"), ISLAND_EXPERIMENTS),
    "passives": Outputs(
        ("verbs", "classes", "fits", "effects", "frequency", "ratings"),
        ("classes", "people", "correlations", "frequency"),
    ),
    "aann": Outputs(("arms", "effects", "edits"), ("orders", "ablations", "variability", "foils")),
    "hierarchy": Outputs(
        ("probes", "conditions", "verbs", "layers", "effects", "trees"), ("uuas", "distances", "layers", "trees")
    ),
    "own": Outputs(("effects", "fits", "means", "accuracy", "learning", "human"), ("contrasts", "regions", "learning")),
}


class Member(Settings):
    role: str
    label: str
    run: Run
    corpus: str | None = None  # its label
    stands_for: int | None = None  # in a rehearsal, the words of the real corpus


class Brief(Settings):
    name: str
    kind: str  # a key of OUTPUTS
    scale: str
    settings: dict[str, Any] = {}
    members: list[Member] = []
    suites: list[str] = []
    # Under measurements/, by purpose and then by name.
    files: dict[str, dict[str, str]] = {}
    labels: dict[str, str] = {}  # of edits

    @property
    def outputs(self) -> Outputs:
        """A figure that would have nothing to show is not drawn."""
        runs = [member.run for member in self.members]
        shown = {
            "learning": any(run.snapshot for run in runs),
            "variability": any(str(run.edit).startswith(("low_", "high_")) for run in runs),
            "training": bool(self.files.get("curves")),
        }
        tables, figures = OUTPUTS[self.kind]
        return Outputs(tables, tuple(name for name in figures if shown.get(name, True)))

    @property
    def inputs(self) -> list[str]:
        scores = [member.run.scores for member in self.members] if self.suites or self.kind == "overview" else []
        return list(dict.fromkeys([*scores, *(path for paths in self.files.values() for path in paths.values())]))
