"""Hold detectors against people's trees: what each finds in the sentences, and what the trees say is there."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import pandas as pd

from rearing.corpus.brackets import Bracketed, read_trees, tree_search
from rearing.corpus.parser import Parser
from rearing.edits.finding.detectors import build_detector
from rearing.edits.settings import Detector, Treebank
from rearing.errors import RearingError
from rearing.io.files import files_under, sha256
from rearing.io.spreadsheet import write_csv
from rearing.io.stored import write_measurement
from rearing.progress import Progress
from rearing.sources.download import fetch_matching

COUNTS = ["detector", "file", "trees", "both", "missed", "false"]
DISAGREEMENTS = ["detector", "file", "line", "fault", "sentence"]
OUTCOMES = {(True, True): "both", (False, True): "missed", (True, False): "false", (False, False): "neither"}


def treebank_files(treebank: Treebank) -> list[Path]:
    if not treebank.path:
        return fetch_matching(str(treebank.source))
    if not (files := files_under(treebank.path)):
        raise RearingError(f"{treebank.path} has no file of trees.")
    return files


def _outcomes(
    trees: Sequence[Bracketed], names: Sequence[str], declared: Mapping[str, Detector], parser: Parser
) -> Iterator[tuple[str, int, str, str]]:
    """The detectors see only the words, as the parser reads them."""
    detectors = {name: build_detector(name, declared) for name in names}
    searches = {name: tree_search(f"detectors.{name}.trees", str(declared[name].trees)) for name in names}
    progress = Progress("trees", len(trees))
    for (line, text, tree), sentence in zip(trees, parser(one.text for one in trees), strict=True):
        for name, detect in detectors.items():
            yield name, line, OUTCOMES[bool(detect(sentence)), searches[name](tree)], text
        progress.update()


def compare_with_trees(
    files: Sequence[Path], names: Sequence[str], declared: Mapping[str, Detector], pipeline: str
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Give each detector's counts of sentences in each file, and each sentence on which it and the tree disagree."""
    trees, parser = {file: read_trees(file) for file in files}, Parser(pipeline)
    counts, disagreements = [], []
    for file, own in trees.items():
        found = list(_outcomes(own, names, declared, parser))
        for name in names:
            outcomes = [outcome for detector, _, outcome, _ in found if detector == name]
            counts.append((name, file.name, len(own), *map(outcomes.count, COUNTS[3:])))
        disagreements += [(name, file.name, *rest) for name, *rest in found if rest[1] in ("missed", "false")]
    table = pd.DataFrame(counts, columns=COUNTS)
    for name, total in table.groupby("detector")[["both", "missed"]].sum().sum(axis=1).items():
        if not total:
            cause = f"{declared[str(name)].trees!r} fits no tree of {', '.join(map(str, files))}"
            raise RearingError(f"detectors.{name}.trees: {cause}. If labels have suffixes, write /^NP/ for NP.")
    return table, pd.DataFrame(disagreements, columns=DISAGREEMENTS)


def audit_detectors(
    treebank: Treebank, names: list[str], detectors: dict[str, Detector], pipeline: str, counts: Path, audit: Path
) -> None:
    files = treebank_files(treebank)
    table, disagreements = compare_with_trees(files, names, detectors, pipeline)
    write_measurement(counts, table, settings={"pipeline": pipeline}, inputs={one.name: sha256(one) for one in files})
    write_csv(audit, DISAGREEMENTS, disagreements.itertuples(index=False))
