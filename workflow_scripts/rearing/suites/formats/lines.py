"""A text file with a sentence on each line. With `lines: [bad, good]`, each two lines are an item, as in Zorro."""

from difflib import SequenceMatcher
from pathlib import Path

from rearing.errors import RearingError
from rearing.io.tables import column_key
from rearing.io.text import read_text, tidy
from rearing.suites.declaration import Declaration, needs_declaring
from rearing.suites.formats import table
from rearing.suites.formula import MINIMAL_PAIR
from rearing.suites.suite import PAIR, PARADIGM, Paradigm, Region, Sentence

SAMPLE = 200


def read(path: Path, declaration: Declaration) -> Paradigm:
    raw = read_text(path, declaration.encoding).split("\n")
    if not declaration.lines and (declaration.is_of_a_table or any(map(_is_a_row, raw[:SAMPLE]))):
        return table.read(path, declaration)  # A spreadsheet saves its tables as .txt too.
    lines = {number: tidy(line) for number, line in enumerate(raw, 1) if tidy(line)}
    if not lines:
        raise RearingError(f"{path} is empty.")
    if not declaration.lines and len(lines) >= SAMPLE and _come_in_pairs(list(lines.values())):
        cause = (
            "looks like minimal pairs. Name each line of a pair, or write `lines: [sentence]` if they are not pairs."
        )
        raise needs_declaring(path, cause, {"lines": ["bad", "good"]})
    conditions = declaration.lines or ["sentence"]
    if len(lines) % len(conditions):
        raise RearingError(f"{path} has {len(lines)} sentences, which do not make items of {len(conditions)}.")
    paired = sorted(conditions) == sorted(PAIR)
    sentences = []
    for place, (number, text) in enumerate(lines.items()):
        item, condition = divmod(place, len(conditions))
        regions, where = [Region("sentence", text)], f"{path}, line {number}"
        sentences.append(Sentence(str(item + 1), conditions[condition], {PARADIGM: path.stem}, regions, where))
    return Paradigm(sentences, [MINIMAL_PAIR] * paired)


def _is_a_row(line: str) -> bool:
    cells = {column_key(cell.strip('"')) for delimiter in ",;|" for cell in line.split(delimiter)}
    return "\t" in line.strip() or "item" in cells


def _come_in_pairs(texts: list[str]) -> bool:
    """Each odd line is like the next, and more so than an even one is."""
    some = [text.split() for text in texts[:SAMPLE]]
    likeness = [SequenceMatcher(None, one, other).ratio() for one, other in zip(some, some[1:], strict=False)]  # noqa: RUF007
    within, between = (sum(part) / max(len(part), 1) for part in (likeness[::2], likeness[1::2]))
    return len(texts) % 2 == 0 and within >= 0.5 and within > between
