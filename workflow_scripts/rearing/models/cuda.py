"""Why torch cannot use this machine's NVIDIA GPU, and the way round."""

import os
import re
import subprocess
from typing import NamedTuple

import torch

OLDEST_DRIVER = {13: 580, 12: 525}  # on Linux, for each major version of CUDA
NO_GPU = "This node has none that `nvidia-smi` can see. Check the partition and the GPU request in the profile."


class Gpu(NamedTuple):
    name: str
    driver: str


def nvidia_gpu() -> Gpu | None:
    """As the driver sees it, whatever torch does."""
    command = ["nvidia-smi", "--query-gpu=name,driver_version", "--format=csv,noheader"]
    try:
        listing = subprocess.run(command, capture_output=True, text=True, check=True, timeout=30).stdout
    except (OSError, subprocess.SubprocessError):
        return None
    found = re.match(r"(.+?), *(\d+\.[\d.]+)", listing)
    return Gpu(found[1], found[2]) if found else None


def cuda_fault() -> str | None:
    """None if the GPU works, and also if there is none."""
    build = f"torch {torch.__version__}"
    install = f"torch {torch.__version__.partition('+')[0]}, as docs/cluster.md shows under 'Platforms'"
    if torch.cuda.is_available():
        major, minor = torch.cuda.get_device_capability()
        if _has_kernels(major, minor, built_for := torch.cuda.get_arch_list()):
            return None
        return (
            f"{build} has no kernels for the {torch.cuda.get_device_name()} (sm_{major}{minor}), only for "
            f"{', '.join(built_for)}. Use another GPU, or install the CUDA {'12.6' if major < 8 else '13'} build of "
            f"{install}."
        )
    if os.environ.get("CUDA_VISIBLE_DEVICES") in ("", "-1", "NoDevFiles") or not (gpu := nvidia_gpu()):
        return None
    if torch.version.cuda is None:
        return f"This machine has a {gpu.name}, but {build} is built for CPUs alone. Install a CUDA build of {install}."
    needed = OLDEST_DRIVER.get(int(torch.version.cuda.partition(".")[0]), 0)
    if int(gpu.driver.partition(".")[0]) < needed:
        return (
            f"{build} is built for CUDA {torch.version.cuda}, which needs driver {needed} or later, and this "
            f"{gpu.name} has {gpu.driver}. Have the driver updated, or install the CUDA 12.6 build of {install}."
        )
    return (
        f"The driver sees a {gpu.name}, but {build} cannot open it. "
        "Check CUDA_VISIBLE_DEVICES, and that the job asked for a GPU."
    )


def _has_kernels(major: int, minor: int, built_for: list[str]) -> bool:
    """Machine code (`sm_80`) serves later GPUs of its major version, and PTX (`compute_80`) all later ones."""
    targets = re.findall(r"(sm|compute)_(\d+)(\d)", " ".join(built_for))
    return not targets or any(
        (int(first), int(second)) <= (major, minor) and (kind == "compute" or int(first) == major)
        for kind, first, second in targets
    )
