"""By-item contrasts, each in one measure that is fixed in advance and is not divided by length."""

from collections.abc import Iterator

import numpy as np

from rearing.study.licensing import CONTROL, GapConstruction

from .fits import DISTANCE, ISLAND_LEVELS

HALVES = ("filled_gap", "unlicensed_gap")


def robust_contrasts(construction: GapConstruction) -> Iterator[tuple[str, str, np.ndarray]]:
    """Give each test with its measure, and its value for each seed and item."""
    name = construction.name
    yield from ((test, "postgap", values) for test, values in construction.with_drops("licensing", "postgap"))
    filled, unlicensed = (construction.values(half, "clause") for half in HALVES)
    if name == "double_gap":
        halves = [filled[CONTROL], (unlicensed[CONTROL] - filled["gapped"]) / 2]  # a gap in the object, or the subject
        yield from ((f"{name} {half} {CONTROL}", "clause", some) for half, some in zip(HALVES, halves, strict=True))
    else:
        for half in HALVES:
            if name in DISTANCE:
                yield f"{name} {half} {CONTROL}", "local", np.mean([*construction.values(half, "local").values()], 0)
            else:
                tests = construction.with_drops(half, "local")
                yield from ((test, "local", values) for test, values in tests if "drop" in test or CONTROL in test)
        # A gap in an island is bad with a filler or without, so both halves come from the other levels.
        halves = [some[level] for some in (filled, unlicensed) for level in some if level not in ISLAND_LEVELS]
    # Each ungrammatical sentence against the grammatical one with the same gaps, so gap presence cannot explain it.
    yield f"{name} grammaticality", "clause", np.mean(halves, 0)
