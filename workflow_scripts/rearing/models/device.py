"""Which device a job computes on, and in what precision it trains."""

import ctypes
import os
import platform
import tempfile
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import cache, reduce
from pathlib import Path
from typing import Any

import torch
from filelock import BaseFileLock, FileLock, Timeout
from torch.nn.attention import SDPBackend, sdpa_kernel

from rearing.errors import RearingError
from rearing.models.cuda import NO_GPU, cuda_fault
from rearing.progress import log

M_TRIM_THRESHOLD, M_MMAP_THRESHOLD = -1, -3
KEPT_BYTES = {M_TRIM_THRESHOLD: 2**29, M_MMAP_THRESHOLD: 2**25}
FP32_OPERATIONS = ("cuda.matmul", "cudnn.conv", "cudnn.rnn", "mkldnn.matmul", "mkldnn.conv", "mkldnn.rnn")
_held: list[BaseFileLock] = []  # Released when the process ends.


def choose_device(gpus: int | None) -> torch.device:
    """`gpus` is what the job was given. With None, outside the workflow, a GPU is used if there is one."""
    if gpus != 0:
        fault = cuda_fault()
        if torch.cuda.is_available() and not fault:
            torch.cuda.set_device(index := _free_gpu())
            return torch.device("cuda", index)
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


@cache
def _free_gpu() -> int:
    """Jobs on a workstation or inside one `salloc` see the same GPUs, and each locks one.

    A lock is named after the card, since each of Slurm's allocations counts its own from 0.
    """
    for index in range(torch.cuda.device_count()):
        card = getattr(torch.cuda.get_device_properties(index), "uuid", None)
        name = card or f"{os.environ.get('SLURM_JOB_ID', '')}-{index}"
        lock = FileLock(Path(tempfile.gettempdir()) / f"rearing-{os.getuid()}-gpu-{name}.lock")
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
    return torch.bfloat16 if getattr(torch.cpu, "_is_avx512_bf16_supported", bool)() else torch.float32


@contextmanager
def without_tf32() -> Iterator[None]:
    """Keep fp32 products whole. By default cuDNN cuts an LSTM's to ten bits, and a notebook may ask that of all.

    From 2.9 on torch has two sets of switches, and refuses to read the older where they disagree. So both are set.
    """
    of_products, of_cudnn = "highest", True
    with suppress(RuntimeError):
        of_products = torch.get_float32_matmul_precision()
    with suppress(RuntimeError):
        of_cudnn = torch.backends.cudnn.allow_tf32
    names = FP32_OPERATIONS if hasattr(torch.backends, "fp32_precision") else ()
    switches: list[Any] = [reduce(getattr, name.split("."), torch.backends) for name in names]

    def choose(of_products: str, of_cudnn: bool, precisions: list[str]) -> None:
        torch.set_float32_matmul_precision(of_products)
        torch.backends.cudnn.allow_tf32 = of_cudnn
        for switch, precision in zip(switches, precisions, strict=True):
            switch.fp32_precision = precision

    before = [switch.fp32_precision for switch in switches]
    choose("highest", False, ["ieee"] * len(switches))
    try:
        yield
    finally:
        choose(of_products, of_cudnn, before)


def without_cudnn_attention() -> AbstractContextManager:
    """With a mask, it gives NaN gradients on an H100 at lengths of 64 mod 128 (pytorch/pytorch#196678)."""
    return sdpa_kernel([SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH])
