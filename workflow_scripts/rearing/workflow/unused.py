"""Which stored models the studies use, and `rearing unused`."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from filelock import Timeout

from rearing import migrate
from rearing.io.files import files_under, link_tree, read_json, remove, write_json, write_text
from rearing.io.stored import CARD
from rearing.runs.store import KEY_FILE, Store
from rearing.workflow.orders import Orders


class Unused(NamedTuple):
    root: Path
    key: str
    description: str
    size: int


def note_uses(orders: Orders) -> None:
    """Record each study's runs as of the last time that it ran. It may come from a --configfile that is gone later."""
    for name, study in orders.experiment.studies.items():
        own = [orders.by_run[run] for run in orders.experiment.runs_behind(study) if run in orders.by_run]
        uses = {
            "folder": study.folder and str(study.folder),
            "runs": sorted({order.name for order in own}),
            "keys": sorted({order.spec.key for order in own}),
        }
        write_json(Path(orders.experiment.root, "store", "used_by", f"{name}.json"), uses)


def adopt_runs(orders: Orders) -> None:
    """Put under their keys the networks that an earlier release trained, before Snakemake can delete their folders."""
    store = Store(Path(orders.experiment.root))
    migrate.store_first_models(store.root)
    if not (stored := migrate.stored_runs(store.root)):
        return
    by_key = {order.spec.key: order for order in orders.by_run.values()}
    for former, fingerprint in stored.items():
        order, origin = by_key.get(orders.former_keys.get(former, "")), store.folder / store.twin(fingerprint)
        if order and origin.exists() and Path(order.text.tokens).exists() and not store.record(order.spec.key).exists():
            link_tree(origin, store.folder / order.spec.key)
            store.commit(order)
            write_text(store.twin_note(fingerprint), order.spec.key)
            remove(store.folder / fingerprint)


def _keys(root: Path, uses: dict) -> list[str]:
    """A run's earlier model is in use until a later one has taken its name."""
    linked = (root / "models" / run / KEY_FILE for run in uses["runs"])
    return [*uses.get("keys", ()), *(file.read_text() for file in linked if file.exists())]


def find_unused(results: Path) -> Iterator[Unused]:
    for root in sorted(store.parent for store in results.glob("*/store")):
        uses = (use for use in map(read_json, root.glob("store/used_by/*.json")) if Path(use["folder"] or ".").is_dir())
        used = {key for use in uses for key in _keys(root, use)}
        for folder in sorted(path for path in root.glob("store/*/") if path.name not in used):
            card = next((path for part in ("model", "scores/0") if (path := folder / part / CARD).exists()), None)
            if (
                card
                and "corpus" in (facts := read_json(card))
                and (card.parent.name == "model" or (folder / "run.json").exists())
            ):
                size = sum(file.stat().st_size for file in files_under(folder))
                yield Unused(root, folder.name, _describe(facts), size)


def _describe(card: dict) -> str:
    data = f"on {card['corpus']}" + (f" with the edit {card['edit']}" if "edit" in card else "")
    if "order" in card:
        return f"{card['order']}-gram {data}"
    shape, rate = card["architecture"], card["recipe"]["learning_rate"]
    size = "continued" if "continued" in card else f"{shape['layers']}x{shape['width']}"
    return f"{card['family']} {size} {data}, rate {rate:g}, seed {card['seed']}"


def remove_model(model: Unused) -> bool:
    """Delete a run, unless a job has it in hand."""
    store = Store(model.root)
    with suppress(Timeout), store.lock(model.key).acquire(blocking=False):
        for file in list(model.root.glob(f"models/*/{KEY_FILE}")):
            if file.read_text() == model.key:
                remove(file.parent)
        remove(store.folder / model.key)
        return True
    return False
