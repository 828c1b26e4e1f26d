"""Check a study's contrasts against its suites: each factor, level, condition and region that they name."""

import fnmatch
from collections.abc import Mapping
from functools import cache
from pathlib import Path

from rearing.errors import RearingError
from rearing.io.tables import column_key
from rearing.settings import require
from rearing.study.settings import Contrast
from rearing.suites.declaration import read_declaration
from rearing.suites.formula import check_formula
from rearing.suites.reader import read_suite
from rearing.suites.suite import Suite

NO_ACCURACY = (
    "has no minimal pairs or predictions, so it has no accuracy. Measure it under `contrasts`, or keep its scores "
    "with `also_score`."
)


def check_contrasts(where: str, contrasts: Mapping[str, Contrast], files: Mapping[str, Path]) -> dict[str, list[str]]:
    """Gives each contrast's further tests: those of its levels, or of its targets."""
    read, more_tests = cache(lambda name: read_suite(files[name], name)), {}
    for name, contrast in contrasts.items():
        names = fnmatch.filter(files, contrast.suite)
        # A suite that is yet to be downloaded cannot be read now. Its analysis reports the same mistakes.
        suites = [read(one) for one in names if not read_declaration(files[one])[0].source]
        for choice, variant in contrast.variants.items():
            for suite in suites:
                _check(f"{where}contrasts.{name}{f'.choices.{choice}' if choice else ''}", variant, suite)
        levels = (
            ["*"] if len(suites) < len(names) else [level for suite in suites for level in _levels(contrast, suite)]
        )
        more_tests[name] = [f"{name} {test}" for test in contrast.further_tests(levels)]
    return more_tests


def check_accuracies(where: str, names: list[str], files: Mapping[str, Path]) -> None:
    """Refuse, before anything is trained, a suite at hand that does not say which of its sentences is right."""
    for name in (name for name in names if not read_declaration(files[name])[0].source):
        if not any(read_suite(files[name], name).predictions.values()):
            raise RearingError(f"{where}suites: {name} {NO_ACCURACY}")


def _factors(suite: Suite) -> list[dict[str, str]]:
    return [
        {"suite": suite.name, "item": one.item, "condition": one.condition, **one.factors} for one in suite.sentences
    ]


def _levels(contrast: Contrast, suite: Suite) -> list[str]:
    narrowed = {column_key(factor): levels for factor, levels in contrast.narrowed_to.items()}
    chosen = (row for row in _factors(suite) if all(row.get(factor) in narrowed[factor] for factor in narrowed))
    return list(dict.fromkeys(" ".join(row.get(column_key(f), "") for f in contrast.groups).strip() for row in chosen))


def _check(key: str, contrast: Contrast, suite: Suite) -> None:
    levels: dict[str, set[str]] = {}
    for row in _factors(suite):
        for factor, level in row.items():
            levels.setdefault(factor, set()).add(level)
    # Of several suites, one alone need not have each level that `where` names.
    narrowed = {factor: () if contrast.has_several_suites else some for factor, some in contrast.narrowed_to.items()}
    named = [*contrast.interaction.items(), *narrowed.items(), *((factor, ()) for factor in contrast.by)]
    for factor, wanted in [*named, ("condition", contrast.pair or ())]:
        require(key, column_key(factor), levels, f"factor of {suite.name} called")
        for level in wanted:
            require(key, level, levels[column_key(factor)], f"level of {factor} called")
        if len(set(wanted)) < len(wanted):
            raise RearingError(f"{key}: it compares {wanted[0]!r} with itself.")
    for factor in set(map(column_key, contrast.by)) & {"condition", *map(column_key, contrast.interaction)}:
        raise RearingError(
            f"{key}.by: {factor} is what the contrast compares, so it cannot be taken a level at a time."
        )
    regions = {column_key(region.name) for sentence in suite.sentences for region in sentence.regions}
    for region in contrast.regions:
        require(f"{key}.regions", column_key(region), regions, f"region of {suite.name} called")
    if contrast.formula:
        most = max(len(sentence.regions) for sentence in suite.sentences)
        check_formula(contrast.formula, levels["condition"], most, key)
    if contrast.predictions and not any(suite.predictions.values()):
        raise RearingError(f"{key}: the suite {suite.name} has no predictions of its own. Give a `formula`.")
