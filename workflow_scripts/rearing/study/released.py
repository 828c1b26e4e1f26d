"""The means that a paper's authors released for their own runs, where they released no scores of items."""

import math
from pathlib import Path

import pandas as pd

from rearing.errors import RearingError, suggest
from rearing.io.files import sha256
from rearing.io.stored import write_measurement
from rearing.io.tables import column_key, read_table
from rearing.sources.download import fetch_named
from rearing.study.effects import Subject
from rearing.study.settings import Released
from rearing.study.targets import Family
from rearing.suites.templates import fill, names_in

KEYS = ["role", "edit", "seed", "level"]


def prepare_released(released: Released, out: Path) -> None:
    path, templates = released.path or fetch_named(str(released.source)), (released.arm, released.seed, released.level)
    columns = [
        *(name for one in templates for name in names_in(one)),
        *(c for r in released.roles.values() for c in r.where),
    ]
    table = read_table(path, [*columns, released.value], sheet=released.sheet, encoding=released.encoding)
    values: dict[tuple[str, ...], float] = {}
    for number, row in table.rows.items():
        for role, one in released.roles.items():
            if all(row[column_key(column)] == wanted for column, wanted in one.where.items()):
                arm, seed, level = (fill(template, row) for template in templates)
                if (key := (role, "" if arm == released.unedited else arm, seed, level)) in values:
                    raise table.error(number, f"{role} already has a value for {arm}, seed {seed}, {level}.")
                if math.isnan(value := table.number(number, column_key(released.value))):
                    raise table.error(number, f"{released.value} is empty.")
                values[key] = value
    means = pd.DataFrame([(*key, value) for key, value in values.items()], columns=[*KEYS, "value"])
    for role in released.roles:
        own = means[means["role"] == role]
        if "" not in set(own["edit"]):
            raise RearingError(
                f"{path} has no {released.unedited!r} for {role}. {suggest(released.unedited, set(own['edit']))}"
            )
        seeds = own.groupby("edit")["seed"].nunique()
        if seeds.nunique() > 1 or len(own) != seeds.sum() * own["level"].nunique():
            raise RearingError(f"{path}: each arm of {role} needs as many seeds, and each run a value at each level.")
    write_measurement(out, means, settings={}, inputs={"released": sha256(path)})


def released_families(released: Released, means: pd.DataFrame) -> dict[str, Family]:
    families = {}
    for role, one in released.roles.items():
        arms = means[means["role"] == role].groupby("edit", sort=False)
        tables = {str(edit): rows.pivot(index="seed", columns="level", values="value") for edit, rows in arms}
        families[role] = Family(Subject(role, one.label, "reanalysed", one.words), tables)
    return families
