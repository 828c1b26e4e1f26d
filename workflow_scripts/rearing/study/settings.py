"""A study's settings at one scale: its study.yaml, with what the config changes."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, NonNegativeInt, PositiveInt, field_validator, model_validator

from rearing.edits.settings import Treebank
from rearing.errors import suggest
from rearing.io.files import digest
from rearing.io.tables import column_key
from rearing.probe.settings import Probing
from rearing.settings import Encoding, Name, Settings, registered
from rearing.study.texts import Surface

Analysis = Literal["published", "robust"]
ANALYSES: tuple[Analysis, ...] = ("published", "robust")
ON_TARGETS, ELSEWHERE, BEYOND = "loss on targets", "loss elsewhere", "loss beyond the rest"
# The measures of a sentence beside plain bits: in nats a token, and over the regions that have certain roles.
BY_TOKEN, BY_ROLE = ("slor", "logprob"), ("postgap", "local", "first_word", "to_end", "clause", "global")
MEASURES = ("bits", "accuracy", *BY_TOKEN, *BY_ROLE)
UNITS = {"bits": "bits", "accuracy": "points", **dict.fromkeys(BY_TOKEN, "nats a token")}


class Choice(Settings):
    """Another reasonable way to measure a contrast. Each key replaces the contrast's own."""

    regions: list[str] | None = None
    where: dict[str, str | list[str]] | None = None
    formula: str | None = None


def _one_or_several(given: Any) -> Any:
    return [given] if isinstance(given, str) else given


Several = Annotated[list[str], BeforeValidator(_one_or_several)]


class Contrast(Settings):
    label: str = ""
    suite: str  # a name, or a pattern such as wilcox_*
    # For each factor, two levels: the baseline, then the one whose effect is wanted.
    interaction: dict[str, tuple[str, str]] = {}
    # The acceptable condition, then the other.
    pair: tuple[str, str] | None = None
    formula: str | None = None
    predictions: bool = False
    regions: list[str] = []
    where: dict[str, str | list[str]] = {}
    measure: Annotated[str, registered(MEASURES)] = "bits"
    by: Several = []  # factors, each of whose levels gets a test of its own
    targets: dict[Name, Several] = {}  # for each arm, the levels of `by` that its edit is aimed at
    learned_above: float | None = None  # A target on which the unedited model beats this is tested after its edit too.
    preference: bool = True  # false for a measure that a model need not have above 0, such as a passive drop
    choices: dict[str, Choice] = {}  # A verdict must hold under each.

    @model_validator(mode="after")
    def _one_kind(self) -> Self:
        self.exactly_one("interaction", "pair", "formula", "predictions")
        if self.targets and (len(self.by) != 1 or self.choices):
            raise ValueError("`targets` need one factor under `by`, and take no `choices`")
        if self.learned_above is not None and not self.targets:
            raise ValueError("`learned_above` goes with `targets`")
        for variant in self.variants.values():
            # SLOR divides by the tokens of the regions that are named.
            if variant.regions and (variant.predictions or (variant.formula and variant.measure not in BY_TOKEN)):
                raise ValueError("a formula names its own regions")
            if variant.measure in BY_ROLE and (variant.regions or not variant.factors):
                raise ValueError(f"the measure {variant.measure} has its own regions, for a `pair` or an `interaction`")
            if variant.measure == "accuracy" and not variant.factors:
                raise ValueError("the measure accuracy is for a `pair` or an `interaction`. A formula is one already")
            if bool(variant.formula) != bool(self.formula):
                raise ValueError("a choice can have a `formula` only where its contrast has one")
        return self

    @property
    def variants(self) -> dict[str, Self]:
        """By the name of the choice. The contrast as it stands has none."""
        changed = {name: self.but(**choice.model_dump(exclude_none=True)) for name, choice in self.choices.items()}
        return {"": self} | changed

    @property
    def unit(self) -> str:
        return self.measure if self.factors else "accuracy"

    @property
    def factors(self) -> dict[str, tuple[str, str]]:
        return {"condition": self.pair} if self.pair else {column_key(k): v for k, v in self.interaction.items()}

    @property
    def definition(self) -> str:
        """The same for two studies that measure the same thing."""
        only_judged = {"label", "choices", "learned_above", "targets", "preference"}
        return digest(self.model_dump(exclude_defaults=True, exclude=only_judged))

    @property
    def has_several_suites(self) -> bool:
        return any(mark in self.suite for mark in "*?[")

    @property
    def groups(self) -> list[str]:
        return self.by or ["suite"] * self.has_several_suites

    def further_tests(self, levels: list[str]) -> list[str]:
        """Each follows the contrast's name."""
        if not self.targets:
            return levels if self.groups else []
        return [ON_TARGETS, ELSEWHERE, BEYOND, f"over {self.by[0]}", *["left on *"] * (self.learned_above is not None)]

    @property
    def narrowed_to(self) -> dict[str, tuple[str, ...]]:
        return {factor: tuple(_one_or_several(levels)) for factor, levels in self.where.items()}


