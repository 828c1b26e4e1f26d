"""Fill resources/paper/ from a run's claims, numbers and tables, and typeset it as PDF and HTML."""

from pathlib import Path
from typing import Any, NamedTuple

import jinja2
import typst

from rearing.errors import RearingError
from rearing.io.files import write_text, writing
from rearing.io.text import read_text
from rearing.layout import FINDINGS, resource
from rearing.report.citations import Bibliography
from rearing.report.comparison import compared_claims
from rearing.report.facts import Facts
from rearing.report.markup import Markdown, escape, in_words, listed, readable
from rearing.report.numbers import shown
from rearing.report.typeset import to_html, to_text, to_typst, typst_string
from rearing.study.setup import OVERVIEW, Contents

OF_SEVERAL_STUDIES = "What language models learn about syntax"


class Section(NamedTuple):
    """What a section.md gives: its own text, and what it sets under these names for other parts of the paper."""

    body: Markdown
    summary: Markdown
    finding: Markdown
    introduction: Markdown
    related: Markdown
    discussion: Markdown
    limits: Markdown
    appendix: Markdown
    in_appendix: Markdown  # If it is set, the whole section stands there, unless all others do too.


class _Writer:
    def __init__(self, root: Path, contents: Contents) -> None:
        self.folder = resource("paper")
        self.bibliography = Bibliography(shared if (shared := self.folder / "references.bib").exists() else None)
        self.facts = Facts(root, contents.setups, contents.suites)
        loader = jinja2.FileSystemLoader(self.folder)
        self.templates = jinja2.Environment(loader=loader, undefined=jinja2.StrictUndefined, finalize=escape)
        self.templates.filters.update(
            listed=listed, readable=readable, markdown=Markdown, in_words=in_words, shown=shown
        )

    def fill(self, path: Path, bibtex: Path | None, /, **values: Any) -> Section:
        try:
            filled = self.templates.from_string(read_text(path)).make_module({"facts": self.facts, **values})
        except (jinja2.TemplateError, RearingError, KeyError) as error:
            line = f", line {error.lineno}" if isinstance(error, jinja2.TemplateSyntaxError) else ""
            raise RearingError(f"{path}{line} cannot be filled in: {error}") from error
        parts = [str(filled), *(str(getattr(filled, name, "") or "").strip() for name in Section._fields[1:])]
        return Section(*(Markdown(self.bibliography.cite(part, bibtex, path)) for part in parts))


def paper_markdown(contents: Contents, root: Path) -> tuple[str, str, dict[str, Section]]:
    """Its title, its text, and each study's part in it."""
    writer, parts = _Writer(root, contents), {}
    studies = {name: setup.study for name, setup in contents.setups.items() if name != OVERVIEW}
    for name, study in studies.items():
        path, stimuli = (
            study.file("section.md") or writer.folder / "results.md",
            next(iter(study.suites_by_stimuli), ""),
        )
        values = {"study": name, "settings": study, "setup": contents.setups[name], "stimuli": stimuli}
        parts[name] = writer.fill(path, study.file("references.bib"), **values)
    alone = next(iter(studies.values())) if len(studies) == 1 else None
    title = contents.paper.title or (alone.title or alone.label or readable(*studies) if alone else OF_SEVERAL_STUDIES)
    main = [name for name, part in parts.items() if not part.in_appendix] or list(parts)
    replications = [name for name in main if "published" in studies[name].analyses]
    values = {
        "grouped": (grouped := replications if replications[1:] else []),
        "main": [name for name in main if name not in grouped],
        "further": [name for name in parts if name not in main],
        "title": title,
        "authors": contents.paper.authors or list(dict.fromkeys(one for s in studies.values() for one in s.authors)),
        "scale": contents.setups[OVERVIEW].scale,
        "scale_label": contents.scale_label,
        "rehearsal": contents.rehearsal,
        "setups": contents.setups,
        "studies": studies,
        "parts": parts,
        "sections": {name: part.body for name, part in parts.items()},
        "has_comparison": bool(compared_claims(root, contents.setups)),
    }
    frame = writer.folder / "paper.md"
    # Twice, since the frame has citations of its own before it lists them.
    drawn = set(writer.facts.drawn)
    writer.fill(frame, None, **values, references="")
    writer.facts.drawn = drawn
    text = writer.fill(frame, None, **values, references=writer.bibliography.references).body
    summaries = {name: part.summary or writer.facts.headline(name) for name, part in parts.items()}
    return title, text, {name: part._replace(summary=summaries[name]) for name, part in parts.items()}


def write_paper(contents: Contents, pdf: Path, html: Path) -> None:
    """The paper goes beside the run's claims, numbers, analyses and figures."""
    root, folder = pdf.parent, resource("paper")
    title, markdown, parts = paper_markdown(contents, root)
    write_text(html, to_html(markdown, root / "figures", read_text(folder / "page.html"), title))
    source = f"{read_text(folder / 'style.typ')}\n#set document(title: {typst_string(title)})\n{to_typst(markdown)}"
    with writing(pdf) as draft:
        compile_pdf: Any = typst.compile  # Its stubs want the source and the root to be of one type.
        # Tags for each table cell would be a third of the file. A screen reader has the HTML.
        draft.write_bytes(compile_pdf(source.encode(), root=str(root), ignore_system_fonts=True, pdf_tags=False))
    lines = (f"{name}: {to_text(part.summary)}\n" for name, part in parts.items() if part.summary)
    write_text(root / FINDINGS, "".join(lines))
