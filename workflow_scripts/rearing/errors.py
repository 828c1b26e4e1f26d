"""Errors that a user can act on."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches

# torch has a type only for its own allocator on a GPU. CUDA, cuBLAS, cuDNN and the CPU's allocator raise RuntimeError.
GPU_MEMORY_SIGNS = ("CUDA out of memory", "CUDA error: out of memory", "_STATUS_ALLOC_FAILED")
HOST_MEMORY_SIGNS = ("can't allocate memory", "not enough memory", "std::bad_alloc")


class RearingError(Exception):
    """A fault in the input or the machine. It is shown as one message, with no traceback."""


class OutdatedError(RearingError):
    """Input that only an earlier release reads."""

    def __str__(self) -> str:
        return f'{super().__str__()} The upgrade step is under "Programs of release b59f5f5" in CHANGELOG.md.'


def exhausted_memory(error: BaseException) -> str | None:
    """Whose memory an error says has run out, if any."""
    if isinstance(error, RearingError):
        return None
    if type(error).__name__ == "OutOfMemoryError" or any(sign in str(error) for sign in GPU_MEMORY_SIGNS):
        return "The GPU"
    if isinstance(error, MemoryError) or any(sign in str(error) for sign in HOST_MEMORY_SIGNS):
        return "The machine"
    return None


@contextmanager
def if_out_of_memory(advice: str = "Close what else is running there, or give the job more.") -> Iterator[None]:
    try:
        yield
    except (RuntimeError, MemoryError) as error:
        if whose := exhausted_memory(error):
            raise RearingError(f"{whose} ran out of memory. {advice}") from error
        raise


def suggest(name: object, valid: Iterable[str]) -> str:
    """A sentence that names the valid choice nearest to a mistaken one."""
    choices = sorted(valid)
    if near := get_close_matches(str(name), choices, n=1, cutoff=0.5):
        return f"Did you mean {near[0]!r}?"
    return f"Choose from: {', '.join(choices)}." if choices else "None is defined."
