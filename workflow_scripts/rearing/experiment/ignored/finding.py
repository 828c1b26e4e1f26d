"""A setting that would have no effect, and how to tell the user."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from rearing.experiment.loading import describe_origin
from rearing.settings import Settings
from rearing.study.settings import Study


class Ignored(NamedTuple):
    key: str
    cause: str  # follows "since", and ends with what to do
    may_serve_elsewhere: bool = False  # in a run with another config, so a warning is enough

    def under(self, prefix: str) -> "Ignored":
        return self._replace(key=prefix + self.key)

    def __str__(self) -> str:
        return f"{self.key}: it has no effect, since {self.cause}"


def prefix_of(name: str, study: Study) -> str:
    """Give what stands before the key of a study's setting, in a message."""
    return describe_origin(name, study.folder) + (": " if study.folder else ".")


def if_given(settings: Settings, keys: Iterable[str], cause: str) -> Iterator[Ignored]:
    """Report each of these keys that is not at its default. A merged entry can only take a key back by its default."""
    for key in keys:
        if getattr(settings, key) != type(settings).model_fields[key].default:
            yield Ignored(key, f"{cause}. Leave it out.")


def if_repeated(settings: Settings, keys: Iterable[str]) -> Iterator[Ignored]:
    for key in keys:
        values = getattr(settings, key)
        for value in dict.fromkeys(value for value in values if values.count(value) > 1):
            yield Ignored(f"{key}: the second {value}", "the list has it already. Leave it out.")
