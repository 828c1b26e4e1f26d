"""Get an outside file from the mirror or its URL, and verify it either way."""

import os
import time
from pathlib import Path
from typing import Any

from urllib3 import Retry
from urllib3.exceptions import InvalidHeader, MaxRetryError

from rearing.errors import RearingError
from rearing.io.files import sha256, write_json, writing
from rearing.io.stored import in_rehearsal
from rearing.progress import Progress, log
from rearing.sources.registry import Source, find_sources

DOWNLOADS = Path("downloads")
RETRIES = Retry(total=5, backoff_factor=2, status_forcelist=(408, 429, *range(500, 600)), retry_after_max=3600)
TIMEOUT_SECONDS = 60


def places(source: Source) -> list[Path]:
    mirror = os.environ.get("REARING_MIRROR")
    return [folder / source.name for folder in ([Path(mirror)] if mirror else []) + [DOWNLOADS]]


def is_at_hand(source: Source) -> bool:
    return any(place.is_file() for place in places(source))


def fetch(source: Source) -> Path:
    for path in places(source):
        if path.is_file():
            if (found := sha256(path)) != source.sha256:
                raise RearingError(
                    f"{path} has the SHA-256 {found}, but {source.name} is pinned to {source.sha256}. "
                    "Delete the file to download it again, or replace it with a good copy."
                )
            return path
    target = DOWNLOADS / source.name
    with writing(target) as draft:
        _download(source, draft, target)
    return target


def fetch_named(name: str) -> Path:
    return fetch(find_sources(name)[0])


def fetch_matching(pattern: str) -> list[Path]:
    """Fetch the sources that match a pattern. A rehearsal goes on with those that could be had."""
    sources = find_sources(pattern)
    return list(map(fetch, (list(filter(is_at_hand, sources)) if in_rehearsal() else []) or sources))


def _wait_to_retry(retries: Retry, cause: str, response: Any) -> Retry | None:
    """Wait for as long as Retry-After asks, or else back off. Give None once the retries are spent."""
    try:
        retries = retries.increment("GET")
        asked = None if response is None else retries.get_retry_after(response)
    except MaxRetryError:
        return None
    except InvalidHeader:
        asked = None
    seconds = max(asked or 0, retries.get_backoff_time())
    log.info("%s; trying again in %.0f s", cause, seconds)
    time.sleep(seconds)
    return retries


def _download(source: Source, draft: Path, target: Path) -> None:
    """Download a file, and try again if it is cut off. requests would retry only up to the headers."""
    import requests

    way_out = f"Run again later, or get the file another way and put it at {target} or under $REARING_MIRROR."
    log.info("downloading %s", source.name)
    retries: Retry | None = RETRIES
    while retries:
        answer = None
        try:
            with requests.get(source.url, stream=True, timeout=TIMEOUT_SECONDS) as response, draft.open("wb") as file:
                answer = response.raw
                response.raise_for_status()
                progress = Progress("bytes", source.size)
                for chunk in response.iter_content(2**16):
                    progress.update(file.write(chunk))
            if (found := sha256(draft)) == source.sha256:
                return
            if not source.size or draft.stat().st_size >= source.size:
                raise RearingError(
                    f"{source.name} from {source.url} has the SHA-256 {found}, not the pinned {source.sha256}. "
                    f"The host may now serve another file. {way_out}"
                )
            cause = f"it was cut off after {draft.stat().st_size:,} of {source.size:,} bytes"
        except requests.HTTPError as error:
            cause = f"the host answered {error.response.status_code}"
            if not retries.is_retry("GET", error.response.status_code):
                break
        except requests.exceptions.ChunkedEncodingError:
            cause = "it was cut off"
        except requests.RequestException as error:
            cause = f"the host could not be reached ({type(error).__name__})"
        retries = _wait_to_retry(retries, f"{source.name}: {cause}", answer)
    raise RearingError(f"Could not download {source.name} from {source.url}: {cause}. {way_out}")


def retrieve_sources(collection: str, out: Path) -> None:
    """Fetch a collection, and write its receipt. Later jobs depend on the receipt, and so not on the files' dates."""
    sources = find_sources(f"{collection}/*")
    try:
        for source in sources:
            fetch(source)
    except RearingError as error:
        if not in_rehearsal() or is_at_hand(source) or not (had := list(filter(is_at_hand, sources))):
            raise
        log.warning(
            "%s\nThe rehearsal goes on with %d of %d files. The real run would stop here.",
            error,
            len(had),
            len(sources),
        )
        sources = had
    write_json(out, {source.name: source.sha256 for source in sources})
