"""Examine the machine, try each architecture on it, and report."""

import os
import platform
import shutil
import tempfile
from pathlib import Path

import torch

from rearing.doctor.checks import Checks, cut_down
from rearing.doctor.report import Failure, Report, Trial
from rearing.errors import RearingError, if_out_of_memory
from rearing.io.files import write_json
from rearing.io.stored import stamp, versions
from rearing.models.cuda import cuda_fault, nvidia_gpu
from rearing.models.device import choose_device, training_precision
from rearing.progress import log

# Less than this holds the checkpoints of no full-sized training, or on a CPU the demo's downloads.
LEAST_FREE_GB = {"cuda": 8, "cpu": 2}


def examine(trials: dict[str, Trial], gpus: int | None, out: Path | None) -> None:
    """With `gpus`, as a job of the workflow, checkpoints are tried beside `out`: that is where the real ones go."""
    if out and (out.suffix.lower() != ".json" or out.is_dir()):
        raise RearingError(f"--out is {out}, but it must be a file whose name ends in .json.")
    place = out.parent if out and gpus is not None else None
    device = choose_device(gpus)
    report = _machine(device, place or Path.cwd())
    if gpus is None and (fault := cuda_fault()):
        report.failures.append(Failure(check="device", message=fault))
    if report.free_disk_gb < (least := LEAST_FREE_GB[device.type]):
        advice = f"Free at least {least} GB, or work on another disk. `snakemake plan` estimates what a run needs."
        report.failures.append(Failure(check="disk", message=f"Only {report.free_disk_gb} GB is free here. {advice}"))
    log.info("\n".join(report.machine_lines()))
    for name, trial in trials.items():
        with tempfile.TemporaryDirectory(prefix=".doctor-", dir=place) as scratch:
            _try(name, cut_down(trial) if report.cut_down else trial, device, Path(scratch), report)
        log.info("\n".join(report.architecture_lines(name)))
    if out:
        write_json(out, stamp({"passed": not report.failures, **report.model_dump(mode="json")}))
    if report.failures:
        lines = (f"- {', '.join(filter(None, (f.check, f.architecture)))}: {f.message}" for f in report.failures)
        raise RearingError("\n".join(["This machine is not ready.", *lines]))
    log.info("\nAll checks passed.")


def _machine(device: torch.device, folder: Path) -> Report:
    on_gpu, gpu = device.type == "cuda", nvidia_gpu()
    if on_gpu:
        properties = torch.cuda.get_device_properties(device)
        name = f"{properties.name}, {properties.total_memory / 2**30:.0f} GiB"
    else:
        name = f"{platform.machine()}, {torch.get_num_threads()} threads"
    return Report(
        device=device.type,
        device_name=name,
        driver=gpu.driver if gpu else None,
        precision=str(training_precision(device)).removeprefix("torch."),
        compiled=os.environ.get("REARING_COMPILE") == "1",
        cut_down=not on_gpu,
        free_disk_gb=round(shutil.disk_usage(folder).free / 1e9, 1),
        versions=versions("transformers") | {"torch": torch.__version__},
    )


def _try(name: str, trial: Trial, device: torch.device, folder: Path, report: Report) -> None:
    checks = Checks(trial, device, folder)
    report.architectures[name] = checks.found
    for check in (checks.memory, checks.training, checks.resuming, checks.scoring):
        try:
            with if_out_of_memory():
                check()
        except Exception as error:  # A broken driver, compiler or library can raise anything.
            report.failures.append(Failure(check=check.__name__, architecture=name, message=_explain(error, report)))
            if check != checks.memory or not checks.found.largest_micro_batch:  # Each check builds on the last.
                break
    if checks.tokens_per_second:
        report.tokens_per_second[name] = round(checks.tokens_per_second)


def _explain(error: Exception, report: Report) -> str:
    if isinstance(error, RearingError):
        return str(error)
    may_compile = report.compiled or report.device == "cuda"
    advice = "Set `compute.compile` to false, try another node" if may_compile else "Try another node"
    cause = str(error).strip().partition("\n")[0][:300]
    return f"{type(error).__name__}: {cause}\n  {advice}, or reinstall the pinned packages (envs/requirements.txt)."
