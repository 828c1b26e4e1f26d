"""Raise language models on controlled corpora, and test what syntax they learn."""

from typing import TYPE_CHECKING, Any

from rearing.errors import RearingError

if TYPE_CHECKING:
    from rearing.scoring.api import score

__version__ = "0.1.0"
__all__ = ["RearingError", "score"]


def __getattr__(name: str) -> Any:
    # Imported on first use, so that jobs which score nothing do not pay for it.
    if name == "score":
        from rearing.scoring.api import score

        return score
    raise AttributeError(f"module 'rearing' has no attribute {name!r}")
