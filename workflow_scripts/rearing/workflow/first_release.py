"""Release b59f5f5 left no records of its jobs. For all that training rests on, Snakemake's own notes stand in."""

import json
from ast import literal_eval
from base64 import urlsafe_b64encode
from contextlib import suppress
from pathlib import Path
from typing import Any

from rearing.errors import RearingError
from rearing.io.files import files_under, read_json, write_json
from rearing.settings import Settings
from rearing.workflow.jobs import Job, Records, listed

# What each rule had as its params then.
PARAMS = {
    "build_corpus": ("corpus",),
    "sample_corpus": ("corpus", "detectors"),
    "parse_shard": ("pipeline", "shards"),
    "edit_corpus": ("edit", "detectors", "pipeline"),
    "train_tokenizer": ("settings",),
    "tokenize_corpus": (),
    "train_model": ("architecture", "recipe", "seed", "snapshots", "rate_rank"),
    "rank_learning_rates": (),
    "fit_ngram": ("order",),
}


def _as_then(value: Any) -> Any:
    if isinstance(value, Settings):
        return value.model_dump(mode="json", exclude_defaults=True)
    return {name: _as_then(part) for name, part in value.items()} if isinstance(value, dict) else value


def _read_param(text: str) -> Any:
    value = literal_eval(text)
    return json.loads(value) if isinstance(value, str) and value.startswith("{") else value


def adopt_job(job: Job, records: Records) -> None:
    """Record a job as done if that release did it with these settings, and would not have done it again."""
    if job.step not in PARAMS or records.path(job.output).exists():
        return
    output = records.root / job.output
    with suppress(OSError, RearingError, KeyError, ValueError, SyntaxError):
        notes = read_json(Path(".snakemake/metadata", urlsafe_b64encode(str(output).encode()).decode()))
        then, now = list(map(_read_param, notes["params"])), {**job.params, **job.inert}
        for wanted in ("version 1", *(_as_then(now[name]) for name in PARAMS[job.step])):
            then.remove(wanted)
        made = (output / ".snakemake_timestamp" if output.is_dir() else output).stat().st_mtime
        origins = now["corpus"].origins if job.step == "build_corpus" else []
        files = [file for origin in origins if isinstance(origin, Path) for file in files_under(origin)]
        own = {path for path in notes["input"] if not path.startswith(f"{records.root}/")}
        same_inputs = own == set(map(str, files)) and set(listed(job.inputs.values())) <= set(notes["input"])
        if same_inputs and not notes.get("incomplete") and all(file.stat().st_mtime <= made for file in files):
            write_json(records.path(job.output), {"key": job.key, "finished": made, "outputs": [str(output)]})
