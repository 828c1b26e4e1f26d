"""The `rearing` command."""

import sys
from itertools import chain
from pathlib import Path
from typing import Annotated

import typer

from rearing.errors import RearingError, if_out_of_memory
from rearing.progress import log_to_terminal

ENCODING_HELP = "Such as cp1252, cp1251 or shift_jis. UTF-8 and UTF-16 need not be named."
LANGUAGE_HELP = "The text's, as a code such as de. By default it is told from the text."
RunArguments = Annotated[list[str] | None, typer.Argument(help="As for `rearing run`, such as --config scale=laptop.")]
app = typer.Typer(
    help="Raise language models on controlled corpora, and test what syntax they learn.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)


@app.command()
def score(
    suite: Annotated[
        Path,
        typer.Argument(help="A text file of sentences, a table, a suite's YAML, SyntaxGym or BLiMP files, or `blimp`."),
    ],
    model: Annotated[str, typer.Option(help="A hub id, or a model's folder.")],
    out: Annotated[Path | None, typer.Option(help="A .parquet, .csv or .tsv file. By default, the terminal.")] = None,
    text: Annotated[str | None, typer.Option(metavar="COLUMN", help="Score this column of any table.")] = None,
    prefix: Annotated[str | None, typer.Option(metavar="COLUMN", help="With --text: what each text follows.")] = None,
    critical: Annotated[
        str | None, typer.Option(metavar="COLUMN", help="With --text: each row's critical word, or its number from 1.")
    ] = None,
    bos: Annotated[
        bool, typer.Option(help="Put one start token first. Without it, the first token counts 0 bits.")
    ] = True,
    words: Annotated[bool, typer.Option("--words", help="Write a row for each word, not each region.")] = False,
    tokens: Annotated[bool, typer.Option("--tokens", help="Write a row for each token.")] = False,
    entropy: Annotated[bool, typer.Option("--entropy", help="Add the entropy before each row's first token.")] = False,
    stride: Annotated[int | None, typer.Option(min=1, help="Score long texts in windows that advance by this.")] = None,
    pll: Annotated[str | None, typer.Option(help="For a masked model: within_word (the default) or original.")] = None,
    leading_space: Annotated[
        bool, typer.Option("--leading-space", help="Put a space before each text, as lm-evaluation-harness does.")
    ] = False,
    whitespace_correction: Annotated[
        bool, typer.Option("--whitespace-correction", help="Apply the correction of Pimentel & Meister 2024.")
    ] = False,
    sheet: Annotated[str | None, typer.Option(help="Which sheet of an xlsx file.")] = None,
    encoding: Annotated[str | None, typer.Option(help=ENCODING_HELP)] = None,
    revision: Annotated[str | None, typer.Option(help="A hub model's commit, branch or tag.")] = None,
    batch_tokens: Annotated[int | None, typer.Option(min=1, help="Tokens in a batch. Lower it to save memory.")] = None,
    trust_remote_code: Annotated[bool, typer.Option("--trust-remote-code", help="Run the model's own code.")] = False,
    allow_pickle: Annotated[bool, typer.Option("--allow-pickle", help="Load pickled weights.")] = False,
) -> None:
    """Score sentences, a table or a suite with one model, in bits."""
    from rearing.scoring import command
    from rearing.stats.accuracy import summarise

    command.check_output(out, suite)
    if (words and tokens) or ((prefix or critical) and not text):
        raise RearingError("Give only one of --words and --tokens. --prefix and --critical go with --text.")
    by, reading = "token" if tokens else "word" if words else None, {"sheet": sheet, "encoding": encoding}
    options = {
        "model": model,
        "bos": bos,
        "stride": stride,
        "pll": pll,
        "leading_space": leading_space,
        "whitespace_correction": whitespace_correction,
        "revision": revision,
        "batch_tokens": batch_tokens,
        "trust_remote_code": trust_remote_code,
        "allow_pickle": allow_pickle,
    }
    if text:
        columns = {role: name for role, name in (("text", text), ("prefixes", prefix), ("critical", critical)) if name}
        table = command.score_column(suite, columns, by or "sentence", reading, options, entropy=entropy)
    else:
        table = command.score_file(suite, by or "region", reading, options, entropy=entropy, with_text=not out)
    print(*command.report(table, out), *summarise(table, table.attrs.get("predictions", {})), sep="\n")


@app.command(context_settings={"ignore_unknown_options": True}, add_help_option=False)
def run(arguments: Annotated[list[str] | None, typer.Argument()] = None) -> None:
    """Run Snakemake with these arguments, and show one line of progress. The rest goes to a log."""
    from rearing.workflow.quiet import run_quietly

    raise typer.Exit(run_quietly(arguments or []))


@app.command(context_settings={"ignore_unknown_options": True})
def pack(file: Annotated[Path, typer.Argument(metavar="FILE.zip")], arguments: RunArguments = None) -> None:
    """Pack the runs that are missing, for `python FILE.zip --out done.zip` to train on any machine with torch."""
    from rearing.workflow import packing

    raise typer.Exit(packing.pack(file, arguments or []))


@app.command(context_settings={"ignore_unknown_options": True})
def merge(done: Annotated[Path, typer.Argument(metavar="done.zip")], arguments: RunArguments = None) -> None:
    """Add the runs that a pack has trained to the store."""
    from rearing.workflow import packing

    raise typer.Exit(packing.merge(done, arguments or []))


@app.command()
def doctor(
    out: Annotated[Path | None, typer.Option(metavar="FILE.json", help="Write the report here too.")] = None,
) -> None:
    """Check that this machine can train and score the paper scale's networks, and time it."""
    from rearing.doctor.examine import examine
    from rearing.workflow.sizes import Sizes
    from rearing.workflow.start import shipped_experiment

    examine(Sizes(shipped_experiment("paper")).networks_to_try(), None, out)


@app.command()
def sentences(
    path: Annotated[Path, typer.Argument(help="A file, a folder or a zip archive.")],
    format: Annotated[str, typer.Option(help="By default it follows from the suffix and the text.")] = "auto",
    encoding: Annotated[str | None, typer.Option(help=ENCODING_HELP)] = None,
    language: Annotated[str | None, typer.Option(help=LANGUAGE_HELP)] = None,
    column: Annotated[str, typer.Option(help="Where JSON Lines or Parquet holds the text.")] = "text",
    speaker: Annotated[list[str] | None, typer.Option(help="Keep this CHAT speaker alone. May be repeated.")] = None,
    without_speaker: Annotated[list[str] | None, typer.Option(help="Leave this one out, such as CHI.")] = None,
) -> None:
    """Print what training would read, one sentence a line."""
    from rearing.corpus.readers import read_sentences
    from rearing.corpus.settings import Text
    from rearing.settings import validate

    given = {"path": path, "format": format, "encoding": encoding, "language": language, "column": column}
    text = validate(Text, given | {"speakers": speaker or [], "without_speakers": without_speaker or []}, path)
    if not sum(sys.stdout.write(f"{sentence}\n") for sentence in read_sentences(text)):
        raise RearingError(f"{path} holds no sentences.")


@app.command()
def preview(
    edit: Annotated[str | None, typer.Argument(metavar="EDIT", help="Its name in the config or a study.")] = None,
    configfile: Annotated[list[Path] | None, typer.Option(help="More settings, such as detectors and edits.")] = None,
    text: Annotated[Path | None, typer.Option(help="A file, folder or zip. By default, its study's corpus.")] = None,
    treebank: Annotated[Path | None, typer.Option(help="Give recall and precision on these Penn trees.")] = None,
    out: Annotated[Path | None, typer.Option(metavar="FILE.csv", help="Write each sentence that it touches.")] = None,
    parse: Annotated[list[str] | None, typer.Option(metavar="SENTENCE", help="Print its parse, and edit it.")] = None,
    sample: Annotated[
        int | None, typer.Option(min=1, help="Sentences to draw. By default, 5,000 or all of --text.")
    ] = None,
    examples: Annotated[int, typer.Option(min=0, help="How many to print of each kind.")] = 5,
    scale: Annotated[str | None, typer.Option(help="Whose corpus to sample.")] = None,
    format: Annotated[str, typer.Option(help="Of --text, as for `rearing sentences`.")] = "auto",
    encoding: Annotated[str | None, typer.Option(help=ENCODING_HELP)] = None,
    language: Annotated[str | None, typer.Option(help=LANGUAGE_HELP)] = None,
) -> None:
    """Show what an edit would do, with no training."""
    from rearing.corpus.settings import Text
    from rearing.settings import validate
    from rearing.workflow import preview as previews

    if not edit and not parse:
        raise RearingError("Name an edit, or give a sentence with --parse.")
    if treebank and (text or parse or sample):
        raise RearingError("--treebank brings its own sentences, so it takes no --text, --parse or --sample.")
    read = text or treebank
    if out and (out.suffix.lower() != ".csv" or out.is_dir() or (read and out.resolve() == read.resolve())):
        raise RearingError(f"--out is {out}, but it must be a file of its own whose name ends in .csv.")
    reading = {"path": text, "format": format, "encoding": encoding, "language": language}
    given = validate(Text, reading, text) if text else None
    with previews.naming(configfile or []):
        config = previews.preview_config(configfile or [], scale)
        lines = previews.show_parses(config, parse) if parse else iter(())
        if edit and treebank:
            lines = previews.preview_on_trees(config, edit, treebank, examples, out)
        elif edit:
            lines = chain(lines, previews.preview(config, edit, given, parse or [], sample, examples, out))
        for line in lines:
            print(line)


@app.command()
def init(
    folder: Annotated[Path, typer.Argument(metavar="DIR")],
    upgrade: Annotated[bool, typer.Option("--upgrade", help="Bring an older project up to date.")] = False,
) -> None:
    """Lay the workflow out in DIR."""
    from rearing.workflow import project

    if upgrade:
        print(*project.upgrade(folder), f"{folder} is up to date. Its config and results are as they were.", sep="\n")
    else:
        project.lay_out(folder)
        print(f"The workflow is in {folder}. Edit config.yaml there, and run `snakemake`.")


@app.command()
def new(name: Annotated[str, typer.Argument(metavar="NAME")]) -> None:
    """Lay out a small study in studies/NAME, to run as it stands and then to change."""
    from rearing.workflow.project import new_study

    print(f"The study is in {new_study(name)}. To run it to its paper: snakemake --config run={name}")


@app.command()
def unused(remove: Annotated[bool, typer.Option("--remove", help="Delete them.")] = False) -> None:
    """List the trained models that no study used when it last ran."""
    from rearing.workflow.unused import find_unused, remove_model

    for model in (models := list(find_unused(Path("results")))):
        fate = "" if not remove else ": removed" if remove_model(model) else ": in use by a job, and kept"
        print(f"{model.root}/store/{model.key}  {model.size / 1e6:,.1f} MB  {model.description}{fate}")
    if not models or not remove:
        print("`rearing unused --remove` deletes them." if models else "No stored model is unused.")


@app.command(hidden=True)
def step(
    job: Path,
    log_file: Annotated[Path, typer.Option("--log")],
    outputs: Annotated[list[Path] | None, typer.Argument()] = None,
    gpus: int = 0,
    workers: int = 1,
) -> None:
    """Run one job of the workflow. The rules call this."""
    from rearing.workflow.runner import run_step

    run_step(job, outputs or [], log_file, gpus, workers)


def main() -> None:
    sys.stdout.reconfigure(encoding="utf-8")  # type: ignore[union-attr]
    log_to_terminal()
    try:
        with if_out_of_memory():
            app()
    except (RearingError, OSError) as error:
        sys.exit(f"Error: {error}")
