"""Draw labelled brackets, such as [VP see [NP him]], as phrase structures side by side in one SVG picture."""

import html
from collections.abc import Sequence
from string import ascii_lowercase
from typing import Any

from rearing.errors import RearingError

# In points
SIZE, LETTER, SPACE, LEVEL, BETWEEN_TREES = 9, 4.9, 9, 19, 26


class _Drawing:
    def __init__(self) -> None:
        self.parts: list[str] = []
        self.right = self.bottom = 0.0

    def write(self, text: str, x: float, y: float, style: str = "normal") -> None:
        self.parts.append(f'<text x="{x:.1f}" y="{y}" font-style="{style}">{html.escape(text)}</text>')
        self.bottom = max(self.bottom, y + SIZE / 2)

    def add(self, node: Any, depth: int = 0) -> float:
        """Draw a node over its children, each word to the right of the last, and give its place."""
        y = SIZE + depth * LEVEL
        if isinstance(node, str) or not len(node):
            text = node if isinstance(node, str) else node.label()
            self.right += (width := LETTER * len(text) + SPACE)
            self.write(text, x := self.right - width / 2, y, "italic" if isinstance(node, str) else "normal")
            return x
        places = [self.add(child, depth + 1) for child in node]
        self.write(node.label(), x := (places[0] + places[-1]) / 2, y)
        self.parts += [
            f'<path d="M{x:.1f} {y + 2.5}L{place:.1f} {y + LEVEL - SIZE + 1}" stroke="black" stroke-width="0.5"/>'
            for place in places
        ]
        return x


def trees_as_svg(lines: Sequence[str]) -> str:
    from nltk.tree import Tree

    drawing = _Drawing()
    for number, line in enumerate(lines):
        try:
            tree = Tree.fromstring(line, brackets="[]")
        except ValueError:
            raise RearingError(f"The paper has a tree whose brackets do not match: {line.strip()}") from None
        drawing.right += BETWEEN_TREES * bool(number)
        if lines[1:]:
            drawing.write(f"{ascii_lowercase[number % 26]}.", drawing.right + SPACE / 2, SIZE)
        drawing.add(tree)
    width, height = round(drawing.right), round(drawing.bottom)
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}pt" height="{height}pt" viewBox="0 0 {width} {height}" '
        f'font-family="Libertinus Serif, serif" font-size="{SIZE}" text-anchor="middle">{"".join(drawing.parts)}</svg>'
    )
