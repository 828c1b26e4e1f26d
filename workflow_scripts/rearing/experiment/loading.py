"""Join config.yaml and the folders of studies/ into one config."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from rearing import migrate
from rearing.edits.doses import dosed_names
from rearing.errors import OutdatedError, RearingError
from rearing.experiment.baselines import with_baselines
from rearing.experiment.config import Config
from rearing.experiment.outdated import refuse_old_keys, refuse_old_names
from rearing.experiment.starts import with_starts
from rearing.experiment.surface import with_surface
from rearing.io.files import read_json
from rearing.layout import is_shipped_study
from rearing.migrate import FIRST_STUDIES
from rearing.settings import merged, require, validate
from rearing.study.design import Design
from rearing.study.folder import DEFINITIONS, StudyFolder, find_studies, read_study
from rearing.study.settings import Study

SECTIONS = (*DEFINITIONS, "models")
OF_EDITS = ("arms", "ngram_only", "audit_only", "second_rate")
# A stored run is analysed by today's code, and these settings say what that code gives.
OF_THE_CODE = ("tests", "tables", "figures")


def load_config(given: Mapping[str, Any], folders: Mapping[str, StudyFolder] | None = None) -> Config:
    folders, raw = find_studies() if folders is None else folders, dict(given)
    if "version" not in raw:
        raise OutdatedError("config.yaml has no `version`. If it was written for this release, add `version: 2`.")
    scales, own = _mapping(raw, "scales"), _mapping(raw, "studies")
    by_scale = {name: _mapping(scale, "studies", f"scales.{name}.") for name, scale in scales.items()}
    plain = {name: {key: value for key, value in scale.items() if key != "studies"} for name, scale in scales.items()}
    defined = folder_definitions(folders)
    sections = {section: merged(defined[section], _mapping(raw, section)) for section in SECTIONS}
    config = validate(Config, raw | sections | {"scales": merged({}, plain), "studies": {}}, "config.yaml")
    require("config.yaml: scale", config.scale, config.scales, "scale")
    for scale, entries in by_scale.items():
        for name in (name for name, entry in entries.items() if entry and not entry.get("contrasts")):
            if scale == config.scale and not _may_be_deleted(name):  # Its folder may have been deleted.
                require(f"config.yaml: scales.{scale}.studies", name, {*folders, *own}, "study")
    studies, doses = {}, {name: edit.dose for name, edit in config.edits.items()}
    designs = dict(config.designs)
    for name in dict.fromkeys([*own, *folders, *by_scale[config.scale]]):
        folder = folders.get(name)
        at_scales = {scale: _settings(name, folder, own, scale, entries) for scale, entries in by_scale.items()}
        is_deleted = _may_be_deleted(name) and not folder and name not in own
        if (settings := at_scales[config.scale]) is None or (is_deleted and not settings.get("contrasts")):
            continue
        origin = describe_origin(name, folder.file.parent if folder else None)
        refuse_old_keys(settings, origin)
        if isinstance(design := settings.get("design"), dict):  # It takes the study's name, by which others share it.
            if name in designs:
                raise RearingError(f"{origin}: design: there is one called {name} under `designs` too. Rename that.")
            designs[name], settings["design"] = validate(Design, design, f"{origin}: design"), name
        study = validate(Study, settings, origin)
        study = study.but(**{key: dosed_names(getattr(study, key), doses) for key in OF_EDITS})
        # A claim may be about a model that only a larger scale has.
        others = [*at_scales.values(), *(folder.scales.values() if folder else ())]
        roles = [role for other in others if other and other.get("models") for role in other["models"]]
        if study.models or study.released:
            studies[name] = study.but(roles=study.roles or list(dict.fromkeys(map(str, roles))))
        elif not folder or not (folder.scales or study.roles):
            raise RearingError(f"{describe_origin(name, study.folder)}: it needs `models`.")
    refuse_old_names(config.run, studies)
    run = list(dict.fromkeys(config.run))
    return with_surface(with_baselines(with_starts(config.but(studies=in_order(studies), designs=designs, run=run))))


def _may_be_deleted(name: str) -> bool:
    """In a checkout, the folder that is deleted is the shipped one itself."""
    return name in FIRST_STUDIES or is_shipped_study(name)


def in_order(studies: Mapping[str, Study]) -> dict[str, Study]:
    return dict(sorted(studies.items(), key=lambda entry: entry[1].order))


def load_stored_config(path: Path, *, only_at_hand: bool = False) -> Config:
    """Read a run's config.json. With `only_at_hand`, a study whose folder has gone is left out."""
    stored = read_json(path)
    for name, study in list(stored.get("studies", {}).items()) if only_at_hand else ():
        if study.get("folder") and not Path(study["folder"], "study.yaml").exists():
            del stored["studies"][name]
    if "version" not in stored:
        folders = {name: folder for name, folder in find_studies().items() if name in migrate.FIRST_STUDIES}
        config = load_config(migrate.from_first_release(stored), folders)
        for name in set(config.run) - config.studies.keys():
            raise RearingError(f"{path} is of a run with the study {name}, and there is no folder studies/{name}.")
        return config
    for study in stored.get("studies", {}).values():
        if folder := study.get("folder"):
            today = read_study(Path(folder)).settings
            study |= {key: today[key] for key in OF_THE_CODE if key in today}
            for_the_code = {name: one for name, one in today.get("contrasts", {}).items() if "suite" not in one}
            study["contrasts"] = for_the_code | study.get("contrasts", {})
    migrate.update_stored_config(stored)
    return validate(Config, stored, path)


