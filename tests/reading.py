"""A paper as its reader meets it."""

import re

from pypdf import PdfReader


def body_pages(pdf):
    """The text of each page before the references, with that of its captions and axes."""
    pages = []
    for page in PdfReader(pdf).pages:
        text, *rest = re.split(r"^References$", page.extract_text(), flags=re.MULTILINE)
        pages.append(text)
        if rest:
            return pages
    raise AssertionError(f"{pdf} has no references.")


def identifiers(pdf):
    return set(re.findall(r"[A-Za-z0-9]+(?:_[A-Za-z0-9]+)+", " ".join(body_pages(pdf))))
