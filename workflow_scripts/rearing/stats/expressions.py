"""Compute a formula's variables, such as `log(rt)` or `I((x - 1)^2)`, as R does."""

import ast
import operator
import re
from collections.abc import Callable, Iterator
from functools import reduce
from typing import Any

import numpy as np
import pandas as pd

from rearing.errors import RearingError, suggest
from rearing.stats.factors import CONTRASTS, Factor, as_factor, label, orthogonal_powers, relevel, with_contrast

NUMBER = re.compile(r"(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?")
NAME = re.compile(r"`[^`]+`|[^\W\d][\w.]*")
TOKEN = re.compile(rf"""{NUMBER.pattern}|{NAME.pattern}|"[^"]*"|'[^']*'|%\w*%|\*\*|\|\||[<>=!]=|\S""")
# Python's words for R's logical operators bind as loosely as those do, which its own & and | do not.
IN_PYTHON = {"^": "**", "&": "and", "|": "or", "!": "not"}
CONSTANTS = {"TRUE": True, "T": True, "FALSE": False, "F": False, "pi": np.pi, **CONTRASTS}
SHORT_CONTRASTS = {name.removeprefix("contr."): name for name in CONTRASTS}  # as in C(cue, sum)
COMPARISONS = {ast.Lt: operator.lt, ast.LtE: operator.le, ast.Gt: operator.gt, ast.GtE: operator.ge}
EQUALITIES = {ast.Eq: operator.eq, ast.NotEq: operator.ne}
ARITHMETIC = {
    ast.Add: np.add,
    ast.Sub: np.subtract,
    ast.Mult: np.multiply,
    ast.Div: np.divide,
    ast.Pow: np.power,
    ast.USub: np.negative,
    ast.UAdd: np.positive,
}


def _numbers(value: Any) -> Any:
    if isinstance(value, Factor | str):
        raise RearingError("it calculates with text or a factor. Convert the column with pd.to_numeric.")
    return value * 1.0


