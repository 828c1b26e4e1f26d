"""Find the folders of studies/, and read each one's study.yaml."""

from pathlib import Path
from typing import Any, NamedTuple

from rearing.errors import RearingError
from rearing.settings import read_yaml
from rearing.suites.declaration import YAML_SUFFIXES

STUDIES = Path("studies")
# What a study defines here joins the config's own, for any study to use.
DEFINITIONS = ("corpora", "detectors", "edits", "tokenizers", "architectures", "recipes", "designs")
# The settings that name a file. In a study.yaml they start from its folder.
PATHS = (
    *("corpora.*.texts.*.path", "corpora.*.heldout_texts.*.path", "models.*.folder", "models.*.imported.*.path"),
    *("suites.*", "human.path", "human.read", "probe.stimuli", "probe.treebank.paths.*"),
    *("detectors.*.where.*", "edits.*.actions.*.add", "edits.*.actions.*.words.*", "edits.*.actions.*.call"),
    *("released.path", "audit_treebank.path"),
)


class StudyFolder(NamedTuple):
    file: Path
    settings: dict[str, Any]
    scales: dict[str, Any]  # what changes at each
    definitions: dict[str, dict[str, Any]]  # by the config's section


def find_studies(root: Path = STUDIES) -> dict[str, StudyFolder]:
    folders = sorted(path for path in root.glob("[!._]*") if path.is_dir())
    for folder in folders:
        if not (folder / "study.yaml").exists() and any(folder.glob("*.y*ml")):
            raise RearingError(f"{folder} has no study.yaml. Add one, or move the folder out of {root}.")
    return {folder.name: read_study(folder) for folder in folders if (folder / "study.yaml").exists()}


def read_study(folder: Path) -> StudyFolder:
    file = folder / "study.yaml"
    given = _mapping(read_yaml(file), file)
    scales = {
        name: None if scale is None else _mapping(scale, f"{file}: scales.{name}")
        for name, scale in _mapping(given.pop("scales", {}), f"{file}: scales").items()
    }
    definitions: dict[str, dict[str, Any]] = {"models": {}}
    for settings in filter(None, (given, *scales.values())):
        for pattern in PATHS:
            _start_from(folder, settings, pattern.split("."))
        # A model is a name, or a definition under the name of its role.
        for role, model in models.items() if isinstance(models := settings.get("models"), dict) else ():
            if isinstance(model, dict):
                if definitions["models"].setdefault(role, model) != model:
                    raise RearingError(f"{file}: models.{role} is defined in two ways. Give each a name of its own.")
                settings["models"][role] = role
    definitions |= {section: _mapping(given.pop(section, {}), f"{file}: {section}") for section in DEFINITIONS}
    return StudyFolder(file, given, scales, definitions)


def _mapping(given: Any, where: object) -> dict[str, Any]:
    if not isinstance(given, dict):
        raise RearingError(f"{where}: it must be a mapping of keys to values.")
    return dict(given)


def _start_from(folder: Path, node: Any, keys: list[str]) -> None:
    present = list(node) if isinstance(node, dict) else range(len(node)) if isinstance(node, list) else []
    for key in (key for key in present if keys[0] in ("*", key)):
        if keys[1:]:
            _start_from(folder, node[key], keys[1:])
        # A YAML alias brings the same node back.
        elif (
            isinstance(path := node[key], str) and not isinstance(path, _Placed) and not (key == "add" and "{" in path)
        ):
            node[key] = _Placed(folder / path)
            if keys == ["path"] and isinstance(node.get("sentences"), str):
                node["sentences"] = str(folder / node["sentences"])


class _Placed(str):
    """A path that already starts from the project's root."""


def own_suites(folder: Path | None) -> dict[str, Path]:
    """The files of a study's suites/, by their stems. A table's YAML stands for it."""
    files = sorted(path for path in (folder / "suites").glob("[!._~]*.*") if path.suffix != ".py") if folder else []
    return {path.stem: path for path in sorted(files, key=lambda path: path.suffix in YAML_SUFFIXES)}
