"""Chang et al.'s 37 mixed models, and their terms as effects in bits."""

from collections.abc import Iterator
from typing import NamedTuple

import pandas as pd

from rearing.stats.estimates import Estimate
from rearing.stats.mixed import Fit, fit_mixed
from rearing.study.licensing import CONTROL, GapConstruction

DISTANCE = ("object", "pp")
ISLAND_LEVELS = ("whether", "back", "front")
MEASURES = ("local", "global")


class Specification(NamedTuple):
    construction: str
    kind: str
    measure: str
    formula: str
    data: pd.DataFrame

    def fit(self) -> Fit:
        """With the authors' item intercepts and z tests."""
        return fit_mixed(f"{self.formula} + (1 | item)", self.data, wald=True)


def specifications(construction: GapConstruction) -> Iterator[Specification]:
    name, data = construction.name, construction.coded
    gaps = (data["gap"] > 0).astype(int) + (data["level"] == "gapped")
    licensed = (data["wh"] > 0) & (gaps == 1) & ~data["level"].isin(ISLAND_LEVELS)
    grammatical = licensed | (data["wh"] < 0) & (gaps == 0)
    data = data.assign(gaps=pd.Categorical(gaps, [1, 0, 2]), ungrammatical=1 - grammatical)
    fits = [("grammaticality", "global", "ungrammatical", data)]
    if name == "double_gap":
        fits.append(("gap count", "global", "wh * gaps", data))
        fits += [(f"flip, {count} gaps", "global", "wh", data[gaps == count]) for count in (0, 1, 2)]
    else:
        flip = "wh" if name in DISTANCE else "wh * level"
        for measure in MEASURES:
            fits.append(("licensing", measure, "wh * gap * level", data))
            fits += [("distance", measure, "wh * gap * characters", data)] * (name in DISTANCE)
            fits += [(f"flip, {count} gaps", measure, flip, data[gaps == count]) for count in (0, 1)]
    for kind, measure, predictors, rows in fits:
        if construction.has(measure):
            yield Specification(name, kind, measure, f"y ~ {predictors}", rows.assign(y=rows[measure]))


def effects_of(specification: Specification, fit: Fit) -> Iterator[tuple[str, Estimate]]:
    """Under -1/+1 coding the licensing score is -4 times wh:gap, and a filler's effect twice wh."""
    name, kind = specification.construction, specification.kind
    levels = specification.data["level"].cat.categories[1:]
    if kind == "grammaticality":
        yield f"{name} grammaticality", fit["ungrammatical"]
    elif kind == "licensing":
        yield f"{name} licensing {CONTROL}", fit["wh:gap"].scaled(-4)
        yield from ((f"{name} drop {level}", fit[f"wh:gap:level[T.{level}]"].scaled(4)) for level in levels)
    elif kind == "distance":  # as the fall over 50 characters, which is about a long modifier
        yield f"{name} slope", fit["wh:gap:characters"].scaled(4 * 50)
    elif kind in ("flip, 0 gaps", "flip, 1 gaps"):
        effect, sign = ("filled_gap", 1) if kind == "flip, 0 gaps" else ("unlicensed_gap", -1)
        yield f"{name} {effect} {CONTROL}", fit["wh"].scaled(2 * sign)
        if "level" in specification.formula:
            yield from (
                (f"{name} {effect}_drop {level}", fit[f"wh:level[T.{level}]"].scaled(-2 * sign)) for level in levels
            )
