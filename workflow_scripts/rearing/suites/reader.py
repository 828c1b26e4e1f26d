"""Read a suite from any of its formats."""

from pathlib import Path

from rearing.config.suites import read_declaration
from rearing.io.spreadsheet import write_csv
from rearing.io.tables import read_table
from rearing.io.text import require_file
from rearing.sources.download import fetch
from rearing.sources.registry import find_sources
from rearing.suites.aann_items import select_items
from rearing.suites.benchmarks import read_blimp, read_syntaxgym
from rearing.suites.declared import declared_sentences, required_columns
from rearing.suites.suite import PARADIGM, Sentence, Suite

BENCHMARK_READERS = {".json": read_syntaxgym, ".jsonl": read_blimp}


def read_suite(path: Path, name: str | None = None) -> Suite:
    require_file(path)
    declaration, _ = read_declaration(path)
    files = [declaration.table] if declaration.table else map(fetch, find_sources(str(declaration.source)))
    sentences: list[Sentence] = []
    predictions: dict[str, list[str]] = {}
    for file in files:
        if reader := BENCHMARK_READERS.get(file.suffix.lower()):
            some, formulas = reader(file)
            sentences += some
            predictions |= {sentence.factors[PARADIGM]: formulas for sentence in some}
        elif declaration.selection:
            sentences += declared_sentences(declaration, select_items(file, declaration.selection))
        else:
            sentences += declared_sentences(declaration, read_table(file, required_columns(declaration)))
    if len(predictions) > 1:  # Each paradigm numbers its items afresh.
        sentences = [s._replace(item=f"{s.factors[PARADIGM]}/{s.item}") for s in sentences]
    return Suite(name or path.stem, sentences, predictions).check()


def build_suite(name: str, path: Path, items: int | None, out: Path, listing: Path) -> None:
    """Store a suite for the scorer, and list its sentences for a reader. `items` narrows it to evenly spread items."""
    suite = read_suite(path, name)
    if items:
        names = list(dict.fromkeys(sentence.item for sentence in suite.sentences))
        kept = {names[index * len(names) // items] for index in range(items)}
        suite = Suite(name, [sentence for sentence in suite.sentences if sentence.item in kept], suite.predictions)
    suite.save(out)
    write_csv(listing, ["item", "condition", "sentence"], ((s.item, s.condition, s.text) for s in suite.sentences))
