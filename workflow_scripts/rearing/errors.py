"""Errors that a user can act on."""

from collections.abc import Iterable
from difflib import get_close_matches


class RearingError(Exception):
    """A fault in the input or the machine. It is shown as one message, with no traceback."""


def suggest(name: object, valid: Iterable[str]) -> str:
    """A sentence that names the valid choice nearest to a mistaken one."""
    choices = sorted(valid)
    if near := get_close_matches(str(name), choices, n=1, cutoff=0.5):
        return f"Did you mean {near[0]!r}?"
    return f"Choose from: {', '.join(choices)}." if choices else "None is defined."
