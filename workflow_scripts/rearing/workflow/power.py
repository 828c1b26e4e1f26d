"""What a design can detect, given how much a pilot's runs, or earlier ones, differed."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from rich.table import Table

from rearing.experiment.experiment import Experiment
from rearing.io.stored import read_measurement
from rearing.stats.arrays import design_rows
from rearing.stats.factorial import USUAL_POWER, Factorial, power, smallest_effect
from rearing.study.claims import load_claims
from rearing.study.design import MOST_RUNS, Design

POWER = (
    f"Power. The smallest effect, and the runs needed, are for {USUAL_POWER:.0%} power. The effect is the claims' "
    "margin, or --config effect=SIZE. An SD with few degrees of freedom is rough, and an effect that differs much by "
    "item needs more runs."
)
NO_VARIANCES = (
    "For power in each measure's own unit, run a pilot: give the model several `seeds` and the design `pilot: true`, "
    "run `snakemake --config design_runs=0`, and plan again."
)


def error_in_run_sds(design: Design, edit: str) -> tuple[float, int, float]:
    """The standard error of an edit's effect, its degrees of freedom, and the level of its test."""
    fit = Factorial(design.matrix(), design.looks)
    return float(np.linalg.norm(fit.weights(design.effect(edit)))), fit.freedom, fit.alpha


def design_power(design: Design, edit: str, effect: float, run_sd: float) -> float:
    error, freedom, alpha = error_in_run_sds(design, edit)
    return power(effect, error * run_sd, freedom, alpha)


def runs_needed(design: Design, edit: str, effect: float, run_sd: float) -> int | None:
    """The smallest design of these edits that has the usual power, if one of at most `MOST_RUNS` has."""
    # No design does better than half against half, with a known variance.
    for runs in range(4 * max(int(7.8 * (run_sd / effect) ** 2), 1), MOST_RUNS + 1, 4):
        rows = design_rows(design.terms, runs)
        if rows is not None and design_power(design.but(rows=rows.tolist()), edit, effect, run_sd) >= USUAL_POWER:
            return runs
    return None


def _known_variances(experiment: Experiment) -> pd.DataFrame:
    """Of each model and measure, the estimate with the most degrees of freedom."""
    roots = (Path(experiment.root), experiment.config.archive)
    files = [file for root in roots for file in sorted(root.glob("analyses/*/variances.parquet"))]
    tables = [
        table.assign(origin=str(f.parent)) for f in files if len(table := read_measurement(f).query("run_sd > 0"))
    ]
    if not tables:
        return pd.DataFrame(columns=["model_name", "definition"])
    best_first = pd.concat(tables, ignore_index=True).sort_values("df", ascending=False, kind="stable")
    return best_first.drop_duplicates(["model_name", "definition"]).sort_index()


def power_rows(experiment: Experiment) -> Iterator[dict[str, Any]]:
    """For each measure that has a variance, and each group of edits that are on equally often."""
    known = _known_variances(experiment)
    for name, study in ((name, study) for name, study in experiment.studies.items() if study.design):
        design, groups = experiment.designs[str(study.design)], dict[float, list[str]]()
        for edit in design.names:
            groups.setdefault(round(error_in_run_sds(design, edit)[0], 6), []).append(edit)
        claims = load_claims(path) if (path := study.file("claims.yaml")) else None
        own = known[known["model_name"].isin(experiment.aligned_models(study))]
        for contrast_name, contrast in study.contrasts.items():
            effect = experiment.config.effect or (claims.margin_of(contrast_name, contrast.unit) if claims else None)
            for row in (row for row in own.itertuples() if row.definition.startswith(contrast.definition)):
                part = row.definition.removeprefix(contrast.definition)
                aimed = [edit for edit in contrast.targets if part.endswith(f" of {edit}")]
                for edits in filter(None, ([e for e in some if e in (aimed or some)] for some in groups.values())):
                    error, freedom, alpha = error_in_run_sds(design, edits[0])
                    yield {
                        "study": name,
                        "measure": contrast_name + part,
                        "model": row.model_name,
                        "edits": edits,
                        "unit": contrast.unit,
                        "run_sd": row.run_sd,
                        "df": int(row.df),
                        "from": row.origin,
                        "smallest_effect": smallest_effect(error * row.run_sd, freedom, alpha),
                        "effect": effect,
                        "power": effect and design_power(design, edits[0], effect, row.run_sd),
                        "runs_needed": effect and runs_needed(design, edits[0], effect, row.run_sd),
                    }


def design_facts(design: Design) -> dict[str, Any]:
    return {
        "runs": [design.edits_of(row) for row in design.rows],
        "error_df": design.runs - design.terms.count,
        "smallest_effect_in_run_sds": {edit: smallest_effect(*error_in_run_sds(design, edit)) for edit in design.names},
        "aliases": [dict(zip(("edit", "of", "with", "share"), one, strict=True)) for one in design.aliases()],
    }


def describe_power(plan: dict[str, Any], experiment: Experiment) -> Iterator[str | Table]:
    for name, facts in plan["designs"].items():
        yield f"The design {name}: {len(facts['runs'])} runs. {experiment.designs[name].aliasing}"
        table = Table("edit", "runs with it", "smallest effect, in SDs of a run", box=None)
        for edit, size in facts["smallest_effect_in_run_sds"].items():
            table.add_row(edit, str(sum(edit in run for run in facts["runs"])), f"{size:.2f}")
        yield table
    if not plan["power"]:
        yield from [NO_VARIANCES] * bool(plan["designs"])
        return
    table = Table("measure", "edits", "SD of a run (df)", "smallest effect", "effect", "power", "runs needed", box=None)
    for row in plan["power"]:
        first, *more = row["edits"]
        cells = [f"{row['study']}: {row['measure']}", first + f" and {len(more)} more" * bool(more)]
        cells += [f"{row['run_sd']:.3g} {row['unit']} ({row['df']})", f"{row['smallest_effect']:.3g}"]
        if row["effect"]:
            cells += [f"{row['effect']:g}", f"{row['power']:.0%}", str(row["runs_needed"] or f"over {MOST_RUNS}")]
        table.add_row(*cells)
    yield from (POWER, table)
