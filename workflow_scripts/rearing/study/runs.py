"""A run is one set of weights or scores: a model, with its edit, seed and snapshot."""

from collections.abc import Iterator, Sequence

from rearing.models.settings import NeuralModel, NgramModel
from rearing.scoring.settings import ImportedModel, Model
from rearing.settings import Settings
from rearing.study.design import Design


class Run(Settings):
    model: str
    edit: str | None = None
    seed: int | None = None
    snapshot: int | None = None  # tokens seen, or for a hub revision the words that the config gives
    revision: str | None = None
    second_rate: bool = False
    trial: int | None = None  # which of the learning rates that are tried
    imported: bool = False
    aligned: str | None = None  # the design, or the study's arms, whose reserve it shares
    levels: tuple[int, ...] = ()  # of those factors
    number: int | None = None  # in a design
    pilot: str | None = None  # the design that it is an unedited trial for

    @property
    def id(self) -> str:
        parts = (
            self.model,
            self.edit,
            self.aligned,
            self.pilot and f"{self.pilot}.pilot",
            self.second_rate and "second_rate",
            self.trial is not None and f"trial{self.trial}",
            f"run{self.number}" if self.number else self.seed is not None and f"seed{self.seed}",
            self.snapshot and f"at{self.snapshot}",
        )
        return ".".join(str(part) for part in parts if part)

    @property
    def final(self) -> "Run":
        return self.but(snapshot=None, revision=None)

    @property
    def design(self) -> str | None:
        """That of which it is a run, or a pilot."""
        return self.aligned if self.number else self.pilot

    @property
    def kind(self) -> "Run":
        """What the runs that are analysed together have in common."""
        return self.but(seed=None, **({"number": 1, "levels": ()} if self.number else {}))

    @property
    def scores(self) -> str:
        """Under measurements/. What is not the project's own lies apart, and stays out of the archive."""
        return f"outside/scores/{self.id}" if self.imported else f"scores/{self.id}"


def runs_of(name: str, model: Model, edit: str | None = None, *, second_rate: bool = False) -> Iterator[Run]:
    if isinstance(model, NeuralModel):
        for seed in model.seeds:
            run = Run(model=name, edit=edit, seed=seed, second_rate=second_rate)
            yield run
            if not edit and not second_rate:
                yield from (run.model_copy(update={"snapshot": tokens}) for tokens in model.snapshots)
    elif isinstance(model, NgramModel):
        yield Run(model=name, edit=edit)
    elif isinstance(model, ImportedModel):
        seeds = sorted({file.seed for file in model.imported})
        yield from (Run(model=name, seed=seed if len(seeds) > 1 else None, imported=True) for seed in seeds)
    else:
        yield Run(model=name)
        yield from (Run(model=name, snapshot=words, revision=revision) for revision, words in model.revisions.items())


def design_runs(name: str, design_name: str, design: Design, snapshots: Sequence[int] = ()) -> Iterator[Run]:
    for number in design.numbers:
        seed, levels = design.first_seed + number - 1, tuple(design.rows[number - 1])
        run = Run(model=name, seed=seed, aligned=design_name, levels=levels, number=number)
        yield from (run.but(snapshot=tokens) for tokens in (None, *snapshots))
