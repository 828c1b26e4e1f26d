"""Time and memory of each corpus stage, at 1M and at 10M words."""

import os
import random
import shutil
import subprocess
import tempfile
import time
from contextlib import chdir
from itertools import islice
from pathlib import Path

import psutil
import pyarrow as pa
import pyarrow.parquet as pq

from benchmarks.bare_runs import bare_order
from benchmarks.timing import experiment
from rearing.corpus.parser import SENTENCES_PER_GROUP
from rearing.corpus.readers import read_sentences
from rearing.corpus.settings import Corpus, Text
from rearing.corpus.store import iter_rows, open_split, write_rows
from rearing.io.stored import read_card
from rearing.models.tokenizer import tokenize_corpus
from rearing.runs.text import TextFiles
from rearing.sources.parser_model import locate_pipeline
from rearing.workflow.jobs import Job, Records, describe

SIZES = (1_000_000, 10_000_000)
SHARD_WORDS = 500_000
TRAINING_TOKENS = 50_000
CONFIG = experiment("laptop").config


def write_text(path: Path, words: int) -> None:
    """ChiLit's 4.4M words, and then its sentences with their words shuffled, so that new n-grams keep coming."""
    sentences = [sentence.split() for sentence in read_sentences(Text(source="chilit/*", format="chilit"))]
    draw = random.Random(0)
    with path.open("w", encoding="utf-8") as file:
        while True:
            for sentence in sentences:
                file.write(" ".join(sentence) + "\n")
                draw.shuffle(sentence)
                if (words := words - len(sentence)) <= 0:
                    return


def measure(folder: Path, step: str, **options: object) -> tuple[float, float]:
    """CPU seconds on one core, and peak memory in MB. Mapped files do not count, since the kernel may drop them."""
    one_core = os.environ | dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1")
    before, peak = os.times(), 0
    with chdir(folder):
        command = ["rearing", "step", describe(Job(step, step, params=options), Records("results/x"), set_date=False)]
    command += ["--log", "log"]
    job = psutil.Popen(command, cwd=folder, env=one_core, stderr=subprocess.DEVNULL)
    while job.poll() is None:
        memory = job.memory_info()
        peak = max(peak, memory.rss - getattr(memory, "shared", 0))
        time.sleep(0.02)
    if job.returncode:
        raise SystemExit((folder / "log").read_text())
    after = os.times()
    return after.children_user + after.children_system - before.children_user - before.children_system, peak / 1e6


def repeat_shard(folder: Path, times: int) -> None:
    """A parsed corpus for the stages that read one: the parsed shard, so many times over."""
    parse = pq.read_table(folder / "shard")
    rows = list(islice(iter_rows(open_split(folder / "corpus")), len(parse))) * times
    whole = pa.concat_tables([parse] * times)
    pq.write_table(whole.set_column(0, "origin", pa.array(range(len(whole)))), folder / "parse", SENTENCES_PER_GROUP)
    shutil.copytree(folder / "corpus", folder / "parsed")
    write_rows(folder / "parsed/train.arrow", (row._replace(origin=number) for number, row in enumerate(rows)))
    tokenize_corpus(folder / "parsed", folder / "tokenizer", folder / "parsed_tokens")


def stages(folder: Path, words: int) -> dict[str, tuple[float, float]]:
    found = {}

    def run(step: str, **options: object) -> None:
        found[step] = measure(folder, step, **options)
        print("{:,} words, {}: {:.1f} s, {:,.0f} MB".format(words, step, *found[step]), flush=True)

    write_text(folder / "text.txt", words)
    corpus = Corpus(texts=[Text(path=Path("text.txt"), format="lines")])
    run("build_corpus", name="c", corpus=corpus, out="corpus", counts="counts")
    run("train_tokenizer", settings=CONFIG.tokenizers["bpe_16k"], corpus="corpus", model=None, out="tokenizer")
    run("tokenize_corpus", corpus="corpus", tokenizer="tokenizer", out="tokens")
    text = TextFiles(str(folder.absolute() / "tokens"))
    run("fit_ngram", orders=[bare_order(text, 5)], root=".", out="ngram")
    # Training's time goes by its steps, so it takes the same number at both sizes.
    epochs = TRAINING_TOKENS / read_card(folder / "tokens")["tokens"]
    recipe = CONFIG.recipes["fast"].model_copy(update={"epochs": epochs, "evaluate_every": 1000})
    run("train_model", orders=[bare_order(text, CONFIG.architectures["gpt2_4x128"], recipe)], root=".", out="model")
    # Parsing's time goes by its shards, so one is parsed at each size.
    pipeline, shards = str(Path(locate_pipeline(CONFIG.parser)).resolve()), words // SHARD_WORDS
    run("parse_shard", corpus="corpus", pipeline=pipeline, shard=0, shards=shards, out="shard")
    repeat_shard(folder, shards)
    run("count_voices", corpus="parsed", parse=["parse"], out="voices")
    edit = {"name": "e", "edit": CONFIG.edits["no_aann_a_few"], "detectors": {}, "pipeline": pipeline}
    run("edit_corpus", **edit, corpus="parsed", parse=["parse"], tokens="parsed_tokens", out="e", counts="n", audit="a")
    return found


def main() -> None:
    with tempfile.TemporaryDirectory() as small, tempfile.TemporaryDirectory() as large:
        before, after = stages(Path(small), SIZES[0]), stages(Path(large), SIZES[1])
    for step in before:
        longer, larger = (late / early for early, late in zip(before[step], after[step], strict=True))
        print(f"{step}: {longer:.1f} times the time, {larger:.1f} times the memory")
