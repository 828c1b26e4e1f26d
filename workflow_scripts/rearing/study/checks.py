"""Check a study's contrasts against its suites: each factor, level, condition and region that they name."""

from collections.abc import Mapping
from pathlib import Path

from rearing.errors import RearingError
from rearing.io.tables import column_key
from rearing.settings import require
from rearing.study.settings import Contrast
from rearing.suites.declaration import read_declaration
from rearing.suites.formula import check_formula
from rearing.suites.reader import read_suite


def check_contrasts(where: str, contrasts: Mapping[str, Contrast], files: Mapping[str, Path]) -> None:
    # A suite that is yet to be downloaded cannot be read now. Its analysis reports the same mistakes.
    local = {one.suite for one in contrasts.values() if not read_declaration(files[one.suite])[0].source}
    suites = {suite: read_suite(files[suite], suite) for suite in sorted(local)}
    variants = {
        f"{name}.choices.{choice}" if choice else name: variant
        for name, contrast in contrasts.items()
        for choice, variant in contrast.variants.items()
    }
    for label, contrast in variants.items():
        if not (suite := suites.get(contrast.suite)):
            continue
        key = f"{where}contrasts.{label}"
        levels: dict[str, set[str]] = {}
        for sentence in suite.sentences:
            for factor, level in {"item": sentence.item, "condition": sentence.condition, **sentence.factors}.items():
                levels.setdefault(factor, set()).add(level)
        named = [*contrast.interaction.items(), *((factor, (level,)) for factor, level in contrast.where.items())]
        for factor, wanted in [*named, ("condition", contrast.pair or ())]:
            require(key, column_key(factor), levels, f"factor of {suite.name} called")
            for level in wanted:
                require(key, level, levels[column_key(factor)], f"level of {factor} called")
            if len(set(wanted)) < len(wanted):
                raise RearingError(f"{key}: it compares {wanted[0]!r} with itself.")
        regions = {column_key(region.name) for sentence in suite.sentences for region in sentence.regions}
        for region in contrast.regions:
            require(f"{key}.regions", column_key(region), regions, f"region of {suite.name} called")
        if contrast.formula:
            most = max(len(sentence.regions) for sentence in suite.sentences)
            check_formula(contrast.formula, levels["condition"], most, key)
        if contrast.predictions and not any(suite.predictions.values()):
            raise RearingError(f"{key}: the suite {suite.name} has no predictions of its own. Give a `formula`.")
