import gc
import os

# Two test processes share two cores.
for variable in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "RAYON_NUM_THREADS"):
    os.environ.setdefault(variable, "1")
os.environ.setdefault("OMP_WAIT_POLICY", "passive")  # A job's second thread must not spin while others want the core.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # or each job compiles the package again
gc.disable()  # until the tests are collected

from pathlib import Path  # noqa: E402

import pytest  # noqa: E402
from hypothesis import HealthCheck, settings  # noqa: E402

from helpers import PINNED, build_tokens, missing  # noqa: E402
from rearing.errors import RearingError  # noqa: E402
from rearing.sources.settings import PretrainedModel  # noqa: E402
from toy_corpus import toy_text  # noqa: E402

LONGEST = """
    workflow slurm install own_study accumulation freshness training reading_times planted_claims published_numbers
    known_truth packs upgrade continuing fict competence scoring doctor config actions masked scorer edited_study
"""

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


def pytest_collection_modifyitems(items):
    """Start the longest files first, so that both processes end together."""
    places = {f"test_{name}.py": place for place, name in enumerate(LONGEST.split())}
    items.sort(key=lambda item: places.get(item.path.name, len(places)))


def pytest_collection_finish():
    """Keep the libraries' million objects out of each collection of garbage."""
    gc.freeze()
    gc.enable()


def _folder(variable):
    if not Path(os.environ.get(variable) or "/nowhere").is_dir():
        missing(f"{variable} does not name a folder of outside files")
    return Path(os.environ[variable])


@pytest.fixture(scope="session")
def mirror():
    return _folder("REARING_MIRROR")


@pytest.fixture(scope="session")
def reference():
    return _folder("REARING_REFERENCE")


@pytest.fixture(scope="session")
def hub():
    """The folder of a real model."""
    from rearing.sources.hub import locate

    def fetch(name):
        try:
            return locate(PretrainedModel(hub=name, revision=PINNED[name]))
        except RearingError as error:
            missing(str(error))

    return fetch


@pytest.fixture(scope="session")
def gpt2(hub):
    from rearing.scoring.loading import load_model

    return load_model(PretrainedModel(folder=hub("openai-community/gpt2")), gpus=0)


@pytest.fixture(scope="session")
def pipeline():
    from rearing.sources.parser_model import locate_pipeline

    try:
        return str(Path(locate_pipeline("en_core_web_sm")).resolve())
    except RearingError as error:
        missing(str(error))


@pytest.fixture(scope="session")
def parser(pipeline):
    from rearing.corpus.parser import Parser

    return Parser(pipeline)


@pytest.fixture(scope="session")
def toy(tmp_path_factory):
    """A folder with `corpus`, `tokenizer` and `tokens` of generated text."""
    return build_tokens(tmp_path_factory.mktemp("toy"), toy_text())


@pytest.fixture(scope="session")
def edit(toy, pipeline, parser, tmp_path_factory):
    """Edit the toy corpus. Gives a folder with `patches`, `corpus`, `tokens`, `counts.parquet` and `audit`."""
    from editing import DECLARED, write_out
    from rearing.corpus.parser import parse_heldout, parse_shard
    from rearing.edits import job
    from rearing.edits.settings import Edit

    parse, heldout = (tmp_path_factory.mktemp("parse") / "0.parquet" for _ in range(2))
    parse_shard(toy / "corpus", pipeline, 0, 1, parse)
    parse_heldout(toy / "corpus", pipeline, heldout)

    def apply(settings, detectors=DECLARED, name="e"):
        out, given = tmp_path_factory.mktemp("edit"), Edit(**settings)
        stored = (toy / "corpus", [parse], heldout if "heldout" in given.also else None, toy / "tokens")
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(job, "Parser", lambda _: parser)  # loaded once
            job.edit_corpus(
                name, given, detectors, pipeline, *stored, out / "patches", out / "counts.parquet", out / "audit"
            )
        return write_out(toy, out / "patches", [name], out)

    return apply