def describe_origin(name: str, folder: Path | None) -> str:
    return f"{folder / 'study.yaml'}, or the config's entry for it" if folder else f"config.yaml: studies.{name}"


def _mapping(parent: Any, key: str, prefix: str = "") -> dict[str, Any]:
    if not isinstance(parent, dict) or not isinstance(found := parent.get(key, {}), dict):
        raise RearingError(f"config.yaml: {prefix}{key}: it must be a mapping of names to settings.")
    for name, entry in found.items() if key in ("scales", "studies") else ():
        if not isinstance(entry, dict) and not (entry is None and key == "studies"):
            raise RearingError(f"config.yaml: {prefix}{key}.{name}: it must be a mapping of keys to values.")
    return found


def _settings(
    name: str, folder: StudyFolder | None, own: Mapping[str, Any], scale: str, at_scale: Mapping[str, Any]
) -> dict[str, Any] | None:
    """Merge a study's layers in turn. `replace` in a scale's entry drops only what the folder says of that scale."""
    general, of_scale = own.get(name, {}), dict(at_scale.get(name) or {})
    by_folder = folder.scales.get(scale, {}) if folder and not of_scale.pop("replace", False) else {}
    if general is None or at_scale.get(name, {}) is None or (by_folder is None and not of_scale):
        return None
    settings = folder.settings if folder else {}
    for layer in (by_folder or {}, general, of_scale):
        settings = merged(settings, layer)
    if "folder" in settings:
        where = describe_origin(name, folder.file.parent if folder else None)
        raise RearingError(f"{where}: folder: it would have no effect. A study's folder is studies/{name}.")
    return settings | {"folder": folder.file.parent if folder else None}


def folder_definitions(folders: Mapping[str, StudyFolder]) -> dict[str, dict[str, Any]]:
    """Gather what the folders define. Two may define the same thing, as a copy does, but not two of one name."""
    defined: dict[str, dict[str, Any]] = {section: {} for section in SECTIONS}
    first: dict[tuple[str, str], Path] = {}
    for folder in folders.values():
        entries = {section: folder.definitions[section] for section in SECTIONS}
        validate(Config, {"scale": "any", "scales": {}, **entries}, folder.file)
        for section, name, entry in _entries(entries):
            earlier = first.setdefault((section, name), folder.file)
            if defined[section].setdefault(name, entry) != entry:
                raise RearingError(f"{earlier} and {folder.file} define {section}.{name} differently. Rename one.")
    return defined


def _entries(sections: Mapping[str, Any]) -> Iterator[tuple[str, str, Any]]:
    for section, entries in sections.items():
        for name, entry in entries.items() if isinstance(entries, dict) else ():
            yield section, name, entry


def inherited_keys(base: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, list[str]]:
    """List the keys that each entry of `changes` gets from an entry of `base` with the same name."""
    found = {}
    for section, name, entry in _entries({section: changes.get(section) for section in (*SECTIONS, "studies")}):
        theirs = base.get(section, {}).get(name)
        if isinstance(entry, dict) and isinstance(theirs, dict) and entry.get("replace") is not True:
            found[f"{section}.{name}"] = [key for key in theirs if key not in entry]
    return {entry: keys for entry, keys in found.items() if keys}
