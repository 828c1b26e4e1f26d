"""A tokenized corpus on disk."""

import shutil
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import tokenizers

from rearing.io.files import write_json

START = "<|endoftext|>"
TOKEN_TYPE = np.uint32
TOKENS_AT_ONCE = 2**24


def save_tokenizer(tokenizer: tokenizers.Tokenizer, folder: Path, start: str = START) -> None:
    tokenizer.save(str(folder / "tokenizer.json"))
    special = {"bos_token": start, "eos_token": start, "pad_token": start}
    write_json(folder / "tokenizer_config.json", {"tokenizer_class": "PreTrainedTokenizerFast", **special})


def load_tokenizer(folder: Path) -> tokenizers.Tokenizer:
    tokenizer = tokenizers.Tokenizer.from_file(str(folder / "tokenizer.json"))
    tokenizer.encode_special_tokens = True  # A text that spells the start token is still text.
    return tokenizer


def open_stream(tokens: Path, split: str = "train") -> np.ndarray:
    return np.memmap(tokens / f"{split}.bin", TOKEN_TYPE, mode="r")


def token_counts(stream: np.ndarray, corpus: Mapping[str, Any]) -> np.ndarray:
    """Count each token but the start token, for SLOR."""
    parts = (stream[start : start + TOKENS_AT_ONCE] for start in range(0, len(stream), TOKENS_AT_ONCE))
    counts = np.sum([np.bincount(part, minlength=corpus["vocabulary"]) for part in parts], axis=0)
    counts[corpus["start_id"]] = 0
    return counts


def save_model_files(tokens: Path, counts: np.ndarray, model: Path) -> None:
    """Give a model's folder its tokenizer, and the counts of its own text."""
    for name in ("tokenizer.json", "tokenizer_config.json"):
        shutil.copyfile(tokens / name, model / name)
    np.save(model / "unigram.npy", counts)
