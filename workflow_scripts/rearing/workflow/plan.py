"""`snakemake plan`: what a run will download, train and cost."""

from pathlib import Path
from typing import Any

from rich.console import Console
from rich.table import Table

from rearing.sources.download import places
from rearing.sources.registry import find_sources
from rearing.workflow.experiment import Experiment
from rearing.workflow.paths import Paths
from rearing.workflow.runs import Run
from rearing.workflow.sizes import GPU_OPERATIONS_PER_SECOND, TOKENS_PER_WORD, Sizes

STREAM_BYTES_PER_WORD = 15  # the sentences, and their token ids
PARSE_BYTES_PER_WORD = 8
NGRAM_BYTES_PER_TOKEN_AND_ORDER = 6
PROBE_BYTES_PER_LAYER = 0.8e9  # UD English-EWT at a width of 768
ASSUMPTIONS = f"""Assumptions. These are estimates from the config, not measurements.
- A word is {TOKENS_PER_WORD} tokens, and a token costs 6 operations for each parameter.
- A GPU sustains {GPU_OPERATIONS_PER_SECOND / 1e12:g} TFLOP/s. Scoring and probes add little, and are left out.
- Each network trains for all of its epochs. Early stopping may end it much sooner.
- Disk counts corpora, parses, token streams, models and the probe's temporary vectors, but not downloads.
- What studies share stands in each of their rows, and once in the total."""


def show_plan(config: dict[str, Any]) -> None:
    experiment = Experiment(config)
    sizes, paths = Sizes(experiment), Paths(experiment)
    costs = Table("study", "networks", "n-gram models", "training tokens", "disk, GB", "GPU hours", box=None)
    everything = list(experiment.runs.values())
    groups = {name: [member.run for member in experiment.members(study)] for name, study in experiment.studies.items()}
    for name, runs in (*groups.items(), ("total", everything)):
        used = {*runs, *(trial for run in runs for trial in experiment.trials(run.model))}
        networks, ngrams = ([run for run in kind if run in used] for kind in (experiment.trained, experiment.ngrams))
        disk = _disk(sizes, networks, ngrams)
        if experiment.hierarchy and name in ("hierarchy", "total") and not experiment.hierarchy.treebank.silver_of:
            disk += PROBE_BYTES_PER_LAYER * len(experiment.hierarchy.layers)
        tokens, hours = (sum(map(measure, networks)) for measure in (sizes.training_tokens, sizes.gpu_hours))
        costs.add_row(
            name, str(len(networks)), str(len(ngrams)), f"{tokens:,.0f}", f"{disk / 1e9:,.1f}", f"{hours:,.1f}"
        )

    models = Table("study", "model", "runs", box=None)
    downloads = Table("study", "download", "size", box=None)
    for name, runs in groups.items():
        for model in dict.fromkeys(run.model for run in runs):
            label = experiment.config.models[model].label
            models.add_row(name, f"{model}: {label}" if label else model, str(sum(run.model == model for run in runs)))
        for receipt in map(Path, paths.receipts(name)):
            downloads.add_row(name, *_download(experiment, receipt))
    console = Console(width=120, markup=False, highlight=False)
    for part in (f"The {experiment.config.scale} scale", downloads, models, costs, ASSUMPTIONS):
        console.print(part)
        console.print()


def _disk(sizes: Sizes, networks: list[Run], ngrams: list[Run]) -> float:
    experiment = sizes.experiment
    streams = {experiment.data(run) for run in (*networks, *ngrams)}
    corpora = {experiment.lineage(stream.partition(".")[0])[-1] for stream in streams}
    orders = [(getattr(experiment.config.models[run.model], "order", 1), experiment.data(run)) for run in ngrams]
    return (
        STREAM_BYTES_PER_WORD * sum(map(sizes.words, streams))
        + PARSE_BYTES_PER_WORD * sum(map(sizes.words, corpora))
        + sum(4 * sizes.parameters(run) * (1 + len(experiment.snapshots(run))) for run in networks)
        + sum(NGRAM_BYTES_PER_TOKEN_AND_ORDER * order * TOKENS_PER_WORD * sizes.words(data) for order, data in orders)
    )


def _download(experiment: Experiment, receipt: Path) -> tuple[str, str]:
    if receipt.parent.name == "models":
        model = experiment.pretrained(receipt.stem)
        return (f"{model.hub}, from the hub", "not known here") if model.hub else (str(model.folder), "a local folder")
    if receipt.parent.name != "sources":
        return (
            experiment.config.parser if receipt.parent.name == "spacy" else f"datasets for {receipt.stem}",
            "not known here",
        )
    sources = find_sources(f"{receipt.stem}/*")
    missing = sum(not any(place.exists() for place in places(source)) for source in sources)
    size = f"{'' if all(s.size for s in sources) else 'over '}{sum(s.size or 0 for s in sources) / 1e6:,.1f} MB"
    return f"{receipt.stem}: {len(sources)} files, {missing} still to fetch", size
