"""Refuse a table whose layout must be declared, with YAML that has been tried on it."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress

from rearing.errors import RearingError
from rearing.io.tables import Table, column_key
from rearing.settings import validate
from rearing.suites.columns import is_whole_sentence, mostly
from rearing.suites.declaration import Declaration, Undeclared
from rearing.suites.guess import Guess, guesses, regions_and_factors, word_and_prefix
from rearing.suites.rows import columns_named, labels_of, paradigm_of
from rearing.suites.stray_columns import stray_columns
from rearing.suites.suite import Suite

HOW_TO_DECLARE = (
    "To score one column as it stands, give `--text COLUMN`. To read it as a suite, declare its layout in YAML of the "
    'same name, as in `{item: "{row}", condition: sentence, regions: [COLUMN, COLUMN]}`, or with `cross` if a row has '
    "several versions of a sentence."
)


def first_that_reads(
    declaration: Declaration, some: Iterable[Guess], read: Callable[[Declaration], Table], cause: str
) -> Undeclared | None:
    """Make a refusal of the first guess that reads the whole table. What the user has declared stays."""
    given = declaration.model_dump(exclude_unset=True)
    for guess in some:
        added = {key: value for key, value in guess.items() if key not in given}
        with suppress(RearingError):
            table = read(guessed := validate(Declaration, given | added, "the guess"))
            suite = Suite(table.path.stem, paradigm_of(guessed, table).sentences).check(long_texts=True)
            return Undeclared(f"{table.path} {cause}", added, suite.first_sentence)
    return None


def refuse_layout(declaration: Declaration, table: Table, cause: str) -> RearingError:
    """Refuse a table with a header, in a layout that is not the plain one."""
    if found := word_and_prefix(table):
        return RearingError(
            f"{table.path} {cause}\nEach row has a word, and what comes before it. To score each word there, give "
            f"`--text {found[0]} --prefix {found[1]}`."
        )
    guessed = first_that_reads(declaration, guesses(table), lambda _: table, cause)
    return guessed or RearingError(f"{table.path} {cause}\n{HOW_TO_DECLARE}")


def with_plain_regions(declaration: Declaration, table: Table) -> Declaration:
    """Take each column that nothing else uses for a region, unless one seems to be no part of the sentence."""
    used = {*columns_named(declaration), *map(column_key, declaration.factors)}
    if not (rest := [name for name in table.columns if name not in used]):
        raise RearingError(f"{table.path} has no column of text after item and condition.")
    labels = labels_of(declaration, table)
    if 2 * len(set(labels)) <= len(labels):
        words = (guess for guess in guesses(table) if "word_a_row" in guess)
        cause = "has several rows for one sentence."
        if word_and_prefix(table):
            raise refuse_layout(declaration, table, cause)
        if guessed := first_that_reads(declaration, words, lambda _: table, cause):
            raise guessed
    if _may_be_out_of_order(table, rest):
        raise RearingError(
            f"{table.path} has its text before its item, so the order of {', '.join(rest)} is in doubt. List them as "
            "they are read in YAML of the same name, as in `regions: [COLUMN, COLUMN]`."
        )
    if stray := stray_columns(table, rest, labels):
        raise _refuse_stray(declaration, table, stray, regions_and_factors(table, rest, labels))
    return declaration.but(regions=dict.fromkeys(rest, ""))


def _may_be_out_of_order(table: Table, regions: list[str]) -> bool:
    if len(regions) == 1 or table.columns[-1] != "item":
        return False
    return not mostly(is_whole_sentence, [" ".join(filter(None, map(row.get, regions))) for row in table.rows.values()])


def _refuse_stray(declaration: Declaration, table: Table, stray: Mapping[str, str], plain: Guess) -> RearingError:
    reasons = "; ".join(f"{name} {reason}" for name, reason in stray.items())
    cause = f"has columns that seem to be no part of the sentence: {reasons}. List the regions, with or without them."
    fuller = [guess for guess in guesses(table) if guess.keys() & {"critical_word", "pair", "cross"}]
    guessed = first_that_reads(declaration, [*fuller, plain], lambda _: table, cause)
    if not guessed and plain["regions"]:  # The table may have another fault too, which should come first.
        Suite("", paradigm_of(declaration.but(regions=dict.fromkeys(plain["regions"], "")), table).sentences).check()
    return guessed or RearingError(f"{table.path} {cause}\n{HOW_TO_DECLARE}")
