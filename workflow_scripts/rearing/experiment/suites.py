"""Which file each name of a suite means."""

import fnmatch
from collections.abc import Mapping, Sequence
from pathlib import Path

from rearing.io.files import sha256
from rearing.layout import resource
from rearing.settings import require
from rearing.study.design import Design
from rearing.study.folder import STUDIES, own_suites
from rearing.study.settings import Study
from rearing.suites.declaration import read_declaration


class SuiteFiles:
    """A name is sought in the config's `suites`, the study's folder, resources/suites, and other studies' folders."""

    def __init__(
        self,
        studies: Mapping[str, Study],
        configured: Mapping[str, Path],
        benchmarks: Sequence[str],
        designs: Mapping[str, Design],
    ) -> None:
        self.files: dict[str, Path] = {}  # by each suite's name among the scores
        self.names: dict[str, dict[str, str]] = {}  # for each study, that name by its own
        shared = {
            name: path
            for folder in sorted(STUDIES.glob("*/"), reverse=True)
            for name, path in own_suites(folder).items()
        }
        shared |= {path.stem: path for path in sorted(resource("suites").glob("*.yaml"))}
        for owner, study in studies.items():
            known = {**shared, **own_suites(study.folder), **study.suites, **configured}
            self.names[owner] = {}
            for name in (
                name for given in study.suite_names for name in sorted(fnmatch.filter(known, given)) or [given]
            ):
                require(f"The study {owner}", name, known, "suite")
                self.names[owner][name] = self._add(name, known[name], owner)
        known = {**shared, **configured}
        for name in benchmarks:
            require("config.yaml: the scale's benchmarks", name, known, "suite")
        self.benchmarks = {name: self._add(name, known[name], "benchmark") for name in benchmarks}
        self.of_designs: dict[str, list[str]] = {}  # those that each keeps for later questions
        for owner, design in designs.items():
            for name in design.suites:
                require(f"designs.{owner}.suites", name, known, "suite")
            self.of_designs[owner] = [self._add(name, known[name], owner) for name in design.suites]
        self.general = [name for owner in studies if not studies[owner].design for name in self.names[owner].values()]

    def _add(self, name: str, path: Path, owner: str) -> str:
        """Two studies may each have a suite called `items`. The second is scored under a longer name."""
        if (first := self.files.setdefault(name, path)) == path or _content(first) == _content(path):
            return name
        self.files[f"{owner}-{name}"] = path
        return f"{owner}-{name}"

    def of_study(self, study: str) -> dict[str, Path]:
        return {name: self.files[stored] for name, stored in self.names[study].items()}


def _content(suite: Path) -> list[str | None]:
    return [sha256(file) if file.is_file() else None for file in read_declaration(suite)[1]]
