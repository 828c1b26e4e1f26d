"""`snakemake plan`: what a run will download, train and cost."""

from collections.abc import Iterator
from pathlib import Path

from rich.console import Console
from rich.table import Table

from rearing.experiment.config import Config
from rearing.experiment.experiment import Experiment
from rearing.io.files import write_json
from rearing.sources.download import is_at_hand
from rearing.sources.registry import find_sources
from rearing.study.runs import Run
from rearing.workflow.inputs import Inputs
from rearing.workflow.power import describe_power, design_facts, power_rows
from rearing.workflow.savings import describe_savings, savings
from rearing.workflow.schedule import Schedule
from rearing.workflow.sizes import GPU_OPERATIONS_PER_SECOND, TOKENS_PER_WORD, Sizes
from rearing.workflow.undecidable import undecidable_claims

STREAM_BYTES_PER_WORD = 15  # the sentences, and their token ids
PARSE_BYTES_PER_WORD = 8
NGRAM_BYTES_PER_TOKEN_AND_ORDER = 6
PROBE_BYTES_PER_LAYER = 0.8e9  # UD English-EWT at a width of 768
CHECKPOINTS_AT_ONCE = 3  # two are kept, and a third is being written
ASSUMPTIONS = f"""Assumptions
- A word is {TOKENS_PER_WORD} tokens. Scoring and probes add few GPU hours, and are left out.
- Each network trains for all of its epochs. Early stopping may end it much sooner.
- Disk counts corpora, parses, token streams, models and the probe's temporary vectors, but not downloads.
- Checkpoints are part of it, as if all networks trained at once. Each one's go when it has finished.
- What studies share stands in each of their rows, and once in the total."""


def show_plan(config: Config, other: Config | None, decided: Schedule) -> None:
    """`other` is the config at the scale that this one is compared with."""
    experiment, by_study = Experiment(config), {}
    sizes, inputs = Sizes(experiment), Inputs(experiment)
    costs = Table(
        "study", "networks", "n-gram models", "training tokens", "disk, GB", "of it checkpoints", "GPU hours", box=None
    )
    everything = list(experiment.runs.values())
    groups = {name: experiment.runs_behind(study) for name, study in experiment.studies.items()}
    for name, runs in (*groups.items(), ("total", everything)):
        used = set(runs)
        networks, ngrams = ([run for run in kind if run in used] for kind in (experiment.trained, experiment.ngrams))
        checkpoints = sum(_checkpoints(sizes, run) for run in networks)
        disk = _disk(sizes, networks, ngrams) + checkpoints
        probes = [study.probe for key, study in experiment.studies.items() if study.probe and name in (key, "total")]
        disk += sum(PROBE_BYTES_PER_LAYER * len(probe.layers) for probe in probes if not probe.treebank.silver_of)
        tokens, hours = (sum(map(measure, networks)) for measure in (sizes.training_tokens, sizes.gpu_hours))
        by_study[name] = {
            "networks": len(networks),
            "training_tokens": tokens,
            "disk_gb": disk / 1e9,
            "gpu_hours": hours,
        }
        figures = (f"{figure:,.1f}" for figure in (disk / 1e9, checkpoints / 1e9, hours))
        costs.add_row(name, str(len(networks)), str(len(ngrams)), f"{tokens:,.0f}", *figures)

    models = Table("study", "model", "runs", box=None)
    downloads = Table("study", "download", "size", box=None)
    for name, runs in groups.items():
        for model in dict.fromkeys(run.model for run in runs):
            label = experiment.config.models[model].label
            models.add_row(
                name,
                f"{model}: {label}" if label else model,
                str(sum(run.model == model and run.trial is None for run in runs)),
            )
        for receipt in map(Path, inputs.receipts(name)):
            downloads.add_row(name, *_download(experiment, receipt))
    left = [run for run in experiment.trained if run.id in decided.to_train]
    plan = {
        "scale": config.scale,
        **by_study.pop("total"),
        "networks_reused": len(experiment.trained) - len(left),
        "runs_lost": sum(map(len, decided.lost.values())),
        "gpu_hours_left": sum(map(sizes.gpu_hours, left)),
        "studies": by_study,
        "compared_with": savings(sizes, Sizes(Experiment(other))) if other else {},
        "designs": {name: design_facts(design) for name, design in experiment.designs.items()},
        "power": list(power_rows(experiment)),
        "undecidable": (undecidable := list(undecidable_claims(experiment))),
    }
    write_json(file := Path(experiment.root, "plan.json"), plan)
    console = Console(width=120, markup=False, highlight=False)
    for part in (
        *(f"The {config.scale} scale", downloads, models, costs, *describe_savings(plan)),
        *describe_power(plan, experiment),
        *("Warning: claim {claim} of {study} cannot be decided. {cause}".format(**one) for one in undecidable),
        *decided.losses(),
        *("\n".join(_speeds(sizes)), ASSUMPTIONS, f"{file} has these figures."),
    ):
        console.print(part)
        console.print()


def _speeds(sizes: Sizes) -> Iterator[str]:
    yield "Speeds. To measure one, run `rearing doctor --out doctor.json` on the GPU, and keep that file here."
    assumed = f"assumed, as {GPU_OPERATIONS_PER_SECOND / 1e12:g} TFLOP/s and 6 operations a token for each parameter"
    lines = []
    for run in sizes.experiment.trained:
        found = sizes.measured_rate(run)
        speed = f"{found[0]:,.0f} tokens a second, measured on {found[1]}" if found else assumed
        lines.append(f"- {sizes.experiment.network(run.model).architecture}: {speed}.")
    yield from dict.fromkeys(lines)


def _checkpoints(sizes: Sizes, run: Run) -> float:
    """Each has the weights and two moments in fp32, and with early stopping the best weights too."""
    return CHECKPOINTS_AT_ONCE * 4 * (4 if sizes.experiment.recipe(run).patience else 3) * sizes.parameters(run)


def _disk(sizes: Sizes, networks: list[Run], ngrams: list[Run]) -> float:
    experiment = sizes.experiment
    streams = {".".join(experiment.data(run).split(".")[:2]) for run in (*networks, *ngrams)}  # A patch is small.
    corpora = {experiment.lineage(stream.partition(".")[0])[-1] for stream in streams}
    orders = [
        (getattr(experiment.config.models[run.model], "order", 1), experiment.data(run))
        for run in ngrams
        if not run.aligned
    ]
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
    missing = sum(not is_at_hand(source) for source in sources)
    size = f"{'' if all(s.size for s in sources) else 'over '}{sum(s.size or 0 for s in sources) / 1e6:,.1f} MB"
    return f"{receipt.stem}: {len(sources)} files, {missing} still to fetch", size