class ReleasedRole(Settings):
    label: str
    where: dict[str, str] = {}  # its rows
    words: PositiveInt | None = None


class Released(Settings):
    """A paper's own results: a table with one contrast's mean for each run and level. Texts are templates of a row."""

    path: Path | None = None
    source: str | None = None
    sheet: str | None = None
    encoding: Encoding | None = None
    contrast: Name
    roles: dict[Name, ReleasedRole] = Field(min_length=1)
    arm: str
    unedited: str  # the `arm` of the runs with no edit
    seed: str
    level: str
    value: str  # a column

    @model_validator(mode="after")
    def _one_origin(self) -> Self:
        self.exactly_one("path", "source")
        return self


class HumanData(Settings):
    """With `suite`, a trial names its item and condition. Without, it gives its sentence."""

    path: Path | None = None
    source: str | None = None
    sheet: str | None = None
    encoding: Encoding | None = None
    read: str | None = None  # file.py:function, for data that are no trials
    stimuli: Name | None = None  # the set that people saw, if the study has several
    suite: Name | None = None
    measure: str = "rating"
    by_region: bool = False
    columns: dict[Literal["participant", "item", "condition", "region"], str] = {}  # the file's own names for them
    means: bool = False  # whether a row is already a mean over participants
    skip_first: NonNegativeInt = 0  # words of each text that are not analysed
    language: str | None = None  # for word frequencies; by default, that of the stimuli
    scale: tuple[float, float] | None = None  # the worst rating and the best; by default, as the responses show
    midpoint: float | None = None  # by default, the middle of the scale
    max_errors: PositiveInt | None = None  # by default, half of a participant's fillers, and 15 at the most

    @model_validator(mode="after")
    def _one_origin_and_two_ends(self) -> Self:
        self.exactly_one("path", "source")
        if self.scale and self.scale[0] == self.scale[1]:
            raise ValueError("scale: give the worst rating and the best, as in [1, 7]")
        return self


class Competence(Settings):
    """A report of what the study's models know. Each of the study's own contrasts is in it too."""

    suites: list[Name] = ["blimp", "zorro", "posh"]  # of minimal pairs, or with predictions of their own
    contrasts: dict[Name, Contrast] = {}  # for the report alone
    also_score: list[Name] = []  # suites whose scores are only kept, for later questions
    beside: list[Name] | None = None  # models to compare with; by default, a 5-gram on the same text, and gpt2
    sample: PositiveInt = 100  # items of each paradigm, on which those models and snapshots are scored

    @model_validator(mode="after")
    def _only_accuracies(self) -> Self:
        for name, contrast in self.contrasts.items():
            if contrast.targets or contrast.choices or contrast.predictions or contrast.measure != "bits":
                raise ValueError(f"contrasts.{name}: here it takes no `targets`, `choices`, `predictions` or `measure`")
        return self

    @property
    def measured(self) -> list[str]:
        """The names, or patterns, of the suites that the report reads."""
        return [*self.suites, *(contrast.suite for contrast in self.contrasts.values())]


