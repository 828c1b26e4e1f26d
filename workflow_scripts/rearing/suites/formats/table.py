"""Turn the rows of a table into sentences, as its declaration says. A plain table is the empty declaration."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import product
from pathlib import Path

from rearing.errors import RearingError, suggest
from rearing.io.python import load_function
from rearing.io.tables import NoSuchHeader, Table, column_key, read_table
from rearing.suites.declaration import Declaration, needs_declaring
from rearing.suites.formula import MINIMAL_PAIR
from rearing.suites.guess import guesses, is_data
from rearing.suites.stray_columns import stray_columns
from rearing.suites.suite import PAIR, PARADIGM, Paradigm, Region, Sentence, Suite
from rearing.suites.templates import fill, names_in

SCORE_COLUMNS = (
    *("model", "suite", "item", "condition", "region_number", "region", "n_tokens", "surprisal", "bos", "role"),
    *("n_words", "n_units", "n_characters", "n_unknown", "first_word_surprisal", "unigram_surprisal"),
    *("word_number", "word", "seed", "value", "opens_sentence"),
)
UNNAMED = re.compile(r"column_\d+")


def read(path: Path, declaration: Declaration) -> Paradigm:
    if declaration.selection:
        return _paradigm(declaration, load_function(declaration.selection)(path))
    names = _names(declaration)
    named = sorted(name for name in names if not UNNAMED.fullmatch(name))
    columns = declaration.columns or ([] if names and not named else None)
    try:
        table = read_table(path, named, columns=columns, sheet=declaration.sheet, encoding=declaration.encoding)
    except NoSuchHeader as error:
        raise _with_a_guess(path, declaration, str(error).removeprefix(f"{path} ")) or error from None
    if columns is None and not named and is_data(table.header):
        cause = "has no header, and its first row would be lost. Name its `columns`."
        raise _with_a_guess(path, declaration, cause) or RearingError(f"{path} {cause}")
    if not (declaration.regions or declaration.pair or declaration.word_a_row):
        rest = [
            name for name in table.columns if name not in names and name not in map(column_key, declaration.factors)
        ]
        if not rest:
            raise RearingError(f"{path} has no column of text after item and condition.")
        cells = {(row.get("item"), row.get("condition")) for row in table.rows.values()}
        cause = "has several rows for one sentence."
        if 2 * len(cells) <= len(table.rows) and (guessed := _with_a_guess(path, declaration, cause, "word_a_row")):
            raise guessed
        if stray := stray_columns(table, rest):
            raise _refuse_stray(path, declaration, rest, stray)
        declaration = declaration.but(regions=dict.fromkeys(rest, ""))
    return _paradigm(declaration, table)


def _refuse_stray(path: Path, declaration: Declaration, columns: list[str], stray: Mapping[str, str]) -> RearingError:
    reasons = "; ".join(f"{name} {reason}" for name, reason in stray.items())
    cause = f"has columns that seem to be no part of the sentence: {reasons}. List the regions, with or without them."
    several = sum("sentence" in reason for reason in stray.values()) > 1 or any("numbers" in r for r in stray.values())
    guessed = _with_a_guess(path, declaration, cause, only_with="critical_word") if several else None
    return guessed or needs_declaring(path, cause, {"regions": [name for name in columns if name not in stray]})


def _with_a_guess(path: Path, declaration: Declaration, cause: str, only_with: str = "") -> RearingError | None:
    """A refusal with the first guess at the layout that reads the whole table."""
    where = {"sheet": declaration.sheet, "encoding": declaration.encoding}
    with suppress(RearingError):
        table = read_table(path, [], columns=[], **where)
        if has_header := not is_data(list(next(iter(table.rows.values())).values())):
            table = read_table(path, [], **where)
        for guess in (guess for guess in guesses(table, has_header=has_header) if not only_with or only_with in guess):
            with suppress(RearingError):
                suite = Suite(
                    path.stem, read(path, Declaration.model_validate({"table": path, **where, **guess})).sentences
                ).check()
                return needs_declaring(path, cause, guess, suite.first_sentence)
    return None


def _condition(declaration: Declaration) -> str:
    return declaration.condition or "_".join(f"{{{name}}}" for name in declaration.cross) or "{condition}"


def _names(declaration: Declaration) -> set[str]:
    """The columns that the declaration refers to."""
    known = {"row", "file", *map(column_key, declaration.cross)}
    needed: set[str] = set()
    for name, cases in declaration.factors.items():
        needed |= names_in(cases) - known
        known.add(column_key(name))
    templates = [declaration.item, *declaration.regions.values(), *declaration.roles.values()]
    templates += [declaration.critical_word or "", "" if declaration.pair else _condition(declaration)]
    columns = [*(declaration.pair or ()), *(declaration.word_a_row.columns if declaration.word_a_row else ())]
    return needed.union(*(names_in(cases) - known for cases in templates), map(column_key, columns))


def _paradigm(declaration: Declaration, table: Table) -> Paradigm:
    if clash := sorted({*map(column_key, (*declaration.cross, *declaration.factors))} & set(SCORE_COLUMNS)):
        raise RearingError(f"{table.path}: a factor cannot be called {clash[0]!r}, as the scores have that column.")
    try:
        sentences = list((_of_words if declaration.word_a_row else _of_rows)(declaration, table))
    except RearingError as error:
        raise error if str(table.path) in str(error) else RearingError(f"{table.path}: {error}") from None
    return Paradigm(sentences, [MINIMAL_PAIR] if declaration.pair else None)


def _cells(declaration: Declaration, table: Table) -> Iterator[tuple[int, dict[str, str], dict[str, str]]]:
    """For each row and each combination of `cross`: the row's number, all its values, and its factors."""
    cross = {column_key(name): levels for name, levels in declaration.cross.items()}
    for position, (number, row) in enumerate(table.rows.items(), 1):
        for levels in product(*cross.values()):
            factors = dict(zip(cross, levels, strict=True))
            values = {"row": str(position), "file": table.path.stem, **row, **factors}
            for name, cases in declaration.factors.items():
                factors[column_key(name)] = values[column_key(name)] = level = fill(cases, values)
                if not level:
                    raise table.error(number, f"the factor {column_key(name)} is empty.")
            yield number, values, factors


