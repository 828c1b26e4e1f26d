"""Time and memory of each corpus stage, at 1M and at 10M words."""

import os
import random
import subprocess
import tempfile
import time
from pathlib import Path

import psutil

from benchmarks.timing import experiment
from rearing.config.corpora import Corpus, Text
from rearing.corpus.readers import read_passages
from rearing.corpus.sentences import split_sentences
from rearing.sources.parser_model import locate_pipeline

SIZES = (1_000_000, 10_000_000)
CONFIG = experiment("laptop").config


def write_text(path: Path, words: int) -> None:
    """ChiLit's 4.4M words, and then its sentences with their words shuffled, so that new n-grams keep coming."""
    passages = read_passages(Text(source="chilit/*", format="chilit"))
    sentences = [sentence.split() for passage in passages for sentence in split_sentences(passage.text)]
    draw = random.Random(0)
    with path.open("w", encoding="utf-8") as file:
        while True:
            for sentence in sentences:
                file.write(" ".join(sentence) + "\n")
                draw.shuffle(sentence)
                if (words := words - len(sentence)) <= 0:
                    return


def measure(folder: Path, step: str, **options: object) -> tuple[float, float]:
    """Seconds on one core, and the peak of the job's own memory in MB: mapped files, which the kernel may drop, apart."""
    arguments = [part for key, value in options.items() for part in (f"--{key.replace('_', '-')}", str(value))]
    one_core = os.environ | dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1")
    start, peak = time.perf_counter(), 0
    job = psutil.Popen(
        ["rearing", "step", step, "--log", "log", *arguments], cwd=folder, env=one_core, stderr=subprocess.DEVNULL
    )
    while job.poll() is None:
        memory = job.memory_info()
        peak = max(peak, memory.rss - getattr(memory, "shared", 0))
        time.sleep(0.02)
    if job.returncode:
        raise SystemExit((folder / "log").read_text())
    return time.perf_counter() - start, peak / 1e6


def stages(folder: Path, words: int) -> dict[str, tuple[float, float]]:
    write_text(folder / "text.txt", words)
    corpus = Corpus(texts=[Text(path=Path("text.txt"), format="lines")]).as_json()
    pipeline = Path(locate_pipeline(CONFIG.parser)).resolve()
    # Training is linear in its steps by construction, so it takes the same 100,000 tokens at both sizes.
    recipe = CONFIG.recipes["fast"].model_copy(update={"epochs": 100_000 / (1.5 * words), "evaluate_every": 1000})
    steps = {
        "build_corpus": {"name": "c", "corpus": corpus, "out": "corpus", "counts": "counts"},
        "train_tokenizer": {"settings": CONFIG.tokenizers["bpe_16k"].as_json(), "corpus": "corpus", "out": "tokenizer"},
        "tokenize_corpus": {"corpus": "corpus", "tokenizer": "tokenizer", "out": "tokens"},
        "fit_ngram": {"tokens": "tokens", "order": 5, "out": "ngram"},
        "train_model": {

                "tokens": "tokens",
                "architecture": CONFIG.architectures["gpt2_4x128"].as_json(),
                "recipe": recipe.as_json()
            ,
            "seed": 1, "rate_rank": 0, "gpus": 0, "checkpoints": "checkpoints", "out": "model", "curve": "curve",
        },
        "parse_shard": {"corpus": "corpus", "pipeline": pipeline, "shard": 0, "shards": 1, "out": "parse"},
        "count_voices": {"corpus": "corpus", "parse": "parse", "out": "voices"},
        "edit_corpus": {
            "name": "e", "edit": CONFIG.edits["no_aann_a_few"].as_json(), "detectors": "{}", "pipeline": pipeline,

                "corpus": "corpus",
                "parse": "parse",
                "tokens": "tokens",
                "out": "edited",
                "counts": "edits",
                "audit": "audit"
            ,
        },
    }
    found = {}
    for step, options in steps.items():
        found[step] = measure(folder, step, **options)
        print("{:,} words, {}: {:.1f} s, {:,.0f} MB".format(words, step, *found[step]), flush=True)
    return found


def main() -> None:
    with tempfile.TemporaryDirectory() as small, tempfile.TemporaryDirectory() as large:
        before, after = stages(Path(small), SIZES[0]), stages(Path(large), SIZES[1])
    for step in before:
        print(
            f"{step}: {after[step][0] / before[step][0]:.1f} times the time, {after[step][1] / before[step][1]:.1f} times the memory"
        )
