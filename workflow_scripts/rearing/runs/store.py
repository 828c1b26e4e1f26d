"""What each key has, and what is missing.

store/KEY/run.json                         its spec. It is written last, and says that the run is trained.
store/KEY/model/, snapshots/TOKENS/        weights, unless the run came from a pack without them
store/KEY/curve.parquet
store/KEY/scores/STAGE/SUITE.KEY.parquet   and the stage's card
"""

import shutil
import uuid
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import NamedTuple, Protocol

import pandas as pd
from filelock import FileLock, Timeout

from rearing.io.files import link_file, link_tree, remove, write_json, write_text, writing
from rearing.io.stored import (
    CARD,
    Card,
    read_card,
    read_measurement,
    read_metadata,
    stamp,
    write_card,
    write_measurement,
)
from rearing.progress import log
from rearing.runs.spec import END, Order, Scoring, Stage

KEY_FILE = ".key"  # in a model's folder: its name in the store
TOKENS = "tokens.sha256"


class Holding(NamedTuple):
    is_trained: bool = False
    weights: frozenset[int] = frozenset()  # stages
    scored: frozenset[int] = frozenset()
    scores: frozenset[tuple[int, str, str]] = frozenset()  # a stage, a suite, and the table's key

    def table_key(self, at: int, scoring: Scoring) -> str | None:
        return next((key for key in scoring.keys if (at, scoring.suite, key) in self.scores), None)


class Missing(NamedTuple):
    stages: list[int]  # that only training can give
    scores: list[tuple[int, Scoring]]
    cause: str = ""  # why a run that is held must be trained again

    def __bool__(self) -> bool:
        return bool(self.stages or self.scores)


def missing(order: Order, held: Holding) -> Missing:
    """Say what a store lacks of an order. A run without weights cannot be added to, and is trained again whole."""
    asked = [(at, scoring) for at, stage in order.stages.items() for scoring in stage.scorings]
    lacking = [(at, scoring) for at, scoring in asked if not held.table_key(at, scoring)]
    if not held.is_trained:
        return Missing([at for at in order.stages if at == END or at not in held.weights], lacking)
    if END in held.weights:
        return Missing([at for at in order.stages if at not in held.weights], lacking)
    if order.weights == "needed":
        return Missing(list(order.stages), asked, "their weights are needed")
    if any(stage.is_scored and at not in held.scored for at, stage in order.stages.items()):
        return Missing(list(order.stages), asked, "a snapshot is new, or they were never scored")
    if suites := sorted({scoring.suite for _, scoring in lacking if scoring.is_read}):
        return Missing(list(order.stages), asked, f"they have no weights here, and no scores on {', '.join(suites)}")
    return Missing([], [])


class Source(Protocol):
    """A store that can be read: the working one, or an archive."""

    def holding(self, key: str) -> Holding: ...

    def copy_curve(self, key: str, out: Path) -> None: ...

    def copy_scores(self, key: str, at: int, stage: Stage, out: Path) -> None: ...


class Store:
    def __init__(self, root: Path) -> None:
        self.root, self.folder = root, root / "store"

    def record(self, key: str) -> Path:
        return self.folder / key / "run.json"

    def curve(self, key: str) -> Path:
        return self.folder / key / "curve.parquet"

    def weights(self, key: str, at: int = END) -> Path:
        return self.folder / key / ("model" if at == END else f"snapshots/{at}")

    def scores(self, key: str, at: int) -> Path:
        return self.folder / key / "scores" / str(at)

    def table(self, key: str, at: int, suite: str, table_key: str) -> Path:
        return self.scores(key, at) / f"{suite}.{table_key}.parquet"

    def checkpoints(self, key: str) -> Path:
        return self.root / "checkpoints" / key

    def holding(self, key: str) -> Holding:
        folder = self.folder / key
        weights = {int(path.name) for path in folder.glob("snapshots/[0-9]*")}
        tables = (path for path in folder.glob("scores/*/[!.]*.parquet"))
        return Holding(
            self.record(key).exists(),
            frozenset(weights | ({END} if self.weights(key).exists() else set())),
            frozenset(int(card.parent.name) for card in folder.glob(f"scores/*/{CARD}")),
            frozenset((int(path.parent.name), path.with_suffix("").stem, path.suffixes[-2][1:]) for path in tables),
        )

    def begin(self, order: Order) -> None:
        """Note which build of its corpus a run is trained on."""
        write_text(self.folder / order.spec.key / TOKENS, order.text.card["checksum"])

    def commit(self, order: Order) -> None:
        self.begin(order)
        write_json(self.record(order.spec.key), stamp({"name": order.name, **asdict(order.spec)}))

    def is_of_another_build(self, order: Order) -> bool:
        """Tell whether its corpus was built again since, and came out otherwise, as after a mend of a reader."""
        noted, is_built = self.folder / order.spec.key / TOKENS, Path(order.text.tokens, CARD).exists()
        return noted.exists() and is_built and noted.read_text() != order.text.card["checksum"]

    def set_aside(self, key: str) -> None:
        """Make room for another training of a run. `rearing unused` lists the earlier one."""
        (self.folder / key).rename(self.folder / f"{key}-{uuid.uuid4().hex[:6]}")
        remove(self.checkpoints(key))

    def twin_note(self, fingerprint: str) -> Path:
        return self.folder / "twins" / fingerprint

    def twin(self, fingerprint: str) -> str:
        """Give the key of the last run with this fingerprint. Earlier releases stored a run under the fingerprint."""
        return note.read_text() if (note := self.twin_note(fingerprint)).exists() else fingerprint

    def lock(self, key: str) -> FileLock:
        self.folder.mkdir(parents=True, exist_ok=True)
        return FileLock(self.folder / f"{key}.lock")

    @contextmanager
    def locked(self, keys: Iterable[str]) -> Iterator[None]:
        """A job may outlive the Snakemake that started it. Its successor waits here, and then finds the runs."""
        with ExitStack() as held:
            for lock in map(self.lock, sorted(set(keys))):
                try:
                    held.enter_context(lock.acquire(blocking=False))
                except Timeout:
                    log.info("another job is training this very run; waiting for it")
                    held.enter_context(lock)
            yield

    def copy_curve(self, key: str, out: Path) -> None:
        link_file(self.curve(key), out)

    def copy_scores(self, key: str, at: int, stage: Stage, out: Path) -> None:
        shutil.copyfile(self.scores(key, at) / CARD, out / CARD)
        held = self.holding(key)
        for scoring in stage.scorings:
            if table_key := held.table_key(at, scoring):
                table, target = self.table(key, at, scoring.suite, table_key), out / f"{scoring.suite}.parquet"
                if pd.read_parquet(table, columns=["model"])["model"][0] == stage.name:
                    link_file(table, target)
                else:
                    write_measurement(target, read_measurement(table).assign(model=stage.name), **read_metadata(table))

    def copy_weights(self, order: Order, out: Path) -> None:
        with writing(out, folder=True) as draft:
            for at in order.stages:
                link_tree(self.weights(order.spec.key, at), copy := draft if at == END else draft / f"snapshots/{at}")
                rename_card(copy, order.names)
            (draft / KEY_FILE).write_text(order.spec.key)


def rename_card(folder: Path, names: Card) -> None:
    """Give a card the names that its run's corpus and edit have now."""
    card = read_card(folder)
    write_card(folder, {key: value for key, value in (card | names).items() if key != "edit" or key in names})
