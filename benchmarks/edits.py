"""Each recipe of docs/edits.md on the `laptop` corpus, from its parse, as a job of its own on one core."""

import json
import os
import subprocess
import tempfile
from pathlib import Path

import pandas as pd

from benchmarks.recipes import recipes
from benchmarks.timing import experiment, seconds, snakemake
from rearing.workflow.inputs import Inputs

ROOT = "results/laptop"
STORED = {"corpus": f"{ROOT}/corpora/children", "tokens": f"{ROOT}/tokens/children.bpe_4k"}
HELDOUT = f"{ROOT}/heldout_parses/children.parquet"


def main() -> None:
    laptop = experiment("laptop")
    parse = Inputs(laptop).parse("children")
    snakemake("laptop", *parse, HELDOUT, STORED["tokens"])
    for recipe in recipes():
        with tempfile.TemporaryDirectory() as scratch:
            config = recipe.config(folder := Path(scratch))
            name, edit = list(config.edits.items())[-1]
            arguments = config.model_dump(mode="json", include={"detectors"}) | STORED
            arguments |= {"name": name, "edit": edit.model_dump(mode="json"), "pipeline": laptop.config.parser}
            arguments |= {"parse": parse, "heldout_parse": HELDOUT if edit.also else None}
            record = folder / "results/any/jobs/edit.json"
            job = {"step": "edit_corpus", "arguments": arguments, "inputs": [], "key": "", "record": str(record)}
            (folder / "job.json").write_text(json.dumps(job))
            files = [folder / part for part in ("job.json", "corpus", "counts.parquet", "audit")]
            command, one_core = ["rearing", "step", *files, "--log", folder / "log"], {"OMP_NUM_THREADS": "1"}
            taken = seconds(
                lambda: subprocess.run(command, env=os.environ | one_core, capture_output=True, check=True)  # noqa: B023
            )
            counts = pd.read_parquet(folder / "counts.parquet").set_index("count")["sentences"]
            kinds = ["removed", "rewritten", "permuted", "changed by the function", "added"]
            print(
                f"| {recipe.title} | {counts.reindex(kinds).sum() / counts['before']:.1%} | {taken:.0f} s |", flush=True
            )
