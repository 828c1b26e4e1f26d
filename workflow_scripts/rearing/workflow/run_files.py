"""What says which run made the results: its config, and a copy of its paper and tables."""

import shutil
from collections.abc import Collection
from pathlib import Path
from typing import Any

from rearing.io.files import digest, write_json, writing

LONGEST_NAME = 100


def write_config(config: dict[str, Any], out: Path) -> None:
    write_json(out, config)


def run_name(studies: Collection[str]) -> str:
    name = "+".join(studies)
    return name if len(name) <= LONGEST_NAME else f"{name[:LONGEST_NAME]}+{digest(name)}"


def keep_run(files: list[Path], out: Path) -> None:
    """`out` is ROOT/runs/NAME. A run of other studies will replace the files in ROOT itself."""
    with writing(out, folder=True) as draft:
        for file in files:
            (copy := draft / file.relative_to(out.parents[1])).parent.mkdir(exist_ok=True)
            shutil.copyfile(file, copy)
