"""A tokenized corpus on disk."""

import shutil
from pathlib import Path

import numpy as np
import tokenizers

from rearing.io.files import write_json

START = "<|endoftext|>"
TOKEN_TYPE = np.uint32
# A model's folder takes these along: its tokenizer, and the unigram counts of its own corpus for SLOR.
MODEL_FILES = ("tokenizer.json", "tokenizer_config.json", "unigram.npy")
# The sentences that must be seen in a stretch of training. In a corpus: row, and the stretch's two shares. In a token
# stream: first token, last token, and those shares.
TIMED = "timed.json"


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


def copy_model_files(tokens: Path, model: Path) -> None:
    for name in MODEL_FILES:
        shutil.copyfile(tokens / name, model / name)
