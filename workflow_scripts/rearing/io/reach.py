"""Which files a user's Python file may read. That must be known before it runs, so its source is searched."""

import ast
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from rearing.io.files import files_under

WRITTEN_BY_JOBS = ("results", "downloads")
FIELD = re.compile(r"%[sd]|\{\w*\}")
# The workflow reads these to describe and analyse a study. An edit rests on one only if its code names it.
ABOUT_A_STUDY = ("study.yaml", "claims.yaml", "section.md", "references.bib", "analysis.py", "figures.py", "README*")


def reached_files(file: Path, *beside: Path) -> list[Path]:
    """List a file, those of its stem, and all that it imports or names, and so on from those and from `beside`."""
    found = {_plain(file): file} | {_plain(other): other for other in beside}
    for path in (waiting := list(found.values())):
        if path.suffix == ".py" and path.is_file():
            namesakes = (other for other in path.parent.iterdir() if other.name.startswith(f"{path.stem}."))
            for other in (*sorted(namesakes), *sorted(_mentioned(path))):
                if other.is_file() and "__pycache__" not in other.parts and _plain(other) not in found:
                    waiting.append(found.setdefault(_plain(other), other))
    return waiting


def study_files(file: Path) -> list[Path]:
    """List the files of the study that holds this one, except those that only describe or analyse it."""
    studies = (folder for folder in file.parents if folder.parent.name == "studies")
    folder = next((folder for folder in studies if (folder / "study.yaml").exists()), None)
    return [
        other
        for other in (files_under(folder) if folder else ())
        if other.is_file()
        and "__pycache__" not in other.parts
        and not other.name.endswith("~")
        and not (other.parent == folder and any(map(other.match, ABOUT_A_STUDY)))
    ]


def _plain(path: Path) -> Path:
    return Path(os.path.normpath(path.absolute()))


def _mentioned(code: Path) -> Iterator[Path]:
    try:
        tree = ast.parse(code.read_bytes())
    except (SyntaxError, ValueError):  # Loading it will say what is wrong.
        return
    for node in ast.walk(tree):
        if isinstance(node, ast.Import | ast.ImportFrom):
            yield from _imported(node, code.parent)
    # A path may start from the file's folder, from the project's, or from any between.
    between = [folder for folder in code.parents if _plain(folder).is_relative_to(Path.cwd())]
    for text in set(_strings(tree)):
        for folder in {code.parent, *between, Path()}:
            with suppress(OSError, ValueError, NotImplementedError):  # Most strings are no paths.
                yield from _named(text, folder, code)


def _imported(node: ast.Import | ast.ImportFrom, folder: Path) -> Iterator[Path]:
    package = [*[".."] * (node.level - 1), *(node.module or "").split(".")] if isinstance(node, ast.ImportFrom) else []
    for alias in node.names:
        path = folder
        for part in filter(None, (*package, *alias.name.split("."))):
            yield from (path / f"{part}.py", path / part / "__init__.py")
            path /= part


def _strings(node: ast.AST, parent: ast.AST | None = None) -> Iterator[str]:
    """Yield each string that may be a path, with a * for each field of an f-string."""
    if isinstance(node, ast.JoinedStr):
        yield "".join(str(part.value) if isinstance(part, ast.Constant) else "*" for part in node.values)
    elif isinstance(node, ast.Constant) and isinstance(text := node.value, str):
        # In {"walk", "run"}, the second is a verb, and not the project's script.
        is_word = text.isalpha() and isinstance(parent, ast.List | ast.Set | ast.Tuple | ast.Dict | ast.Compare)
        if not is_word and not isinstance(parent, ast.Expr | ast.JoinedStr):
            yield text
            # As in name + ".txt", "%s.txt" % name, "{}.txt".format(name) and import_module(".helper").
            yield from [f"*{text}", f"{text[1:]}.py"] if re.fullmatch(r"\.\w+", text) else [FIELD.sub("*", text)]
    for child in ast.iter_child_nodes(node):
        yield from _strings(child, node)


def _named(text: str, folder: Path, code: Path) -> Iterator[Path]:
    # A pattern needs a folder or a suffix, as "lists/*" and "*.txt" have, or else f"{a}{b}" would name each file.
    is_pattern = "*" in text and (Path(text).suffix[1:].isalnum() or Path(text).parent.name.strip("*"))
    for path in folder.glob(text) if is_pattern else [folder / text]:
        place = _plain(path)
        if any(place.is_relative_to(_plain(Path(name))) for name in WRITTEN_BY_JOBS):
            continue
        if path.is_file():
            yield path
        elif path.is_dir() and place.is_relative_to(Path.cwd()) and not _plain(code).is_relative_to(place):
            yield from files_under(path)
