"""Citations such as [@leong2023; @misra2024], from each study's references.bib."""

import re
from pathlib import Path

from pybtex.database import Entry, parse_string
from pybtex.exceptions import PybtexError
from pybtex.richtext import Text

from rearing.errors import RearingError
from rearing.io.text import read_text
from rearing.report.markup import Markdown, escape
from rearing.settings import require

CITATION = re.compile(r"(?<!\\)\[(-?@[^\]\s;]+(?:;\s*@[^\]\s;]+)*)\]")


def _plain(latex: str) -> str:
    return Text.from_latex(latex).render_as("text")


def _listed(names: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


class Bibliography:
    def __init__(self) -> None:
        self.cited: set[tuple[str, str]] = set()  # each entry's short form, and its full one

    def cite(self, markdown: str, file: Path | None, where: object) -> str:
        """[@key] becomes (Author Year), and [-@key] becomes (Year)."""
        try:
            entries = dict(parse_string(read_text(file), "bibtex").entries) if file else {}
        except PybtexError as error:
            raise RearingError(f"{file} is not valid BibTeX: {error}") from error

        def citation(found: re.Match[str]) -> str:
            keys = [part.strip().lstrip("-").removeprefix("@") for part in found[1].split(";")]
            for key in keys:
                require(str(where), key, entries, "entry of references.bib called")
            return escape(f"({'; '.join(self._add(entries[key], found[1][0] == '-') for key in keys)})")

        return CITATION.sub(citation, markdown)

    def _add(self, entry: Entry, year_alone: bool) -> str:
        people = entry.persons.get("author") or entry.persons.get("editor", [])
        surnames = [_plain(" ".join(person.prelast_names + person.last_names)) for person in people]
        given = [_plain(" ".join(person.first_names + person.middle_names)) for person in people]
        year, title = _plain(entry.fields.get("year", "n.d.")), _plain(entry.fields.get("title", entry.key))
        short = f"{surnames[0]} et al." if len(surnames) > 2 else " & ".join(surnames) or title
        names = _listed([f"{first} {last}".strip() for first, last in zip(given, surnames, strict=True)])
        more = (entry.fields.get(key) for key in ("journal", "booktitle", "publisher", "note"))
        rest = "".join(f" {escape(_plain(text).rstrip('.'))}." for text in more if text)
        ended = title if title[-1:] in ".?!" else f"{title}."
        self.cited.add((f"{short} {year}", f"{escape(names)} ({escape(year)}). *{escape(ended)}*{rest}"))
        return year if year_alone else f"{short} {year}"

    @property
    def references(self) -> Markdown:
        return Markdown("".join(f"- {full}\n" for _, full in sorted(self.cited)))
