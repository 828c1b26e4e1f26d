"""Write a table as CSV and as LaTeX, and numbers as LaTeX macros."""

import math
import re
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from rearing.io.files import write_text
from rearing.io.spreadsheet import write_csv

LATEX_ESCAPES = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "[": "{[}", "]": "{]}", "*": "{*}", "\n": " "}
    | {"`": r"\textasciigrave{}", "−": r"\ensuremath{-}", "≥": r"\ensuremath{\geq}", "≤": r"\ensuremath{\leq}"}
)
LONG_CELL = 60  # letters; a column with such a cell is broken into lines
UNSAFE_IN_A_NAME = re.compile(r"[^\w .,+-]")
MACROS = r"""% \input this file, and write \result{NAME} for any name below. An unknown name stops LaTeX.
\newcommand{\rearingdefine}[2]{\expandafter\def\csname rearing:\detokenize{#1}\endcsname{#2}}
\DeclareRobustCommand{\result}[1]{\ifcsname rearing:\detokenize{#1}\endcsname\csname rearing:\detokenize{#1}\endcsname
  \else\PackageError{rearing}{There is no result \detokenize{#1}}{}\fi}"""


def _plain(cell: object) -> object:
    """Ten digits keep all that was measured, and drop the last bits, which differ between processors."""
    if isinstance(cell, float) and math.isfinite(cell):
        return int(cell) if cell.is_integer() else float(f"{cell:.10g}")
    return "" if pd.isna(cell) else cell


def _escaped(text: str) -> str:
    """Two hyphens or apostrophes would be joined into another mark."""
    return re.sub(r"([-',])(?=\1)", r"\1{}", text.translate(LATEX_ESCAPES))


def _alignment(column: pd.Series) -> str:
    if pd.api.types.is_numeric_dtype(column):
        return "r"
    return "p{7cm}" if (column.astype(str).str.len() > LONG_CELL).any() else "l"


def _latex(cell: object) -> str:
    if isinstance(cell, float):
        return f"${cell:.3f}$" if abs(cell) >= 0.001 else "${} \\times 10^{{{}}}$".format(*f"{cell:.1e}".split("e"))
    return _escaped(str(cell))


def write_table_csv(table: pd.DataFrame, path: Path) -> None:
    write_csv(path, list(table), ([_plain(cell) for cell in row] for row in table.itertuples(index=False)))


def write_table_latex(table: pd.DataFrame, path: Path) -> None:
    """Needs the packages booktabs and longtable."""
    alignment = "".join(_alignment(column) for _, column in table.items())
    header, *body = (
        " & ".join(_latex(_plain(cell)) for cell in row) + r" \\"
        for row in (table.columns, *table.itertuples(index=False))
    )
    lines = [
        rf"\begin{{longtable}}{{{alignment}}}",
        r"\toprule",
        header,
        r"\midrule",
        r"\endhead",
        *body,
        r"\bottomrule",
    ]
    write_text(path, "\n".join([*lines, r"\end{longtable}", ""]))


def write_macros(numbers: Mapping[str, float], claims: Iterable[Mapping[str, Any]], path: Path) -> None:
    """A claim gives its verdict, estimate and interval, as in `mine.claim2.verdict` and `mine.claim2.low`."""
    values: dict[str, object] = {}
    for name, value in sorted(numbers.items()):
        values |= {name: value, **({f"{name}.percent": 100 * value} if abs(value) < 1 else {})}
    for claim in claims:
        number = str(claim["claim"]).replace(" (as published)", ".published").replace(" (robust)", ".robust")
        values |= {
            f"{claim['study']}.claim{number}.{key}": claim[key]
            for key in ("verdict", "estimate", "low", "high", "finding")
            if key in claim
        }
    lines = (
        rf"\rearingdefine{{{UNSAFE_IN_A_NAME.sub('-', name)}}}{{{_macro_value(value)}}}"
        for name, value in values.items()
        if not pd.isna(value)
    )
    write_text(path, "\n".join([MACROS, *lines, ""]))


def _macro_value(value: Any) -> str:
    if isinstance(value, str):
        return _escaped(value)
    digits = 0 if float(value).is_integer() or abs(value) >= 1000 else 1 if abs(value) >= 10 else 2 + (abs(value) < 0.1)
    return rf"\ensuremath{{{value:,.{digits}f}}}".replace(",", "{,}")
