"""Refuse what only an earlier release read, and point to the upgrade step."""

from collections.abc import Collection, Iterable, Mapping
from typing import Any

from rearing.errors import OutdatedError
from rearing.migrate import PROBE_KEYS, RENAMED_KEYS

KEYS = RENAMED_KEYS | {key: f"probe.{key}" for key in PROBE_KEYS}
STUDIES = {"thin_passives": "passive_exposure", "no_wh_questions": "wh_exposure"}


def refuse_old_keys(study: Mapping[str, Any], origin: str) -> None:
    if "formerly" in study:
        advice = "Delete it. In a shipped study, `rearing init . --upgrade` does that."
        raise OutdatedError(f"{origin}: formerly: a study now has one name. {advice}")
    for key in sorted(KEYS.keys() & study.keys()):
        raise OutdatedError(f"{origin}: {key}: this key is now `{KEYS[key]}`.")


def refuse_old_names(asked_for: Iterable[str], studies: Collection[str]) -> None:
    for name in sorted(STUDIES.keys() & set(asked_for) - set(studies)):
        raise OutdatedError(f"The study {name} has given way to {STUDIES[name]}.")
