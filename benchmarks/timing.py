"""Time rivals in turn, so that a slow spell of the machine falls on both."""

import statistics
import subprocess
import time
from collections.abc import Callable, Mapping
from pathlib import Path

import yaml

from rearing.workflow.experiment import Experiment

REPEATS = 3


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def medians(rivals: Mapping[str, Callable[[], object]]) -> dict[str, float]:
    rounds = [{name: seconds(work) for name, work in rivals.items()} for _ in range(REPEATS)]
    return {name: statistics.median(times[name] for times in rounds) for name in rivals}


def experiment(scale: str) -> Experiment:
    return Experiment.checked(yaml.safe_load(Path("config.yaml").read_text()) | {"scale": scale})


def snakemake(scale: str, *arguments: str, folder: Path = Path()) -> None:
    command = ["snakemake", *arguments, "--config", f"scale={scale}"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    if done.returncode:
        raise SystemExit(done.stderr[-3000:])
