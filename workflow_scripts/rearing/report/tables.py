"""Write a table as CSV and as LaTeX."""

import math
from pathlib import Path

import pandas as pd

from rearing.io.files import write_text
from rearing.io.spreadsheet import write_csv

LATEX_ESCAPES = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "[": "{[}", "]": "{]}", "*": "{*}", "\n": " "}
)


def _plain(cell: object) -> object:
    """Ten digits keep all that was measured, and drop the last bits, which differ between processors."""
    if isinstance(cell, float) and math.isfinite(cell):
        return int(cell) if cell.is_integer() else float(f"{cell:.10g}")
    return "" if pd.isna(cell) else cell


def _latex(cell: object) -> str:
    if isinstance(cell, float):
        return f"${cell:.3f}$" if abs(cell) >= 0.001 else "${} \\times 10^{{{}}}$".format(*f"{cell:.1e}".split("e"))
    return str(cell).translate(LATEX_ESCAPES)


def write_table_csv(table: pd.DataFrame, path: Path) -> None:
    write_csv(path, list(table), ([_plain(cell) for cell in row] for row in table.itertuples(index=False)))


def write_table_latex(table: pd.DataFrame, path: Path) -> None:
    """Needs the packages booktabs and longtable."""
    alignment = "".join("r" if pd.api.types.is_numeric_dtype(dtype) else "l" for dtype in table.dtypes)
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
