"""Markdown to Typst and to one HTML file. Text goes through as text: no tag or Typst code in it is ever run."""

import base64
import html
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

VERDICTS = ("replicated", "supported", "contradicted", "inconclusive", "not run")
LONG_CELL = 24
MANY_COLUMNS = 7


class Markdown(str):
    """Text that is already Markdown. Any other value that a template prints is escaped."""


def escape(value: object) -> str:
    if isinstance(value, Markdown):
        return value
    return re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", " ".join(str(value).split()))


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> Markdown:
    lines = [
        [escape(cell) for cell in header],
        ["---"] * len(header),
        *([escape(cell) for cell in row] for row in rows),
    ]
    return Markdown("\n".join(f"| {' | '.join(line)} |" for line in lines) + "\n")


def _parser() -> MarkdownIt:
    return MarkdownIt("commonmark", {"html": False}).enable("table")


def _plain(node: SyntaxTreeNode) -> str:
    return "".join(map(_plain, node.children)) if node.children else node.content


def to_html(markdown: str, figures: Path, page: str) -> str:
    """`page` has the slot %BODY%. An image's address is the name of a figure."""
    parser = _parser()

    def image(_renderer: object, tokens: list, index: int, *_: object) -> str:
        caption = html.escape("".join(child.content for child in tokens[index].children))
        data = base64.b64encode((figures / f"{tokens[index].attrs['src']}.png").read_bytes()).decode()
        picture = f'<img alt="{caption}" src="data:image/png;base64,{data}">'
        return f"<figure>{picture}<figcaption>{caption}</figcaption></figure>"

    parser.add_render_rule("image", image)
    body = parser.render(markdown).replace("<p><figure>", "<figure>").replace("</figure></p>", "</figure>")
    for verdict in VERDICTS:
        body = body.replace(f"<td>{verdict}</td>", f'<td class="{verdict.replace(" ", "-")}">{verdict}</td>')
    return page.replace(
        "%BODY%", body.replace("<table>", '<div class="wide"><table>').replace("</table>", "</table></div>")
    )


def _string(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'


def to_typst(markdown: str) -> str:
    """Calls `paper-table` and `verdict`, which the style sheet defines."""
    return _typst(SyntaxTreeNode(_parser().parse(markdown)))


def _typst(node: SyntaxTreeNode) -> str:
    if node.type == "table":
        rows = [row.children for part in node.children for row in part.children]
        longest = [max(len(_plain(cell)) for cell in column) for column in zip(*rows[1:], strict=True)]
        crowded = len(longest) > MANY_COLUMNS  # Columns that each take their own width would leave none for the rest.
        columns = ", ".join(
            f"{min(size, 120) ** 0.5:.1f}fr" if size > LONG_CELL or crowded else "auto" for size in longest
        )
        cells = ", ".join(
            f"verdict({_string(_plain(c))})" if _plain(c) in VERDICTS else f"[{_typst(c)}]" for row in rows for c in row
        )
        return f"#paper-table(({columns},), {cells})\n\n"
    if node.type == "image":
        source = _string(f"figures/{node.attrs['src']}.pdf")
        return f"#figure(image({source}), caption: {_string(_plain(node))})"
    inner = "".join(map(_typst, node.children))
    match node.type:
        case "text" | "text_special":
            return f"#{_string(node.content)};"
        case "softbreak" | "hardbreak":
            return " "
        case "code_inline":
            return f"#raw({_string(node.content)});"
        case "em" | "strong":
            return f"#{'emph' if node.type == 'em' else 'strong'}[{inner}];"
        case "heading":
            return f"#{'title' if node.tag == 'h1' else f'heading(level: {int(node.tag[1]) - 1})'}[{inner}]\n\n"
        case "paragraph":
            return inner if node.hidden else f"{inner}\n\n"
        case "list_item":
            return f"#list.item[{inner}]\n"
        case "bullet_list":
            return f"{inner}\n"
    return inner
