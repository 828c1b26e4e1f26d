"""Time rivals in turn, so that a slow spell of the machine falls on both."""

import resource
import statistics
import subprocess
import time
from collections.abc import Callable, Mapping
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

from rearing.experiment.experiment import Experiment
from rearing.workflow.start import shipped_experiment

REPEATS = 3
LONG_RUN_SECONDS = 60  # A longer run is not repeated, which keeps the benchmark short and its figure noisier.


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def _with_peak(work: Callable[[], float]) -> tuple[float, float]:
    return work(), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def alone(work: Callable[[], float]) -> tuple[float, float]:
    """Its result, and its peak memory in MB. A spawned process would start with this one's peak as its own."""
    with ProcessPoolExecutor(1, get_context("forkserver")) as pool:
        return pool.submit(_with_peak, work).result()


def medians(rivals: Mapping[str, Callable[[], object]]) -> dict[str, float]:
    times: dict[str, list[float]] = {name: [] for name in rivals}
    for _ in range(REPEATS):
        for name, work in rivals.items():
            if max(times[name], default=0) < LONG_RUN_SECONDS:
                times[name].append(seconds(work))
    return {name: statistics.median(taken) for name, taken in times.items()}


def experiment(scale: str) -> Experiment:
    return shipped_experiment(scale)


def snakemake(scale: str, *arguments: str, folder: Path = Path()) -> None:
    command = ["snakemake", *arguments, "--config", f"scale={scale}"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
    if done.returncode:
        raise SystemExit(done.stderr[-3000:])
