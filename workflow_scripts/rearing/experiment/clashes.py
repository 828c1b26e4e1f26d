"""The config and the studies' folders share one set of names, so one name must not stand for two things."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from rearing.edits.finding.match import built_in_detectors
from rearing.errors import RearingError
from rearing.experiment.config import Config
from rearing.settings import validate
from rearing.study.folder import StudyFolder, own_suites


def refuse_clashes(config: Mapping[str, Any], folders: Mapping[str, StudyFolder]) -> None:
    """Refuse an entry of config.yaml that would silently stand in for a study's own.

    One that cannot stand alone, or that says `replace`, is meant as a change to the study's.
    """
    if "version" not in config:  # Loading it gives the cause: it defines what the shipped studies now do.
        return
    for folder in folders.values():
        for section, name, entry in _shared(config, folder):
            whole = _alone(section, name, entry)
            if whole and whole != _alone(section, name, folder.definitions[section][name]):
                raise RearingError(
                    f"config.yaml and {folder.file} define {section}.{name} differently. Rename one. "
                    "If the config's is meant to replace the study's, add `replace: true` to it."
                )
        for name in sorted(folder.definitions["detectors"].keys() & built_in_detectors().keys()):
            raise RearingError(
                f"{folder.file}: detectors.{name} is also built in (resources/constructions.py), and other studies "
                "would get yours in its place. Rename it."
            )
        _refuse_clashing_suites(_entries(config, "suites"), folder)


def changed_definitions(changes: Mapping[str, Any], folders: Mapping[str, StudyFolder]) -> Iterator[str]:
    """Say which of the studies' own entries the command line changes."""
    for folder in folders.values():
        for section, name, entry in _shared(changes, folder):
            if entry != folder.definitions[section][name]:
                yield f"Note: {section}.{name} of {folder.file} is changed for this run by --configfile or --config."
        for name in sorted(_entries(changes, "suites").keys() & _suites(folder).keys()):
            yield f"Note: the suite {name} of {folder.file.parent} is {changes['suites'][name]} in this run."


def _entries(config: Mapping[str, Any], section: str) -> dict[str, Any]:
    return entries if isinstance(entries := config.get(section), dict) else {}


def _shared(config: Mapping[str, Any], folder: StudyFolder) -> Iterator[tuple[str, str, Any]]:
    for section, own in folder.definitions.items():
        yield from ((section, name, entry) for name, entry in _entries(config, section).items() if name in own)


def _alone(section: str, name: str, entry: Any) -> dict[str, Any] | None:
    """Read an entry with nothing merged into it, or give None if it cannot be read so."""
    try:
        return getattr(validate(Config, {"scale": "any", "scales": {}, section: {name: entry}}, name), section)
    except RearingError:
        return None


def _suites(folder: StudyFolder) -> dict[str, Any]:
    layers = filter(None, (folder.settings, *folder.scales.values()))
    return own_suites(folder.file.parent) | {k: v for layer in layers for k, v in _entries(layer, "suites").items()}


def _refuse_clashing_suites(configured: Mapping[str, Any], folder: StudyFolder) -> None:
    for name, own in _suites(folder).items() if configured else ():
        # A table and the YAML beside it are one suite.
        if (
            name in configured
            and len({Path(str(one)).resolve().with_suffix("") for one in (own, configured[name])}) > 1
        ):
            raise RearingError(
                f"config.yaml: suites.{name} is {configured[name]}, and {folder.file} has a suite of that name too, "
                f"{own}. Rename one. To give the study the config's, move the entry to "
                f"`studies: {{{folder.file.parent.name}: {{suites: {{{name}: {configured[name]}}}}}}}`."
            )
