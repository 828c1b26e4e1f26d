"""The YAML that declares a suite's layout."""

import re
from collections.abc import Collection
from glob import glob
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import yaml
from pydantic import PositiveInt, field_validator, model_validator

from rearing.errors import OutdatedError, RearingError
from rearing.io.python import function_files
from rearing.layout import shipped
from rearing.settings import Encoding, Settings, read_yaml, registered, validate
from rearing.suites.formats import FORMATS

# A template such as "{verb}", or cases such as {"gap=yes": "", "else": "{object}"}, of which the first that fits holds.
Cases = str | dict[str, str]
YAML_SUFFIXES = (".yaml", ".yml")
# Code, notes and editors' backups may lie beside a suite, under its stem.
NO_SUITE = re.compile(r"\.(?:py|r|rmd|ipynb|md|pdf|docx?|bak|backup|old|orig|sw[op]|tmp)|.*[~#]", re.IGNORECASE)
FOR_ANY_FORMAT = frozenset(
    {"table", "source", "format", "encoding", "final_stop", "stride", "leading_space", "capitalise", "per_token"}
)
FOR_A_TABLE_FILE = frozenset({"sheet", "delimiter", "columns"})


class WordARow(Settings):
    """Names the columns of a table that has a word on each row."""

    word: str
    region: str | None = None
    order: str | None = None
    may_skip: bool = False  # whether `order` may pass over numbers

    @property
    def columns(self) -> list[str]:
        return list(filter(None, (self.word, self.region, self.order)))


class Declaration(Settings):
    table: Path | None = None  # or a pattern
    source: str | None = None
    format: Annotated[str, registered(FORMATS)] | None = None
    encoding: Encoding | None = None
    sheet: str | None = None
    delimiter: Literal[",", ";", "\t", "|"] | None = None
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
    capitalise: bool = False
    per_token: bool = False  # judge minimal pairs by their mean surprisal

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
        if self.pair and self.condition:
            raise ValueError("`pair` calls its conditions good and bad, so it takes no `condition`")
        if self.selection and (unused := sorted(self.given & {*FOR_A_TABLE_FILE, "encoding", "lines"})):
            raise ValueError(f"the function in `selection` reads the file, so `{unused[0]}` would have no effect")
        if self.selection and self.format not in (None, "table"):
            raise ValueError("the function in `selection` reads the file, so `format` would have no effect")
        return self

    @property
    def given(self) -> set[str]:
        return {key for key in self.model_fields_set if getattr(self, key)}

    @property
    def is_of_a_table(self) -> bool:
        return bool(self.given - FOR_ANY_FORMAT)

    @property
    def has_layout(self) -> bool:
        return bool(self.regions or self.pair or self.word_a_row)

    @property
    def cases(self) -> list[Cases]:
        return [*self.factors.values(), *self.regions.values(), *self.roles.values(), self.critical_word or ""]

    def refuse(self, keys: Collection[str], path: Path, kind: str) -> None:
        """Refuse those of `keys` that are given, since a file of this kind has no use for them."""
        if unused := sorted(self.given & set(keys)):
            names = " and ".join(f"`{key}`" for key in unused)
            raise RearingError(f"{path} is read as {kind}, for which {names} would have no effect. Leave that out.")

    @property
    def tables(self) -> list[Path]:
        if not self.table:
            return []
        if self.table.is_dir():
            return sorted(path for path in self.table.iterdir() if path.suffix in (".jsonl", ".json")) or [self.table]
        matching = [] if self.table.exists() else sorted(map(Path, glob(str(self.table), recursive=True)))  # noqa: PTH207
        return [path for path in matching if path.is_file() and path.suffix not in YAML_SUFFIXES] or [self.table]


def read_declaration(path: Path) -> tuple[Declaration, list[Path]]:
    """Read the layout of a YAML file, a table with YAML beside it, or a plain table, and list its files."""
    if path.parent.match("resources/suites") and not path.exists():
        for moved in sorted(shipped().glob(f"studies/*/suites/{path.name}")):
            raise OutdatedError(f"{path} is now {moved.relative_to(shipped())}.")
    is_yaml = path.suffix.lower() in YAML_SUFFIXES
    beside = [path] if is_yaml else [file for file in map(path.with_suffix, YAML_SUFFIXES) if file.is_file()]
    if len(beside) > 1:
        raise RearingError(f"{beside[0]} and {beside[1]} both declare {path.name}. Remove one.")
    if not beside:
        return (declaration := Declaration(table=path)), declaration.tables
    given = read_yaml(beside[0], as_text=True)
    if isinstance(given, dict) and not is_yaml:
        given = {key: value for key, value in given.items() if key != "source"} | {"table": path.name}
    elif isinstance(given, dict) and not given.keys() & {"table", "source"}:
        tables = [file for file in namesakes(path) if file.suffix.lower() not in YAML_SUFFIXES]
        if len(tables) > 1:
            raise RearingError(f"{path} could be for {' or '.join(map(str, tables))}. Name one as its `table`.")
        given |= {"table": tables[0].name} if tables else {}
    declaration = validate(Declaration, given, beside[0])
    if declaration.table:
        declaration = declaration.but(table=path.parent / declaration.table)
    code = []
    if declaration.selection:
        if ":" not in declaration.selection:
            raise OutdatedError(f"{beside[0]}: selection: write it as file.py:function.")
        declaration = declaration.but(selection=str(path.parent / declaration.selection))
        code = function_files(str(declaration.selection))
    return declaration, [beside[0], *code, *declaration.tables]


def namesakes(path: Path) -> list[Path]:
    """List the other files beside a suite that have its stem, and could be suites."""
    others = (file for file in sorted(path.parent.iterdir()) if file.stem == path.stem and file != path)
    return [file for file in others if file.is_file() and not NO_SUITE.fullmatch(file.suffix)]


class Undeclared(RearingError):
    """This refusal knows which settings would mend it, and the first sentence that they give."""

    def __init__(self, cause: str, settings: dict[str, Any], gives: str) -> None:
        super().__init__(cause)
        self.settings, self.gives = settings, gives

    def with_yaml(self, declared_in: Path) -> RearingError:
        options: dict[str, Any] = {"sort_keys": False, "allow_unicode": True, "width": 110}
        text = yaml.safe_dump(self.settings, default_flow_style=None, **options)
        if text.startswith("{"):
            text = yaml.safe_dump(self.settings, default_flow_style=False, **options)
        verb = "add it to" if declared_in.exists() else "save it as"
        advice = f"Check this guess, which gives {self.gives}, and {verb} {declared_in}:"
        return RearingError(f"{self}\n{advice}\n\n{text.strip()}")
