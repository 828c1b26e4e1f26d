"""Get an outside file from the mirror or its URL, and verify it either way."""

import os
import time
from pathlib import Path

from rearing.errors import RearingError
from rearing.io.files import sha256, write_json, writing
from rearing.progress import log
from rearing.sources.registry import Source, find_sources

DOWNLOADS = Path("downloads")
PAUSES = (1.0, 4.0, 15.0)  # seconds before each retry
TIMEOUT_SECONDS = 60


def places(source: Source) -> list[Path]:
    mirror = os.environ.get("REARING_MIRROR")
    return [folder / source.name for folder in ([Path(mirror)] if mirror else []) + [DOWNLOADS]]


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


def _download(source: Source, draft: Path, target: Path) -> None:
    import pooch
    import requests

    way_out = f"Run again later, or get the file another way and put it at {target} or under $REARING_MIRROR."
    log.info("downloading %s", source.name)
    for pause in (*PAUSES, None):
        try:
            pooch.HTTPDownloader(progressbar=True, timeout=TIMEOUT_SECONDS, chunk_size=2**16)(source.url, draft, None)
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
            if error.response.status_code < 500 and error.response.status_code not in (408, 429):
                break
        except requests.exceptions.ChunkedEncodingError:
            cause = "it was cut off"
        except requests.RequestException as error:
            cause = f"the host could not be reached ({type(error).__name__})"
        if pause is not None:
            log.info("%s: %s; trying again in %g s", source.name, cause, pause)
            time.sleep(pause)
    raise RearingError(f"Could not download {source.name} from {source.url}: {cause}. {way_out}")


def retrieve_sources(collection: str, out: Path) -> None:
    """Fetch a collection, and write its receipt. Later jobs depend on the receipt, and so not on the files' dates."""
    sources = find_sources(f"{collection}/*")
    for source in sources:
        fetch(source)
    write_json(out, {source.name: source.sha256 for source in sources})
