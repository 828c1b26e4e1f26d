"""The jobs that rules call, and what makes each run again when its code changes."""

import re
from functools import cache
from pathlib import Path

from rearing.io.files import digest, sha256
from rearing.layout import PACKAGE
from rearing.models.settings import RECIPE_VERSION

STEPS = {
    "retrieve_sources": "sources.download",
    "retrieve_model": "sources.hub",
    "retrieve_parser": "sources.parser_model",
    "retrieve_dataset": "corpus.readers",
    "examine": "doctor.examine",
    "write_stand_in": "corpus.stand_ins",
    "build_corpus": "corpus.build",
    "sample_corpus": "edits.sample",
    "parse_shard": "corpus.parser",
    "parse_heldout": "corpus.parser",
    "check_patterns": "edits.check",
    "edit_suites": "edits.changing.stimuli",
    "count_overlap": "edits.auditing.overlap",
    "audit_detectors": "edits.auditing.treebank",
    "illustrate_edits": "workflow.illustrate",
    "count_voices": "corpus.voice",
    "edit_corpus": "edits.job",
    "plan_alignment": "edits.alignment",
    "train_tokenizer": "models.tokenizer",
    "tokenize_corpus": "models.tokenizer",
    "train_model": "runs.batch",
    "rank_learning_rates": "models.choices",
    "fit_ngram": "runs.batch",
    "build_suite": "suites.reader",
    "score_pretrained": "runs.batch",
    "collect_runs": "archive.store",
    "write_pack": "packs.writing",
    "merge_pack": "packs.merging",
    "import_scores": "scoring.imported",
    "prepare_ratings": "study.responses",
    "prepare_released": "study.released",
    "build_treebank": "probe.treebank",
    "embed_treebank": "probe.embed",
    "fit_probe": "probe.fit",
    "choose_layer": "models.choices",
    "measure_stimuli": "probe.measure",
    "analyse_study": "report.analyse",
    "plot_study": "report.plot",
    "cross_edits_and_measures": "report.cross_table",
    "compare_with_published": "report.comparison",
    "collect_claims": "report.ledger",
    "write_paper": "report.paper",
    "write_config": "workflow.run_files",
    "keep_run": "workflow.run_files",
    "show_plan": "workflow.plan",
    "fill_mirror": "sources.mirror",
    "write_archive": "archive.freeze",
    "review_archive": "archive.review",
    "refresh_archive": "archive.freeze",
}
# All that training rests on has a version raised by hand, so that mending a comment costs no GPU time.
VERSIONS = {
    **dict.fromkeys(("retrieve_sources", "retrieve_model", "retrieve_parser", "retrieve_dataset", "examine"), 1),
    "build_corpus": 2,
    "sample_corpus": 1,
    "parse_shard": 1,
    "parse_heldout": 1,
    "edit_corpus": 1,
    "plan_alignment": 1,
    **dict.fromkeys(("score_pretrained", "collect_runs", "write_pack", "merge_pack"), 1),
    "train_tokenizer": 1,
    "tokenize_corpus": 1,
    "train_model": RECIPE_VERSION,
    "rank_learning_rates": 1,
    "fit_ngram": 1,
}
BEHIND_A_RUN = (
    *("build_corpus", "sample_corpus", "parse_shard", "parse_heldout"),
    *("edit_corpus", "plan_alignment", "train_tokenizer", "tokenize_corpus"),
)
# These cannot change a result: settings reach a job as its params.
INERT = ("settings", "errors", "progress", "layout", "migrate", "workflow", "sources", "io.files")
IMPORT = re.compile(r"^\s*from rearing\.([\w.]+) import (\([^)]*\)|.*)", re.MULTILINE)


def _files(module: str) -> list[Path]:
    """A registry is a package, and stands for all of its modules."""
    path = PACKAGE.joinpath(*module.split("."))
    return sorted(path.glob("*.py")) if path.is_dir() else [path.with_suffix(".py")]


@cache
def _imports(file: Path) -> list[Path]:
    found = []
    for module, names in IMPORT.findall(file.read_text(encoding="utf-8")):
        if not module.startswith(INERT):
            members = [
                path for name in re.findall(r"\w+", names) for path in _files(f"{module}.{name}") if path.exists()
            ]
            found += members or _files(module)
    return found


@cache
def code(step: str) -> str:
    """The step's version, or else a hash of its module and all that this imports."""
    if step in VERSIONS:
        return f"version {VERSIONS[step]}"
    reached, waiting = set(), _files(STEPS[step])
    while waiting:
        if (file := waiting.pop()) not in reached:
            reached.add(file)
            waiting += _imports(file)
    return digest({file.relative_to(PACKAGE).as_posix(): sha256(file) for file in reached})
