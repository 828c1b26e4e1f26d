"""Read a suite from any of its formats."""

from importlib import import_module
from pathlib import Path

from rearing.errors import RearingError
from rearing.io.spreadsheet import write_csv
from rearing.io.text import require_file
from rearing.layout import resource
from rearing.progress import log
from rearing.settings import validate
from rearing.sources.download import fetch_matching
from rearing.suites.declaration import YAML_SUFFIXES, Declaration, Undeclared, read_declaration
from rearing.suites.endings import finished
from rearing.suites.formats import FORMATS
from rearing.suites.formula import MINIMAL_PAIR, PER_TOKEN_PAIR
from rearing.suites.suite import PARADIGM, Paradigm, Sentence, Suite


def find_suite(path: Path) -> Path:
    """Find a suite's file. A bare name that is no file here, such as `blimp`, is one of resources/suites."""
    shipped = resource(f"suites/{path.name}.yaml") if str(path).isidentifier() and not path.exists() else path
    return shipped if shipped.exists() else path


def read_suite(path: Path, name: str | None = None, *, long_texts: bool = False, **settings: str | None) -> Suite:
    """Read a suite in any format. `settings`, such as `sheet`, override those of its YAML."""
    declaration, (first, *_) = read_declaration(path)
    if changes := {key: value for key, value in settings.items() if value}:
        declaration = validate(Declaration, declaration.model_dump(exclude_unset=True) | changes, path)
    files = declaration.tables or fetch_matching(str(declaration.source))
    sentences: list[Sentence] = []
    predictions: dict[str, list[str]] = {}
    dropped: set[str] = set()
    by_stem: dict[str, Path] = {}
    for file in files:
        try:
            some, formulas = _read_file(file, declaration)
        except Undeclared as error:
            raise error.with_yaml(
                first if first.suffix.lower() in YAML_SUFFIXES else path.with_suffix(".yaml")
            ) from None
        if some and some[0].factors.get(PARADIGM) == file.stem and by_stem.setdefault(file.stem, file) != file:
            raise RearingError(f"{by_stem[file.stem]} and {file} would both be the paradigm {file.stem}. Rename one.")
        if declaration.per_token:
            if formulas != [MINIMAL_PAIR]:
                raise RearingError(f"{file} holds no minimal pairs, so `per_token` would have no effect.")
            formulas = [PER_TOKEN_PAIR]
        sentences += (finished(one, declaration.final_stop, dropped, capitalise=declaration.capitalise) for one in some)
        if formulas is not None:
            predictions |= {sentence.factors[PARADIGM]: formulas for sentence in some}
    if len(predictions) > 1:  # Each paradigm numbers its items afresh.
        sentences = [s._replace(item=f"{s.factors[PARADIGM]}/{s.item}") for s in sentences]
    default = path.stem if path.exists() else path.resolve().parent.name
    scoring = (declaration.stride, declaration.leading_space)
    return Suite(name or default, sentences, predictions, sorted(dropped), *scoring).check(long_texts=long_texts)


def _read_file(file: Path, declaration: Declaration) -> Paradigm:
    require_file(file)
    by_suffix = (name for name, format in FORMATS.items() if file.suffix.lower() in format.suffixes)
    name = declaration.format or ("table" if declaration.selection else next(by_suffix, "table"))
    module, _, function = FORMATS[name].reader.partition(":")
    return getattr(import_module(f"rearing.suites.formats.{module}"), function)(file, declaration)


def announce(suite: Suite) -> None:
    count = len(suite.sentences)
    log.info("%s has %s. The first is %s", suite.name, f"{count:,} sentence{'s' * (count > 1)}", suite.first_sentence)
    if suite.dropped:
        log.info("The marker %s is dropped, and not scored.", " and ".join(suite.dropped))


def build_suite(
    name: str, path: Path, items: int | None, out: Path, listing: Path, *, sample: int | None = None
) -> None:
    """Store a suite for the scorer, and list its sentences for a reader. `items` narrows it to evenly spread items."""
    suite = read_suite(path, name)
    suite = suite.narrowed(items) if items else suite
    suite = suite.sampled(sample) if sample else suite
    announce(suite)
    suite.save(out)
    write_csv(listing, ["item", "condition", "sentence"], ((s.item, s.condition, s.text) for s in suite.sentences))
