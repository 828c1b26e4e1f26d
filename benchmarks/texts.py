"""Make each text of the exposure design again from the raw files, and hold it against the checksum in its curve."""

import tempfile
from contextlib import chdir
from pathlib import Path

from benchmarks.timing import experiment, seconds, snakemake
from rearing.io.files import files_under
from rearing.io.stored import read_metadata
from rearing.runs.text import read_text
from rearing.workflow.inputs import Inputs
from rearing.workflow.orders import Orders
from rearing.workflow.project import lay_out

DESIGN = "exposure"


def main() -> None:
    curves, laptop = Path("results/archive/measurements/curves").absolute(), experiment("laptop")
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        lay_out(Path())
        orders = Orders(laptop, Inputs(laptop)).by_run
        texts = {run.id: orders[run].text for run in laptop.trained if run.design == DESIGN}
        folders = {str(folder) for text in texts.values() for folder in (text.tokens, text.patches)}
        taken = seconds(lambda: snakemake("laptop", *folders))
        size = sum(file.stat().st_size for file in files_under(Path(laptop.root)))
        print(f"From the raw files to the texts of {len(texts)} runs: {taken:.0f} s, and {size / 1e6:.0f} MB")
        for name, text in texts.items():
            if read_text(text).card["checksum"] != read_metadata(curves / f"{name}.parquet")["inputs"]["tokens"]:
                raise SystemExit(f"{name} was trained on other tokens than it would be now.")
    print("Each is the text that its run was trained on.")
