"""A list of words, given in the YAML or as a file."""

from pathlib import Path
from typing import Annotated, Any

from pydantic import BeforeValidator

from rearing.errors import RearingError
from rearing.io.text import read_lines, tidy


def _read(given: Any) -> Any:
    """Read a list's file along with the config, so that its words are part of each key and of the stored config."""
    if not isinstance(given, str | Path):
        return given
    if not Path(given).exists():
        raise ValueError(f"the file {given} does not exist. For one word, write [{given}].")
    try:
        lines = {number: line.strip(" \n") for number, line in enumerate(read_lines(Path(given)), 1)}
    except RearingError as error:
        raise ValueError(str(error)) from error
    words = []
    for number, line in lines.items():
        if line.strip() and not line.startswith("#"):
            word = line.rstrip(",;\t ")  # as a spreadsheet saves one column of several
            if any(mark in word for mark in ",;\t"):
                raise ValueError(f"{given}, line {number}: it must have one word on each line, and has {word!r}.")
            words.append(tidy(word[1:-1] if word[1:] and word[0] == word[-1] == '"' else word))
    if not any(words):
        raise ValueError(f"{given} has no words.")
    return list(filter(None, words))


Words = Annotated[list[str], BeforeValidator(_read)]
