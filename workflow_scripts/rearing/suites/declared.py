"""Turn the rows of a table into sentences, as its declaration says. A plain table is the empty declaration."""

import re
from collections.abc import Iterator
from itertools import product

from rearing.config.suites import Declaration
from rearing.errors import RearingError, suggest
from rearing.io.tables import Table, column_key
from rearing.suites.suite import Region, Sentence
from rearing.suites.templates import fill, names_in

STOP = "stop"
SCORE_COLUMNS = (
    *("model", "suite", "item", "condition", "region_number", "region", "n_tokens", "surprisal", "bos", "role"),
    *("n_words", "n_units", "n_characters", "n_unknown", "first_word_surprisal", "unigram_surprisal"),
    *("word_number", "word", "seed", "value"),
)


def _condition(declaration: Declaration) -> str:
    return declaration.condition or "_".join(f"{{{name}}}" for name in declaration.cross) or "{condition}"


def required_columns(declaration: Declaration) -> list[str]:
    known = {"row", "file", *map(column_key, declaration.cross)}
    needed: set[str] = set()
    for name, cases in declaration.factors.items():
        needed |= names_in(cases) - known
        known.add(column_key(name))
    for cases in (
        declaration.item,
        _condition(declaration),
        *declaration.regions.values(),
        *declaration.roles.values(),
    ):
        needed |= names_in(cases) - known
    # A column with no header is called after its place, and so cannot help to find the header.
    return sorted(name for name in needed if not re.fullmatch(r"column_\d+", name))


def declared_sentences(declaration: Declaration, table: Table) -> Iterator[Sentence]:
    cross = {column_key(name): levels for name, levels in declaration.cross.items()}
    factors = {column_key(name): cases for name, cases in declaration.factors.items()}
    regions = {column_key(name): cases for name, cases in declaration.regions.items()}
    if not regions:
        taken = {*required_columns(declaration), *factors}
        regions = {column: "" for column in table.columns if column not in taken}
    if not regions:
        raise RearingError(f"{table.path} has no column of text after item and condition.")
    if clash := sorted({*cross, *factors} & set(SCORE_COLUMNS)):
        raise RearingError(f"{table.path}: a factor cannot be called {clash[0]!r}, as the scores have that column.")
    attached = {column_key(name) for name in declaration.attach}
    _require_regions(attached, regions, table)

    for position, (number, row) in enumerate(table.rows.items(), 1):
        for levels in product(*cross.values()):
            own = dict(zip(cross, levels, strict=True))
            values = {"row": str(position), "file": table.path.stem, **row, **own}
            for name, cases in factors.items():
                own[name] = values[name] = fill(cases, values)
                if not own[name]:
                    raise table.error(number, f"the factor {name} is empty.")
            roles = {
                column_key(region): role
                for role, cases in declaration.roles.items()
                for region in fill(cases, values).split()
            }
            _require_regions(set(roles), regions, table)
            texts = {name: fill(cases, values) if declaration.regions else row[name] for name, cases in regions.items()}
            if declaration.final_stop:
                # In the table the stop may sit on a region that the declaration has moved.
                stopped = [name for name, text in texts.items() if text.endswith(".")]
                texts |= {name: texts[name][:-1].rstrip() for name in stopped[-1:]}
            parts = [Region(name, text, roles.get(name, ""), name in attached) for name, text in texts.items()]
            if declaration.final_stop:
                parts.append(Region(STOP, ".", STOP, declaration.final_stop == "attached"))
            item, condition = fill(declaration.item, values), fill(_condition(declaration), values)
            yield Sentence(item, condition, own, parts, f"{table.path}, row {number}")


def _require_regions(names: set[str], regions: dict, table: Table) -> None:
    for name in sorted(names - regions.keys()):
        raise RearingError(f"The declaration of {table.path} names no region {name!r}. {suggest(name, regions)}")
