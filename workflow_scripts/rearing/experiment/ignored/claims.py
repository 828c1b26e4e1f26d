"""Settings of a claims.yaml that have no effect."""

from collections.abc import Iterator, Mapping
from fnmatch import fnmatchcase

from rearing.experiment.experiment import Experiment
from rearing.experiment.ignored.finding import Ignored, if_given
from rearing.study.claims import Check, Claims, Role, declared_tests
from rearing.study.settings import UNITS, Study


def _check(check: Check, study: Study, tests: list[str] | None) -> Iterator[Ignored]:
    if check.expect in ("absent", "negligible"):
        yield from if_given(check, ["above"], f"`expect: {check.expect}` is judged by `margins`")
    if check.only == "robust" or "published" not in study.analyses:
        yield from if_given(check, ["measure"], "only the analysis as published has a choice of measures")
    if check.at_least and tests is not None:
        count = sum(fnmatchcase(test, pattern) for pattern in check.tests for test in tests)
        if count < check.at_least:
            yield Ignored("at_least", f"the check has only {count} test{'s' * (count != 1)}. Lower it.")


def _role(name: str, role: Role, claims: Claims) -> Iterator[Ignored]:
    if " vs " in name:
        yield from if_given(role, ("played_by", "words", "original"), "a pair's are those of its two roles")
        return
    if not role.words:
        yield from if_given(role, ["original"], "it waives `words`, and the role has none")
    elif role.original and role.original not in claims.players(name):
        yield Ignored("original", f"{role.original} does not play this role. Add it to `played_by`.")
    pairs = (one for _, check in claims.checks for one in check.roles if " vs " in one)
    if role.played_by and (pair := next((pair for pair in pairs if name in pair.split(" vs ")), None)):
        cause = f"nobody stands in for a part of a pair such as {pair!r}. Name the model's own role there."
        yield Ignored("played_by", cause, may_serve_elsewhere=name in role.played_by)


def _unused_roles(claims: Claims) -> Iterator[Ignored]:
    named = [role for _, check in claims.checks for role in check.roles]
    named += [value.role for claim in claims.claims.values() for value in claim.values]
    named += [other for role in named for other in claims.role(role).beside]
    parts = {part for role in named for part in (role, *role.split(" vs "))}
    parts |= {part.partition(".")[0] for part in parts}
    for name, role in claims.roles.items():
        if name not in parts:
            yield Ignored(f"roles.{name}", "no claim is about that role.", may_serve_elsewhere=not role.played_by)


def _unused_margins(claims: Claims, study: Study) -> Iterator[Ignored]:
    units = {contrast.unit for contrast in study.contrasts.values()} | ({study.human.measure} if study.human else set())
    for measure in (measure for measure in claims.margins if measure not in units):
        cause = f"the study measures only in {', '.join(sorted(units))}. Leave it out."
        yield Ignored(f"margins.{measure}", cause, may_serve_elsewhere=measure in UNITS)


def find_untrained_arms(claims: Claims, experiment: Experiment, study: Study) -> Iterator[Ignored]:
    """Find the claims about an arm that this run lacks. A scale of the config may still add it."""
    edits = [*study.arms, *study.ngram_only, *(experiment.designs[study.design].names if study.design else ())]
    trained = {f"{role}.{edit}" for role in experiment.arm_roles(study) for edit in edits}
    for number, check in claims.checks if not (study.released or study.file("analysis.py")) else ():
        for part in (part for role in check.roles for player in claims.players(role) for part in player.split(" vs ")):
            if "." in part and part not in trained:
                cause = f"the study does not train {part}. Add that edit to its `arms` or its `design`."
                yield Ignored(f"claims.{number}", cause, may_serve_elsewhere=True)


def find(claims: Claims, study: Study, more_tests: Mapping[str, list[str]]) -> Iterator[Ignored]:
    has_code = bool(study.file("analysis.py"))
    tests = list(dict.fromkeys([*declared_tests(study), *(test for some in more_tests.values() for test in some)]))
    are_known = (study.tests or not has_code) and not any(test.endswith("*") for test in tests)
    for number, claim in claims.claims.items():
        for place, check in enumerate(claim.checks):
            found = _check(check, study, tests if are_known else None)
            yield from (one.under(f"claims.{number}.checks.{place}.") for one in found)
    for name, role in claims.roles.items():
        yield from (one.under(f"roles.{name}.") for one in _role(name, role, claims))
    yield from _unused_roles(claims)
    if not has_code:
        yield from _unused_margins(claims, study)
