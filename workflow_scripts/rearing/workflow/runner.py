"""`rearing step NAME --log FILE --option VALUE ...`: call a step's function, with each option read as its type says."""

import argparse
import atexit
import gc
import logging
import os
import sys
from collections.abc import Callable
from importlib import import_module
from inspect import signature
from pathlib import Path
from typing import Any, get_origin

from pydantic import BaseModel, TypeAdapter

from rearing.errors import RearingError, if_out_of_memory, suggest
from rearing.progress import log
from rearing.workflow.steps import STEPS

OBJECTS_BETWEEN_COLLECTIONS = 500_000


def _converter(annotation: Any) -> Callable[[Any], Any]:
    adapter = TypeAdapter(annotation)
    if get_origin(annotation) is dict or (isinstance(annotation, type) and issubclass(annotation, BaseModel)):
        return adapter.validate_json
    return lambda given: adapter.validate_python(None if given == "" else given)


def run_step(name: str, arguments: list[str]) -> None:
    if name not in STEPS:
        raise RearingError(f"There is no step {name!r}. {suggest(name, STEPS)}")
    # Snakemake gives a job's threads to OpenMP. The tokenizers' pool has its own setting.
    if threads := os.environ.get("OMP_NUM_THREADS"):
        os.environ.setdefault("RAYON_NUM_THREADS", threads)
    # Importing torch and transformers makes a million objects, and collecting among them costs each job two seconds.
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)
    function = getattr(import_module(f"rearing.{STEPS[name]}"), name)
    parameters = signature(function).parameters
    parser = argparse.ArgumentParser(f"rearing step {name}", description=function.__doc__, allow_abbrev=False)
    parser.add_argument("--log", type=Path, required=True)
    for option, parameter in parameters.items():
        many = get_origin(parameter.annotation) is list
        parser.add_argument(f"--{option.replace('_', '-')}", nargs="*" if many else "?", default=[] if many else None)
    given = vars(parser.parse_args(arguments))
    _log_to(given["log"])
    try:
        with if_out_of_memory():
            function(
                **{option: _converter(parameter.annotation)(given[option]) for option, parameter in parameters.items()}
            )
    except RearingError as error:
        log.error("Error: %s", error)
        raise SystemExit(1) from error
    except Exception as error:
        log.exception("This is a fault in rearing.")
        raise SystemExit(1) from error


def _log_to(path: Path) -> None:
    """To the job's log, and to the terminal under the job's name. A retry adds to the log."""
    path.parent.mkdir(parents=True, exist_ok=True)
    file, terminal = logging.FileHandler(path, encoding="utf-8"), logging.StreamHandler(sys.stderr)
    file.setFormatter(logging.Formatter("%(asctime)s %(message)s", "%Y-%m-%d %H:%M:%S"))
    job = path.stem if path.parent.name == "logs" else f"{path.parent.name} {path.stem}"
    terminal.setFormatter(logging.Formatter(f"[{job.replace('%', '%%')}] %(message)s"))
    logging.captureWarnings(True)
    logging.getLogger("py.warnings").addHandler(file)
    log.handlers, log.propagate = [file, terminal], False
    log.setLevel(logging.INFO)
