"""Train and score the runs of this pack, with no network. Then, at home: rearing merge done.zip"""

import argparse
import io
import json
import math
import re
import signal
import tempfile
import zipfile
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from rearing.errors import RearingError, if_out_of_memory
from rearing.io.files import remove, sha256, writing
from rearing.models.device import choose_device
from rearing.packs.done import DONE, FORMAT_VERSION, PACK, bits_file, checksum_of, read_done, weights_file
from rearing.progress import log, log_to_terminal
from rearing.runs.job import Clock, Stopped, members_of, work
from rearing.runs.spec import Arrays, Record, Task
from rearing.runs.text import TOKEN_TYPE, Text, TextFiles, checksum, read_text

CHECKED_RUNS = 64


class Pack:
    def __init__(self, path: Path, scratch: Path) -> None:
        self.file = zipfile.ZipFile(path)
        contents = json.loads(self.file.read(PACK))
        self.id, self.runs = contents["id"], {run["task"]["key"]: run for run in contents["runs"]}
        self.file.extractall(scratch, [name for name in self.file.namelist() if name.startswith("texts/")])
        for narrow in scratch.glob("texts/*/*.bin.npy"):
            np.load(narrow).astype(TOKEN_TYPE).tofile(narrow.with_suffix(""))
        self.tasks = []
        for task in (Task(**run["task"]) for run in self.runs.values()):
            tokens, patches, edits = task.text.values()  # type: ignore[attr-defined]
            text = TextFiles(str(scratch / tokens), patches and str(scratch / patches), tuple(edits))
            self.tasks.append(replace(task, text=text))

    def arrays(self, name: str) -> Arrays:
        return dict(np.load(io.BytesIO(self.file.read(name))))


class DoneKeeper:
    """Works in a folder, and writes that to the file whenever a checkpoint is due or a stack has ended."""

    def __init__(self, pack: Pack, out: Path, folder: Path, *, with_weights: bool) -> None:
        self.pack, self.out, self.folder, self.with_weights = pack, out, folder, with_weights
        self.runs: dict[str, Record] = {}
        self.files: dict[str, str] = {}
        if out.exists():
            if (contents := read_done(out))["pack"] != pack.id:
                raise RearingError(f"{out} holds the results of another pack. Merge it, and name another --out.")
            self.runs, self.files = contents["runs"], contents["files"]
            with zipfile.ZipFile(out) as done:
                done.extractall(folder)

    def _save(self, name: str, arrays: np.ndarray | Mapping[str, Any]) -> None:
        with writing(self.folder / name) as draft, draft.open("wb") as file:
            np.save(file, arrays) if isinstance(arrays, np.ndarray) else np.savez(file, **arrays)
        self.files[name] = sha256(self.folder / name)

    def stages(self, task: Task) -> list[int]:
        reached = self.runs.get(task.key, {}).get("stages", {})
        return [
            int(at) for at in self.pack.runs[task.key]["stages"] if at not in reached or self.prompts(task, int(at))
        ]

    def prompts(self, task: Task, at: int) -> list[str]:
        asked = self.pack.runs[task.key]["stages"][str(at)]
        return [prompt for prompt in asked if bits_file(task.key, at, prompt) not in self.files]

    def sequences(self, prompt: str) -> list[list[int]]:
        stored = self.pack.arrays(f"prompts/{prompt}.npz")
        return [ids.tolist() for ids in np.split(stored["ids"], np.cumsum(stored["lengths"])[:-1])]

    def start(self, task: Task) -> Arrays | None:
        return self.pack.arrays(task.start) if task.start else None

    def keep_network(self, task: Task, at: int, text: Text, facts: Record, weights: Arrays) -> None:
        asked = self.pack.runs[task.key]
        described = {"name": task.name, "spec": asked["spec"], "text": [text.card["checksum"], checksum(text.heldout)]}
        self.runs.setdefault(task.key, described | {"stages": {}, "is_finished": False})["stages"][str(at)] = facts
        if self.with_weights or asked["needs_weights"]:
            self._save(weights_file(task.key, at), weights)

    def keep_bits(self, task: Task, at: int, prompt: str, bits: np.ndarray) -> None:
        self._save(bits_file(task.key, at, prompt), bits)

    def checkpoint(self, task: Task) -> Arrays | None:
        name = f"{task.key}/checkpoint.npz"
        return dict(np.load(self.folder / name)) if name in self.files else None

    def keep_checkpoints(self, states: Mapping[Task, Arrays | None]) -> None:
        for task, state in states.items():
            if state:
                self._save(f"{task.key}/checkpoint.npz", state)
            elif self.files.pop(f"{task.key}/checkpoint.npz", None):
                remove(self.folder / task.key / "checkpoint.npz")
            if task.key in self.runs:
                self.runs[task.key]["is_finished"] = not self.stages(task)
        contents = {"format_version": FORMAT_VERSION, "pack": self.pack.id, "runs": self.runs, "files": self.files}
        with writing(self.out) as draft, zipfile.ZipFile(draft, "w") as done:
            done.writestr(DONE, json.dumps(contents | {"checksum": checksum_of(self.runs)}))
            for name in self.files:
                done.write(self.folder / name, name)


