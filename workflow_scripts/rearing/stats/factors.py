"""R's factors, and the contrasts that turn their levels into columns."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from rearing.errors import RearingError, suggest

Levels = float | Sequence[str]  # as in R, their names or only their number
Contrast = Callable[[Levels], pd.DataFrame]  # a row for each level


def _names(levels: Levels) -> list[str]:
    return list(levels) if isinstance(levels, Sequence) else [str(number + 1) for number in range(int(levels))]


def treatment(n: Levels, base: float = 1) -> pd.DataFrame:
    names = _names(n)
    if base not in range(1, len(names) + 1):
        raise RearingError(
            f"`base` is a level's number, from 1 to {len(names)}. To choose a level by its name, write "
            'relevel(COLUMN, ref = "NAME").'
        )
    return pd.DataFrame(np.eye(len(names)), columns=names).drop(columns=names[int(base) - 1])


def _numbered(matrix: np.ndarray) -> pd.DataFrame:
    return pd.DataFrame(matrix, columns=_names(matrix.shape[1]))


def sum_to_zero(n: Levels) -> pd.DataFrame:
    size = len(_names(n)) - 1
    return _numbered(np.vstack([np.eye(size), -np.ones(size)]))


def helmert(n: Levels) -> pd.DataFrame:
    level, column = np.indices((size := len(_names(n)), size - 1))
    return _numbered(np.where(level <= column, -1.0, (level == column + 1) * level))


def orthogonal_powers(values: np.ndarray, degree: int) -> np.ndarray:
    """Give the columns of R's `poly`: each has length 1, and is free of the lower powers."""
    basis, triangle = np.linalg.qr(np.vander(values - values.mean(), degree + 1, increasing=True))
    return (basis * np.sign(triangle.diagonal()))[:, 1:]


def polynomial(n: Levels) -> pd.DataFrame:
    size = len(_names(n))
    names = [".L", ".Q", ".C", *(f"^{degree}" for degree in range(4, size))]
    return pd.DataFrame(orthogonal_powers(np.arange(size), size - 1), columns=names[: size - 1])


CONTRASTS: dict[str, Callable[..., pd.DataFrame]] = {
    "contr.treatment": treatment,
    "contr.sum": sum_to_zero,
    "contr.helmert": helmert,
    "contr.poly": polynomial,
    "contr.SAS": lambda n: treatment(n, len(_names(n))),
}


class Factor(NamedTuple):
    values: pd.Categorical
    contrast: Contrast = treatment

    @property
    def levels(self) -> list[str]:
        return list(self.values.categories)

    def coded(self) -> pd.DataFrame:
        """Give a row for each level, and a column for each contrast."""
        matrix = self.contrast(self.levels)
        if len(matrix) != len(self.levels):
            raise RearingError(f"its contrast is for {len(matrix)} levels, and it has {', '.join(self.levels)}.")
        return matrix


def label(value: Any) -> str:
    """Write a level as R does."""
    if isinstance(value, bool | np.bool_):
        return str(value).upper()
    return f"{value:.15g}" if isinstance(value, float) else str(value)


def as_factor(x: Any, levels: Any = None) -> Factor:
    """Make a factor. A categorical keeps its order, numbers are in theirs, and text is sorted ignoring case."""
    values = pd.Categorical(x.values if isinstance(x, Factor) else x)
    if not isinstance(x, Factor) and not isinstance(x.dtype, pd.CategoricalDtype) and x.dtype.kind not in "biuf":
        values = values.reorder_categories(sorted(values.categories, key=lambda text: (text.lower(), text.swapcase())))
    values = values.rename_categories(list(map(label, values.categories)))
    if levels is None:
        return Factor(values)
    wanted, present = list(map(label, np.atleast_1d(levels))), values.remove_unused_categories().categories
    if missing := [level for level in present if level not in wanted]:
        raise RearingError(f"`levels` lacks {missing[0]!r}. Name each level, or leave that one's rows out of the data.")
    return Factor(values.set_categories(wanted))


def relevel(x: Any, ref: str | float) -> Factor:
    """Put a level first. As in R, a number is a level's place, and text is its name."""
    levels = (factor := as_factor(x)).levels
    first = levels[int(ref) - 1] if ref in range(1, len(levels) + 1) else ref
    if first not in levels:
        raise RearingError(f"there is no level {label(ref)}. Put its name in quotes. {suggest(label(ref), levels)}")
    return Factor(factor.values.reorder_categories(sorted(levels, key=lambda level: level != first)))


def with_contrast(x: Any, contr: Any = "contr.treatment", **options: Any) -> Factor:
    """Do what R's `C` does. `contr` is a contrast's name, its function, or a matrix with a row for each level."""
    values = as_factor(x).values
    if isinstance(contr, str):
        if contr not in CONTRASTS:
            raise RearingError(f"there is no contrast {contr!r}. {suggest(contr, CONTRASTS)}")
        contr = CONTRASTS[contr]
    if callable(contr):
        return Factor(values, partial(contr, **options))
    if options:
        raise RearingError(f"a matrix of contrasts takes no `{next(iter(options))}`.")
    if not isinstance(contr, pd.DataFrame):
        contr = _numbered(np.asarray(contr, float).reshape(len(contr), -1))
    if np.linalg.matrix_rank(np.column_stack([np.ones(len(contr)), contr])) != len(contr) or (
        contr.shape[1] != len(contr) - 1
    ):
        raise RearingError(f"{len(contr)} levels need {len(contr) - 1} contrasts that are independent.")
    return Factor(values, lambda _: contr)
