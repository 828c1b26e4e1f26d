"""One model's table on one suite, as the workflow stores it."""

from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

from rearing.io.files import sha256
from rearing.io.stored import versions, write_measurement
from rearing.scoring.loading import unigram_model
from rearing.scoring.regions import Layout, score_table
from rearing.scoring.token_model import TokenModel
from rearing.suites.suite import Suite

# Raise this when a mend changes what the scorer gives. No stored score is reused after that.
SCORING_VERSION = 1
STEPS_PER_BIT = 2**16  # Digits past these are fp32's noise, and would be half of the file.
BRIEF_STEPS_PER_BIT = 2**8  # Two runs differ by a hundred times as much, and an archive holds many.
DETAILS = ["first_word_surprisal", "unigram_surprisal"]


@cache
def _laid_out(file: Path, checksum: str) -> Layout:
    return Layout(Suite.load(file))


def as_asked(model: TokenModel, file: Path, detail: str) -> tuple[TokenModel, Layout, list[bool]]:
    """Give the model as a suite asks for it, the suite, and whether to score with a start token, without, or both.

    Only a `whole` table has both. A `detailed` or a `plain` one is scored as the model was trained, and coarsely.
    """
    layout = _laid_out(file, sha256(file))
    model = model.for_suite(layout.suite.stride, leading_space=layout.suite.leading_space)
    if detail != "whole" or "pll" in model.card:
        return model, layout, [model.card["trained_with_bos"]]
    return model, layout, [False] if model.start_id is None else [False, True]


def write_scores(
    name: str, key: str, model: TokenModel, counts: np.ndarray | None, file: Path, detail: str, out: Path
) -> None:
    """Score a suite. `counts` are of each token in the model's own corpus, for SLOR."""
    model, layout, conventions = as_asked(model, file, detail)
    unigram = unigram_model(model, None if detail == "plain" else counts)
    table = pd.concat(
        [score_table(name, model, layout, bos=b, unigram=unigram) for b in conventions], ignore_index=True
    )
    table = table.drop(columns=DETAILS, errors="ignore") if detail == "plain" else table
    steps = STEPS_PER_BIT if detail == "whole" else BRIEF_STEPS_PER_BIT
    unusual = {
        "pll": model.card.get("pll"),
        "stride": model.stride,
        "leading_space": layout.suite.leading_space,
        "brief": detail != "whole",
    }
    write_measurement(
        out,
        table.assign(**((table.filter(like="surprisal").select_dtypes(float) * steps).round() / steps)),
        settings={"bos": conventions, "whitespace_correction": False, "unit": "bits"}
        | {setting: value for setting, value in unusual.items() if value},
        inputs={"model": key, "suite": sha256(file)},
        predictions=layout.suite.predictions,
        versions=versions("torch", "transformers", "tokenizers"),
    )