def _share(given: str) -> tuple[int, int]:
    found = re.fullmatch(r"(\d+)/(\d+)", given)
    if not found or not 1 <= int(found[1]) <= int(found[2]):
        raise argparse.ArgumentTypeError(f"{given!r} is no share. The second of four is 2/4.")
    return int(found[1]), int(found[2])


def _minutes(given: str) -> float:
    if not float(given) > 0:
        raise argparse.ArgumentTypeError("it must be above 0.")
    return float(given)


def _options(pack: Path) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog=f"python {pack.name}", description=__doc__)
    task = parser.add_mutually_exclusive_group(required=True)
    task.add_argument("--out", type=Path, metavar="done.zip", help="the results; the work goes on from it if it exists")
    task.add_argument("--check", action="store_true", help="hold the GPU against the CPU, and time it")
    parser.add_argument("--minutes", type=_minutes, default=math.inf, help="stop cleanly within so many")
    parser.add_argument(
        "--share", type=_share, default=(1, 1), metavar="K/N", help="do the Kth of N shares of the runs"
    )
    parser.add_argument("--weights", action="store_true", help="bring the weights back too")
    return parser.parse_args()


def _check(pack: Pack) -> bool:
    from rearing.runs.gpu_check import check

    tasks = [task for task in pack.tasks if task.kind == pack.tasks[0].kind][:CHECKED_RUNS]
    shape, recipe, members, sizes = members_of(tasks, [read_text(tasks[0].text)] * len(tasks))
    return check(shape, recipe, members, **sizes)


def _run(pack: Pack, options: argparse.Namespace, scratch: Path, began: float) -> bool:
    tasks = pack.tasks[options.share[0] - 1 :: options.share[1]]
    keeper = DoneKeeper(pack, options.out, scratch / "done", with_weights=options.weights)
    keeper.keep_checkpoints({})  # If the file cannot be written, better to learn it now.
    failures: dict[str, str] = {}
    with (clock := Clock(began + 60 * options.minutes)).catching(signal.SIGTERM, signal.SIGINT):
        try:
            failures = work(tasks, keeper, choose_device(None), clock)
        except Stopped:
            log.info("Stopped. The same command goes on from %s.", options.out)
    for name, cause in failures.items():
        log.error("Error: %s: %s", name, cause)
    finished = sum(not keeper.stages(task) for task in tasks)
    print(f"{options.out} has {finished} of {len(tasks)} runs. At home: rearing merge {options.out.name}")
    return not failures


def main(path: Path, began: float) -> None:
    options = _options(path)
    log_to_terminal()
    try:
        with tempfile.TemporaryDirectory(prefix="rearing-") as scratch, if_out_of_memory():
            pack = Pack(path, Path(scratch))
            raise SystemExit(0 if (_check(pack) if options.check else _run(pack, options, Path(scratch), began)) else 1)
    except ModuleNotFoundError as error:
        raise SystemExit(f"Error: this pack's networks need the package {error.name}. Install it.") from None
    except (RearingError, OSError, zipfile.BadZipFile) as error:
        raise SystemExit(f"Error: {error}") from None
