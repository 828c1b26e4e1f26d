"""Refuse a bad pattern, function or file before anything is parsed."""

import importlib.util
from collections.abc import Iterator, Mapping
from functools import cache
from pathlib import Path
from typing import Any

from rearing.corpus.brackets import tree_search
from rearing.edits.changing.english import refuse_english_forms
from rearing.edits.finding.detectors import build_detector
from rearing.edits.settings import Detector, Edit
from rearing.errors import RearingError, suggest
from rearing.io.files import read_json, write_json
from rearing.progress import log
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


@cache
def _labels(pipeline: str) -> dict[str, list[str]]:
    """From its description, which is far quicker to read than it is to load."""
    from spacy.parts_of_speech import IDS

    place = locate_pipeline(pipeline)
    package = None if Path(place).is_dir() else importlib.util.find_spec(place)
    meta = (Path(package.origin).parent if package and package.origin else Path(place)) / "meta.json"
    labels = read_json(meta).get("labels", {}) if meta.exists() else {}
    return {"DEP": labels.get("parser", []), "TAG": labels.get("tagger", []), "POS": list(filter(None, IDS))}


def _attributes(detector: Detector) -> Iterator[tuple[str, Any]]:
    tokens = [token for slot in detector.tokens for token in slot.match]
    for token in (*tokens, *(node.get("RIGHT_ATTRS") for node in detector.dependency), *detector.without.values()):
        yield from ((key.upper(), value) for key, value in (token.items() if isinstance(token, dict) else ()))


def _check_labels(where: str, key: str, wanted: Any, pipeline: str) -> None:
    """A condition that nothing can meet is refused. One unknown label among several only gets a warning."""
    lists = {name.upper(): some for name, some in wanted.items()} if isinstance(wanted, dict) else {"IN": [wanted]}
    known = _labels(pipeline).get(key, [])
    for operator in lists.keys() & {"IN", "NOT_IN"} if known else ():
        if unknown := [label for label in lists[operator] if label not in known]:
            usual = IN_SPACY.get(unknown[0], "")
            is_spacys = usual.partition(" ")[0].rstrip(",") in known
            advice = f"Its labels are not UD's: use {usual}." if is_spacys else suggest(unknown[0], known)
            message = f"{where}: the parser {pipeline} gives no {key} {unknown[0]!r}. {advice}"
            if operator == "IN" and len(unknown) == len(lists[operator]):
                raise RearingError(message)
            log.warning("%s", message)


def check_edits(edits: Mapping[str, Edit], detectors: Mapping[str, Detector], pipeline: str) -> None:
    for name, detector in detectors.items():
        for key in (key for key, _ in _attributes(detector) if key == "_" or key.startswith("ENT_")):
            raise RearingError(f"detectors.{name}: the stored parse has no entities or extensions, and so no {key}.")
        build_detector(name, detectors)
        if detector.trees:
            tree_search(f"detectors.{name}.trees", detector.trees)
        for key, wanted in _attributes(detector):
            _check_labels(f"detectors.{name}", key, wanted, pipeline)
    for name, edit in edits.items():
        refuse_english_forms(name, edit, pipeline)
        for action in edit.actions:
            action.check()


def check_patterns(edits: dict[str, Edit], detectors: dict[str, Detector], pipeline: str, out: Path) -> None:
    check_edits(edits, detectors, pipeline)
    write_json(out, {"edits": list(edits), "detectors": list(detectors)})
