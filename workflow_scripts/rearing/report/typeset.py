"""Markdown to Typst and to one HTML file. Text goes through as text: no tag or Typst code in it is ever run."""

import base64
import html
import re
from io import BytesIO
from pathlib import Path
from string import ascii_lowercase

from markdown_it.token import Token
from markdown_it.tree import SyntaxTreeNode
from PIL import Image

from rearing.errors import RearingError
from rearing.report.markup import EXAMPLE, TREE, parse, parser
from rearing.report.trees import trees_as_svg

VERDICTS = ("replicated", "supported", "contradicted", "inconclusive", "not learned", "not run")
LONG_CELL = 24
LEAD_IN = 600  # letters; a paragraph as short as this stays with the table or example after it
MANY_COLUMNS = 7
WRAPPERS = {"em": "emph", "strong": "strong", "s": "strike", "blockquote": "quote(block: true)"}
# "I know [[what]] you made __ today": the start, the filler, what lies between, and the end after the gap.
DEPENDENCY = re.compile(r"(.*?)\[\[(.+?)\]\](.*?)(?:__|\\_\\_)(.*)")
GAP, LONGEST_DEPENDENCY = "__", 80  # letters; an arrow cannot run over two lines
CONTAINERS = ("root", "inline", "list_item", "th", "td")


def _plain(node: SyntaxTreeNode, italics: str = "{}") -> str:
    if not node.children:
        return " " if "break" in node.type else node.content
    text = "".join(_plain(child, italics) for child in node.children)
    return italics.format(text) if node.type == "em" else text


def to_text(markdown: str) -> str:
    """A word that is cited in italics gets quotation marks."""
    blocks = SyntaxTreeNode(parser().parse(markdown)).children
    return " ".join(" ".join(_plain(block, "“{}”") for block in blocks).split())


def _example_rows(meta: dict) -> list[tuple[str, str, str]]:
    """The example's number, each sentence's letter, and the sentence."""
    lines = meta["lines"]
    letters = [f"{ascii_lowercase[n % 26]}." if lines[1:] else "" for n in range(len(lines))]
    return [(meta["number"] * (n == 0), letters[n], line) for n, line in enumerate(lines)]


def _pieces(line: str) -> list[str]:
    """Split an example at its filler and gap, if it marks a dependency that can be drawn."""
    if not (found := DEPENDENCY.fullmatch(line)):
        return [line]
    start, filler, between, end = found.groups()
    return (
        [start, filler, between, end] if len(between) <= LONGEST_DEPENDENCY else [rf"{start}{filler}{between}\_\_{end}"]
    )


def _embedded(png: Path) -> str:
    """With a palette, a figure takes a quarter of the room."""
    with Image.open(png) as picture:
        with_a_palette = picture.convert("RGB").quantize(method=Image.Quantize.FASTOCTREE)
    with_a_palette.save(small := BytesIO(), "webp", lossless=True, method=1)
    return base64.b64encode(small.getvalue()).decode()


def to_html(markdown: str, figures: Path, page: str, title: str = "") -> str:
    """`page` has the slots %TITLE% and %BODY%."""
    reader = parser()

    def image(_renderer: object, tokens: list[Token], index: int, *_: object) -> str:
        caption = html.escape(_plain(SyntaxTreeNode([tokens[index]])))
        if not (file := figures / f"{tokens[index].attrs['src']}.png").is_file():
            raise RearingError(f"The paper shows {file.stem}, and {figures} has no such figure.")
        picture = f'<img alt="{caption}" src="data:image/webp;base64,{_embedded(file)}">'
        return f"<figure>{picture}<figcaption>{caption}</figcaption></figure>"

    def sentence(line: str) -> str:
        start, *rest = map(reader.renderInline, _pieces(line))
        return f'{start}<span class="dependency">{rest[0]}{rest[1]}{GAP}</span>{rest[2]}' if rest else start

    def tree(_renderer: object, tokens: list[Token], index: int, *_: object) -> str:
        meta = tokens[index].meta
        return f'<div class="tree"><span>{meta["number"]}</span>{trees_as_svg(meta["lines"])}</div>\n'

    def example(_renderer: object, tokens: list[Token], index: int, *_: object) -> str:
        rows = ((number, letter, sentence(line)) for number, letter, line in _example_rows(tokens[index].meta))
        return f'<div class="example">{"".join(f"<span>{cell}</span>" for row in rows for cell in row)}</div>\n'

    reader.add_render_rule("image", image)
    reader.add_render_rule(EXAMPLE, example)
    reader.add_render_rule(TREE, tree)
    body = reader.renderer.render(parse(markdown), reader.options, {})
    body = body.replace("<p><figure>", "<figure>").replace("</figure></p>", "</figure>")
    for verdict in VERDICTS:
        body = body.replace(f"<td>{verdict}</td>", f'<td class="{verdict.replace(" ", "-")}">{verdict}</td>')
    body = body.replace("<table>", '<div class="wide"><table>').replace("</table>", "</table></div>")
    head, _, foot = page.partition("%BODY%")
    return head.replace("%TITLE%", html.escape(title)) + body + foot


