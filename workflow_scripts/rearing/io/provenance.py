"""Which code and which machine did a piece of work. No name of a user or a host is recorded."""

import contextlib
import os
import platform
import subprocess
from pathlib import Path
from typing import Any


def commit() -> dict[str, Any]:
    """Give the git commit of the project's folder."""

    def git(*arguments: str) -> str | None:
        with contextlib.suppress(OSError, subprocess.CalledProcessError):
            return subprocess.run(["git", *arguments], capture_output=True, text=True, check=True).stdout.strip()
        return None

    changes = git("status", "--porcelain", "--untracked-files=no", "--", ".", ":!results")
    return {"commit": git("rev-parse", "HEAD"), "uncommitted_changes": bool(changes)}


def machine() -> dict[str, Any]:
    processor = platform.processor()
    with contextlib.suppress(OSError, StopIteration):
        lines = Path("/proc/cpuinfo").read_text().splitlines()
        processor = next(line.partition(":")[2].strip() for line in lines if line.startswith("model name"))
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    return {
        "system": platform.system(),
        "processor": processor,
        "cores": os.cpu_count(),
        "memory_gb": round(memory / 2**30),
    }
