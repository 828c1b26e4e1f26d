"""The analysis job: one study's tables, numbers and claims, from the measurements alone."""

import math
from functools import partial
from pathlib import Path

import pandas as pd

from rearing.errors import RearingError
from rearing.io.files import checksum, digest, writing
from rearing.io.python import load_function
from rearing.io.stored import write_card, write_measurement
from rearing.report.tables import write_table_csv, write_table_latex
from rearing.stats.detection import ALL_FILES, recall_and_precision
from rearing.study import competence, contrast_tables, overview
from rearing.study.claims import load_claims, require_tests
from rearing.study.data import Measurements, Results
from rearing.study.findings import NOT_RUN
from rearing.study.referee import review
from rearing.study.setup import OVERVIEW, Setup
from rearing.study.verdicts import NO_CHECKS, judge_claims
from rearing.study.wording import Wording

OWN_CODE = "none made, since its tests are the study’s own code"


def _of_detectors(data: Measurements, counts: pd.DataFrame) -> Results:
    found = recall_and_precision(counts)
    numbers = {f"{row.detector}.{row.measure}": row.estimate for row in found.itertuples() if row.file == ALL_FILES}
    return Results({data.setup.contrast_output("detectors"): found}, numbers)


def analyse(data: Measurements) -> Results:
    """The declared contrasts, and then the study's own code. The tests of both go into one table."""
    if data.setup.name == OVERVIEW:
        return overview.analyse(data)
    parts = [contrast_tables.analyse(data)] if data.study.is_declared else []
    parts += [review.analyse(data)] if data.setup.review_tables else []
    parts += [competence.analyse(data)] if data.study.competence else []
    if (counts := data.table("detectors")) is not None:
        parts.insert(0, _of_detectors(data, counts))
    if code := data.study.file("analysis.py"):
        parts.append(own := Results(*load_function(f"{code}:analyse")(data)))
        if odd := set(own.tables) ^ set(data.study.tables):
            raise RearingError(f"{code} and the study's `tables` must name the same tables. Only one has {odd.pop()}.")
    tables = {name: table for part in parts for name, table in part.tables.items()}
    for name in ("effects", "choices"):
        if len(both := [part.tables[name] for part in parts if name in part.tables]) > 1:
            tables[name] = pd.concat(both, ignore_index=True)
    numbers = {f"{data.setup.name}.{name}": value for part in parts for name, value in part.numbers.items()}
    return Results(tables, numbers, parts[-1].trained_on)


def judge(setup: Setup, path: Path, tables: dict[str, pd.DataFrame]) -> pd.DataFrame:
    claims, study = load_claims(path), setup.study
    if "effects" not in tables:
        raise RearingError(f"{path} is judged by a table called effects, and the study has none.")
    if study.file("analysis.py") and not study.tests:
        require_tests(path, claims, set(tables["effects"]["test"]))
    stimuli = list(study.suites_by_stimuli)
    checks = tables[setup.contrast_output("checks")] if setup.review_tables else None
    definitions = {name: one.definition for name, one in study.contrasts.items() if not one.targets}
    wording = Wording(setup, dict(zip(tables["effects"]["role"], tables["effects"]["model"], strict=True)))
    more = (tables.get("choices"), checks, definitions, wording)
    judged = judge_claims(setup.name, claims, tables["effects"], study.analyses, stimuli, *more)
    if study.file("analysis.py") and (study.edits or study.design):
        judged.loc[(judged["evidence"] == "reared") & (judged["checks"] == NO_CHECKS), "checks"] = OWN_CODE
    if setup.caveat:
        judged.loc[(judged["evidence"] == "reared") & (judged["verdict"] != NOT_RUN), "note"] += f" {setup.caveat}"
    return judged


def analyse_study(setup: Setup, root: Path) -> None:
    """From ROOT/measurements into ROOT/analyses and ROOT/tables."""
    data = Measurements(root / "measurements", setup)
    tables, numbers, trained_on = analyse(data)
    trained_on = trained_on or {
        model.label: model.trained_on for model in (*data.models, *data.designed, *data.references)
    }
    of_arms = {model.label: model.trained_on for model in data.arms} if setup.study.is_declared else {}
    inputs = {path: checksum(data.root / path) for path in setup.inputs if (data.root / path).exists()}
    settings = setup.study.model_dump(mode="json", exclude_defaults=True, exclude={"tests", "tables", "figures"})
    # A design has hundreds of inputs, so the card lists them, and each table has their digest.
    write = partial(write_measurement, settings={}, inputs={"measurements": digest(inputs)})
    with writing(root / "analyses" / setup.name, folder=True) as draft:
        for name in setup.tables:
            table = tables[name].assign(scale=setup.scale)
            if trained_on and "model" in table:
                table["trained_on"] = table["model"].map(trained_on | of_arms)
            write(draft / f"{name}.parquet", table)
            write_table_csv(table, root / "tables" / f"{setup.name}_{name}.csv")
            write_table_latex(table, root / "tables" / f"{setup.name}_{name}.tex")
        if claims := setup.study.file("claims.yaml"):
            write(draft / "claims.parquet", judge(setup, claims, tables))
        finite = {name: float(f"{value:.10g}") for name, value in numbers.items() if math.isfinite(value)}
        card = {"study": setup.name, "scale": setup.scale, "trained_on": trained_on, "numbers": finite}
        write_card(draft, card | {"settings": settings, "inputs": inputs})
