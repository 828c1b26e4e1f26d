"""The `rearing` command."""

import logging
import sys
from pathlib import Path
from typing import Annotated

import typer

from rearing.errors import RearingError, if_out_of_memory
from rearing.progress import log

app = typer.Typer(
    help="Raise language models on controlled corpora, and test what syntax they learn.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)


@app.command()
def score(
    suite: Annotated[
        Path, typer.Argument(help="A table (CSV, TSV, xlsx), its YAML, SyntaxGym JSON or BLiMP JSON Lines.")
    ],
    model: Annotated[str, typer.Option(help="A hub id, or a model's folder.")],
    out: Annotated[Path, typer.Option(help="The Parquet file to write.")],
    bos: Annotated[
        bool, typer.Option(help="Put one start token first. Without it, the first token counts 0 bits.")
    ] = True,
    words: Annotated[bool, typer.Option("--words", help="Write a row for each word, not each region.")] = False,
    whitespace_correction: Annotated[
        bool, typer.Option("--whitespace-correction", help="Apply the correction of Pimentel & Meister 2024.")
    ] = False,
    revision: Annotated[str | None, typer.Option(help="A hub model's commit, branch or tag.")] = None,
    batch_tokens: Annotated[int | None, typer.Option(min=1, help="Tokens in a batch. Lower it to save memory.")] = None,
    trust_remote_code: Annotated[bool, typer.Option("--trust-remote-code", help="Run the model's own code.")] = False,
    allow_pickle: Annotated[bool, typer.Option("--allow-pickle", help="Load pickled weights.")] = False,
) -> None:
    """Score one model on one suite, in bits."""
    from rearing.io.stored import write_measurement
    from rearing.scoring import api
    from rearing.stats.accuracy import summarise

    if out.suffix.lower() != ".parquet" or out.is_dir():
        raise RearingError(f"--out is {out}, but it must be a file whose name ends in .parquet.")
    table = api.score(
        suite,
        model,
        bos=bos,
        words=words,
        whitespace_correction=whitespace_correction,
        revision=revision,
        batch_tokens=batch_tokens,
        trust_remote_code=trust_remote_code,
        allow_pickle=allow_pickle,
    )
    write_measurement(out, table, **table.attrs)
    print(f"Wrote {len(table):,} rows to {out}.")
    for line in summarise(table, table.attrs["predictions"]):
        print(line)


@app.command()
def doctor(
    out: Annotated[Path | None, typer.Option(metavar="FILE.json", help="Write the report here too.")] = None,
) -> None:
    """Check that this machine can train and score the paper scale's networks, and time it."""
    from rearing.doctor.examine import examine
    from rearing.workflow.start import shipped_experiment

    examine(shipped_experiment("paper").networks_to_try(), None, out)


@app.command()
def init(folder: Annotated[Path, typer.Argument(metavar="DIR")]) -> None:
    """Lay the workflow out in DIR."""
    from rearing.layout import lay_out

    lay_out(folder)
    print(f"The workflow is in {folder}. Edit config.yaml there, and run `snakemake`.")


@app.command(
    context_settings={"allow_extra_args": True, "ignore_unknown_options": True}, add_help_option=False, hidden=True
)
def step(context: typer.Context, name: str) -> None:
    """Run one job of the workflow. The rules call this."""
    from rearing.workflow.runner import run_step

    run_step(name, context.args)


def main() -> None:
    log.addHandler(logging.StreamHandler())
    log.setLevel(logging.INFO)
    try:
        with if_out_of_memory():
            app()
    except (RearingError, OSError) as error:
        sys.exit(f"Error: {error}")
