"""Check a researcher's study against its suites: each factor, level, condition and region that it names."""

from pathlib import Path

from rearing.config.references import mistake, require
from rearing.config.studies import Study
from rearing.config.suites import read_declaration
from rearing.io.tables import column_key
from rearing.suites.benchmarks import check_formula
from rearing.suites.reader import read_suite


def check_study(name: str, study: Study, files: dict[str, Path]) -> None:
    # A suite that is yet to be downloaded cannot be read now. Its analysis reports the same mistakes.
    local = [suite for suite in study.suite_names if not read_declaration(files[suite])[0].source]
    suites = {suite: read_suite(files[suite], suite) for suite in local}
    for label, contrast in study.contrasts.items():
        if not (suite := suites.get(contrast.suite)):
            continue
        key = f"studies.{name}.contrasts.{label}"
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
                raise mistake(key, f"it compares {wanted[0]!r} with itself.")
        regions = {column_key(region.name) for sentence in suite.sentences for region in sentence.regions}
        for region in contrast.regions:
            require(f"{key}.regions", column_key(region), regions, f"region of {suite.name} called")
        if contrast.formula:
            most = max(len(sentence.regions) for sentence in suite.sentences)
            check_formula(contrast.formula, levels["condition"], most, f"config.yaml: {key}")
        if contrast.predictions and not any(suite.predictions.values()):
            raise mistake(key, f"the suite {suite.name} has no predictions of its own. Give a `formula`.")
