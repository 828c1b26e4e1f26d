"""`rearing.score`: one call that loads a model and scores with it."""

from collections.abc import Iterable
from os import PathLike
from typing import Any

import pandas as pd

from rearing.errors import RearingError
from rearing.scoring.scorer import Scorer, open_suite


def score(
    suite: str | PathLike[str] | pd.DataFrame | Iterable[str],
    model: Any,
    *,
    words: bool = False,
    by: str | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    **options: Any,
) -> pd.DataFrame:
    """Surprisal in bits for each region of a suite or each text of a list, or with `words` for each word.

    `model` and the `options` are those of `Scorer`, which loads a model only once. The table's `attrs` hold the
    conventions used, the checksums of the inputs and the suite's predictions. Bad input raises `RearingError`.
    """
    if words and by not in (None, "word"):
        raise RearingError("Give only one of `words` and `by`.")
    by = "word" if words else by
    if (sheet or encoding) and not isinstance(suite, str | PathLike):
        raise RearingError("`sheet` and `encoding` say how to read a file, and these texts are in none.")
    if not isinstance(suite, str | PathLike | pd.DataFrame):
        return Scorer(model, **options).score(suite, by)
    # The file first, since a mistake in it should not wait for the model.
    read, inputs = open_suite(suite, sheet=sheet, encoding=encoding, long_texts=bool(options.get("stride")))
    return Scorer(model, **options).score_suite(read, inputs, by or "region")
