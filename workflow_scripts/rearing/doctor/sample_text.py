"""A token stream that needs no corpus: numbered words, of which a network can learn something in a few steps."""

from pathlib import Path

import numpy as np
from tokenizers import Tokenizer, models, pre_tokenizers

from rearing.io.stored import write_card
from rearing.models.token_stream import START, TOKEN_TYPE, save_tokenizer
from rearing.runs.stack import Member


def draw_ids(count: int, vocabulary: int, seed: int) -> np.ndarray:
    """Zipf's law, with each second word fixed by the one before. 0 is the start token, and is never drawn."""
    ranks = np.random.default_rng(seed).zipf(1.3, count) % (vocabulary - 1)
    ranks[1::2] = (ranks[: count - 1 : 2] * 7 + 3) % (vocabulary - 1)
    return (ranks + 1).astype(TOKEN_TYPE)


def sample_run(vocabulary: int, tokens: int) -> Member:
    return Member(1, draw_ids(tokens, vocabulary, 1), draw_ids(tokens, vocabulary, 0))


def write_model_files(folder: Path, family: str, vocabulary: int) -> None:
    """Add the tokenizer and the card that make a network's folder a model. The word for an id is its number."""
    tokenizer = Tokenizer(models.WordLevel({START: 0} | {str(index): index for index in range(1, vocabulary)}, START))
    tokenizer.pre_tokenizer = pre_tokenizers.WhitespaceSplit()
    save_tokenizer(tokenizer, folder)
    write_card(folder, {"family": family, "vocabulary": vocabulary, "start_id": 0, "trained_with_bos": True})


def branching_sentences(vocabulary: int, longest: int) -> list[list[int]]:
    """Items of four conditions that part at different places, as a suite's do. They fill several rows of the tree."""
    random = np.random.default_rng(0)
    sentences = []
    for item in range(12):
        stem = draw_ids(int(random.integers(longest // 2, longest + 1)), vocabulary, item).tolist()
        for fork in random.integers(len(stem), size=4):
            sentences.append([*stem[:fork], int(random.integers(1, vocabulary)), *stem[fork + 1 :]])
    return sentences
