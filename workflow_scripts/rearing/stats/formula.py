"""lme4's formulas, as matrices. formulaic builds the columns, and knows no random effects."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

import formulaic
import numpy as np
import pandas as pd
from formulaic.errors import FormulaicError
from formulaic.parser.types import Factor
from formulaic.transforms import TRANSFORMS

from rearing.errors import RearingError, suggest

R_FUNCTIONS = {"factor": TRANSFORMS["C"], "sqrt": np.sqrt, "log1p": np.log1p, "log2": np.log2}
CALL = re.compile(r"\w\((?:[^()]|\([^()]*\))*\)")
NAME = re.compile(r"`([^`]+)`|(?<![\w.])([^\W\d][\w.]*+)(?!\s*[(=])")


class RandomEffects(NamedTuple):
    """Those of one bar, such as (1 + x | item). They are correlated with each other, and with no others."""

    group: str
    levels: np.ndarray  # a number for each row
    columns: np.ndarray

    @property
    def size(self) -> int:
        return (int(self.levels.max()) + 1) * self.columns.shape[1]


class Matrices(NamedTuple):
    response: np.ndarray
    fixed: pd.DataFrame
    random: list[RandomEffects]


def _split(text: str, separator: str) -> list[str]:
    """Outside parentheses and backticks."""
    parts, depth, quoted = [""], 0, False
    for character in text:
        quoted ^= character == "`"
        depth += 0 if quoted else (character == "(") - (character == ")")
        if character == separator and not depth and not quoted:
            parts.append("")
        else:
            parts[-1] += character
    if depth or quoted:
        raise RearingError(f"A parenthesis or backtick of {text.strip()!r} is not closed.")
    return [part.strip() for part in parts]


def variables(formula: str, data: pd.DataFrame) -> list[str]:
    names = list(dict.fromkeys(quoted or plain for quoted, plain in NAME.findall(formula)))
    for name in (name for name in names if name not in data):
        raise RearingError(f"The data have no column {name!r}. {suggest(name, map(str, data.columns))}")
    return names


def _in_python(terms: str) -> str:
    terms = CALL.sub(lambda call: call[0].replace("^", "**"), terms).replace("as.factor(", "factor(")
    return NAME.sub(lambda name: f"`{name[2]}`" if "." in (name[2] or "") else name[0], terms)


def _columns(terms: str, data: pd.DataFrame) -> pd.DataFrame:
    # Most random effects are this simple, and formulaic takes as long over one as a small model takes to fit.
    if terms == "1":
        return pd.DataFrame({"Intercept": np.ones(len(data))})
    name = terms.removeprefix("0 + ")
    if name != terms and name in data and data[name].dtype.kind in "if" and np.isfinite(data[name]).all():
        return pd.DataFrame({name: data[name].to_numpy(float)})
    try:
        with np.errstate(all="ignore"):
            found = formulaic.model_matrix(_in_python(terms), data, context=R_FUNCTIONS, na_action="ignore")
    except (FormulaicError, SyntaxError) as error:
        raise RearingError(f"Cannot read {terms!r}: {str(error).partition(chr(10))[0]}") from error
    columns = pd.DataFrame(np.asarray(found, float), columns=list(found.columns))
    for name in columns.columns[~np.isfinite(columns).all()]:
        raise RearingError(f"{name} is not a finite number in each row.")
    return columns


@cache
def _apart(effects: str) -> list[str]:
    terms = [":".join(map(_quoted, term.factors)) for term in formulaic.Formula(_in_python(effects))]
    return [term if term == "1" else f"0 + {term}" for term in terms]


def _quoted(factor: Factor) -> str:
    needs_quotes = factor.eval_method == Factor.EvalMethod.LOOKUP and not factor.expr.isidentifier()
    return f"`{factor.expr}`" if needs_quotes else factor.expr


def _random(effects: str, groups: str, correlated: bool, data: pd.DataFrame) -> Iterator[RandomEffects]:
    """As in lme4, a/b stands for a and a:b, and || parts the terms but not the levels of a factor."""
    blocks = [_columns(terms, data) for terms in ([effects] if correlated else _apart(effects))]
    names: list[str] = []
    for inner in _split(groups, "/"):
        names += [name.strip("`") for name in _split(inner, ":")]
        if not set(names) <= set(data):
            raise RearingError(f"{groups!r} is no grouping. Give columns, as in item, item:condition or class/pupil.")
        levels = data.groupby(names, sort=False, observed=True).ngroup().to_numpy()
        yield from (RandomEffects(":".join(names), levels, block.to_numpy()) for block in blocks)


def matrices(formula: str, data: pd.DataFrame) -> Matrices:
    """`data` has no missing value."""
    if len(sides := _split(formula, "~")) != 2 or not all(sides):
        raise RearingError(f"{formula!r} must be a response, a ~ and the effects, as in rt ~ x + (1 | item).")
    fixed: list[str] = []
    random: list[RandomEffects] = []
    for term in _split(sides[1], "+"):
        term, *removed = _split(term, "-")
        if term.startswith("(") and len(parts := _split(term[1:-1], "|")) > 1:
            random += _random(parts[0], parts[-1], len(parts) == 2, data)
            term = ""
        fixed.append(" - ".join([term, *removed]))
    if any(len(_split(term, "|")) > 1 for term in fixed):
        raise RearingError(f"Put each random effect of {formula!r} in parentheses, as in (1 | item).")
    if "offset(" in formula:
        raise RearingError("There is no offset(). Subtract it from the response, as in I(y - z) ~ x.")
    response = _columns(f"0 + {sides[0]}" if NAME.fullmatch(sides[0]) else f"0 + I({sides[0]})", data)
    if response.shape[1] != 1 or response.columns[0].endswith("]"):
        raise RearingError(f"The response {sides[0]} is not a number in each row.")
    return Matrices(response.to_numpy()[:, 0], _columns(" + ".join(["1", *filter(None, fixed)]), data), random)
