"""The arms of the paper, as cells of a factorial design. Items and runs are random under both analyses."""

from collections.abc import Iterator, Sequence

import numpy as np

from rearing.stats.estimates import Estimate
from rearing.study.design_tables import Designed

from .measures import CHANCE, UNEDITED, Comparison, Scored


def cell(runs: Designed, arm: str) -> np.ndarray | None:
    """The weights of the design's terms that stand for an arm, if the design has its edits."""
    edits = ["no_aann", arm.removeprefix("no_aann_")] if arm.startswith("no_aann_") else [arm] * (arm != UNEDITED)
    edits = [part for edit in edits for part in (("a_few", "measure_alone") if edit == "measure" else (edit,))]
    return runs.design.arm(*edits) if set(edits) <= set(runs.design.names) else None


def designed_tests(
    runs: Designed, analysis: str, scored: Scored, comparisons: Sequence[Comparison]
) -> Iterator[tuple[str, str, bool, Estimate]]:
    """Test, measure, whether it decides, and the estimate."""
    for measure in ("slor", "logprob"):
        for arm in (UNEDITED, "no_aann"):
            if (weights := cell(runs, arm)) is not None:
                result = runs.difference([(weights, scored["aann", measure].correct - CHANCE)], "accuracy")
                yield f"{arm} above chance", f"accuracy by {measure}", measure == "slor", result
        for comparison in comparisons:
            first, second = cell(runs, comparison.first), cell(runs, comparison.second)
            if first is None or second is None:
                continue
            for name in (names := comparison.quantities(analysis)):
                one, other = (scored[order, measure].quantity(name) for order in ("aann", comparison.second_order))
                parts = (
                    [(first - second, one)] if comparison.second_order == "aann" else [(first, one), (-second, other)]
                )
                decides = (name, measure) == (names[0], "slor")
                yield comparison.test, f"{name} by {measure}", decides, runs.difference(parts, name)
