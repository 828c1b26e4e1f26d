"""Whole targets of the workflow, each timed once, in a new folder."""

import csv
import tempfile
from pathlib import Path

from benchmarks.timing import experiment, seconds, snakemake
from rearing.experiment.setups import study_setups
from rearing.workflow.project import lay_out


def report(title: str, folder: Path, scale: str, *arguments: str) -> None:
    jobs = folder / "results" / scale / "benchmarks"
    before = {path: path.read_text() for path in jobs.rglob("*.tsv")}
    taken = seconds(lambda: snakemake(scale, *arguments, folder=folder))
    ran = [path for path in jobs.rglob("*.tsv") if path.read_text() != before.get(path)]
    peaks = [next(csv.DictReader(path.read_text().splitlines(), delimiter="\t"))["max_rss"] for path in ran]
    largest = max(float(peak) for peak in peaks if peak != "NA")
    print(f"{title}: {taken:.0f} s, {len(ran)} jobs, the largest of {largest:,.0f} MB", flush=True)


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        lay_out(folder := Path(scratch))
        snakemake("demo", "mirror", folder=folder)
        report("The demo scale, after set-up", folder, "demo")
        analyses = [f"analyse_{study}" for study in study_setups(experiment("demo"))]
        report("Its figures, from the measurements", folder, "demo", "figures", "--forcerun", *analyses)

        edits = [
            f"results/laptop/measurements/{path}"
            for path in study_setups(experiment("laptop"))["aann"].files["edits"].values()
        ]
        snakemake("laptop", edits[0], "results/laptop/probes/treebank.json", folder=folder)
        report("All edits of the laptop corpus, from its parse", folder, "laptop", *edits, "--forcerun", "edit_corpus")
        report("The probe's sweep of 13 layers on EWT", folder, "laptop", "results/laptop/probes/layer.json")
