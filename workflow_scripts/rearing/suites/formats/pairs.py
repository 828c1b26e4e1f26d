"""Minimal pairs as JSON Lines or a JSON list: BLiMP's layout, or the same under other keys."""

import json
from pathlib import Path
from typing import Any

from rearing.errors import RearingError
from rearing.io.json_lines import read_objects
from rearing.io.text import read_text, tidy_lines
from rearing.suites.declaration import Declaration, needs_declaring
from rearing.suites.formula import MINIMAL_PAIR
from rearing.suites.suite import PAIR, PARADIGM, Paradigm, Region, Sentence

KNOWN_KEYS = (
    *(("sentence_good", "sentence_bad"), ("good_sentence", "bad_sentence"), ("good", "bad")),
    *(("grammatical", "ungrammatical"), ("acceptable", "unacceptable")),
)


def read(path: Path, declaration: Declaration) -> Paradigm:
    records = _records(path, read_text(path, declaration.encoding))
    if not records:
        raise RearingError(f"{path} is empty.")
    first = next(iter(records.values()))
    keys = declaration.pair or next((keys for keys in KNOWN_KEYS if first.keys() & set(keys)), None)
    if keys is None:
        texts = [key for key, value in first.items() if isinstance(value, str) and " " in value.strip()]
        advice = {"pair": [*texts, "GOOD_KEY", "BAD_KEY"][:2]}
        raise needs_declaring(path, "has no sentence_good and sentence_bad. Name the good key, then the bad.", advice)
    # BLiMP's pairs go by pairID, and otherwise by their place, counted from 0.
    ids = ("pairID",) if keys == KNOWN_KEYS[0] else ("pairID", "pair_id", "ID", "id")
    sentences = []
    for place, (where, record) in enumerate(records.items()):
        item = next((str(record[key]) for key in ids if record.get(key) not in (None, "")), str(place))
        factors = {PARADIGM: str(record.get("UID") or path.stem)}
        for condition, key in zip(PAIR, keys, strict=True):
            if not isinstance(text := record.get(key), str | int | float):
                raise RearingError(f"{where}: {key}: it is missing, or is not text.")
            sentences.append(Sentence(item, condition, factors, [Region("sentence", tidy_lines(str(text)))], where))
    return Paradigm(sentences, [MINIMAL_PAIR])


def _records(path: Path, text: str) -> dict[str, dict[str, Any]]:
    if not text.lstrip().startswith("["):
        return {f"{path}, line {number}": record for number, record in read_objects(text.split("\n"), path)}
    try:
        records = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise RearingError(f"{path} is not valid JSON: {error}") from error
    if not all(isinstance(record, dict) for record in records):
        raise RearingError(f"{path} must be a list of objects, each with a good sentence and a bad one.")
    return {f"{path}, record {number}": record for number, record in enumerate(records, 1)}
