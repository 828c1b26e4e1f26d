"""Which file each name of a suite means."""

import fnmatch
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from rearing.errors import RearingError
from rearing.io.files import sha256
from rearing.layout import resource
from rearing.settings import require
from rearing.study.design import Design
from rearing.study.folder import STUDIES
from rearing.study.settings import Study
from rearing.suites.declaration import NO_SUITE, YAML_SUFFIXES, read_declaration


class SuiteFiles:
    """A name is sought in the study's folder and the config's `suites`, then in resources/suites and other studies."""

    def __init__(
        self,
        studies: Mapping[str, Study],
        configured: Mapping[str, Path],
        benchmarks: Sequence[str],
        designs: Mapping[str, Design],
    ) -> None:
        self.files: dict[str, Path] = {}  # by each suite's name among the scores
        self.names: dict[str, dict[str, str]] = {}  # for each study, that name by its own
        shared = _by_stem(path for folder in sorted(STUDIES.glob("*/")) for path in _suite_files(folder))
        shared |= _by_stem(sorted(resource("suites").glob("*.yaml")))
        shared |= {name: [path] for name, path in configured.items()}
        known_to = {}
        for owner, study in studies.items():
            own = _by_stem(_suite_files(study.folder)) | {name: [path] for name, path in study.suites.items()}
            own |= {name: [*own[name], configured[name]] for name in own.keys() & configured.keys()}
            known_to[owner] = shared | own
            self.names[owner] = self._add_each(study.suite_names, known_to[owner], owner)
        self.benchmarks = {
            name: self._add(name, _the_file(name, shared, "config.yaml: the scale's benchmarks"), "benchmark")
            for name in benchmarks
        }
        self.of_designs = {  # those that each keeps for later questions
            owner: [
                self._add(name, _the_file(name, shared, f"designs.{owner}.suites"), owner) for name in design.suites
            ]
            for owner, design in designs.items()
        }
        in_full = (owner for owner, study in studies.items() if not study.design and not study.brief_scores)
        self.general = [name for owner in in_full for name in self.names[owner].values()]
        self.analysed = list(self.files)  # all but those that only competence reports have
        self.of_reports: dict[str, dict[str, str]] = {}  # as `names`, with all that its competence report has
        self.samples: dict[str, dict[str, str]] = {}  # and the samples of those that it reads
        self.sample_sizes: dict[str, int] = {}
        for owner, study in studies.items():
            if wanted := study.competence:
                named = [*wanted.measured, *(contrast.suite for contrast in study.contrasts.values())]
                read = self._add_each(named, known_to[owner], owner)
                self.of_reports[owner] = read | self._add_each(wanted.also_score, known_to[owner], owner)
                self.samples[owner] = {name: self._add_sample(stored, wanted.sample) for name, stored in read.items()}

    def _add_each(self, wanted: Iterable[str], known: Mapping[str, list[Path]], owner: str) -> dict[str, str]:
        names = (name for given in wanted for name in sorted(fnmatch.filter(known, given)) or [given])
        return {name: self._add(name, _the_file(name, known, f"The study {owner}"), owner) for name in names}

    def _add_sample(self, stored: str, items: int) -> str:
        self.files[name := f"{stored}-sample{items}"], self.sample_sizes[name] = self.files[stored], items
        return name

    def _add(self, name: str, path: Path, owner: str) -> str:
        """Register a suite, and give its name. If two studies each have one called `items`, the second's is longer."""
        if (first := self.files.setdefault(name, path)) == path or _content(first) == _content(path):
            return name
        self.files[f"{owner}-{name}"] = path
        return f"{owner}-{name}"

    def of_study(self, study: str) -> dict[str, Path]:
        return {name: self.files[stored] for name, stored in self.names[study].items()}

    def of_report(self, study: str) -> dict[str, Path]:
        return {name: self.files[stored] for name, stored in self.of_reports.get(study, {}).items()}


def _suite_files(study_folder: Path | None) -> list[Path]:
    paths = sorted((study_folder / "suites").glob("[!._~]*.*")) if study_folder else []
    return [path for path in paths if not NO_SUITE.fullmatch(path.suffix)]


def _by_stem(paths: Iterable[Path]) -> dict[str, list[Path]]:
    found: dict[str, list[Path]] = {}
    for path in paths:
        found.setdefault(path.stem, []).append(path)
    return found


def _the_file(name: str, known: Mapping[str, list[Path]], where: str) -> Path:
    """Choose the one file that a name means, or refuse. A YAML stands for its table, and for other copies beside it."""
    require(where, name, known, "suite")
    paths = known[name]
    if len(paths) == 1:
        return paths[0]
    for declared in [path for path in paths if path.suffix.lower() in YAML_SUFFIXES]:
        beside = [path for path in paths if path.parent == declared.parent and path.suffix.lower() not in YAML_SUFFIXES]
        if set(beside) & set(read_declaration(declared)[1]):
            paths = [path for path in paths if path not in beside or path.stem != declared.stem]
    if rival := next((path for path in paths[1:] if _content(path) != _content(paths[0])), None):
        raise RearingError(
            f"{where}: the suite {name!r} could be {paths[0]} or {rival}. Give one of them another name, or name "
            "the one that you mean under the study's `suites` alone."
        )
    return paths[0]


def _content(suite: Path) -> list[str | None]:
    return [sha256(file) if file.is_file() else None for file in read_declaration(suite)[1]]
