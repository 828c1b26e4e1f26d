"""Turn terms such as `(x + z) * cue` into columns. formulaic expands the terms, and R's rules code their factors."""

from collections.abc import Mapping
from functools import cache
from typing import Any, NamedTuple

import formulaic
import numpy as np
import pandas as pd
from formulaic.errors import FormulaicError

from rearing.errors import RearingError
from rearing.stats.expressions import NAME, TOKEN, evaluate, spelt_as_in_r
from rearing.stats.factors import Factor, as_factor, with_contrast

Term = tuple[str, ...]  # its variables, and none for the intercept
Columns = dict[str, np.ndarray]


@cache
def expand(text: str) -> tuple[Term, ...]:
    """Give the terms in R's order, each with its variables in the order in which the text first names them."""
    tokens, variables, plain = TOKEN.findall(text), list[str](), []
    while tokens:
        if tokens[0] == "%in%":  # formulaic would take it for nesting, and add the outer term.
            if tokens[1:2] == ["("]:
                raise RearingError(f"In {text!r}, write what follows %in% as an interaction, as in x:a:b.")
            tokens[0] = ":"
        if not NAME.fullmatch(tokens[0]):
            plain.append(tokens.pop(0))
            continue
        size = 1
        if tokens[1:2] == ["("]:
            depths = np.cumsum([(token == "(") - (token == ")") for token in tokens[1:]])
            size = 2 + int(np.argmin(depths > 0))
        if (variable := spelt_as_in_r(tokens[:size])) not in variables:
            variables.append(variable)
        plain.append(f"v{variables.index(variable)}")
        del tokens[:size]
    try:
        terms = [[factor.expr for factor in term.factors] for term in formulaic.Formula(" ".join(plain))]
        numbers = [[] if term == ["1"] else sorted(int(name.partition("v")[2]) for name in term) for term in terms]
    except (FormulaicError, SyntaxError, ValueError, AttributeError) as error:
        raise RearingError(f"Cannot read the terms {text!r}. Put arithmetic inside I(), as in I(2 * x).") from error
    return tuple(tuple(variables[number] for number in term) for term in numbers)


def plain_name(variable: str) -> str:
    return variable.strip("`") if NAME.fullmatch(variable) else variable


class Variables(NamedTuple):
    """Holds a formula's data. As in R, a variable such as `scale(x)` is computed before any row is left out."""

    data: pd.DataFrame
    kept: np.ndarray | None = None  # If rows are chosen, the levels that they lack are dropped.
    contrasts: Mapping[str, Any] = {}

    @property
    def rows(self) -> pd.DataFrame:
        return self.data if self.kept is None else self.data[self.kept]

    def value(self, variable: str) -> np.ndarray | Factor:
        value = evaluate(variable, self.data)
        if not isinstance(value, Factor) and value.dtype.kind != "f":
            value = as_factor(value)
        if (contrast := self.contrasts.get(plain_name(variable))) is not None:
            if not isinstance(value, Factor):
                raise RearingError(
                    f"contrasts: {variable} holds numbers. Write C({variable}, contr.sum) in the formula."
                )
            try:
                value = with_contrast(value, contrast)
            except (RearingError, TypeError, ValueError) as error:
                raise RearingError(f"contrasts: for {variable}, {error}") from error
        if isinstance(value, Factor):
            return (
                value
                if self.kept is None
                else value._replace(values=value.values[self.kept].remove_unused_categories())
            )
        if not np.isfinite(value := value if self.kept is None else value[self.kept]).all():
            raise RearingError(f"{plain_name(variable)} is not a finite number in each row.")
        return value

    def columns(self, terms: tuple[Term, ...]) -> pd.DataFrame:
        """Code a factor by contrasts if the rest of its term is in an earlier one, and else by a column a level."""
        values = {variable: self.value(variable) for variable in dict.fromkeys(sum(terms, ()))}
        size = len(self.data) if self.kept is None else int(self.kept.sum())
        lacks_intercept, found = () not in terms, Columns()
        for place, term in enumerate(terms):
            product = {"": np.ones(size)}
            for variable in term:
                rest = set(term) - {variable}
                by_contrasts = not rest or any(rest <= set(earlier) for earlier in terms[:place])
                if by_contrasts and lacks_intercept and isinstance(values[variable], Factor):
                    by_contrasts = lacks_intercept = False  # Its levels stand in for the intercept.
                own = _columns_of(plain_name(variable), values[variable], by_contrasts)
                product = {
                    f"{name}:{other}" if name else other: column * own[other]
                    for other in own
                    for name, column in product.items()
                }
            found |= product if term else {"Intercept": product[""]}
        return pd.DataFrame(found, index=range(size))


def _columns_of(name: str, value: np.ndarray | Factor, by_contrasts: bool) -> Columns:
    if not isinstance(value, Factor):
        if value.size == len(value):
            return {name: value.ravel()}
        return {f"{name}[{number}]": column for number, column in enumerate(value.T, 1)}
    codes = value.values.codes
    if not by_contrasts:
        return {f"{name}[{level}]": (codes == code) * 1.0 for code, level in enumerate(value.levels)}
    try:
        return {f"{name}[T.{contrast}]": weights.to_numpy()[codes] for contrast, weights in value.coded().items()}
    except (RearingError, TypeError) as error:
        raise RearingError(f"Cannot code {name}: {error}") from error
