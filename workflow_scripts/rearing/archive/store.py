"""An archive as a store that is only read, and the job that sets stored runs out as measurements."""

import shutil
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path

from rearing.archive.manifest import MANIFEST
from rearing.archive.packing import LAYOUTS, score_folder, unpack_run
from rearing.errors import RearingError
from rearing.io.files import read_json, sha256, writing
from rearing.io.stored import CARD, Card, read_card, read_metadata
from rearing.migrate import with_current_keys
from rearing.runs.spec import END, Order, Stage
from rearing.runs.store import Holding, Source, Store, missing, rename_card
from rearing.runs.text import read_text


def run_entries(measurements: Path, known: dict[str, Card]) -> dict[str, Card]:
    """Describe the runs for a manifest, with those of their `suites` that the archive holds."""
    entries = {}
    for run, one in known.items():
        curve, scores = measurements / "curves" / f"{one['trained_as']}.parquet", score_folder(measurements, run)
        made_by = read_metadata(curve).get("made_by", {"commit": None, "machine": None}) if curve.exists() else {}
        card = read_card(scores) if scores.is_dir() else {}
        entries[run] = {
            "key": one["key"],
            **({"precision": card["precision"]} if "precision" in card else {}),
            **made_by,
            "suites": {name: key for name, key in one["suites"].items() if (scores / f"{name}.parquet").exists()},
            "scored": scores.is_dir(),
        }
    return entries


def stage_key(key: str, at: int) -> str:
    return f"{key}.at{at}" if at else key


class Archive:
    def __init__(self, folder: Path, former_keys: Mapping[str, str]) -> None:
        self.folder, self.measurements = folder, folder / "measurements"
        manifest = read_json(folder / MANIFEST) if (folder / MANIFEST).is_file() else {}
        self.files, self.runs = manifest.get("files", {}), with_current_keys(manifest.get("runs", {}), former_keys)
        self.names: dict[str, dict[int, str]] = defaultdict(dict)  # by key and stage
        # Of two names for one run, that with more scores serves.
        for name, entry in sorted(self.runs.items(), key=lambda run: len(run[1]["suites"])):
            key, _, at = entry["key"].partition(".at")
            self.names[key][int(at or END)] = name

    def holding(self, key: str) -> Holding:
        entries = {at: self.runs[name] for at, name in self.names[key].items()}
        scored = frozenset(at for at, entry in entries.items() if entry["scored"])
        scores = frozenset((at, suite, table) for at, one in entries.items() for suite, table in one["suites"].items())
        return Holding(END in entries, frozenset(), scored, scores)

    def _verified(self, file: Path) -> Path:
        if not file.is_file() or self.files.get(file.relative_to(self.folder).as_posix()) != sha256(file):
            raise RearingError(
                f"The archive is not as it was frozen: {file} is missing or has changed. "
                "Restore it, or pass --config reuse=false to train that run again."
            )
        return file

    def require_same_text(self, order: Order) -> None:
        """A key cannot show that a mended reader builds the corpus otherwise, and two builds must not be compared."""
        curve = self._verified(self.measurements / "curves" / f"{self.names[order.spec.key][END]}.parquet")
        if read_metadata(curve)["inputs"]["tokens"] != read_text(order.text).card["checksum"]:
            raise RearingError(
                f"{self.folder} has {order.name} from another build of the corpus {order.names['corpus']} than the "
                "one that its other runs are trained on here. Pass --config reuse=false to train the archived runs "
                "again. Those that are trained here are kept."
            )

    def copy_curve(self, key: str, out: Path) -> None:
        with writing(out) as draft:
            shutil.copyfile(self._verified(self.measurements / "curves" / f"{self.names[key][END]}.parquet"), draft)

    def copy_scores(self, key: str, at: int, stage: Stage, out: Path) -> None:
        folder, held = score_folder(self.measurements, self.names[key][at]), self.holding(key)
        suites = [scoring.suite for scoring in stage.scorings if held.table_key(at, scoring)]
        self._verified(folder / CARD)
        for suite in suites:
            if layout := read_metadata(self._verified(folder / f"{suite}.parquet")).get("layout"):
                self._verified(self.measurements / LAYOUTS / layout)
        unpack_run(folder, suites, out, stage.name)


def collect_runs(
    orders: list[Order],
    archived: list[str],
    archive: Path,
    former_keys: dict[str, str],
    root: Path,
    witness: str | None = None,
) -> None:
    """Set runs out under their names. Those named in `archived` come from the archive, and the rest from the store.

    `witness` is an archived run whose text is at hand, since others of its model are trained on it here.
    """
    store, frozen = Store(root), Archive(archive, former_keys) if archived else None
    for order in orders:
        source: Source = frozen if frozen and order.name in archived else store
        if frozen and order.name == witness:
            frozen.require_same_text(order)
        if missing(order, held := source.holding(key := order.spec.key)) or (
            source is store and store.is_of_another_build(order)
        ):
            raise RearingError(f"The store lacks {order.name} as its corpus is now. Run again, to train it.")
        for at, stage in order.stages.items():
            if stage.is_scored:
                with writing(root / "measurements" / "scores" / stage.name, folder=True) as draft:
                    source.copy_scores(key, at, stage, draft)
                    rename_card(draft, order.names)
        if not order.spec.is_ngram:
            source.copy_curve(key, root / "measurements" / "curves" / f"{order.name}.parquet")
        if END in held.weights:
            store.copy_weights(order, root / "models" / order.name)
