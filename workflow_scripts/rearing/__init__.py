"""Raise language models on controlled corpora, and test what syntax they learn."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from rearing.errors import RearingError
from rearing.version import __version__

if TYPE_CHECKING:
    from rearing.archive.results import load
    from rearing.scoring.api import score
    from rearing.scoring.scorer import Scorer
    from rearing.stats.api import lmer

__all__ = ["RearingError", "Scorer", "__version__", "lmer", "load", "score"]
_MODULES = {
    "score": "rearing.scoring.api",
    "lmer": "rearing.stats.api",
    "Scorer": "rearing.scoring.scorer",
    "load": "rearing.archive.results",
}


def __getattr__(name: str) -> Any:
    # Imported on first use, so that a job pays only for what it uses.
    if name in _MODULES:
        return getattr(import_module(_MODULES[name]), name)
    raise AttributeError(f"module 'rearing' has no attribute {name!r}")
