"""The YAML that declares a suite's layout."""

from glob import glob
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import yaml
from pydantic import PositiveInt, field_validator, model_validator

from rearing.errors import RearingError
from rearing.io.python import function_files
from rearing.legacy import current_place, current_selection
from rearing.settings import Encoding, Settings, read_yaml, registered, validate
from rearing.suites.formats import FORMATS

# A template such as "{verb}", or cases such as {"gap=yes": "", "else": "{object}"}, of which the first that fits holds.
Cases = str | dict[str, str]
YAML_SUFFIXES = (".yaml", ".yml")


class WordARow(Settings):
    """The columns of a table that has a word on each row."""

    word: str
    region: str | None = None
    order: str | None = None

    @property
    def columns(self) -> list[str]:
        return list(filter(None, (self.word, self.region, self.order)))


class Declaration(Settings):
    table: Path | None = None  # or a pattern
    source: str | None = None
    format: Annotated[str, registered(FORMATS)] | None = None
    encoding: Encoding | None = None
    sheet: str | None = None
    columns: list[str] = []
    selection: str | None = None  # file.py:function, which reads a file into a `Table`
    item: str = "{item}"
    condition: str | None = None
    cross: dict[str, list[str]] = {}
    factors: dict[str, Cases] = {}
    regions: dict[str, Cases] = {}
    pair: tuple[str, str] | None = None
    lines: list[str] = []
    word_a_row: WordARow | None = None
    critical_word: Cases | None = None
    roles: dict[str, Cases] = {}
    attach: list[str] = []
    final_stop: Literal["attached", "spaced"] | None = None
    stride: PositiveInt | None = None
    leading_space: bool = False

    @field_validator("factors", "regions", mode="before")
    @classmethod
    def _columns_as_they_are(cls, given: Any) -> Any:
        return {str(name): f"{{{name}}}" for name in given} if isinstance(given, list) else given

    @field_validator("critical_word", mode="before")
    @classmethod
    def _a_bare_name_is_a_column(cls, given: Any) -> Any:
        return f"{{{given}}}" if isinstance(given, str) and given[:1].isalpha() and "{" not in given else given

    @model_validator(mode="after")
    def _one_origin_and_layout(self) -> Self:
        self.exactly_one("table", "source")
        if sum(map(bool, (self.regions, self.pair, self.lines, self.word_a_row))) > 1:
            raise ValueError("give only one of regions, pair, lines, word_a_row")
        return self

    @property
    def is_of_a_table(self) -> bool:
        return bool(
            self.model_fields_set - {"table", "source", "format", "encoding", "final_stop", "stride", "leading_space"}
        )

    @property
    def tables(self) -> list[Path]:
        if not self.table:
            return []
        if self.table.is_dir():
            return sorted(path for path in self.table.iterdir() if path.suffix in (".jsonl", ".json")) or [self.table]
        matching = [] if self.table.exists() else sorted(map(Path, glob(str(self.table), recursive=True)))  # noqa: PTH207
        return [path for path in matching if path.is_file() and path.suffix not in YAML_SUFFIXES] or [self.table]


def read_declaration(path: Path) -> tuple[Declaration, list[Path]]:
    """The declaration of a YAML file, a table with YAML beside it, or a plain table; and the files it rests on."""
    if not path.exists() and current_place(path).exists():
        path = current_place(path)
    is_yaml = path.suffix.lower() in YAML_SUFFIXES
    beside = [path] if is_yaml else [file for file in map(path.with_suffix, YAML_SUFFIXES) if file.is_file()]
    if not beside:
        return (declaration := Declaration(table=path)), declaration.tables
    given = read_yaml(beside[0], as_text=True)
    if isinstance(given, dict) and not is_yaml:
        given = {key: value for key, value in given.items() if key != "source"} | {"table": path.name}
    elif isinstance(given, dict) and not given.keys() & {"table", "source"}:
        namesakes = [file.name for file in path.parent.iterdir() if file.stem == path.stem and file != path]
        given |= {"table": namesakes[0]} if len(namesakes) == 1 else {}
    declaration = validate(Declaration, given, beside[0])
    if declaration.table:
        declaration = declaration.but(table=path.parent / declaration.table)
    code = []
    if declaration.selection:
        declaration = declaration.but(selection=current_selection(declaration.selection, path.parent))
        code = function_files(str(declaration.selection))
    return declaration, [beside[0], *code, *declaration.tables]


def needs_declaring(path: Path, cause: str, settings: dict[str, Any], gives: str = "") -> RearingError:
    """A refusal that ends with the YAML to write."""
    beside = path.with_suffix(".yaml")
    text = yaml.safe_dump(settings, default_flow_style=None, sort_keys=False, allow_unicode=True, width=110).strip()
    if text.startswith("{"):
        text = yaml.safe_dump(settings, default_flow_style=False, sort_keys=False, allow_unicode=True).strip()
    result = f", which gives {gives}," if gives else ""
    verb = "add it to" if beside.exists() else "save it as"
    return RearingError(f"{path} {cause}\nCheck this guess{result} and {verb} {beside}:\n\n{text}")
