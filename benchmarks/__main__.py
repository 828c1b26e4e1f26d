"""Usage: benchmarks/run [NAME ...]"""

import os
import sys
from importlib import import_module
from pathlib import Path

NAMES = (
    *("scoring", "masked", "blimp", "stories", "startup", "training", "design", "mixed", "scaling", "workflow"),
    *("detectors", "edits", "filters", "rewrites", "levels", "search", "step", "posh", "texts"),
)
BY_NAME_ONLY = ("gpu", "peer_scores")

# The peers are not in the workflow's environment, where they would slow each job's imports.
sys.path.append(str(Path(sys.prefix) / "peers"))

if unknown := set(sys.argv[1:]) - {*NAMES, *BY_NAME_ONLY}:
    sys.exit(f"There is no benchmark {unknown.pop()!r}. Choose from: {', '.join(NAMES + BY_NAME_ONLY)}.")
for name in sys.argv[1:] or NAMES if __name__ == "__main__" else ():  # A spawned process imports this too.
    print(f"\n## {name}, on {os.cpu_count()} cores", flush=True)
    import_module(f"benchmarks.{name}").main()
