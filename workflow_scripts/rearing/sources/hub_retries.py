"""Try a request to the Hugging Face hub again after a fault that may pass. Its client does so only for files."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any, TypeVar

from urllib3.exceptions import InvalidHeader

from rearing.progress import log
from rearing.sources import download

Result = TypeVar("Result")
# By name, since the client's HTTP library differs among its releases.
LOST_CONNECTIONS = {"TimeoutException", "NetworkError", "RemoteProtocolError"}


def with_retries(name: str, request: Callable[[], Result]) -> Result:
    """Call `request` until it succeeds, fails for good, or has been tried as often as any download is."""
    import tenacity

    policy = download.RETRIES
    back_off = tenacity.wait_exponential(multiplier=policy.backoff_factor)

    def announce(state: Any) -> None:
        log.info(
            "%s: %s; trying again in %.0f s", name, _passing_fault(state.outcome.exception()), state.upcoming_sleep
        )

    retrying = tenacity.Retrying(
        retry=tenacity.retry_if_exception(lambda error: bool(_passing_fault(error))),
        stop=tenacity.stop_after_attempt(int(policy.total or 0) + 1),
        wait=lambda state: max(back_off(state), _asked_wait(state)),
        before_sleep=announce,
        reraise=True,
    )
    return retrying(_with_time_limit()(request))


def _causes(error: BaseException | None) -> Iterator[Any]:
    while error is not None:
        yield error
        error = error.__cause__


def _response(error: BaseException) -> Any:
    return next((one.response for one in _causes(error) if getattr(one, "response", None) is not None), None)


def _passing_fault(error: BaseException) -> str | None:
    if (response := _response(error)) is not None:
        is_passing = download.RETRIES.is_retry("GET", response.status_code)
        return f"the hub answered {response.status_code}" if is_passing else None
    for cause in _causes(error):
        if LOST_CONNECTIONS & {kind.__name__ for kind in type(cause).__mro__}:
            return f"the hub could not be reached ({type(cause).__name__})"
    return None


def _asked_wait(state: Any) -> float:
    response = _response(state.outcome.exception())
    with suppress(InvalidHeader):
        return 0 if response is None else download.RETRIES.get_retry_after(response) or 0
    return 0


@contextmanager
def _with_time_limit() -> Iterator[None]:
    """Limit the wait for an answer. The client would wait for ever on a hub that accepts a request and is silent."""
    from huggingface_hub import get_session

    def limit(request: Any) -> None:
        limits = request.extensions["timeout"]
        limits.update({stage: download.TIMEOUT_SECONDS for stage, seconds in limits.items() if seconds is None})

    hooks = get_session().event_hooks["request"]
    hooks.append(limit)
    try:
        yield
    finally:
        hooks.remove(limit)
