"""Numbers as the paper prints them."""

from typing import Any

import pandas as pd

from rearing.report.markup import readable
from rearing.stats.estimates import Estimate
from rearing.study.referee import outcome
from rearing.study.settings import UNITS


def shown(value: Any, digits: int = 2) -> str:
    if value is None or value == "" or pd.isna(value):
        return "–"
    if isinstance(value, str):
        return value
    text = f"{value:,.0f}" if abs(value) >= 1000 or isinstance(value, int) else f"{value:.{digits}f}"
    return text.replace("-", "−") if float(text.replace(",", "")) else text.lstrip("-")


def interval(estimate: Any, low: Any, high: Any) -> str:
    if estimate == "" or pd.isna(estimate):
        return "–"
    digits = 3 if abs(float(estimate)) < 0.1 else 2
    estimate, low, high = (
        shown(float(value or "nan") if isinstance(value, str) else value, digits) for value in (estimate, low, high)
    )
    return f"{estimate} [{low}, {high}]"


def with_unit(found: Any, measure: str) -> str:
    """Write an estimate and its interval, as in "0.33 bits [0.14, 0.53]". An accuracy is in percentage points."""
    if pd.isna((found := Estimate(*found)).estimate):
        return ""
    return outcome.shown(found, measure) if measure in UNITS else f"{interval(*found[:3])} {readable(measure)}"
