"""Read an lme4 formula into its response, its fixed effects and its random effects."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from rearing.errors import RearingError
from rearing.stats.expressions import TOKEN
from rearing.stats.factors import Factor
from rearing.stats.terms import Term, Variables, expand, plain_name


class RandomEffects(NamedTuple):
    """Holds the effects of one bar, such as (1 + x | item), which are correlated with each other and no others."""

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


class Formula(NamedTuple):
    response: str
    fixed: tuple[Term, ...]
    random: list[tuple[tuple[Term, ...], list[str]]]  # correlated terms, and the columns that group the rows

    @property
    def predictors(self) -> list[str]:
        terms = (*self.fixed, *(term for some, _ in self.random for term in some))
        return list(dict.fromkeys(variable for term in terms for variable in term))

    def matrices(self, variables: Variables) -> Matrices:
        response, rows, random = variables.value(self.response), variables.rows, []
        if isinstance(response, Factor) or response.size != len(rows):
            raise RearingError(f"The response {self.response} is not a number in each row.")
        for terms, names in self.random:
            if not set(names) <= set(rows):
                raise RearingError(
                    f"{':'.join(names)!r} is no grouping. Give columns, as in item, item:condition or class/pupil."
                )
            levels = rows.groupby(names, sort=False, observed=True).ngroup().to_numpy()
            random.append(RandomEffects(":".join(names), levels, variables.columns(terms).to_numpy()))
        return Matrices(response.ravel(), variables.columns(self.fixed), random)


def _outside_parentheses(text: str) -> Iterator[tuple[str, int, int]]:
    """Give each token that no parenthesis holds, with its start and end."""
    depth = 0
    for token in TOKEN.finditer(text):
        depth -= token[0] == ")"
        if depth < 0 or token[0] in "`\"'":
            raise RearingError(f"The {token[0]} of {text.strip()!r} is not closed, or not opened.")
        if not depth:
            yield token[0], *token.span()
        depth += token[0] == "("
    if depth:
        raise RearingError(f"A parenthesis of {text.strip()!r} is not closed.")


def _split(text: str, *separators: str) -> list[str]:
    cuts = [span for token, *span in _outside_parentheses(text) if token in separators]
    edges = [0, *(edge for span in cuts for edge in span), len(text)]
    return [text[start:end].strip() for start, end in zip(edges[::2], edges[1::2], strict=True)]


def _inside(term: str) -> str:
    """Give what one pair of parentheses holds, or nothing for a term such as `(x + z) * k`."""
    return term[1:-1] if [token for token, *_ in _outside_parentheses(term)] == ["(", ")"] else ""


def _random(bar: str) -> Iterator[tuple[tuple[Term, ...], list[str]]]:
    """Expand a bar as lme4 does: a/b stands for a and a:b, and || parts the terms but not the levels of a factor."""
    effects, *groups = _split(bar, "|", "||")
    if len(groups) > 1 or not (terms := expand(effects) if effects else ()):
        raise RearingError(f"({bar}) must be some effects, a | and a grouping, as in (1 + x | item).")
    blocks = [terms] if len(_split(bar, "|")) > 1 else [(term,) for term in terms]
    names: list[str] = []
    for inner in _split(groups[0], "/"):
        names = [*names, *map(plain_name, _split(inner, ":"))]
        yield from ((block, names) for block in blocks)


def read_formula(formula: str) -> Formula:
    if len(sides := _split(formula, "~")) != 2 or not all(sides):
        raise RearingError(f"{formula!r} must be a response, a ~ and the effects, as in rt ~ x + (1 | item).")
    fixed, random = "1", list[tuple[tuple[Term, ...], list[str]]]()
    for part in _split(sides[1], "+"):
        term, *removed = _split(part, "-")
        if len(_split(_inside(term), "|", "||")) > 1:
            random += _random(_inside(term))
        elif term:
            fixed += f" + {term}"
        fixed = " - ".join([fixed, *removed])
    if "offset" in (token for token, *_ in _outside_parentheses(fixed)) and "offset(" in fixed:
        raise RearingError("There is no offset(). Subtract it from the response, as in I(y - z) ~ x.")
    if len(_split(fixed, "|", "||")) > 1:
        raise RearingError(f"Put each random effect of {formula!r} in parentheses, as in (1 | item).")
    return Formula(sides[0], expand(fixed), random)
