"""Turn the rows of a table into sentences, as its declaration says."""

import re
from collections.abc import Iterator, Mapping
from itertools import pairwise, product

from rearing.errors import RearingError, suggest
from rearing.io.tables import Table, column_key
from rearing.suites.declaration import Declaration
from rearing.suites.formula import MINIMAL_PAIR
from rearing.suites.suite import PAIR, PARADIGM, SCORE_COLUMNS, Paradigm, Region, Sentence
from rearing.suites.templates import fill, names_in, require_levels

Words = dict[float, tuple[int, dict[str, str], dict[str, str]]]  # by place in the sentence: row, values and factors


def _condition(declaration: Declaration) -> str:
    return declaration.condition or "_".join(f"{{{name}}}" for name in declaration.cross) or "{condition}"


def columns_named(declaration: Declaration) -> set[str]:
    """List the columns that a declaration refers to."""
    known = {"row", "file", *map(column_key, declaration.cross)}
    needed: set[str] = set()
    for name, cases in declaration.factors.items():
        needed |= names_in(cases) - known
        known.add(column_key(name))
    templates = [declaration.item, *declaration.regions.values(), *declaration.roles.values()]
    templates += [declaration.critical_word or "", "" if declaration.pair else _condition(declaration)]
    columns = [*(declaration.pair or ()), *(declaration.word_a_row.columns if declaration.word_a_row else ())]
    return needed.union(*(names_in(cases) - known for cases in templates), map(column_key, columns))


def labels_of(declaration: Declaration, table: Table) -> list[tuple[str, str]]:
    """Give each row's item and condition."""
    rows = {number: values for number, values, _ in _cells(declaration, table)}
    return [(fill(declaration.item, values), fill(_condition(declaration), values)) for values in rows.values()]


def paradigm_of(declaration: Declaration, table: Table) -> Paradigm:
    if clash := sorted({*map(column_key, (*declaration.cross, *declaration.factors))} & set(SCORE_COLUMNS)):
        raise RearingError(f"{table.path}: a factor cannot be called {clash[0]!r}, as the scores have that column.")
    try:
        for cases in declaration.cases:
            require_levels(cases, declaration.cross)
        sentences = list((_of_words if declaration.word_a_row else _of_rows)(declaration, table))
    except RearingError as error:
        raise error if str(table.path) in str(error) else RearingError(f"{table.path}: {error}") from None
    return Paradigm(sentences, [MINIMAL_PAIR] if declaration.pair else None)


def _cells(declaration: Declaration, table: Table) -> Iterator[tuple[int, dict[str, str], dict[str, str]]]:
    """Yield the row's number, all its values and its factors, for each row and each combination of `cross`."""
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
        item, where = fill(declaration.item, values), table.place(number)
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
    sentences: dict[tuple[str, str], Words] = {}
    for number, values, factors in _cells(declaration, table):
        rows = sentences.setdefault((fill(declaration.item, values), fill(_condition(declaration), values)), {})
        if (place := table.number(number, order) if order else number) in rows or place != place:
            raise table.error(number, f"its sentence already has a word at this {order}, or the cell is empty.")
        rows[place] = number, values, factors
    if order and not layout.may_skip:
        _require_every_word(table, order, list(sentences.values()))
    for (item, condition), rows in sentences.items():
        texts: dict[str, str] = {}
        for _, (number, values, factors) in sorted(rows.items()):
            for name in (name for name, level in rows[min(rows)][2].items() if factors[name] != level):
                raise table.error(number, f"the factor {name} changes within a sentence. Leave it out of `factors`.")
            name = column_key(values[region]) if region else "sentence"
            if name in texts and name != list(texts)[-1]:
                raise table.error(number, f"the region {name} comes back after another one.")
            texts[name] = f"{texts.get(name, '')} {values[word or '']}".strip()
        number, values, factors = rows[min(rows)]
        where = table.place(number)
        yield Sentence(item, condition, factors, _regions(declaration, texts, values, where), where)


def _require_every_word(table: Table, order: str, sentences: list[Words]) -> None:
    """Refuse a gap in the words' numbers. They start at 0 or 1 in each sentence, or go on from the one before."""
    first, ends = min(1, *map(min, sentences)), {max(words) for words in sentences}
    for words in sentences:
        start = min(words) if min(words) - 1 in ends else first
        for before, place in pairwise([start - 1, *sorted(words)]):
            if place - before >= 2:
                absent = (
                    f"word {before + 1:g} is" if place - before == 2 else f"words {before + 1:g} to {place - 1:g} are"
                )
                raise table.error(
                    words[place][0],
                    f"by {order}, {absent} absent, so the text would be scored with a hole in it. Add the rows. If no "
                    "word is missing, put `may_skip: true` under `word_a_row`.",
                )


def _regions(declaration: Declaration, texts: dict[str, str], values: Mapping[str, str], where: str) -> list[Region]:
    if declaration.critical_word:
        texts = _around(" ".join(filter(None, texts.values())), fill(declaration.critical_word, values), where)
    roles: dict[str, str] = {}
    for role, cases in declaration.roles.items():
        for name in map(column_key, fill(cases, values).split()):
            if roles.setdefault(name, role) != role:
                raise RearingError(f"`roles` makes the region {name} both {roles[name]} and {role}. It can have one.")
    attached = set(map(column_key, declaration.attach))
    for name in sorted({*roles, *attached} - texts.keys()):
        raise RearingError(f"its declaration names no region {name!r}. {suggest(name, texts)}")
    return [Region(name, text, roles.get(name, ""), name in attached) for name, text in texts.items()]


def _around(text: str, places: str, where: str) -> dict[str, str]:
    """Cut a text into regions around `places`: a word's number from 1, or a stretch such as 3-4."""
    spans = [word.span() for word in re.finditer(r"\S+", text)]
    found = re.fullmatch(r"(\d+)(?:\.0)?(?: ?[-–] ?(\d+))?", places)
    if not found or not 1 <= int(found[1]) <= int(found[2] or found[1]) <= len(spans):
        raise RearingError(f"{where}: the critical word is {places!r}, but the words run from 1 to {len(spans)}.")
    start, end = spans[int(found[1]) - 1][0], spans[int(found[2] or found[1]) - 1][1]
    return {"before": text[:start].strip(), "critical": text[start:end], "after": text[end:].strip()}
