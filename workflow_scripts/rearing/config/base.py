"""Settings that refuse unknown keys, and errors that name the key."""

import re
from pathlib import Path
from typing import Annotated, Any, TypeVar

import yaml
from pydantic import BaseModel, ConfigDict, StringConstraints, ValidationError, model_validator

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

    def as_json(self, *leave_out: str) -> str:
        """What a job is given. Labels and defaults are left out, so a new label or option reruns nothing."""
        return self.model_dump_json(exclude={"label", *leave_out}, exclude_defaults=True)

    def exactly_one(self, *keys: str) -> None:
        if sum(bool(getattr(self, key)) for key in keys) != 1:
            raise ValueError(f"give exactly one of {', '.join(keys)}")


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
        elif error["type"] == "literal_error":
            choices = re.findall("'(.*?)'", error["ctx"]["expected"])
            cause = f"{error['input']!r} is not valid. {suggest(error['input'], choices)}"
        raise RearingError(f"{origin}: {key + ': ' if key else ''}{cause}") from invalid


def read_yaml(path: Path, *, as_text: bool = False) -> Any:
    """With `as_text` each scalar stays as typed, so that `no`, `null` and `007` are words."""
    try:
        return yaml.load(read_text(path), yaml.BaseLoader if as_text else yaml.SafeLoader)
    except (yaml.YAMLError, RecursionError) as error:
        raise RearingError(f"{path} is not valid YAML: {error}") from error
