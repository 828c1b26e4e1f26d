"""Citations such as [@leong2023; @misra2024], from each study's references.bib."""

import re
from pathlib import Path

from pybtex.backends.plaintext import Backend as PlainText
from pybtex.database import Entry
from pybtex.database.input.bibtex import Parser
from pybtex.exceptions import PybtexError
from pybtex.richtext import Text

from rearing.errors import RearingError
from rearing.io.text import read_text
from rearing.report.markup import Markdown, escape, listed
from rearing.settings import require

# Code is matched too, so that it can be left as it is. A key may have words before it, and a page after it.
CITATION = re.compile(r"(?<!\\)(`+)(?s:.*?)\1|(?<!\\)\[((?:[^][@]*\s)?-?@[^][]+)\](?!\()")
KEY = re.compile(r"(?<!\w)(-?)@([^\s,;]+)")


def _plain(latex: str) -> str:
    """A backend that is asked for by name is sought among all installed packages, each time."""
    return Text.from_latex(latex).render(PlainText())


def _entries(file: Path | None) -> dict[str, Entry]:
    try:
        return dict(Parser().parse_string(read_text(file)).entries) if file else {}
    except PybtexError as error:
        raise RearingError(f"{file} is not valid BibTeX: {error}") from error


class Bibliography:
    def __init__(self, shared: Path | None = None) -> None:
        self.shared = _entries(shared)  # A section may include a shared template, with that one's citations.
        self.cited: dict[tuple[str, str], None] = {}  # each entry's short form, and its full one

    def cite(self, markdown: str, file: Path | None, where: object) -> str:
        """[@key] becomes (Author Year), and [-@key] becomes (Year)."""
        entries = self.shared | _entries(file)

        def entry(found: re.Match[str]) -> str:
            require(str(where), found[2], entries, "entry of references.bib called")
            return escape(self._add(entries[found[2]], bool(found[1])))

        return CITATION.sub(lambda found: f"({KEY.sub(entry, found[2])})" if found[2] else found[0], markdown)

    def _add(self, entry: Entry, year_alone: bool) -> str:
        people = entry.persons.get("author") or entry.persons.get("editor", [])
        surnames = [_plain(" ".join(person.prelast_names + person.last_names)) for person in people]
        given = [_plain(" ".join(person.first_names + person.middle_names)) for person in people]
        year, title = _plain(entry.fields.get("year", "n.d.")), _plain(entry.fields.get("title", entry.key))
        is_shortened = len(surnames) > 2 or surnames[1:] == ["others"]  # BibTeX's way to leave authors out
        short = f"{surnames[0]} et al." if is_shortened else " & ".join(surnames) or title
        names = listed([f"{first} {last}".strip() for first, last in zip(given, surnames, strict=True)])
        more = (entry.fields.get(key) for key in ("journal", "booktitle", "publisher", "note"))
        rest = "".join(f" {escape(_plain(text).rstrip('.'))}." for text in more if text)
        ended = title if title[-1:] in ".?!" else f"{title}."
        self.cited[f"{short} {year}", f"{escape(names)} ({escape(year)}). *{escape(ended)}*{rest}"] = None
        return year if year_alone else f"{short} {year}"

    @property
    def references(self) -> Markdown:
        return Markdown("".join(f"- {full}\n" for _, full in sorted(self.cited, key=lambda both: both[0].lower())))
