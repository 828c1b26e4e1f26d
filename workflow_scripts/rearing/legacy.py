"""Read what release b59f5f5 wrote: its configs, and the layout of its projects. No other module names a study."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from rearing.layout import shipped

CONFIG_VERSION = 2
REPLICATIONS = ("filler_gap", "islands", "passives", "aann", "hierarchy")
ONCE_IN_THE_CONFIG = ("thin_passives", "no_wh_questions")
ON_LATER_MODELS = ("demonstration", "wh_exposure", "passive_exposure", "aann_exposure")
ADDED_SINCE = (*ON_LATER_MODELS, "reading_times", "fict", "competence")
SHIPPED = (*REPLICATIONS, *ONCE_IN_THE_CONFIG)
PROBE_KEYS = ("treebank", "layers", "rank", "seeds", "sentences")
SELECTIONS = {"aann_test_items": "acceptable_items", "aann_rated_items": "rated_items"}
WHOLE = {"replace": True}


def current_config(given: dict[str, Any]) -> dict[str, Any]:
    """A config with no `version` said all that there was to say of these studies, and inherits no scale of theirs."""
    whole = "version" not in given
    config = given | {"version": given.get("version", CONFIG_VERSION)}
    if isinstance(scales := given.get("scales"), dict):
        config["scales"] = {name: _scale(scale, whole) for name, scale in scales.items()}
    if isinstance(own := given.get("studies"), dict):
        config["studies"] = {
            name: _study(name, study, whole and name in ONCE_IN_THE_CONFIG) if name in SHIPPED else study
            for name, study in own.items()
        }
    return config


def hidden_folders(given: Mapping[str, Any]) -> set[str]:
    """From that release's config: the later studies whose models it lacks, or whose names its own studies have."""
    if "version" in given:
        return set()
    own = given["studies"] if isinstance(given.get("studies"), dict) else {}
    defined = {name for name, study in own.items() if isinstance(study, dict) and study.get("contrasts")}
    return {*ON_LATER_MODELS, *defined.intersection(ADDED_SINCE)}


def _scale(scale: Any, whole: bool) -> Any:
    if not isinstance(scale, dict) or not isinstance(studies := scale.get("studies", {}), dict):
        return scale
    absent = dict.fromkeys(REPLICATIONS) if whole else {}
    current = {name: _study(name, study, whole and name in REPLICATIONS) for name, study in studies.items()}
    return scale | {"studies": absent | current}


def _study(name: str, given: Any, whole: bool) -> Any:
    if not isinstance(given, dict):
        return given
    study = {{"train": "arms", "ratings": "human"}.get(key, key): value for key, value in given.items()}
    if probe := {key: study.pop(key) for key in PROBE_KEYS if key in study}:
        study["probe"] = study.get("probe", {}) | probe
    return study | WHOLE if whole else study


def studies_run(stored: dict[str, Any]) -> list[str]:
    """Of a run's config.json, which left them to the defaults."""
    own = [name for name, study in stored.get("studies", {}).items() if study.get("by_default", True)]
    return stored.get("run") or [*stored["scales"][stored["scale"]].get("studies", {}), *own]


def probe_place(study: str) -> str:
    """What sets a study's probes apart from another's, in paths. The first study with probes needed nothing."""
    return "" if study == "hierarchy" else f".{study}"


def current_selection(selection: str, folder: Path) -> str:
    """A suite's `selection`, as file.py:function."""
    if selection in SELECTIONS:
        return f"{shipped() / 'studies/aann/suites/items.py'}:{SELECTIONS[selection]}"
    return str(folder / selection)


def current_place(path: Path) -> Path:
    """Where a file of resources/ is now, if it has moved into a study's folder."""
    parts = path.parts
    if "resources" not in parts:
        return path
    at = len(parts) - 1 - parts[::-1].index("resources")
    root, kind, rest = Path(*parts[:at]), parts[at + 1 : at + 2], Path(*parts[at + 2 :])
    renamed = {("claims",): "claims.yaml", ("published",): "published.yaml", ("paper",): "section.md"}
    if kind in renamed and rest.stem in REPLICATIONS:
        return root / "studies" / rest.stem / renamed[kind]
    if kind == ("hierarchy.yaml",):
        return root / "studies/hierarchy/questions.yaml"
    owners = (name for name in REPLICATIONS if (shipped() / "studies" / name / "suites" / rest).is_file())
    owner = next(owners, None) if kind == ("suites",) else None
    return root / "studies" / owner / "suites" / rest if owner else path


def no_longer_works(name: str) -> bool:
    """Whether a file of a project, as that release laid it out, calls code that has gone."""
    text_of_the_paper = name.startswith("resources/paper/") and name.endswith(".md")
    return text_of_the_paper or name.startswith(("Snakefile", "rules/", "resources/captions/"))
