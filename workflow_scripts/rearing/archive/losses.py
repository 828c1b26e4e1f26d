"""What a new archive would lose of the one that it replaces."""

from pathlib import Path

from rearing.archive.packing import PACKED
from rearing.errors import RearingError
from rearing.io.stored import CARD, Card, read_card
from rearing.progress import log

NAMED = 8


def _score_folders(archive: Path) -> dict[str, Path]:
    cards = (card for kind in ("scores", PACKED) for card in sorted(archive.glob(f"measurements/{kind}/*/{CARD}")))
    return {card.parent.name: card.parent for card in cards}


def _trained(archive: Path) -> set[str]:
    return {curve.stem for curve in archive.glob("measurements/curves/*.parquet")}


def _suites(folder: Path | None) -> set[str]:
    return {table.stem for table in folder.glob("*.parquet")} if folder else set()


def losses(old: Path, old_runs: dict[str, Card], new: Path, new_runs: dict[str, Card]) -> dict[str, list[str]]:
    """List the runs that would leave, and those that would lose scores, under what is lost.

    The runs are the manifests' entries. A network is known by its key, so it may have a new name.
    """
    before, now, trained = _score_folders(old), _score_folders(new), _trained(old)
    present, lost = now.keys() | _trained(new), dict[str, list[str]]()
    for run in sorted({*before, *trained, *old_runs}):
        if run in old_runs:
            heirs = [name for name, entry in new_runs.items() if entry["key"] == old_runs[run]["key"]]
        elif run in trained and run in before and run in now:  # From before there were keys.
            heirs = [run] * (read_card(before[run]) == read_card(now[run]))
        else:
            heirs = [run] * (run in present)
        if not heirs:
            lost.setdefault("the earlier training of" if run in present else "all of", []).append(run)
        elif suites := _suites(before.get(run)).difference(*(_suites(now.get(name)) for name in heirs)):
            lost.setdefault(f"the scores on {_some(sorted(suites))} of", []).append(run)
    return lost


def _some(names: list[str]) -> str:
    return ", ".join(names[:NAMED]) + f" and {len(names) - NAMED} more" * (len(names) > NAMED)


def permit_losses(archive: Path, lost: dict[str, list[str]], *, asked: bool) -> None:
    described = "; ".join(f"{what} {_some(runs)}" for what, runs in lost.items())
    if lost and not asked:
        raise RearingError(
            f"{archive} is left as it was, since it would lose {described}. To keep them, put them back into the "
            "studies, or freeze this run in another folder with --config archive=FOLDER. To drop them, pass "
            "--config drop_runs=true."
        )
    if lost:
        log.warning("As asked, %s loses %s.", archive, described)
