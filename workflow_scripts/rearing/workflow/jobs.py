"""Results follow content, not dates.

Each job is described in a file: its step, its settings with their defaults, and digests of the user's files and of the
code. A finished job leaves a record of that description's key. Snakemake goes by dates alone, so here the dates are
made to say what the records say: a description is old if its record agrees, and new if not.
"""

import hashlib
import json
import os
import time
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from pydantic_core import to_jsonable_python

from rearing.errors import RearingError
from rearing.io.files import digest, read_json, write_json, write_text
from rearing.migrate import first_release_made
from rearing.settings import written_out
from rearing.workflow.notices import Notice
from rearing.workflow.steps import VERSIONS, code

SCRATCH = Path(".snakemake/rearing")
Files = str | list[str] | None


@dataclass(frozen=True)
class Job:
    """What the step's function does not take still counts, as an input or in the key."""

    step: str
    output: str  # the first, under the scale's folder
    inputs: Mapping[str, Files] = field(default_factory=dict)  # other jobs' outputs
    params: Mapping[str, Any] = field(default_factory=dict)
    # These cannot change the result: files that must only be there, and settings such as the micro-batch.
    after: Iterable[str] = ()
    inert: Mapping[str, Any] = field(default_factory=dict)
    is_due: bool = False  # whatever its record says, as when the store lacks its runs

    @property
    def key(self) -> str:
        facts = (written_out if self.step in VERSIONS else to_jsonable_python)(
            [self.step, code(self.step), self.inputs, self.params]
        )
        # The order of a study's models and contrasts is the order of its tables. No order matters to training.
        return hashlib.sha256(json.dumps(facts, sort_keys=self.step in VERSIONS).encode()).hexdigest()[:16]


class Records:
    def __init__(self, root: str) -> None:
        self.root, self.folder = Path(root), Path(root, "jobs")

    def path(self, output: str) -> Path:
        return self.folder / f"{output}.json"

    def is_done(self, job: Job) -> bool:
        with suppress(OSError, RearingError):
            record, output = self.path(job.output), self.root / job.output
            if not record.exists() and first_release_made(job.step, output, job.params):
                write_json(record, {"key": job.key, "finished": output.stat().st_mtime, "outputs": [str(output)]})
            return not job.is_due and read_json(record)["key"] == job.key
        return False

    def restore_dates(self) -> None:
        """Undo what `touch`, `cp -r` or a restored backup did to the outputs' dates."""
        now = time.time()
        for benchmark in self.root.glob("benchmarks/**/*.tsv"):  # Snakemake takes the oldest of these and the outputs.
            with suppress(OSError):
                os.utime(benchmark)
        for path in self.folder.rglob("*.json"):
            with suppress(OSError, RearingError):
                record = read_json(path)
                for output in map(Path, record["outputs"]):
                    for file in (output, output / ".snakemake_timestamp"):
                        with suppress(OSError):
                            os.utime(file, (min(record["finished"], now),) * 2)


def write_record(path: Path, key: str, inputs: Iterable[Path], outputs: Iterable[Path], warnings: list[Notice]) -> None:
    """A node's clock may be behind, so a job ends after its inputs' records say that they were made."""
    jobs = next(folder for folder in path.parents if folder.name == "jobs" and folder.parent.parent.name == "results")
    finished = time.time()
    for made in inputs:
        with suppress(OSError, RearingError, ValueError):
            finished = max(finished, read_json(jobs / f"{made.relative_to(jobs.parent)}.json")["finished"] + 0.01)
    write_json(path, {"key": key, "finished": finished, "outputs": list(map(str, outputs)), "warnings": warnings})


def scratch_file(name: str, text: str) -> Path:
    """Named after its content, and alone in its folder, since Snakemake lists each folder only once."""
    if not (path := SCRATCH / digest(text) / name).exists():
        write_text(path, text)
    return path


def listed(files: Iterable[Files]) -> list[str]:
    return [path for some in files if some for path in ([some] if isinstance(some, str) else some)]


def describe(job: Job, records: Records, *, set_date: bool) -> Path:
    arguments = to_jsonable_python({**job.inputs, **job.params, **job.inert})
    description = {
        "step": job.step,
        "arguments": arguments,
        "inputs": listed(job.inputs.values()),
        "key": job.key,
        "record": str(records.path(job.output)),
    }
    path = scratch_file(f"{job.step}.json", json.dumps(description))
    if set_date:
        os.utime(path, (1, 1) if records.is_done(job) else (time.time(),) * 2)
    return path
