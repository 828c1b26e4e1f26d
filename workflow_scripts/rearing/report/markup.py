"""The paper's Markdown: written so that text stays text, and parsed with its figures and examples numbered."""

import re
from collections.abc import Iterable, Sequence
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.common.utils import unescapeAll
from markdown_it.token import Token

from rearing.errors import RearingError
from rearing.settings import require

# A fenced block of either kind is numbered, and may have a label. Each line is a sentence, or a tree in brackets.
EXAMPLE, TREE = "example", "tree"
NUMBER_WORDS = ("no", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")


class Markdown(str):
    """Text that is already Markdown. Any other value that a template prints is escaped."""


def escape(value: object) -> str:
    if isinstance(value, Markdown):
        return value
    return re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", " ".join(str(value).split()))


def readable(name: object) -> str:
    """`gap_distance` becomes `gap distance`."""
    return re.sub(r"(?<=[^\W_])_(?=[^\W_])", " ", str(name))


def listed(parts: Iterable[object]) -> str:
    texts = list(map(str, parts))
    return " and ".join(filter(None, [", ".join(texts[:-1]), *texts[-1:]]))


def in_words(count: int) -> str:
    return NUMBER_WORDS[count] if count < len(NUMBER_WORDS) else f"{count:,}"


def table(header: Sequence[str], rows: Iterable[Iterable[object]]) -> Markdown:
    """A table with no rows is left out."""
    if not (body := [[escape(cell) for cell in row] for row in rows]):
        return Markdown()
    lines = [[escape(cell) for cell in header], ["---"] * len(header), *body]
    return Markdown("\n".join(f"| {' | '.join(line)} |" for line in lines) + "\n")


def parser() -> MarkdownIt:
    return MarkdownIt("commonmark", {"html": False, "typographer": True}).enable(
        ["table", "strikethrough", "smartquotes"]
    )


def parse(markdown: str) -> list[Token]:
    """An image's address names a figure. An empty link to it, or to an example, becomes `Figure 2` or `(3)`."""
    tokens, names, examples = parser().parse(markdown), dict[str, str](), 0
    inline = [child for token in tokens for child in token.children or ()]
    for number, image in enumerate((child for child in inline if child.type == "image"), 1):
        names.setdefault(unquote(str(image.attrs["src"])), f"Figure {number}")
    for token in tokens:
        kind, _, label = unescapeAll(token.info).strip().partition(" ")
        if token.type == "fence" and kind in (EXAMPLE, TREE):
            if label and label in names:
                raise RearingError(f"The paper has two examples or figures called {label!r}.")
            token.type, examples = kind, examples + 1
            token.meta = {"number": f"({examples})", "lines": list(filter(str.strip, token.content.splitlines()))}
            names[label] = token.meta["number"]
    for token in (token for token in tokens if token.children):
        token.children = _with_references(token.children or [], names)
    return tokens


def _with_references(tokens: list[Token], names: dict[str, str]) -> list[Token]:
    found: list[Token] = []
    for token in tokens:
        target = unquote(str(found[-1].attrs["href"])) if found and found[-1].type == "link_open" else ""
        if token.type == "link_close" and target.startswith("#"):
            require("The paper", target[1:], names.keys() - {""}, "figure or example called")
            found[-1] = Token("text", "", 0, content=names[target[1:]])
        else:
            found.append(token)
    return found