class PublishedMatrix(Settings):
    measure: Annotated[str, registered(UNITS)]
    runs: PositiveInt
    changes: list[list[tuple[float, float]]]  # for each edit and column: the change, and half of its 95% interval


class Matrix(Settings):
    """Edits by contrasts, for one figure. Each entry of `ours` and of `published` is a panel with that title."""

    edits: list[Name] = Field(min_length=1)
    columns: list[str] = Field(min_length=1)
    ours: dict[str, list[str]] = Field(min_length=1)  # a test for each column
    published: dict[str, PublishedMatrix] = {}

    @model_validator(mode="after")
    def _fills_each_cell(self) -> Self:
        for title in (title for title, tests in self.ours.items() if len(tests) != len(self.columns)):
            raise ValueError(f"ours: {title} needs a test for each of the {len(self.columns)} `columns`")
        for title, theirs in self.published.items():
            if list(map(len, theirs.changes)) != [len(self.columns)] * len(self.edits):
                raise ValueError(f"published: {title} needs a row for each edit, with a change for each column")
        return self


def _switch(given: Any) -> Any:
    return ({} if given else None) if isinstance(given, bool) else given


class Figure(Settings):
    """One that would have nothing to show is not drawn."""

    caption: str
    needs_snapshots: bool = False
    needs_arms: list[str] = []  # names or shell patterns, of which one is enough


def _caption_alone(given: Any) -> Any:
    return {"caption": given} if isinstance(given, str) else given


class Paper(Settings):
    """These go before the studies' own."""

    title: str = ""
    authors: Several = []


