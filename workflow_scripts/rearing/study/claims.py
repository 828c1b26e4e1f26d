"""A study's claims.yaml, and the check that each name in it leads somewhere."""

import re
from collections.abc import Collection, Iterator, Mapping
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Literal

from pydantic import Field, PositiveFloat

from rearing.errors import RearingError
from rearing.settings import Settings, read_yaml, require, validate
from rearing.study.settings import Analysis, Study

PEOPLE = "people"  # a role that any study has
HUMAN = "human"  # the test of people's responses on surprisal
Evidence = Literal["reproduced", "reanalysed", "conceptual", "reared", "continued"]
CONTINUED: Evidence = "continued"  # Such a model decides only a claim that names this as its `evidence`.


class Role(Settings):
    """Whom a claim is about. The first of `played_by` that was trained on enough words plays the part."""

    name: str
    played_by: list[str] = []
    words: int = 0
    original: str | None = None  # the very model that the claim was made of, whose size need not be known
    beside: list[str] = []  # roles that are judged by the same rule, in rows of their own, and decide nothing
    evidence: Evidence | None = None  # what a claim would rest on, where nothing was scored for this role


class Check(Settings):
    roles: list[str] = Field(min_length=1)
    tests: list[str] = Field(min_length=1)  # or shell patterns
    expect: Literal["present", "reversed", "absent", "negligible"] = "present"
    above: float = 0  # how large a present effect must be
    margin: PositiveFloat | None = None  # in place of its measure's
    at_least: int | None = Field(None, ge=1)  # of the tests; by default, all
    supports_only: bool = False  # It asks more than the authors claimed, so failing it contradicts nothing.
    measure: str | None = None  # as published; the robust analysis has one deciding measure for each test
    only: Analysis | None = None

    def may_read(self, contrast: str) -> bool:
        """Tell whether any of its tests could be one of this contrast's, whose names start with the contrast's."""
        starts = (re.split(r"[*?[]", f"{pattern} ")[0] for pattern in self.tests)
        return any(start.startswith(f"{contrast} ") or f"{contrast} ".startswith(start) for start in starts)


class Value(Settings):
    """A published number, and the test that gives ours on its scale: `plus` + `times` * the estimate."""

    label: str
    published: float
    unit: str
    role: str
    test: str
    measure: str | None = None
    plus: float = 0
    times: float = 1


class Claim(Settings):
    statement: str
    published: str | None = None  # Without it, the claim is the study's own prediction.
    values: list[Value] = []  # for the figure that opens the paper
    checks: list[Check] = []
    not_run: str = "The model or data that it needs is not part of this run."
    evidence: Evidence | None = None  # likewise
    listed_under: str = ""  # a heading that sets it apart in the paper's ledger

    @property
    def roles(self) -> list[str]:
        return list(dict.fromkeys(role for check in self.checks for role in check.roles))


class Claims(Settings):
    roles: dict[str, Role] = {}
    margins: dict[str, float]  # by measure: an effect below this counts as absent
    claims: dict[int, Claim]
    deviations: list[str] = []  # each change to a claim, its measure or its margin after training began

    def role(self, name: str) -> Role:
        return self.roles.get(name) or Role(name=name)

    def name(self, role: str) -> str:
        return " less ".join(self.role(part).name for part in role.split(" vs "))

    def margin(self, check: Check, measure: str) -> float:
        return check.margin or self.margins[measure]

    def margin_of(self, contrast: str, measure: str) -> float | None:
        """Give the smallest margin that any claim holds this contrast to, or else its measure's."""
        own = (self.margin(check, measure) for _, check in self.checks if check.may_read(contrast))
        return min(own, default=self.margins[measure]) if measure in self.margins else None

    def players(self, role: str) -> list[str]:
        return self.role(role).played_by or [role]

    def served_by(self, role: str, test: str) -> list[int]:
        """The claims whose robust rule may read this test of this model, or pair of models."""
        names = {role, " vs ".join(role.split(" vs ")[::-1])}
        numbers = (
            number
            for number, check in self.checks
            if check.only != "published"
            and any(names & {*self.players(one), *self.role(one).beside} for one in check.roles)
            and any(fnmatchcase(test, pattern) for pattern in check.tests)
        )
        return list(dict.fromkeys(numbers))

    @property
    def pairs(self) -> list[tuple[str, str]]:
        """The models that some claim compares."""
        named = [
            player
            for _, check in self.checks
            for r in check.roles
            for player in (*self.players(r), *self.role(r).beside)
        ]
        return [(one, other) for one, _, other in (role.partition(" vs ") for role in dict.fromkeys(named)) if other]

    @property
    def checks(self) -> Iterator[tuple[int, Check]]:
        return ((number, check) for number, claim in self.claims.items() for check in claim.checks)


