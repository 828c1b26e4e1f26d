"""Which device a job computes on, and in what precision it trains."""

import ctypes
import os
import platform
import tempfile
from contextlib import AbstractContextManager
from pathlib import Path

import torch
from filelock import BaseFileLock, FileLock, Timeout

from rearing.errors import RearingError
from rearing.models.cuda import NO_GPU, cuda_fault
from rearing.progress import log

M_TRIM_THRESHOLD, M_MMAP_THRESHOLD = -1, -3
KEPT_BYTES = {M_TRIM_THRESHOLD: 2**29, M_MMAP_THRESHOLD: 2**25}
_held: list[BaseFileLock] = []  # Released when the process ends.


def choose_device(gpus: int | None) -> torch.device:
    """`gpus` is what the job was given. With None, outside the workflow, a GPU is used if there is one."""
    if gpus != 0:
        fault = cuda_fault()
        if torch.cuda.is_available() and not fault:
            return torch.device("cuda", _free_gpu())
        if gpus and os.environ.get("REARING_ALLOW_CPU") != "1":
            raise RearingError(
                f"This job was given a GPU, but cannot use one. {fault or NO_GPU} "
                "To go on with the CPU, set `compute.allow_cpu` in config.yaml."
            )
        if gpus or fault:
            log.warning("Using the CPU. %s", fault or "There is no GPU, and `compute.allow_cpu` permits that.")
    _keep_freed_memory()
    return torch.device("cpu")


def _keep_freed_memory() -> None:
    """glibc hands each large tensor back to the kernel, and faulting the pages in again costs a sixth of a step."""
    if platform.libc_ver()[0] == "glibc":
        for option in (M_TRIM_THRESHOLD, M_MMAP_THRESHOLD):
            ctypes.CDLL(None).mallopt(option, KEPT_BYTES[option])


def _free_gpu() -> int:
    """Slurm shows a job its own GPU. On a workstation the jobs see all of them, and each locks one."""
    if "SLURM_JOB_ID" not in os.environ:
        for index in range(torch.cuda.device_count()):
            lock = FileLock(Path(tempfile.gettempdir()) / f"rearing-{os.getuid()}-gpu{index}.lock")
            try:
                lock.acquire(blocking=False)
            except Timeout:
                continue
            _held.append(lock)
            return index
    return 0


def training_precision(device: torch.device) -> torch.dtype:
    """bf16 where the hardware has it; otherwise fp16 on a GPU, and fp32 on a CPU."""
    if device.type == "cuda":
        return torch.bfloat16 if torch.cuda.is_bf16_supported(including_emulation=False) else torch.float16
    return torch.bfloat16 if torch.cpu._is_avx512_bf16_supported() else torch.float32


def without_tf32() -> AbstractContextManager:
    """cuDNN would otherwise run an fp32 LSTM with a mantissa of ten bits."""
    return torch.backends.cudnn.flags(enabled=True, allow_tf32=False)
