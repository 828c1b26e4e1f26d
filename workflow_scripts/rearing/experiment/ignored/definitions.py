"""Settings with no effect in corpora, architectures, recipes, models, edits and designs."""

from collections.abc import Callable, Iterator
from fnmatch import fnmatchcase
from pathlib import Path, PurePath
from typing import Any

from rearing.corpus.formats import FORMATS
from rearing.corpus.settings import NOT_SPLIT_BY_LANGUAGE, Corpus, Text
from rearing.corpus.text_files import text_files
from rearing.edits.actions.add import Add
from rearing.edits.changing.template import slots_in
from rearing.edits.settings import Edit
from rearing.experiment.config import Config
from rearing.experiment.ignored.finding import Ignored, if_given, if_repeated
from rearing.models.families import FAMILIES
from rearing.models.settings import Architecture, NeuralModel, Recipe
from rearing.scoring.settings import ImportedModel, Model
from rearing.sources.archives import open_archive
from rearing.sources.registry import find_sources
from rearing.sources.settings import PretrainedModel

OF_A_DATASET = ("subset", "split", "revision")
OF_FILES = ("format", "encoding", "members", "speakers", "without_speakers")
WITH_COLUMNS = ("jsonl", "parquet", "childes")
OF_A_LAYOUT = {
    "tokens": ("sentences", "lines", "end_token", "unknown_token", "space_marker"),
    "sentences": ("columns",),
    "regions": ("suite", "where", "condition"),
    "groups": ("suite", "columns", "by"),
}


def _is_zip(file: PurePath) -> bool:
    return file.suffix.lower() == ".zip"


def _formats(text: Text, files: list[Path]) -> set[str]:
    """Tell each file's format by its name. That of a zip which is yet to be downloaded may be any."""
    if text.format != "auto":
        return {text.format}
    names: list[PurePath] = [file for file in files if not _is_zip(file)]
    for file in filter(_is_zip, files):
        if text.source:
            return set(FORMATS)
        with open_archive(file) as archive:
            names += [PurePath(member) for member in archive.namelist() if fnmatchcase(member, text.members)]
    by_suffix = {suffix: name for name, format in FORMATS.items() for suffix in format.suffixes}
    return {by_suffix.get(name.suffix.lower(), "prose") for name in names}


def _text(text: Text) -> Iterator[Ignored]:
    if text.dataset:
        yield from if_given(text, OF_FILES, "a `dataset` is read by its `column`")
        return
    yield from if_given(text, OF_A_DATASET, "it goes with `dataset`")
    if text.package:
        yield from if_given(text, (*OF_FILES, "column"), "a `package` is read in its own way")
        return
    needs_files = text.members != "*" or text.column != "text" or text.encoding or text.language
    if not needs_files or (text.path and not text.path.exists()):  # Another scale's text may be on another machine.
        return
    files = text_files(text.path) if text.path else [Path(source.name) for source in find_sources(str(text.source))]
    if not any(map(_is_zip, files)):
        yield from if_given(text, ["members"], f"{text.path or text.source} is no zip archive")
    if (formats := _formats(text, files)).isdisjoint(WITH_COLUMNS):
        yield from if_given(text, ["column"], "only the formats jsonl and parquet have columns")
    if formats and formats <= set(NOT_SPLIT_BY_LANGUAGE):
        yield from if_given(text, ["language"], "these files are already split into sentences")
    if formats == {"parquet"}:
        yield from if_given(text, ["encoding"], "Parquet's text is always UTF-8")


def _corpus(corpus: Corpus) -> Iterator[Ignored]:
    if corpus.sample_of:
        cause = f"a sample shares the held-out split and the parse of {corpus.sample_of}"
        yield from if_given(corpus, ("heldout_texts", "heldout_share", "shards"), cause)
        yield from if_given(corpus, ["about_words"], "`words` gives a sample's size")
    elif corpus.heldout_texts:
        yield from if_given(corpus, ("heldout_share", "seed"), "`heldout_texts` are held out, and nothing is drawn")
    for key in ("texts", "heldout_texts"):
        for number, text in enumerate(getattr(corpus, key)):
            yield from (found.under(f"{key}.{number}.") for found in _text(text))


def _architecture(shape: Architecture) -> Iterator[Ignored]:
    if not FAMILIES[shape.family].is_transformer:
        yield from if_given(shape, ["heads"], f"the family {shape.family} has no attention")


def _recipe(recipe: Recipe) -> Iterator[Ignored]:
    if recipe.warmup_steps and recipe.warmup_share:
        yield Ignored("warmup_share", "`warmup_steps` is given too. Set one of them to 0.")
    if recipe.optimizer != "muon" and recipe.matrix_rate_ratio != 1:
        yield Ignored("matrix_rate_ratio", "it goes with the optimizer muon. Leave it out, or set it to 1.")


def _imported(model: ImportedModel) -> Iterator[Ignored]:
    for number, file in enumerate(model.imported):
        others = [key for keys in OF_A_LAYOUT.values() for key in keys if key not in OF_A_LAYOUT[file.layout]]
        found = if_given(file, others, f"the layout `{file.layout}` does not read it")
        yield from (one.under(f"imported.{number}.") for one in found)
        if file.suite and any((one.suite, one.seed) == (file.suite, file.seed) for one in model.imported[number + 1 :]):
            yield Ignored(f"imported.{number}", f"a later file has {file.suite} too. Give each its own `seed`.")


def _model(model: Model) -> Iterator[Ignored]:
    if isinstance(model, NeuralModel):
        yield from if_repeated(model, ("snapshots", "learning_rates"))
    elif isinstance(model, ImportedModel):
        yield from _imported(model)
    elif isinstance(model, PretrainedModel):
        last = {words: revision for revision, words in model.revisions.items()}
        for revision, words in model.revisions.items():
            if last[words] != revision:
                yield Ignored(f"revisions.{revision}", f"{last[words]} has as many words. Give each its own count.")


def _add(action: Add) -> Iterator[Ignored]:
    if action.is_template:
        yield from if_given(action, ("format", "encoding"), "this `add` is a template, and reads no file")
        for slot in (slot for slot in action.words if slot not in slots_in(action.add)):
            yield Ignored(f"words.{slot}", f"the template has no {{{slot}}}. Leave it out.")


def _edit(edit: Edit) -> Iterator[Ignored]:
    if "heldout" in edit.also and not any(action.CARRIES_OVER for action in edit.actions):
        yield Ignored("also: heldout", "`add` and `remove_random` never touch the held-out text. Leave it out.")
    for number, action in enumerate(edit.actions):
        if isinstance(action, Add):
            yield from (found.under(f"actions.{number}.") for found in _add(action))


FINDERS: dict[str, Callable[[Any], Iterator[Ignored]]] = {
    "corpora": _corpus,
    "architectures": _architecture,
    "recipes": _recipe,
    "models": _model,
    "edits": _edit,
}


def find(config: Config) -> Iterator[Ignored]:
    for section, finder in FINDERS.items():
        for name, entry in getattr(config, section).items():
            written_as = entry.dose.of if isinstance(entry, Edit) and entry.dose else name
            yield from (found.under(f"{section}.{written_as}.") for found in finder(entry))
