"""Fill resources/paper/ from a run's claims, numbers and tables, and typeset it as PDF and HTML."""

import csv
from pathlib import Path
from typing import Any

import jinja2
import pandas as pd
import typst

from rearing.errors import RearingError
from rearing.io.files import read_json, write_text, writing
from rearing.io.stored import read_measurement
from rearing.io.text import read_text
from rearing.layout import resource
from rearing.report.citations import Bibliography
from rearing.report.ledger import TITLES
from rearing.report.markup import Markdown, escape, table, to_html, to_typst
from rearing.settings import Settings, require
from rearing.study.findings import NOT_RUN
from rearing.study.setup import OVERVIEW, Setup


def shown(value: Any, digits: int = 2) -> str:
    if value is None or value == "" or pd.isna(value):
        return "–"
    if isinstance(value, str):
        return value
    text = f"{value:,.0f}" if abs(value) >= 1000 or isinstance(value, int) else f"{value:.{digits}f}"
    return text.replace("-", "−") if float(text.replace(",", "")) else text.lstrip("-")


def interval(estimate: Any, low: Any, high: Any) -> str:
    if estimate == "" or pd.isna(estimate):
        return "–"
    digits = 3 if abs(float(estimate)) < 0.1 else 2
    estimate, low, high = (
        shown(float(value or "nan") if isinstance(value, str) else value, digits) for value in (estimate, low, high)
    )
    return f"{estimate} [{low}, {high}]"


class Facts:
    """All that the templates may quote."""

    def __init__(self, root: Path, setups: dict[str, Setup]) -> None:
        self.root, self.setups = root, setups
        self.numbers: dict[str, float] = read_json(root / "numbers.json")
        with (root / "claims.csv").open(encoding="utf-8", newline="") as file:
            self.claims = list(csv.DictReader(file))

    def has(self, name: str) -> bool:
        return name in self.numbers

    def number(self, name: str, digits: int = 2) -> str:
        require("numbers.json", name, self.numbers, "number")
        return shown(self.numbers[name], digits)

    def percent(self, name: str) -> str:
        require("numbers.json", name, self.numbers, "number")
        return f"{100 * self.numbers[name]:.1f}%"

    def rows(self, study: str, name: str) -> pd.DataFrame:
        require(f"The study {study}", name, [*self.setups[study].tables, "claims"], "table")
        return read_measurement(self.root / "analyses" / study / f"{name}.parquet")

    def table(self, rows: pd.DataFrame, **columns: str) -> Markdown:
        """Each keyword names a column and gives its heading. `interval` is the estimate with its interval."""
        if "interval" in columns:
            rows = rows.assign(
                interval=[interval(*row) for row in rows[["estimate", "low", "high"]].itertuples(index=False)]
            )
        if "p_adjusted" in columns:
            rows = rows.assign(p_adjusted=["< 0.001" if p < 0.001 else shown(p, 3) for p in rows["p_adjusted"]])
        cells = rows[list(columns)].astype(object).itertuples(index=False)
        return table(list(columns.values()), ([shown(cell) for cell in row] for row in cells))

    def figure(self, study: str, name: str) -> Markdown:
        if not (caption := self.setups[study].figures.get(name)):
            raise RearingError(f"The study {study} has no figure {name} in this run.")
        return Markdown(f"![{escape(caption)}]({study}_{name})\n")

    def verdict(self, study: str, number: int | str) -> str:
        own = [row for row in self.claims if row["study"] == study and row["claim"].split()[0] == str(number)]
        if not own:
            raise RearingError(f"The study {study} has no claim {number}.")
        return (
            own[0]["verdict"]
            if len(own) == 1
            else f"{own[0]['verdict']} as published, and {own[1]['verdict']} in the robust analysis"
        )

    def ledger(self, study: str) -> Markdown:
        lists: dict[str, list[tuple[str, ...]]] = {}
        for row in (row for row in self.claims if row["study"] == study):
            lists.setdefault(row["listed_under"], []).append(
                (
                    row["claim"].replace("as published", "p").replace("robust", "r"),
                    row["statement"],
                    (row["published"] or "–") if row["claim"].split()[0].isdigit() else "",
                    interval(row["estimate"], row["low"], row["high"]),
                    row["verdict"],
                    "–" if row["verdict"] == NOT_RUN else row["evidence"],
                )
            )
        titles = ["No.", "Finding", "Published", "Found", "Verdict", "Evidence"]
        return Markdown(
            "\n".join(
                f"**{escape(heading)}**\n\n" * bool(heading) + table(titles, lists[heading])
                for heading in sorted(lists)
            )
        )

    def side_by_side(self, study: str) -> Markdown:
        rows, analyses = [], self.setups[study].study.analyses
        for (number, part), both in self.rows(study, "claims").groupby(["claim", "part"]):
            cells = {
                row.analysis: Markdown(f"**{row.verdict.capitalize()}.** {escape(row.note)}")
                for row in both.itertuples()
            }
            rows.append((f"{number}{part}", *(cells.get(analysis, "Not tested.") for analysis in analyses)))
        titles = [TITLES[analysis].capitalize() for analysis in analyses] if analyses[1:] else ["Evidence"]
        return table(["No.", *titles], rows)


class Contents(Settings):
    scale_label: str
    rehearsal: bool
    setups: dict[str, Setup]


def _fill(templates: jinja2.Environment, path: Path, **values: Any) -> str:
    try:
        return templates.from_string(read_text(path)).render(values)
    except (jinja2.TemplateError, RearingError, KeyError) as error:
        line = f", line {error.lineno}" if isinstance(error, jinja2.TemplateSyntaxError) else ""
        raise RearingError(f"{path}{line} cannot be filled in: {error}") from error


def write_paper(contents: Contents, pdf: Path, html: Path) -> None:
    """The paper goes beside the run's claims, numbers, analyses and figures."""
    root, folder = pdf.parent, resource("paper")
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(folder), undefined=jinja2.StrictUndefined, finalize=escape
    )
    facts, bibliography, sections = Facts(root, contents.setups), Bibliography(), {}
    studies = {name: setup.study for name, setup in contents.setups.items() if name != OVERVIEW}
    for name, study in studies.items():
        path, stimuli = study.file("section.md") or folder / "results.md", next(iter(study.suites_by_stimuli), "")
        text = _fill(
            templates, path, facts=facts, study=name, settings=study, setup=contents.setups[name], stimuli=stimuli
        )
        sections[name] = Markdown(bibliography.cite(text, study.file("references.bib"), path))
    markdown = _fill(
        templates,
        folder / "paper.md",
        facts=facts,
        scale=contents.setups[OVERVIEW].scale,
        scale_label=contents.scale_label,
        rehearsal=contents.rehearsal,
        studies=studies,
        sections=sections,
        references=bibliography.references,
    )
    write_text(html, to_html(markdown, root / "figures", read_text(folder / "page.html")))
    source = read_text(folder / "style.typ") + to_typst(markdown)
    with writing(pdf) as draft:
        compile_pdf: Any = typst.compile  # Its stubs want the source and the root to be of one type.
        draft.write_bytes(compile_pdf(source.encode(), root=str(root), ignore_system_fonts=True))
