"""`call`: a user's function, which takes a parsed sentence and gives its new text, or nothing to remove it."""

import random
import traceback
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, ClassVar

from rearing.corpus.parsed import Parsed
from rearing.edits.changing.change import Change, Changed
from rearing.edits.finding.match import Match
from rearing.errors import RearingError
from rearing.io.python import function_file, load_function
from rearing.io.reach import reached_files, study_files
from rearing.io.text import tidy
from rearing.settings import Name


class Sentence(Parsed):
    """A user's function gets this. Like a spaCy `Doc`, it prints as its text and is a sequence of tokens."""

    def __str__(self) -> str:
        return self.text

    def __len__(self) -> int:
        return len(self.words)

    def __getitem__(self, place: int | slice) -> Any:
        return self.doc[place]


def _failure(reference: str, error: Exception) -> str:
    file = function_file(reference)
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if Path(frame.filename).name == file.name]
    return f"{file}{f', line {frames[-1].lineno}' if frames else ''}: {type(error).__name__}: {error}"


@cache
def _function(reference: str) -> Callable[[Parsed], Any]:
    try:
        return load_function(reference)
    except RearingError:
        raise
    except Exception as error:
        raise RearingError(_failure(reference, error)) from error


class Call(Change):
    DONE: ClassVar = "changed by the function"

    call: str
    within: Name | None = None

    @property
    def detector(self) -> str | None:
        return self.within

    @property
    def files(self) -> list[Path]:
        file = function_file(self.call)
        return reached_files(file, *study_files(file)) if ":" in self.call else []

    def check(self) -> None:
        _function(self.call)

    def change(self, sentence: Parsed, matches: list[Match], seed: str) -> Changed:
        function, before = _function(self.call), sentence.text
        random.seed(seed)
        try:
            text = function(Sentence(*sentence.fields))  # A copy, which the function may change as it likes.
        except Exception as error:
            raise RearingError(f"{_failure(self.call, error)}\nThe sentence is: {before}") from error
        if text is not None and not isinstance(text, str):
            raise RearingError(f"{self.call} must give text or None, and gave {text!r} for: {before}")
        return Changed(before if text == before else tidy(text or "") or None)
