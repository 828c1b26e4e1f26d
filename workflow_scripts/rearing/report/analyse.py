"""The analysis job: one study's tables, numbers and claims, from the measurements alone."""

import math
from importlib import import_module
from pathlib import Path

from rearing.io.files import checksum, writing
from rearing.io.stored import write_card, write_measurement
from rearing.report.claims import judge_claims
from rearing.report.tables import write_table_csv, write_table_latex
from rearing.studies.brief import Brief
from rearing.studies.data import Measurements


def analyse_study(brief: Brief, out: Path) -> None:
    """`out` is ROOT/analyses/STUDY, beside ROOT/measurements and ROOT/tables."""
    analyse_into(brief, out.parents[1] / "measurements", out.parents[1])


def analyse_into(brief: Brief, measurements: Path, root: Path) -> None:
    data = Measurements(measurements, brief)
    tables, numbers, trained_on = import_module(f"rearing.studies.{brief.kind}.analysis").analyse(data)
    trained_on = trained_on or {model.label: model.trained_on for model in data.models}
    inputs = {path: checksum(measurements / path) for path in brief.inputs if (measurements / path).exists()}
    with writing(root / "analyses" / brief.name, folder=True) as draft:
        for name in brief.outputs.tables:
            table = tables[name].assign(scale=brief.scale)
            if trained_on and "model" in table:
                table["trained_on"] = table["model"].map(trained_on)
            write_measurement(draft / f"{name}.parquet", table, settings=brief.settings, inputs=inputs)
            write_table_csv(table, root / "tables" / f"{brief.name}_{name}.csv")
            write_table_latex(table, root / "tables" / f"{brief.name}_{name}.tex")
        if brief.kind not in ("own", "overview"):
            write_measurement(
                draft / "claims.parquet", judge_claims(brief.name, tables["effects"]), settings={}, inputs=inputs
            )
        finite = {name: float(f"{value:.10g}") for name, value in numbers.items() if math.isfinite(value)}
        write_card(
            draft,
            {
                "study": brief.name,
                "kind": brief.kind,
                "scale": brief.scale,
                "trained_on": trained_on,
                "numbers": finite,
            },
        )
