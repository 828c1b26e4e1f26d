"""By-item contrasts, each in one measure that is fixed in advance and is not divided by length."""

from collections.abc import Iterator

import numpy as np

from rearing.study.licensing import CONTROL, GapConstruction

from .fits import DISTANCE, ISLAND_LEVELS


def robust_contrasts(design: GapConstruction) -> Iterator[tuple[str, str, np.ndarray]]:
    """Test, measure, and a value for each seed and item."""
    name = design.name
    # The interaction is measured on the same words in all four cells. A half already compares like with like.
    yield from ((test, "postgap", values) for test, values in design.contrasts("postgap", "licensing"))
    if name == "double_gap":
        filled = design.filled_gap("clause")
        # A gap in the object alone, or in the subject alone.
        unlicensed = (design.unlicensed_gap("clause") - design.filled_gap("clause", "gapped")) / 2
        yield f"{name} filled_gap {CONTROL}", "clause", filled
        yield f"{name} unlicensed_gap {CONTROL}", "clause", unlicensed
    else:
        for half in ("filled_gap", "unlicensed_gap"):
            if name in DISTANCE:
                pooled = np.mean([getattr(design, half)("local", level) for level in design.levels], 0)
                yield f"{name} {half} {CONTROL}", "local", pooled
            else:
                tests = design.contrasts("local", half)
                yield from ((test, "local", values) for test, values in tests if "drop" in test or CONTROL in test)
        # A gap in an island is bad with a filler or without, so both halves come from the other levels.
        open_levels = [level for level in design.levels if level not in ISLAND_LEVELS]
        filled = np.mean([design.filled_gap("clause", level) for level in open_levels], 0)
        unlicensed = np.mean([design.unlicensed_gap("clause", level) for level in open_levels], 0)
    # Each ungrammatical sentence against the grammatical one with the same gaps, so gap presence cannot explain it.
    yield f"{name} grammaticality", "clause", (filled + unlicensed) / 2