def _of_numbers(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda x: function(_numbers(x))


def _scale(x: Any, center: bool | float = True, scale: bool | float = True) -> np.ndarray:
    centred = _numbers(x) - (np.nanmean(_numbers(x)) if center is True else center)
    spread = np.sqrt(np.nansum(centred**2) / (np.count_nonzero(~np.isnan(centred)) - 1))
    return centred / (spread if scale is True else scale or 1)


def _poly(x: Any, degree: float = 1, raw: bool = False) -> np.ndarray:
    x = _numbers(x)
    if raw:
        return np.vander(x, int(degree) + 1, increasing=True)[:, 1:]
    if not 1 <= degree < len(np.unique(x[known := ~np.isnan(x)])):
        raise RearingError("its degree must be at least 1, and less than the number of distinct values.")
    columns = np.full((len(x), int(degree)), np.nan)
    columns[known] = orthogonal_powers(x[known], int(degree))
    return columns


FUNCTIONS: dict[str, Callable[..., Any]] = {
    **{name: _of_numbers(getattr(np, name)) for name in ("log2", "log10", "log1p", "exp", "sqrt", "abs")},
    "log": lambda x, base=np.e: np.log(_numbers(x)) / np.log(base),
    "mean": _of_numbers(np.mean),
    "sd": _of_numbers(lambda x: np.std(x, ddof=1)),
    "as.numeric": _numbers,
    "I": lambda x: x,
    "c": lambda *values: np.array(values),
    "scale": _scale,
    "poly": _poly,
    "factor": as_factor,
    "as.factor": as_factor,
    "relevel": relevel,
    "C": with_contrast,
    **CONTRASTS,
}


def _is_value(tokens: list[str], place: int) -> bool:
    """Tell a name that stands for a value from that of a function or of an argument."""
    return bool(NAME.fullmatch(tokens[place])) and tokens[place + 1 : place + 2] not in (["("], ["="])


def columns_in(text: str, data: pd.DataFrame) -> Iterator[str]:
    tokens = TOKEN.findall(text)
    for place in (place for place in range(len(tokens)) if _is_value(tokens, place)):
        name = tokens[place].strip("`")
        is_contrast = name in SHORT_CONTRASTS and tokens[place - 1] in ",=" and place > 0
        if name in data and not is_contrast:
            yield name
        elif name.startswith("contr.") and name not in CONTRASTS:
            raise RearingError(f"There is no contrast {name!r}. {suggest(name, CONTRASTS)}")
        elif not is_contrast and name not in CONSTANTS:
            raise RearingError(f"The data have no column {name!r}. {suggest(name, map(str, data.columns))}")


def spelt_as_in_r(tokens: list[str]) -> str:
    """Write a term's name as R does, with spaces and quotes of its own choosing."""
    text = ""
    for before, token in zip(["(", *tokens], tokens, strict=False):
        follows_a_value = before == ")" or before[0] in "\"'" or NAME.fullmatch(before) or NUMBER.fullmatch(before)
        if follows_a_value and token in ("+", "-", "*", "=", "==", "!=", "<", ">", "<=", ">=", "&", "|"):
            token = f" {token} "
        text += {",": ", ", "**": "^"}.get(token, f'"{token[1:-1]}"' if token[0] == "'" else token)
    return text


def column_of(data: pd.DataFrame, name: str) -> np.ndarray | Factor:
    column = data[name]
    if column.dtype.kind in "iuf":
        return column.to_numpy(float, na_value=np.nan)
    return column.to_numpy(bool, na_value=False) if column.dtype.kind == "b" else as_factor(column)


def evaluate(text: str, data: pd.DataFrame) -> np.ndarray | Factor:
    """Give numbers, truth values or a factor, with a row for each of the data's."""
    tokens = TOKEN.findall(text)
    if len(tokens) == 1 and tokens[0].strip("`") in data:
        return column_of(data, tokens[0].strip("`"))
    try:
        with np.errstate(all="ignore"):
            value = _Expression(tokens, data).value()
    except (RearingError, TypeError, ValueError) as error:
        raise RearingError(f"Cannot compute {text}: {error}") from error
    except SyntaxError as error:
        raise RearingError(f"Cannot read {text!r}.") from error
    rows = value.values if isinstance(value, Factor) else value
    if not isinstance(value, Factor | np.ndarray) or np.shape(rows)[:1] != (len(data),):
        raise RearingError(f"{text} does not give a value for each row.")
    return value


class _Expression:
    """Python parses R's expression, with each name replaced by its place. Nothing is run but what is listed here."""

    def __init__(self, tokens: list[str], data: pd.DataFrame) -> None:
        self.tokens, self.data = tokens, data

    def value(self) -> Any:
        python = (
            f"_{place}" if NAME.fullmatch(token) or token[0] in "\"'" else IN_PYTHON.get(token, token)
            for place, token in enumerate(self.tokens)
        )
        return self._of(ast.parse(" ".join(python), mode="eval").body)

    def _token(self, placeholder: str | None) -> str:
        return self.tokens[int((placeholder or "")[1:])]

    def _of(self, node: ast.expr) -> Any:
        match node:
            case ast.Constant(int() | float() as number):
                return float(number)
            case ast.Name(placeholder):
                return self._named(int(placeholder[1:]))
            case ast.BinOp(left, kind, right) if type(kind) in ARITHMETIC:
                return ARITHMETIC[type(kind)](_numbers(self._of(left)), _numbers(self._of(right)))
            case ast.UnaryOp(ast.Not(), operand):
                return np.logical_not(_numbers(self._of(operand)))
            case ast.UnaryOp(kind, operand) if type(kind) in ARITHMETIC:
                return ARITHMETIC[type(kind)](_numbers(self._of(operand)))
            case ast.BoolOp(kind, operands):
                join = np.logical_and if isinstance(kind, ast.And) else np.logical_or
                return reduce(join, (_numbers(self._of(one)) for one in operands))
            case ast.Compare(left, [kind], [right]) if type(kind) in COMPARISONS:
                return COMPARISONS[type(kind)](_numbers(self._of(left)), _numbers(self._of(right)))
            case ast.Compare(left, [kind], [right]) if type(kind) in EQUALITIES:
                return EQUALITIES[type(kind)](*_comparable(self._of(left), self._of(right)))
            case ast.Call(ast.Name(placeholder), arguments, keywords):
                if (name := self._token(placeholder)) not in FUNCTIONS:
                    raise RearingError(f"there is no function {name}. {suggest(name, FUNCTIONS)}")
                named = {self._token(keyword.arg): self._of(keyword.value) for keyword in keywords}
                return FUNCTIONS[name](*map(self._of, arguments), **named)
        raise SyntaxError

    def _named(self, place: int) -> Any:
        token = self.tokens[place]
        if token[0] in "\"'":
            return token[1:-1]
        if token in SHORT_CONTRASTS and place > 0 and self.tokens[place - 1] in ",=":
            return SHORT_CONTRASTS[token]
        return column_of(self.data, name) if (name := token.strip("`")) in self.data else CONSTANTS[name]


def _comparable(*sides: Any) -> list[Any]:
    """Make the sides of a comparison alike. As in R, a number that is compared with text is taken as text."""
    if not any(isinstance(side, Factor | str) for side in sides):
        return list(sides)
    texts = (side.values if isinstance(side, Factor) else np.atleast_1d(side) for side in sides)
    return [np.array(list(map(label, side))) for side in texts]
