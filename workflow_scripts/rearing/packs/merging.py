"""`rearing merge`: add the runs that a pack brought back to the store."""

import io
import zipfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from rearing.errors import RearingError
from rearing.packs.done import bits_file, read_done, refusing_damage, weights_file
from rearing.progress import Progress, log
from rearing.runs.keeper import StoreKeeper, task_of
from rearing.runs.prompts import Prompts
from rearing.runs.spec import END, Order, Record
from rearing.runs.store import Store, missing
from rearing.runs.text import Text, checksum, read_text


def _misfits(order: Order, run: Record, text: Text, files: set[str], asked: Prompts) -> Iterator[str]:
    """Say how the project has changed since the pack was written, in ways that the run's key does not show."""
    key = order.spec.key
    if run["text"] != [text.card["checksum"], checksum(text.heldout)]:
        yield "its corpus has been built again, and has come out otherwise"
    if not {str(at) for at in order.stages} <= run["stages"].keys():
        yield "a snapshot is new"
    if weights_file(key, END) not in files:
        yield from ["its weights are needed"] * (order.weights == "needed")
        for at, stage in order.stages.items():
            for scoring in (one for one in stage.scorings if one.is_read):
                if not {bits_file(key, at, prompt) for prompt in asked.of(order, scoring)} <= files:
                    yield f"the suite {scoring.suite} is new or has changed"


def _commit(store: Store, order: Order, run: Record, text: Text, done: zipfile.ZipFile, asked: Prompts) -> None:
    key, files = order.spec.key, set(done.namelist())
    if (store.folder / key).exists():
        store.set_aside(key)
    keeper, task = StoreKeeper(store, [order], asked), task_of(order)
    for at in sorted(order.stages, key=lambda at: at == END):
        name = weights_file(key, at)
        weights = dict(np.load(io.BytesIO(done.read(name)), allow_pickle=False)) if name in files else None
        keeper.keep_network(task, at, text, run["stages"][str(at)], weights)
        for prompt in (one for one in keeper.prompts(task, at) if bits_file(key, at, one) in files):
            bits = np.load(io.BytesIO(done.read(bits_file(key, at, prompt))), allow_pickle=False)
            if bits.shape != (sum(map(len, asked.sequences[prompt])),):
                raise ValueError(f"{run['name']} has not one surprisal for each token")
            keeper.keep_bits(task, at, prompt, bits)


def merge_pack(orders: list[Order], done: Path, root: Path) -> None:
    """`orders` are those of the project's runs whose keys the file has."""
    runs, store, asked = read_done(done)["runs"], Store(root), Prompts()
    finished = {key: run for key, run in runs.items() if run["is_finished"]}
    wanted = {order.spec.key for order in orders}
    stale = {run["name"]: "no study here has it, with those settings" for key, run in runs.items() if key not in wanted}
    added, held, progress = set[str](), set[str](), Progress("runs", len(orders))
    with refusing_damage(done), zipfile.ZipFile(done) as file:
        for order in (order for order in orders if order.spec.key in finished):
            key, text = order.spec.key, read_text(order.text)
            with store.locked([key]):
                holding = store.holding(key)
                if not store.is_of_another_build(order) and (END in holding.weights or not missing(order, holding)):
                    held.add(key)
                elif cause := next(_misfits(order, finished[key], text, set(file.namelist()), asked), None):
                    stale[order.name] = cause
                else:
                    _commit(store, order, finished[key], text, file, asked)
                    added.add(key)
            progress.update()
    refusals = [
        f"{', '.join(n for n in stale if stale[n] == cause)}: {cause}" for cause in dict.fromkeys(stale.values())
    ]
    if stale and not added and not held:
        raise RearingError(
            f"{done} is stale, or of another project, and nothing was merged. {'; '.join(refusals)}. If the pack was "
            "written with --config or --configfile, give the same after the file's name."
        )
    for refusal in refusals:
        log.warning("Of %s, these were not merged. %s.", done, refusal)
    print(
        f"{done}: {len(added)} runs were added to the store"
        + f", which had {len(held - added)} already" * bool(held - added)
        + "."
    )
    if not finished or len(finished) < len(runs):
        print("It has unfinished work. To go on, run the pack again with this file as --out.")