def typst_string(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'


def to_typst(markdown: str) -> str:
    """The style sheet defines `paper-table` and `verdict`. A project's own copy of it may have nothing more."""
    return _typst(SyntaxTreeNode(parse(markdown)))


def _table(node: SyntaxTreeNode) -> str:
    rows = [row.children for part in node.children for row in part.children]
    longest = [max(len(_plain(cell)) for cell in column) for column in zip(*(rows[1:] or rows), strict=True)]
    crowded = len(longest) > MANY_COLUMNS  # Columns that each take their own width would leave none for the rest.
    columns = ", ".join(f"{min(size, 120) ** 0.5:.1f}fr" if size > LONG_CELL or crowded else "auto" for size in longest)
    cells = ", ".join(
        f"verdict({typst_string(_plain(c))})" if _plain(c) in VERDICTS else f"[{_typst(c)}]"
        for row in rows
        for c in row
    )
    return f"#paper-table(({columns},), {cells})\n\n"


def _sentence(line: str) -> str:
    """An arrow runs under the words, from the middle of the filler to that of the gap."""
    start, *rest = (_typst(SyntaxTreeNode(parser().parseInline(piece))) for piece in _pieces(line))
    if not rest:
        return start
    filler, gap = f"[{rest[0]}]", f"[#{typst_string(GAP)}]"
    return f"""{start}#context {{
        let words = {filler} + [{rest[1]}] + {gap}
        let (from, to) = (measure({filler}).width / 2, measure(words).width - measure({gap}).width / 2)
        let (down, tip) = (8pt, 3pt)
        let line = curve(stroke: 0.5pt, curve.move((from, tip)), curve.line((from, down)), curve.line((to, down)),
          curve.line((to, tip)), curve.move((to - 1.6pt, tip + 2.6pt)), curve.line((to, tip)),
          curve.line((to + 1.6pt, tip + 2.6pt)))
        box(inset: (bottom: 6pt), words + place(top + left, dy: measure(words).height, line))
    }};{rest[2]}"""


def _tree(meta: dict) -> str:
    picture = f"image(bytes({typst_string(trees_as_svg(meta['lines']))}))"
    return f"#block(breakable: false, grid(columns: (2.4em, auto), {typst_string(meta['number'])}, {picture}))\n\n"


def _example(meta: dict) -> str:
    cells = (
        f"{typst_string(number)}, {typst_string(letter)}, [{_sentence(line)}]"
        for number, letter, line in _example_rows(meta)
    )
    return f"#block(breakable: false, grid(columns: (2.4em, 1.4em, 1fr), row-gutter: 0.6em, {', '.join(cells)}))\n\n"


def _typst(node: SyntaxTreeNode) -> str:
    if node.type == "table":
        return _table(node)
    parts = list(map(_typst, node.children))
    inner, items = "".join(parts), ", ".join(f"[{part}]" for part in parts)
    match node.type:
        case "text" | "text_special":
            return f"#{typst_string(node.content)};"
        case "softbreak":
            return " "
        case "hardbreak":
            return "#linebreak();"
        case "code_inline":
            return f"#raw({typst_string(node.content)});"
        case "fence" | "code_block":
            return f"#raw({typst_string(node.content.rstrip())}, block: true)\n\n"
        case "example":
            return _example(node.meta)
        case "tree":
            return _tree(node.meta)
        case "image":
            source = typst_string(f"figures/{node.attrs['src']}.pdf")
            return f"#figure(image({source}), caption: {typst_string(_plain(node))})"
        case "link":
            return f"#link({typst_string(str(node.attrs['href']))})[{inner}];"
        case "heading":
            return f"#{'title' if node.tag == 'h1' else f'heading(level: {int(node.tag[1]) - 1})'}[{inner}]\n\n"
        case "paragraph" if (
            node.next_sibling and node.next_sibling.type in ("table", EXAMPLE) and len(_plain(node)) < LEAD_IN
        ):
            return f"#block(sticky: true)[{inner}]\n\n"
        case "paragraph":
            return inner if node.hidden else f"{inner}\n\n"
        case "bullet_list":
            return f"#list({items})\n\n"
        case "ordered_list":
            return f"#enum(start: {node.attrs.get('start', 1)}, {items})\n\n"
        case "hr":
            return "#line(length: 100%)\n\n"
    return inner if node.type in CONTAINERS else f"#{WRAPPERS[node.type]}[{inner}];"
