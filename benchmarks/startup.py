"""How long the package and its command take to answer."""

import subprocess
import sys
from functools import partial

from benchmarks.timing import medians

COMMANDS = {"import rearing": [sys.executable, "-c", "import rearing"], "rearing --help": ["rearing", "--help"]}


def main() -> None:
    runs = {name: partial(subprocess.run, line, check=True, capture_output=True) for name, line in COMMANDS.items()}
    for name, taken in medians(runs).items():
        print(f"{name}: {taken:.2f} s")