def _of_rows(declaration: Declaration, table: Table) -> Iterator[Sentence]:
    regions = {column_key(name): cases for name, cases in declaration.regions.items()}
    for number, values, factors in _cells(declaration, table):
        item, where = fill(declaration.item, values), f"{table.path}, row {number}"
        if declaration.pair:
            factors = {PARADIGM: table.path.stem} | factors
            versions = {
                name: {"sentence": values[column_key(c)]} for name, c in zip(PAIR, declaration.pair, strict=True)
            }
        else:
            texts = {name: fill(cases, values) if cases else values.get(name, "") for name, cases in regions.items()}
            versions = {fill(_condition(declaration), values): texts}
        for condition, texts in versions.items():
            yield Sentence(item, condition, factors, _regions(declaration, texts, values, where), where)


def _of_words(declaration: Declaration, table: Table) -> Iterator[Sentence]:
    layout = declaration.word_a_row
    assert layout
    word, region, order = (name and column_key(name) for name in (layout.word, layout.region, layout.order))
    sentences: dict[tuple[str, str], dict[float, tuple[int, dict[str, str], dict[str, str]]]] = {}
    for number, values, factors in _cells(declaration, table):
        rows = sentences.setdefault((fill(declaration.item, values), fill(_condition(declaration), values)), {})
        if (place := table.number(number, order) if order else number) in rows or place != place:
            raise table.error(number, f"its sentence already has a word at this {order}, or the cell is empty.")
        rows[place] = number, values, factors
    for (item, condition), rows in sentences.items():
        texts: dict[str, str] = {}
        for _, (number, values, _) in sorted(rows.items()):
            name = column_key(values[region]) if region else "sentence"
            if name in texts and name != list(texts)[-1]:
                raise table.error(number, f"the region {name} comes back after another one.")
            texts[name] = f"{texts.get(name, '')} {values[word or '']}".strip()
        number, values, factors = rows[min(rows)]
        where = f"{table.path}, row {number}"
        yield Sentence(item, condition, factors, _regions(declaration, texts, values, where), where)


def _regions(declaration: Declaration, texts: dict[str, str], values: Mapping[str, str], where: str) -> list[Region]:
    if declaration.critical_word:
        texts = _around(" ".join(filter(None, texts.values())), fill(declaration.critical_word, values), where)
    roles = {
        column_key(name): role for role, cases in declaration.roles.items() for name in fill(cases, values).split()
    }
    attached = set(map(column_key, declaration.attach))
    for name in sorted({*roles, *attached} - texts.keys()):
        raise RearingError(f"its declaration names no region {name!r}. {suggest(name, texts)}")
    return [Region(name, text, roles.get(name, ""), name in attached) for name, text in texts.items()]


def _around(text: str, places: str, where: str) -> dict[str, str]:
    """`places` is a word's number from 1, or the first and last of a stretch, as in 3-4."""
    spans = [word.span() for word in re.finditer(r"\S+", text)]
    found = re.fullmatch(r"(\d+)(?:\.0)?(?: ?[-–] ?(\d+))?", places)
    if not found or not 1 <= int(found[1]) <= int(found[2] or found[1]) <= len(spans):
        raise RearingError(f"{where}: the critical word is {places!r}, but the words run from 1 to {len(spans)}.")
    start, end = spans[int(found[1]) - 1][0], spans[int(found[2] or found[1]) - 1][1]
    return {"before": text[:start].strip(), "critical": text[start:end], "after": text[end:].strip()}
