"""`rearing step JOB.json OUTPUT...`: call the function that a job's description names, and record that it is done."""

import atexit
import gc
import logging
import os
import sys
from importlib import import_module
from inspect import signature
from pathlib import Path

from pydantic import validate_call

from rearing.errors import RearingError, if_out_of_memory
from rearing.io.files import read_json
from rearing.progress import Marked, log
from rearing.workflow.jobs import write_record
from rearing.workflow.notices import Collector, log_users_warnings
from rearing.workflow.steps import STEPS

OBJECTS_BETWEEN_COLLECTIONS = 500_000


def run_step(description: Path, outputs: list[Path], log_file: Path, gpus: int, workers: int) -> None:
    """The outputs go, in their order, to the parameters that the description does not fill."""
    # Snakemake gives a job's threads to OpenMP. The tokenizers' pool has its own setting.
    if threads := os.environ.get("OMP_NUM_THREADS"):
        os.environ.setdefault("RAYON_NUM_THREADS", threads)
    # Importing torch and transformers makes a million objects, and collecting among them costs each job two seconds.
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)
    collector = _log_to(log_file)
    try:
        job = read_json(description)
        function = getattr(import_module(f"rearing.{STEPS[job['step']]}"), job["step"])
        given, parameters = job["arguments"] | {"gpus": gpus, "workers": workers}, signature(function).parameters
        given |= dict(zip([name for name in parameters if name not in given], outputs, strict=False))
        (record := Path(job["record"])).unlink(missing_ok=True)
        with if_out_of_memory():
            validate_call(function)(**{name: given[name] for name in parameters if name in given})
        if outputs:
            write_record(record, job["key"], map(Path, job["inputs"]), outputs, collector.notices)
    except RearingError as error:
        log.error("Error: %s", error)
        raise SystemExit(1) from error
    except Exception as error:
        log.exception("This is a fault in rearing.")
        raise SystemExit(1) from error


def _log_to(path: Path) -> Collector:
    """To the job's log, and to the terminal under the job's name. A retry adds to the log."""
    path.parent.mkdir(parents=True, exist_ok=True)
    file, terminal = logging.FileHandler(path, encoding="utf-8"), logging.StreamHandler(sys.stderr)
    file.setFormatter(Marked("%(asctime)s %(message)s", "%Y-%m-%d %H:%M:%S"))
    job = path.stem if path.parent.name == "logs" else f"{path.parent.name} {path.stem}"
    terminal.setFormatter(Marked(f"[{job.replace('%', '%%')}] %(message)s"))
    logging.captureWarnings(True)
    logging.getLogger("py.warnings").addHandler(file)
    log_users_warnings()
    log.handlers, log.propagate = [file, terminal, collector := Collector(job)], False
    log.setLevel(logging.INFO)
    return collector
