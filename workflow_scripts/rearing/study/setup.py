"""All that a study's analysis is told, and the names of what it writes. The Snakefile reads this, so it is light."""

from fnmatch import fnmatchcase
from pathlib import Path

from rearing.edits.doses import Dose
from rearing.settings import Settings
from rearing.stats.arrays import ALPHA_AT_A_LOOK
from rearing.study.captions import COMPETENCE_FIGURES, CONTRAST_FIGURES
from rearing.study.design import Design
from rearing.study.runs import Run
from rearing.study.settings import Paper, Study
from rearing.study.texts import EditFacts, Text

PILOT = "{}_pilot"  # the role of a design's unedited runs
DESIGN_TABLES = ("design", "runs", "aliases")
OVERVIEW = "overview"  # the corpora and models of all studies together
MOST_SUITES_DRAWN = 8  # in the figure of regions, whose one legend has the conditions of them all
CONTRAST_TABLES = ("effects", "fits", "means", "accuracy", "learning", "human")


class Member(Settings):
    role: str
    label: str
    run: Run
    corpus: str | None = None  # its label
    stands_for: int | None = None  # in a rehearsal, the words of the real corpus
    held_against: str = ""  # for an n-gram model that only checks claims, the role whose texts it reads


class Setup(Settings):
    name: str
    scale: str
    study: Study
    members: list[Member] = []
    suites: dict[str, str] = {}  # the study's name for each, and its name among the scores
    references: list[Member] = []  # the models that a competence report, or a claim, is held against
    competence_suites: dict[str, str] = {}  # as `suites`, for the report on a finished model
    samples: dict[str, str] = {}  # and for its snapshots and references
    # Under measurements/, by purpose and then by name.
    files: dict[str, dict[str, str]] = {}
    edit_labels: dict[str, str] = {}
    doses: dict[str, Dose] = {}  # by edit
    design: Design | None = None
    controls: list[str] = []  # the edits that only remove text at random
    texts: dict[str, Text] = {}  # by role, for the models that have edited ones
    edits: dict[str, EditFacts] = {}  # of those
    scored_suites: list[str] = []  # all that the edited runs are scored on
    lists_spillover: bool = False  # Of the studies that share a design, the first does.
    caveat: str = ""  # for each verdict on a model that is trained here

    def contrast_output(self, name: str) -> str:
        """What a table or figure of the contrasts is called, where the study's own code has one of that name."""
        taken = name not in ("effects", "choices") and name in (*self.study.tables, *self.study.figures)
        return f"contrast_{name}" if taken else name

    @property
    def tables(self) -> list[str]:
        of_contrasts = map(self.contrast_output, (*self.contrast_tables, *self.review_tables))
        of_report = list(COMPETENCE_FIGURES) if self.study.competence else []
        own = [*[self.contrast_output("detectors")] * ("detectors" in self.files), *self.study.tables]
        return list(dict.fromkeys([*of_contrasts, *["choices"] * self.has_choices, *of_report, *own]))

    @property
    def contrast_tables(self) -> list[str]:
        contrasts, trained = self.study.contrasts.values(), {member.run.edit for member in self.members}
        trained |= set(self.design.names if self.design else ())
        wanted = {
            "doses": bool(self.doses.keys() & trained) and not all(contrast.targets for contrast in contrasts),
            "targets": any(contrast.targets for contrast in contrasts),
            "matrix": bool(self.study.matrix),
            "edits": "edits" in self.files or "alignments" in self.files,
            **dict.fromkeys(DESIGN_TABLES, bool(self.design)),
            "design_learning": bool(contrasts) and any(one.run.number and one.run.snapshot for one in self.members),
            "reading_times": bool((human := self.study.human_data) and human.by_region and not human.read),
            "variances": bool(self.design) or any(len(seeds) > 1 for seeds in self._seeds(trained_here=True)),
        }
        return [*CONTRAST_TABLES, *(name for name, has in wanted.items() if has)] if self.study.is_declared else []

    @property
    def review_tables(self) -> list[str]:
        """Name those of the checks that a claim about an edit must pass."""
        of_claims = ["checks", "critical_words"] * bool(self.study.file("claims.yaml"))
        return [*of_claims, *["spillover"] * self.lists_spillover] if self.texts and self.study.contrasts else []

    @property
    def has_choices(self) -> bool:
        return any(contrast.choices for contrast in self.study.contrasts.values())

    def _seeds(self, *, trained_here: bool = False) -> list[set[int | None]]:
        seeds: dict[str, set[int | None]] = {}
        for member in (member for member in self.members if member.corpus or not trained_here):
            seeds.setdefault(member.role, set()).add(member.run.seed)
        return list(seeds.values())

    def seeds_of(self, role: str) -> int:
        """Of a network that is trained here. Any other model has none."""
        return len({one.run.seed for one in self.members if one.role == role and one.corpus} - {None})

    def title_of(self, test: str) -> str:
        """A test's name as a reader sees it, with its contrast's label."""
        name, _, level = test.partition(" ")
        label = self.study.contrasts[name].label if name in self.study.contrasts else ""
        return f"{label}: {level}" if label and level else label or test

    @property
    def level(self) -> str:
        """Of its intervals. A design that may be looked at twice has wider ones."""
        return f"{1 - ALPHA_AT_A_LOOK[self.design.looks if self.design else 1]:.0%}"

    @property
    def and_seeds(self) -> str:
        """What `{seeds}` stands for in a caption, as in "intervals over items{seeds}"."""
        several = [len(some) > 1 for some in self._seeds()]
        return (
            "" if not any(several) else " and seeds" if all(several) else ", and over seeds where a model has several"
        )

    @property
    def figures(self) -> dict[str, str]:
        """Those that have something to show, with their captions."""
        plain = bool(self.study.contrasts) and any(not member.run.number for member in self.members)
        few_suites = len({contrast.suite for contrast in self.study.contrasts.values()}) <= MOST_SUITES_DRAWN
        drawn = {"choices": self.has_choices, "learning": bool(self.study.contrasts), "contrasts": plain}
        drawn["matrix_learning"] = bool(self.study.matrix) and "design_learning" in self.contrast_tables
        drawn["regions"] = plain and few_suites
        of_contrasts = {
            self.contrast_output(name): one
            for name, one in CONTRAST_FIGURES.items()
            if drawn.get(name, name in self.contrast_tables)
        }
        declared = (of_contrasts if self.study.is_declared else {}) | (
            COMPETENCE_FIGURES if self.study.competence else {}
        )
        runs = [member.run for member in self.members]
        arms = [*(str(run.edit) for run in runs), *(self.design.names if self.design else ())]
        return {
            name: figure.caption.replace("{seeds}", self.and_seeds).replace("{level}", self.level)
            for name, figure in (declared | self.study.figures).items()
            if (not figure.needs_snapshots or any(run.snapshot for run in runs))
            and (not figure.needs_arms or any(fnmatchcase(arm, one) for arm in arms for one in figure.needs_arms))
        }

    @property
    def inputs(self) -> list[str]:
        is_scored = self.suites or self.study.competence or self.name == OVERVIEW
        scores = [member.run.scores for member in (*self.members, *self.references) if is_scored]
        return list(dict.fromkeys([*scores, *(path for paths in self.files.values() for path in paths.values())]))


class Contents(Settings):
    """All that the paper is told."""

    paper: Paper
    scale_label: str
    rehearsal: bool
    setups: dict[str, Setup]
    suites: dict[str, dict[str, Path]]  # for each study, those that its examples may be taken from
