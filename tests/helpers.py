import os
import shutil
import subprocess
import sys
import threading
from contextlib import contextmanager
from http.server import ThreadingHTTPServer
from pathlib import Path
from types import SimpleNamespace

import pytest

from rearing.corpus.settings import Corpus, Text
from rearing.experiment.experiment import Experiment
from rearing.experiment.loading import load_config
from rearing.io.files import remove
from rearing.models.settings import Architecture, Recipe, Tokenizer
from rearing.runs.text import TextFiles
from rearing.settings import read_yaml
from rearing.study.folder import find_studies
from rearing.suites.reader import read_suite
from rearing.suites.suite import Region, Sentence, Suite
from rearing.workflow.project import lay_out
from toy_corpus import toy_text
from warm import warmed

ROOT = Path(__file__).parents[1]
BIN = Path(sys.executable).parent
PINNED = {
    "openai-community/gpt2": "607a30d783dfa663caf39e06633721c8d4cfcd7e",
    "google-bert/bert-base-cased": "cd5ef92a9fb2f889e972770a36d4ed042daf221e",
    "HuggingFaceTB/SmolLM2-135M": "93efa2f097d58c2a74874c7e644dbc9b0cee75a2",
    "EleutherAI/pythia-70m": "a39f36b100fe8a5377810d56c3f4789b9c53ac42",
}
SMALL = Architecture(family="gpt2", layers=1, width=32, heads=2, context=32)
QUICK = Recipe(
    optimizer="muon", learning_rate=0.01, schedule="hold", warmup_share=0.1, batch=8, epochs=0.3, evaluate_tokens=512
)


def missing(reason):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def long(*values):
    """Mark these parameters of a test as long."""
    return [pytest.param(value, marks=pytest.mark.long) for value in values]


def project_config(**changes):
    config = read_yaml(ROOT / "config.yaml")
    for key, value in changes.items():
        config[key] = config[key] | value if isinstance(value, dict) else value
    return config


def experiment_of(**changes):
    return Experiment(load_config(project_config(**changes), find_studies(ROOT / "studies")))


def shipped_study(name, scale="paper"):
    return experiment_of(scale=scale).config.studies[name]


def suite_file(name):
    (path,) = [*ROOT.glob(f"resources/suites/{name}.yaml"), *ROOT.glob(f"studies/*/suites/{name}.yaml")]
    return path


def shipped_suite(name):
    return read_suite(suite_file(name))


def suite_of(*sentences):
    """Each sentence is a list of region texts."""
    regions = [[Region(f"r{n}", text) for n, text in enumerate(texts, 1)] for texts in sentences]
    return Suite("test", [Sentence(str(number), "a", {}, some) for number, some in enumerate(regions, 1)])


def build_tokens(folder, text, tokenizer=None):
    from rearing.corpus.build import build_corpus
    from rearing.models.tokenizer import tokenize_corpus, train_tokenizer

    (folder / "text.txt").write_text(text)
    corpus = Corpus(texts=[Text(path=folder / "text.txt")], heldout_share=0.1)
    build_corpus("toy", corpus, folder / "corpus", folder / "counts.parquet")
    train_tokenizer(tokenizer or Tokenizer(vocabulary=600), folder / "corpus", None, folder / "tokenizer")
    tokenize_corpus(folder / "corpus", folder / "tokenizer", folder / "tokens")
    return folder


def train(tokens, out, architecture=SMALL, recipe=QUICK, seed=1, snapshots=(), gpus=0, start=None):
    """Give the model's folder. Its curve is beside it, and its store and checkpoints are in OUT.root."""
    from benchmarks.bare_runs import bare_order, run_bare

    order, root = (
        bare_order(TextFiles(str(tokens)), architecture, recipe, seed, snapshots, start),
        out.with_suffix(".root"),
    )
    model = run_bare(order, root, gpus)
    remove(out)
    if not order.spec.is_ngram:
        (root / "measurements/curves/run.parquet").replace(out.with_suffix(".parquet"))
    return model.rename(out)


def tiny_project(folder, *, laid_out=False):
    if not laid_out:
        lay_out(folder)
    shutil.copyfile(ROOT / "tests" / "tiny.yaml", folder / "tiny.yaml")
    (folder / "toy corpus.txt").write_text(toy_text())
    return folder


def run(folder, *command, bin_folder=BIN, succeeds=True, **environment):
    """Gives what the command printed. `rearing` and `snakemake` start warm, unless COLD is set."""
    environment = os.environ | environment
    if command[0] in ("rearing", "snakemake"):
        environment = warmed(environment, bin_folder)
    done = subprocess.run(
        [bin_folder / command[0], *map(str, command[1:])],
        cwd=folder,
        env=environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    assert (done.returncode == 0) == succeeds, done.stdout[-6000:]
    return done.stdout


def table_bytes(root):
    files = [*root.glob("tables/*"), root / "claims.csv", root / "numbers.json"]
    return {file.name: file.read_bytes() for file in files}


@contextmanager
def serving(handler):
    """A server on loopback. Yields its address."""
    server = ThreadingHTTPServer(("127.0.0.1", 0), handler)
    threading.Thread(target=server.serve_forever, kwargs={"poll_interval": 0.01}, daemon=True).start()
    try:
        yield f"http://127.0.0.1:{server.server_port}"
    finally:
        server.shutdown()
        server.server_close()


def with_scores(tables):
    """Stand in for a model that has these score tables, by suite."""
    return SimpleNamespace(has=tables.__contains__, scores=lambda suite, bos: tables[suite])