class Study(Settings):
    label: str = ""
    title: str = ""  # of a paper that has this study alone
    authors: Several = []
    order: int = 100  # in the paper
    by_default: bool = True
    folder: Path | None = None

    # Models
    roles: list[str] = []
    models: dict[Name, Name] = {}  # by role
    also: list[Name] = []
    arms: list[Name] = []
    arms_of: list[str] = []  # roles; by default, each whose model is trained here
    ngram_only: list[Name] = []
    audit_only: list[Name] = []
    second_rate: list[Name] = []
    aligned: bool = False  # whether a sentence that an arm removes is replaced in place, from a reserve
    design: Name | None = None  # which the networks among `arms_of` follow, in place of `arms`

    # What is measured
    suites: dict[Name, Path] = {}
    stimulus_sets: dict[Name, list[Name]] = {}  # The first that is used decides the claims.
    stimuli: list[Name] = []
    benchmarks: list[Name] = []  # those of the scale's that it reads
    contrasts: dict[Name, Contrast] = {}
    stimulus_contrasts: dict[Name, Contrast] = {}  # those of `contrasts` that name no suite, for its analysis.py
    human: HumanData | None = None
    released: Released | None = None
    matrix: Matrix | None = None
    examples: list[str] = []  # sentences on which the paper shows its edits; by default, its own stimuli
    audit_treebank: Treebank | None = None  # for its edits' detectors
    count_voices: str | None = None  # in the corpus of this role's model
    probe: Probing | None = None
    competence: Annotated[Competence | None, BeforeValidator(_switch)] = None
    surface: list[Surface] = []  # set by the workflow, from the claims
    brief_scores: bool = False  # whether its models are scored as a design's runs are, for a small archive

    # What its analysis.py and figures.py give
    analyses: list[Analysis] = ["robust"]
    tests: list[str] = []
    tables: list[Name] = []
    figures: dict[Name, Annotated[Figure, BeforeValidator(_caption_alone)]] = {}

    @model_validator(mode="before")
    @classmethod
    def _contrasts_of_the_stimuli(cls, given: Any) -> Any:
        if not (isinstance(given, dict) and given.get("stimulus_sets") and isinstance(given.get("contrasts"), dict)):
            return given
        named = dict(given["contrasts"])
        unnamed = [name for name, one in named.items() if isinstance(one, dict) and "suite" not in one]
        moved = {name: named.pop(name) | {"suite": "*"} for name in unnamed}
        return given | {"contrasts": named, "stimulus_contrasts": moved | given.get("stimulus_contrasts", {})}

    @field_validator("models", mode="before")
    @classmethod
    def _each_its_own_role(cls, given: Any) -> Any:
        return {str(name): name for name in given} if isinstance(given, list) else given

    @model_validator(mode="after")
    def _known_names(self) -> Self:
        for role in self.models.keys() - set(self.roles or self.models):
            raise ValueError(f"models: unknown role {role!r}. {suggest(role, self.roles)}")
        for name in set(self.stimuli) - self.stimulus_sets.keys():
            raise ValueError(f"stimuli: {name!r} is not valid. {suggest(name, self.stimulus_sets)}")
        targeted = [name for name, contrast in self.contrasts.items() if contrast.targets]
        if self.released and self.released.contrast not in targeted:
            raise ValueError(f"released: its contrast must have `targets`. {suggest(self.released.contrast, targeted)}")
        for name in self.contrasts.keys() & (self.competence.contrasts if self.competence else ()):
            raise ValueError(f"competence.contrasts.{name}: the study has a contrast of that name. Rename one.")
        for name in (name for name, contrast in self.contrasts.items() if contrast.measure in BY_ROLE):
            raise ValueError(f"contrasts.{name}: that measure is for a study's own code. Name the `regions` instead.")
        for name, contrast in self.stimulus_contrasts.items():
            if contrast.label or contrast.targets or contrast.choices or not contrast.factors:
                raise ValueError(f"contrasts.{name}: only a plain `pair` or `interaction` may lack a `suite`")
        for test in (test for tests in (self.matrix.ours.values() if self.matrix else ()) for test in tests):
            if (name := test.partition(" ")[0]) not in self.contrasts:
                raise ValueError(f"matrix: there is no contrast {name!r}. {suggest(name, self.contrasts)}")
        if self.second_rate and (self.design or self.aligned):
            raise ValueError("second_rate: it goes with neither `design` nor `aligned`")
        for edit in set(self.second_rate) - set(self.arms):
            raise ValueError(f"second_rate: there is no trained arm {edit!r}. {suggest(edit, self.arms)}")
        return self

    @property
    def models_by_role(self) -> dict[str, str]:
        return self.models | {name: name for name in self.also if name not in self.models.values()}

    @property
    def suites_by_stimuli(self) -> dict[str, list[str]]:
        return {name: suites for name, suites in self.stimulus_sets.items() if name in (self.stimuli or [name])}

    @property
    def human_data(self) -> HumanData | None:
        return self.human if self.human and self.human.stimuli in (None, *self.suites_by_stimuli) else None

    @property
    def is_declared(self) -> bool:
        """Whether it has an analysis that needs no code: contrasts, or people's responses alone."""
        return bool(self.contrasts or (self.human and not self.human.read and not self.file("analysis.py")))

    @property
    def suite_names(self) -> list[str]:
        names = [suite for suites in self.suites_by_stimuli.values() for suite in suites]
        names += [contrast.suite for contrast in self.contrasts.values()]
        return list(dict.fromkeys(names + ([self.human.suite] if self.human and self.human.suite else [])))

    @property
    def scores_models(self) -> bool:
        return bool(self.suite_names or self.competence)

    @property
    def edits(self) -> list[str]:
        return [*self.arms, *self.ngram_only, *self.audit_only]

    def file(self, name: str) -> Path | None:
        """One of the folder's, such as claims.yaml, if it is there."""
        return self.folder / name if self.folder and (self.folder / name).is_file() else None
