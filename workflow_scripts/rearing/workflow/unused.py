"""Which stored models the studies use, and `rearing unused`."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from rearing.experiment.experiment import Experiment
from rearing.io.files import files_under, read_json, remove, write_json
from rearing.models.settings import KEY_FILE


class Unused(NamedTuple):
    root: Path
    key: str
    description: str
    size: int


def note_uses(experiment: Experiment) -> None:
    """Each study's runs, as of the last time that it ran. It may come from a --configfile that is not at hand later."""
    for name, study in experiment.studies.items():
        runs = [*experiment.runs_behind(study), *experiment.pending(study)]
        uses = {"folder": study.folder and str(study.folder), "runs": sorted({run.final.id for run in runs})}
        write_json(Path(experiment.root, "store", "used_by", f"{name}.json"), uses)


def adopt_models(root: Path) -> None:
    """Before Snakemake can delete one. They count as used, since nothing says which study they are for."""
    if unkept := [
        card.parent for card in root.glob("models/[!.]*/rearing.json") if not (card.parent / KEY_FILE).exists()
    ]:
        from rearing.models.store import adopt

        for model in unkept:
            adopt(model)
        uses = root / "store" / "used_by" / "before-upgrade.json"
        earlier = read_json(uses)["runs"] if uses.exists() else []
        write_json(uses, {"folder": None, "runs": sorted({*earlier, *(model.name for model in unkept)})})


def _links(root: Path) -> dict[str, str]:
    return {file.parent.name: file.read_text() for file in root.glob(f"models/*/{KEY_FILE}")}


def find_unused(results: Path) -> Iterator[Unused]:
    for root in sorted(store.parent for store in results.glob("*/store")):
        uses = map(read_json, root.glob("store/used_by/*.json"))
        runs = {run for use in uses if not use["folder"] or Path(use["folder"]).is_dir() for run in use["runs"]}
        used = {key for run, key in _links(root).items() if run in runs}
        for path in sorted(root.glob("store/*/model/rearing.json")):
            if (key := path.parents[1].name) not in used:
                size = sum(file.stat().st_size for file in files_under(path.parents[1]))
                yield Unused(root, key, _describe(read_json(path)), size)


def _describe(card: dict) -> str:
    data = f"on {card['corpus']}" + (f" with the edit {card['edit']}" if "edit" in card else "")
    if "order" in card:
        return f"{card['order']}-gram {data}"
    shape, rate = card["architecture"], card["recipe"]["learning_rate"]
    size = "continued" if "continued" in card else f"{shape['layers']}x{shape['width']}"
    return f"{card['family']} {size} {data}, rate {rate:g}, seed {card['seed']}"


def remove_model(model: Unused) -> bool:
    """Unless a job has it in hand."""
    from filelock import Timeout

    from rearing.models.store import Kept

    kept = Kept(model.root / "store", model.key)
    with suppress(Timeout), kept.lock.acquire(blocking=False):
        for run in (run for run, key in _links(model.root).items() if key == model.key):
            remove(model.root / "models" / run)
        remove(kept.folder)
        return True
    return False
