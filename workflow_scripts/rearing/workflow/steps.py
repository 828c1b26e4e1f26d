"""The jobs that rules call, and what makes each run again when its code changes."""

import re
from functools import cache
from pathlib import Path

from rearing.io.files import digest, sha256
from rearing.layout import PACKAGE

# Raise this when a change to the trainer changes the weights that it gives. It retrains each model.
RECIPE_VERSION = 1

STEPS = {
    "retrieve_sources": "sources.download",
    "retrieve_model": "sources.hub",
    "retrieve_parser": "sources.parser_model",
    "retrieve_dataset": "corpus.readers",
    "examine": "doctor.examine",
    "write_stand_in": "corpus.stand_ins",
    "build_corpus": "corpus.build",
    "sample_corpus": "corpus.sample",
    "parse_shard": "corpus.parser",
    "count_voices": "corpus.voice",
    "edit_corpus": "edits.job",
    "train_tokenizer": "models.tokenizer",
    "tokenize_corpus": "models.tokenizer",
    "train_model": "models.train",
    "rank_learning_rates": "models.choices",
    "fit_ngram": "models.ngram",
    "build_suite": "suites.reader",
    "score_model": "scoring.job",
    "import_scores": "scoring.imported",
    "prepare_ratings": "suites.ratings",
    "build_treebank": "probe.treebank",
    "embed_treebank": "probe.embed",
    "fit_probe": "probe.fit",
    "choose_layer": "models.choices",
    "measure_stimuli": "probe.measure",
    "analyse_study": "report.analyse",
    "plot_study": "report.plot",
    "collect_claims": "report.ledger",
    "write_paper": "report.paper",
    "show_plan": "workflow.plan",
    "fill_mirror": "sources.mirror",
    "write_archive": "archive.freeze",
    "review_archive": "archive.review",
    "refresh_archive": "archive.freeze",
}
# All that training rests on has a version raised by hand, so that mending a comment costs no GPU time.
VERSIONS = {
    "build_corpus": 1,
    "sample_corpus": 1,
    "parse_shard": 1,
    "edit_corpus": 1,
    "train_tokenizer": 1,
    "tokenize_corpus": 1,
    "train_model": RECIPE_VERSION,
    "rank_learning_rates": 1,
    "fit_ngram": 1,
}
# These cannot change a result: settings reach a job as its params.
INERT = ("config", "errors", "progress", "layout", "workflow", "sources", "io.files")
IMPORT = re.compile(r"^\s*from rearing\.([\w.]+) import \(?\s*(\w+)", re.MULTILINE)


def _file(module: str) -> Path:
    return PACKAGE.joinpath(*module.split(".")).with_suffix(".py")


@cache
def _imports(module: str) -> list[str]:
    found = IMPORT.findall(_file(module).read_text(encoding="utf-8"))
    modules = [name if _file(name).exists() else f"{name}.{member}" for name, member in found]
    return [name for name in modules if _file(name).exists() and not name.startswith(INERT)]


@cache
def code(step: str, *also: str) -> str:
    """A rule's `params.code`: the step's version, or else a hash of its module and all that this imports."""
    if step in VERSIONS:
        return f"version {VERSIONS[step]}"
    reached, waiting = set(), [STEPS[step], *also]
    while waiting:
        if (module := waiting.pop()) not in reached:
            reached.add(module)
            waiting += _imports(module)
    return digest({module: sha256(_file(module)) for module in reached})
