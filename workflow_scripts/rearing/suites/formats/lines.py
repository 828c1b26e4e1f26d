"""A text file with a sentence on each line. With `lines: [bad, good]`, each two lines are an item, as in Zorro."""

from difflib import SequenceMatcher
from pathlib import Path

from rearing.errors import RearingError
from rearing.io.text import read_text, tidy
from rearing.suites.declaration import FOR_ANY_FORMAT, Declaration, Undeclared
from rearing.suites.formats import table
from rearing.suites.formula import MINIMAL_PAIR
from rearing.suites.line_labels import are_rows, refuse_labels
from rearing.suites.suite import PAIR, PARADIGM, Paradigm, Region, Sentence

SAMPLE = 200
AS_THEY_STAND = "To score each line as it stands, write `lines: [sentence]` in YAML of the same name."


def read(path: Path, declaration: Declaration) -> Paradigm:
    raw = read_text(path, declaration.encoding).split("\n")
    if not (declaration.lines or declaration.format) and (declaration.is_of_a_table or are_rows(raw)):
        return _read_as_table(path, declaration)
    declaration.refuse(declaration.given - {*FOR_ANY_FORMAT, "lines"}, path, "a sentence on each line")
    lines = {number: tidy(line) for number, line in enumerate(raw, 1) if tidy(line)}
    if not lines:
        raise RearingError(f"{path} is empty.")
    texts = list(lines.values())
    if not (declaration.lines or declaration.format):
        refuse_labels(path, texts, AS_THEY_STAND)
    if not declaration.lines and len(lines) >= SAMPLE and _come_in_pairs(texts):
        cause = (
            f"{path} looks like minimal pairs. Name each line of a pair, and swap the names if the good one is first."
        )
        gives = f'"{texts[0]}" as bad and "{texts[1]}" as good'
        raise Undeclared(
            f"{cause} If they are not pairs, write `lines: [sentence]`.", {"lines": ["bad", "good"]}, gives
        )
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


def _read_as_table(path: Path, declaration: Declaration) -> Paradigm:
    """Read a .txt file as a table, since a spreadsheet saves its tables so too."""
    try:
        return table.read(path, declaration)
    except RearingError as error:
        if not declaration.is_of_a_table:
            error.args = (f"{error}\nIt is read as a table, since its lines seem to have fields. {AS_THEY_STAND}",)
        raise


def _come_in_pairs(texts: list[str]) -> bool:
    """Tell whether each odd line is like the next, and more so than an even one is."""
    some = [text.split() for text in texts[:SAMPLE]]
    likeness = [SequenceMatcher(None, one, other).ratio() for one, other in zip(some, some[1:], strict=False)]  # noqa: RUF007
    within, between = (sum(part) / max(len(part), 1) for part in (likeness[::2], likeness[1::2]))
    return len(texts) % 2 == 0 and within >= 0.5 and within > between
