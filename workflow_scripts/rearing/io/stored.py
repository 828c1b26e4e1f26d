"""What the project stores for good: Parquet measurements and JSON cards, each with its format version."""

import json
import os
from collections.abc import Mapping
from importlib.metadata import version
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from rearing.errors import RearingError
from rearing.io.files import read_json, write_json, writing
from rearing.version import __version__

FORMAT_VERSION = 1
METADATA_KEY = b"rearing"
CARD = "rearing.json"

Card = dict[str, Any]


def in_rehearsal() -> bool:
    return os.environ.get("REARING_REHEARSAL") == "1"


def stamp(fields: Mapping[str, Any]) -> Card:
    mark = {"rehearsal": True} if in_rehearsal() else {}
    return {"format_version": FORMAT_VERSION, **mark, **fields}


def checked(path: Path, fields: Card) -> Card:
    found = fields.get("format_version")
    if not isinstance(found, int):
        raise RearingError(f"{path} has no format version, so rearing did not write it.")
    if found > FORMAT_VERSION:
        raise RearingError(
            f"{path} has format version {found}, and this rearing reads up to {FORMAT_VERSION}. Upgrade rearing."
        )
    return fields


def versions(*packages: str) -> dict[str, str]:
    return {"rearing": __version__} | {package: version(package) for package in packages}


def write_card(folder: Path, fields: Mapping[str, Any]) -> None:
    """Describe a stored corpus, tokenizer, model or probe."""
    write_json(folder / CARD, stamp(fields))


def read_card(folder: Path) -> Card:
    return checked(folder / CARD, read_json(folder / CARD))


def with_metadata(schema: pa.Schema, fields: Mapping[str, Any]) -> pa.Schema:
    return schema.with_metadata({METADATA_KEY: json.dumps(stamp(fields))})


def write_measurement(
    target: Path, table: pd.DataFrame, *, settings: Mapping[str, Any], inputs: Mapping[str, str], **more: Any
) -> None:
    """Store a table with the settings that made it and the checksums of its inputs."""
    arrow = pa.Table.from_pandas(table, preserve_index=False)
    schema = with_metadata(arrow.schema, {"settings": settings, "inputs": inputs, **more})
    with writing(target) as draft:
        pq.write_table(
            arrow.cast(schema),
            draft,
            compression="zstd",
            compression_level=9,
            use_dictionary=False,
            write_statistics=False,
        )


def read_metadata(path: Path) -> Card:
    try:
        metadata = pq.read_schema(path).metadata or {}
    except pa.ArrowInvalid as error:
        raise RearingError(f"{path} is damaged, or is not Parquet: {error}") from error
    return checked(path, json.loads(metadata.get(METADATA_KEY, b"{}")))


def read_measurement(path: Path, **only: object) -> pd.DataFrame:
    read_metadata(path)
    return pq.read_table(path, filters=[(column, "=", value) for column, value in only.items()] or None).to_pandas()
