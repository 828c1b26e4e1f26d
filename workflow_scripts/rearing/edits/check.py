"""Refuse a bad pattern, function or file before anything is parsed."""

import importlib.util
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from rearing.edits.detectors import build_detector
from rearing.edits.settings import Detector, Edit
from rearing.errors import RearingError, suggest
from rearing.io.files import read_json, write_json
from rearing.sources.parser_model import locate_pipeline

# Universal Dependencies' labels, and what spaCy's English pipelines call them.
IN_SPACY = {
    "obj": "dobj",
    "iobj": "dative",
    "obl": "prep, with a pobj under it",
    "nsubj:pass": "nsubjpass",
    "csubj:pass": "csubjpass",
    "aux:pass": "auxpass",
    "acl:relcl": "relcl",
    "nmod:poss": "poss",
    "compound:prt": "prt",
    "obl:agent": "agent",
    "cop": "attr or acomp, with the copula as the head",
    "root": "ROOT",
}


def _labels(pipeline: str) -> dict[str, list[str]]:
    """From its description, which is far quicker to read than it is to load."""
    from spacy.parts_of_speech import IDS

    place = locate_pipeline(pipeline)
    package = None if Path(place).is_dir() else importlib.util.find_spec(place)
    meta = (Path(package.origin).parent if package and package.origin else Path(place)) / "meta.json"
    labels = read_json(meta).get("labels", {}) if meta.exists() else {}
    return {"DEP": labels.get("parser", []), "TAG": labels.get("tagger", []), "POS": list(filter(None, IDS))}


def _wanted(detector: Detector) -> Iterator[tuple[str, list[Any]]]:
    """Each attribute that must have one of some values."""
    tokens = [token for slot in detector.tokens for token in slot.match]
    for token in (*tokens, *(node["RIGHT_ATTRS"] for node in detector.dependency), *detector.without.values()):
        for key, value in token.items():
            values = (
                {name.upper(): some for name, some in value.items()}.get("IN") if isinstance(value, dict) else [value]
            )
            if values:
                yield key.upper(), values


def check_edits(edits: Mapping[str, Edit], detectors: Mapping[str, Detector], pipeline: str) -> None:
    for name, detector in detectors.items():
        build_detector(name, detectors)
        for key, values in _wanted(detector):
            if (known := _labels(pipeline).get(key)) and not set(values) & set(known):
                usual = IN_SPACY.get(values[0], "")
                is_spacys = usual.partition(" ")[0].rstrip(",") in known
                advice = f"Its labels are not UD's: use {usual}." if is_spacys else suggest(values[0], known)
                raise RearingError(f"detectors.{name}: the parser {pipeline} gives no {key} {values[0]!r}. {advice}")
    for edit in edits.values():
        for action in edit.actions:
            action.check()


def check_patterns(edits: dict[str, Edit], detectors: dict[str, Detector], pipeline: str, out: Path) -> None:
    check_edits(edits, detectors, pipeline)
    write_json(out, {"edits": list(edits), "detectors": list(detectors)})
