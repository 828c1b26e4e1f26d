"""numbers.tex and the tables, through a real pdflatex."""

import re
import shutil
import subprocess

import pandas as pd
import pytest
from pypdf import PdfReader

from helpers import ROOT, missing
from rearing.io.stored import read_measurement
from rearing.report.tables import write_macros, write_table_latex

ARCHIVE = ROOT / "results/archive"
PREAMBLE = r"""\documentclass{article}\usepackage{booktabs,longtable}
\usepackage[paperwidth=200cm,paperheight=200cm]{geometry}\pagestyle{empty}"""


@pytest.fixture
def typeset(tmp_path):
    """Gives the text of the PDF without its spaces, or with `succeeds=False` the log."""
    if not shutil.which("pdflatex"):
        missing("pdflatex is not installed")

    def compiled(body, preamble="", succeeds=True):
        (tmp_path / "a.tex").write_text(f"{PREAMBLE}{preamble}\n\\begin{{document}}\n{body}\n\\end{{document}}\n")
        command = ["pdflatex", "-halt-on-error", "-interaction=nonstopmode", "a.tex"]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace")
        assert (done.returncode == 0) == succeeds, done.stdout[-2000:]
        pages = PdfReader(tmp_path / "a.pdf").pages[:1] if succeeds else ()
        return "".join("".join(page.extract_text() for page in pages).split()) or done.stdout

    return compiled


def test_a_number_and_a_verdict_reach_the_page_and_an_unknown_name_stops_latex(typeset, tmp_path):
    finding = "Removing 50% of a_b lowered it by 0.33 bits [−0.14, 0.53]."
    claim = {"study": "s", "claim": 2, "verdict": "supported", "estimate": -1.234, "low": None, "finding": finding}
    write_macros({"s.a_b words": 12345}, [claim], tmp_path / "numbers.tex")
    body = r"\section{\result{s.claim2.verdict}} \result{s.a_b words}; \result{s.claim2.estimate}; "
    body += r"\result{s.claim2.finding}"
    found = typeset(body, r"\input{numbers}")
    assert found.startswith("1supported12,345;−1.23;Removing50%ofa")
    assert found.endswith("blowereditby0.33bits[−0.14,0.53].")
    assert "There is no result s.claim2.low" in typeset(r"\result{s.claim2.low}", r"\input{numbers}", succeeds=False)


def test_a_users_text_stays_text(typeset, tmp_path):
    texts = ["[a]", "*b", r"\input{c}", "d&e#f$g%", "h--i", "<j>|k", "“l’m”", "n≥1"]
    write_table_latex(pd.DataFrame({"a_b": texts, "p": 1.5e-7, "q": float("inf")}), tmp_path / "mine.tex")
    found = typeset(r"\input{mine}")
    assert [text for text in texts if text not in found] == []


@pytest.mark.long
def test_each_macro_and_table_of_the_archive_is_typeset(typeset, tmp_path):
    shutil.copy(ARCHIVE / "numbers.tex", tmp_path)
    names = re.findall(r"^\\rearingdefine\{(.*?)\}", (tmp_path / "numbers.tex").read_text(), re.MULTILINE)
    body = [rf"\result{{{name}}}" + "\n" for name in names]
    for file in ARCHIVE.glob("analyses/*/*.parquet"):
        name = f"{file.parent.name}_{file.stem}"
        write_table_latex(read_measurement(file), tmp_path / f"{name}.tex")
        body.append(rf"\input{{{name}}}")
    assert len(body) > len(names) + 100 > 1000
    first = r"\result{filler_gap.gpt2.wh_island.control};"
    assert typeset("\n".join([first, *body]), r"\input{numbers}").startswith("9.28;")
