"""Start the commands of a test, and their jobs, as forks of a server that has imported the libraries already."""

import atexit
import os
import subprocess
import sys
import tempfile
from functools import cache
from pathlib import Path

HERE = Path(__file__).parent
# What Python or a library reads as it is imported. Each setting of these has a server of its own.
READ_AT_IMPORT = ("HF_", "TRANSFORMERS_", "CUDA_", "MPL", "XDG_", "HOME", "LANG", "LC_", "PYTHONHASH", "PYTHONUTF8")


@cache
def _server(python, settings):
    folder = tempfile.TemporaryDirectory(prefix="warm-")
    address = f"{folder.name}/socket"
    rest = {name: value for name, value in os.environ.items() if not name.startswith(READ_AT_IMPORT)}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    server = subprocess.Popen([python, HERE / "server.py", address], env=rest | dict(settings), **pipes)
    atexit.register(folder.cleanup)
    atexit.register(server.communicate)
    assert server.stdout.readline() == b"ready\n"
    return address


def warmed(environment, bin_folder):
    """Give the environment in which `rearing` and `snakemake` start warm. With COLD set, they start as a user's do."""
    if environment.get("COLD") or sys.platform != "linux":
        return environment
    settings = frozenset(item for item in environment.items() if item[0].startswith(READ_AT_IMPORT))
    path = os.pathsep.join(filter(None, [str(HERE), environment.get("PYTHONPATH")]))
    return environment | {"WARM_SERVER": _server(bin_folder / "python", settings), "PYTHONPATH": path}
