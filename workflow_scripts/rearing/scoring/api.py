"""`rearing.score`: one model on one suite, outside the workflow."""

from os import PathLike
from pathlib import Path

import pandas as pd

from rearing.errors import RearingError
from rearing.io.files import checksum, sha256
from rearing.io.stored import versions
from rearing.scoring.loading import load_model, load_unigram
from rearing.scoring.regions import Layout, score_table
from rearing.sources.settings import PretrainedModel
from rearing.suites.declaration import read_declaration
from rearing.suites.reader import announce, read_suite


def score(
    suite: str | PathLike[str],
    model: str | PathLike[str],
    *,
    bos: bool = True,
    words: bool = False,
    whitespace_correction: bool = False,
    sheet: str | None = None,
    encoding: str | None = None,
    revision: str | None = None,
    batch_tokens: int | None = None,
    trust_remote_code: bool = False,
    allow_pickle: bool = False,
) -> pd.DataFrame:
    """Surprisal in bits for each region of a suite, or with `words` for each word.

    `model` is a hub id or a folder. The table's `attrs` hold the conventions used, the checksums of the inputs and
    the suite's predictions. Bad input raises `RearingError`.
    """
    layout = Layout(read_suite(Path(suite), sheet=sheet, encoding=encoding))
    announce(layout.suite)
    is_folder = Path(model).is_dir() or not isinstance(model, str) or model.startswith((".", "/", "~"))
    if is_folder and revision:
        raise RearingError(f"{model} is a folder, and only hub models have revisions.")
    settings = PretrainedModel(
        folder=Path(model).expanduser() if is_folder else None,
        hub=None if is_folder else str(model),
        revision=revision,
        trust_remote_code=trust_remote_code,
        allow_pickle=allow_pickle,
    )
    loaded = load_model(settings, batch_tokens=batch_tokens)
    table = score_table(
        settings.folder.resolve().name if settings.folder else str(model),
        loaded,
        layout,
        bos=bos,
        unigram=load_unigram(loaded, settings.folder),
        whitespace_correction=whitespace_correction,
        by_word=words,
    )
    table.attrs = {
        "settings": {
            "bos": bos,
            "start_token": loaded.tokenizer.id_to_token(loaded.start_id or 0) if bos else None,
            "whitespace_correction": whitespace_correction,
            "level": "word" if words else "region",
            "unit": "bits",
            **({"dropped_markers": layout.suite.dropped} if layout.suite.dropped else {}),
        },
        "inputs": {
            "model": checksum(settings.folder) if settings.folder else loaded.card.get("revision"),
            **{path.name: sha256(path) for path in read_declaration(Path(suite))[1]},
        },
        "predictions": layout.suite.predictions,
        "versions": versions("torch", "transformers", "tokenizers"),
    }
    return table
