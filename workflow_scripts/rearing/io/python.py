"""Python files that lie outside the package, such as a study's analysis."""

import sys
import tokenize
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any

from rearing.errors import RearingError
from rearing.io.files import digest
from rearing.io.reach import reached_files
from rearing.io.text import require_file


def load_python(path: Path) -> ModuleType:
    """Import a file. Its folder becomes a package, so that the files there can import each other as `.name`."""
    require_file(path)
    folder = str(path.parent.resolve())
    if (package := f"_folder_{digest(folder)}") not in sys.modules:
        sys.modules[package] = ModuleType(package)
        sys.modules[package].__path__ = [folder]
    # Cached bytecode goes by dates, and would outlive a change that keeps the file's size and date.
    before, sys.dont_write_bytecode = sys.dont_write_bytecode, True
    try:
        return import_module(f"{package}.{path.stem}")
    finally:
        sys.dont_write_bytecode = before


def function_file(reference: str) -> Path:
    """Give the file of a reference such as `items.py:select`."""
    return Path(reference.rpartition(":")[0])


def function_files(reference: str) -> list[Path]:
    """List what a function rests on: its file, those of the same stem, and all that its code imports or names."""
    return reached_files(function_file(reference))


def load_function(reference: str) -> Callable[..., Any]:
    path, name = function_file(reference), reference.rpartition(":")[2]
    if path.suffix != ".py":
        raise RearingError(f"{reference!r} names no function. Write it as file.py:function.")
    if not callable(function := getattr(load_python(path), name, None)):
        raise RearingError(f"{path} has no function {name!r}.")
    return function


def without_comments(path: Path) -> list[str]:
    """Give a file's lines of code. Those of a file that Python cannot read stay as they are."""
    lines: dict[int, str] = dict(enumerate(path.read_text("utf-8", "replace").split("\n"), 1))
    with suppress(SyntaxError, ValueError, tokenize.TokenError), path.open("rb") as file:
        for kind, _, (row, column), *_ in tokenize.tokenize(file.readline):
            if kind in (tokenize.COMMENT, tokenize.NL) and row in lines:
                lines[row] = lines[row][:column].rstrip()
                if not lines[row]:
                    del lines[row]
    return list(lines.values())
