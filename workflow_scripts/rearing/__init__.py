"""Raise language models on controlled corpora, and test what syntax they learn."""

from typing import TYPE_CHECKING, Any

from rearing.errors import RearingError
from rearing.version import __version__

if TYPE_CHECKING:
    from rearing.scoring.api import score

__all__ = ["RearingError", "__version__", "score"]


def __getattr__(name: str) -> Any:
    # Imported on first use, so that jobs which score nothing do not pay for it.
    if name == "score":
        from rearing.scoring.api import score

        return score
    raise AttributeError(f"module 'rearing' has no attribute {name!r}")
