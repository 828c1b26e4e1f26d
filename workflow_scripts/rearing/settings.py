"""Settings that refuse unknown keys, and errors that name the key."""

import re
from collections.abc import Callable, Collection, Mapping
from copy import deepcopy
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Any, Self, TypeVar

import yaml
from pydantic import AfterValidator, BaseModel, ConfigDict, StringConstraints, ValidationError, model_validator
from pydantic_core import to_jsonable_python

from rearing.errors import RearingError, suggest
from rearing.io.text import read_text

# Names become parts of paths, in which a dot separates a model from its edit and seed.
Name = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9][A-Za-z0-9_-]*$")]
M = TypeVar("M", bound=BaseModel)


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, given: Any) -> Any:
        for key in given if isinstance(given, dict) else ():
            if key not in cls.model_fields:
                raise ValueError(f"unknown key {key!r}. {suggest(key, cls.model_fields)}")
        return given

    def but(self, **changes: Any) -> Self:
        return self.model_copy(update=changes)

    def exactly_one(self, *keys: str) -> None:
        if sum(bool(getattr(self, key)) for key in keys) != 1:
            raise ValueError(f"give exactly one of {', '.join(keys)}")


@dataclass(frozen=True)
class OlderRunsHad:
    """Marks a setting that came after runs were stored. With this value, it changes no key, whatever its default."""

    value: Any


def is_as_in_older_runs(owner: type[BaseModel], name: str, value: Any) -> bool:
    return OlderRunsHad(value) in owner.model_fields[name].metadata


def written_out(value: Any, omit: Callable[[type[BaseModel], str, Any], bool] = is_as_in_older_runs) -> Any:
    """Give settings as JSON values, with their defaults, for a digest."""

    def pruned(part: Any, dumped: Any) -> Any:
        if isinstance(part, BaseModel):
            return {name: pruned(own, dumped[name]) for name, own in part if not omit(type(part), name, own)}
        if isinstance(part, Mapping):
            return {key: pruned(own, dumped[key]) for key, own in zip(dumped, part.values(), strict=True)}
        return list(map(pruned, part, dumped)) if isinstance(part, list | tuple) else dumped

    return pruned(value, to_jsonable_python(value))


def registered(registry: Collection[str], *also: str) -> AfterValidator:
    """For a setting that names an entry of a registry."""

    def check(name: str) -> str:
        if name not in registry and name not in also:
            raise ValueError(f"{name!r} is not valid. {suggest(name, [*registry, *also])}")
        return name

    return AfterValidator(check)


def _known_encoding(name: str) -> str:
    try:
        "".encode(name)
    except LookupError:
        raise ValueError(f"there is no encoding {name!r}. Use a name such as cp1251 or shift_jis.") from None
    return name


Encoding = Annotated[str, AfterValidator(_known_encoding)]


def require(where: str, name: object, valid: Collection[str], what: str) -> None:
    if name is not None and name not in valid:
        raise RearingError(f"{where}: there is no {what} {name!r}. {suggest(name, valid)}")


def validate(schema: type[M], given: Any, origin: object) -> M:
    try:
        return schema.model_validate(given)
    except ValidationError as invalid:
        error = invalid.errors()[0]
        key = ".".join(str(part) for part in error["loc"] if not str(part).startswith("<") and part != "[key]")
        cause = error["msg"].removeprefix("Value error, ")
        if error["type"] == "string_pattern_mismatch":
            cause = f"{error['input']!r} cannot be a name. Use letters, digits, _ and -."
        elif error["type"] == "string_type" and isinstance(error["input"], bool):
            cause = "YAML reads this word as true or false. Put it in quotes."
        elif error["type"] == "string_type" and isinstance(error["input"], dict):
            cause = "YAML reads what stands in {} as a mapping, and text is wanted here. Put it in quotes."
        elif error["type"] == "literal_error":
            choices = re.findall("'(.*?)'", error["ctx"]["expected"])
            cause = f"{error['input']!r} is not valid. {suggest(error['input'], choices)}"
        raise RearingError(f"{origin}: {key + ': ' if key else ''}{cause}") from invalid


class _RefusesDuplicates(yaml.constructor.BaseConstructor):
    """PyYAML keeps the last of two equal keys, and says nothing."""

    def construct_document(self, node: yaml.Node) -> Any:
        waiting, visited = [node], set()
        while waiting:
            if id(part := waiting.pop()) in visited or isinstance(part, yaml.ScalarNode):
                continue
            visited.add(id(part))
            if isinstance(part, yaml.SequenceNode):
                waiting += part.value
                continue
            lines: dict[str, int] = {}
            for key, value in part.value:
                waiting.append(value)
                if isinstance(key, yaml.ScalarNode) and key.value != "<<":
                    if key.value in lines:
                        where = f"lines {lines[key.value]} and {key.start_mark.line + 1}"
                        raise yaml.YAMLError(f"the key {key.value!r} is given twice, on {where}. Join the two.")
                    lines[key.value] = key.start_mark.line + 1
        return super().construct_document(node)


class _Typed(_RefusesDuplicates, yaml.SafeLoader):
    def construct_plain_integer(self, node: yaml.ScalarNode) -> int:
        """YAML reads 010 as 8 and 1:30 as 90, which would then name another item."""
        number = self.construct_yaml_int(node)
        if re.search(r"^[-+]?0.|:", node.value):
            where = f"{node.value}, on line {node.start_mark.line + 1},"
            raise yaml.YAMLError(f"{where} would be read as the number {number}. If it is text, put it in quotes.")
        return number


_Typed.add_constructor("tag:yaml.org,2002:int", _Typed.construct_plain_integer)


class _AsText(_RefusesDuplicates, yaml.BaseLoader):
    pass


@lru_cache(maxsize=256)
def _parsed(text: str, *, as_text: bool) -> Any:
    """PyYAML is slow, and one start of the workflow asks for each study and suite several times."""
    return yaml.load(text, _AsText if as_text else _Typed)


def read_yaml(path: Path, *, as_text: bool = False) -> Any:
    """With `as_text` each scalar stays as typed, so that `no`, `null` and `007` are words."""
    try:
        return deepcopy(_parsed(read_text(path), as_text=as_text))
    except (yaml.YAMLError, RecursionError) as error:
        raise RearingError(f"{path} is not valid YAML: {error}") from error


def merged(base: Any, changes: Any) -> Any:
    """Mappings are merged key by key, unless the later one says `replace: true`. Anything else is replaced."""
    if not isinstance(changes, dict):
        return changes
    inherited = base if isinstance(base, dict) and changes.get("replace") is not True else {}
    own = {key: value for key, value in changes.items() if not (key == "replace" and isinstance(value, bool))}
    return inherited | {key: merged(inherited.get(key), value) for key, value in own.items()}
