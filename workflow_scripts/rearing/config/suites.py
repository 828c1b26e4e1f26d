"""The YAML that declares a suite's layout."""

from pathlib import Path
from typing import Any, Literal, Self

from pydantic import field_validator, model_validator

from rearing.config.base import Settings, read_yaml, validate

# A template such as "{verb}", or cases such as {"gap=yes": "", "else": "{object}"}, of which the first that fits holds.
Cases = str | dict[str, str]
YAML_SUFFIXES = (".yaml", ".yml")


class Declaration(Settings):
    table: Path | None = None
    source: str | None = None
    selection: Literal["aann_test_items", "aann_rated_items"] | None = None
    item: str = "{item}"
    condition: str | None = None
    cross: dict[str, list[str]] = {}
    factors: dict[str, Cases] = {}
    regions: dict[str, Cases] = {}
    roles: dict[str, Cases] = {}
    attach: list[str] = []
    final_stop: Literal["attached", "spaced"] | None = None

    @field_validator("factors", "regions", mode="before")
    @classmethod
    def _columns_as_they_are(cls, given: Any) -> Any:
        return {str(name): f"{{{name}}}" for name in given} if isinstance(given, list) else given

    @model_validator(mode="after")
    def _one_origin(self) -> Self:
        self.exactly_one("table", "source")
        return self


def read_declaration(path: Path) -> tuple[Declaration, list[Path]]:
    """The declaration of a YAML file, a table with YAML beside it, or a plain table; and the files it rests on."""
    is_yaml = path.suffix.lower() in YAML_SUFFIXES
    beside = [path] if is_yaml else [file for file in map(path.with_suffix, YAML_SUFFIXES) if file.is_file()]
    if not beside:
        return Declaration(table=path), [path]
    given = read_yaml(beside[0], as_text=True)
    if isinstance(given, dict) and not is_yaml:
        given = {key: value for key, value in given.items() if key != "source"} | {"table": path.name}
    declaration = validate(Declaration, given, beside[0])
    if not declaration.table:
        return declaration, beside[:1]
    table = path.parent / declaration.table
    return declaration.model_copy(update={"table": table}), [beside[0], table]