def load_claims(path: Path) -> Claims:
    return validate(Claims, read_yaml(path), path)


def declared_tests(study: Study) -> list[str]:
    """`{object,pp} slope` stands for `object slope` and `pp slope`."""

    def expanded(name: str) -> list[str]:
        if not (choice := re.search(r"\{(.*?)\}", name)):
            return [name]
        return [test for word in choice[1].split(",") for test in expanded(name.replace(choice[0], word.strip(), 1))]

    human = [HUMAN] if study.is_declared and study.human and not study.human.read else []
    return [*study.contrasts, *human, *(test for name in study.tests for test in expanded(name))]


def _may_be(test: str, pattern: str) -> bool:
    """A test that ends in * stands for levels of a suite that is yet to be downloaded."""
    return fnmatchcase(test, pattern) or (test.endswith("*") and pattern.startswith(test[:-1]))


def require_tests(path: Path, claims: Claims, tests: Collection[str]) -> None:
    for number, check in claims.checks:
        for pattern in check.tests:
            if not any(_may_be(test, pattern) for test in tests):
                require(f"{path}: claim {number}", pattern, tests, "test")
    for number, value in ((number, value) for number, claim in claims.claims.items() for value in claim.values):
        if not any(_may_be(test, value.test) for test in tests):
            require(f"{path}: claim {number}: values", value.test, tests, "test")


def check_claims(path: Path, study: Study, roles: Collection[str], more_tests: Mapping[str, list[str]]) -> None:
    """`roles` are those that the study has at any scale, with its arms. `more_tests` come of each contrast's `by`."""
    claims, players = load_claims(path), {*roles, PEOPLE}
    if study.tests or not study.file("analysis.py"):  # Otherwise the tests are known only once the analysis has run.
        require_tests(path, claims, [*declared_tests(study), *(test for some in more_tests.values() for test in some)])
    for name, role in claims.roles.items():
        for player in filter(None, [*claims.players(name), role.original, *role.beside]):
            for part in player.split(" vs "):
                require(f"{path}: roles.{name}", part, players, "role")
    for number, value in ((number, value) for number, claim in claims.claims.items() for value in claim.values):
        for part in value.role.split(" vs "):
            require(f"{path}: claim {number}: values", part, {*players, *claims.roles}, "role")
    for number, check in claims.checks:
        where = f"{path}: claim {number}"
        for role_name in (part for role in check.roles for part in role.split(" vs ")):
            require(where, role_name, {*players, *claims.roles}, "role")
        require(where, check.only, study.analyses, "analysis")
        require(where, check.measure, claims.margins, "margin for the measure")
        if HUMAN in check.tests and HUMAN not in study.contrasts and study.human and not study.tests:
            require(where, study.human.measure, claims.margins, "margin for the change a bit in")
        for name, contrast in study.contrasts.items():
            if read := [t for t in (name, *more_tests.get(name, ())) if any(_may_be(t, one) for one in check.tests)]:
                if contrast.unit not in claims.margins:
                    raise RearingError(f"{where}: `margins` needs an entry for {contrast.unit}, the unit of {name}.")
                is_level = not contrast.targets or any(test == name or " left on " in test for test in read)
                alone = is_level and any(" vs " not in role for role in check.roles)
                if contrast.unit == "accuracy" and alone and not (check.expect == "present" and check.above):
                    raise RearingError(
                        f"{where}: {name} is an accuracy, so give the level to beat, as in `above: 0.5`."
                    )
