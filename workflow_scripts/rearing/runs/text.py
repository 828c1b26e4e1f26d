"""A run's tokens, spliced in memory from its corpus's and its edits' patches."""

import hashlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from rearing.edits.patch import read_patches, splice
from rearing.io.files import digest, read_json

TOKEN_TYPE = np.uint32  # as in models/token_stream.py, which needs a library that a pack lacks
SENTENCES_AT_ONCE = 2**18


@dataclass(frozen=True)
class TextFiles:
    tokens: str  # the folder of the tokenized corpus
    patches: str | None = None  # the folder of a design's, or of a separate arm's
    edits: tuple[str, ...] = ()  # those of them that are on

    @property
    def card(self) -> dict[str, Any]:
        return read_json(Path(self.tokens, "rearing.json"))

    @property
    def lengths(self) -> np.ndarray:
        return np.load(Path(self.tokens, "sentence_lengths.npy")).astype(int)

    @property
    def token_budget(self) -> int:
        """Count the tokens that are left after the reserve. They decide the number of steps."""
        return int(self.lengths[read_patches(Path(self.patches), ())[0].kept if self.patches else ...].sum())


class Text(NamedTuple):
    stream: np.ndarray
    heldout: np.ndarray
    timed: list[tuple[int, int, float, float]]  # a sentence's first and last token, and its stretch of training
    card: dict[str, Any]  # the corpus's, with this text's own size and checksum


def checksum(tokens: np.ndarray) -> str:
    return hashlib.sha256(np.ascontiguousarray(tokens, TOKEN_TYPE).data).hexdigest()


def _gathered(pool: np.ndarray, starts: np.ndarray, lengths: np.ndarray) -> np.ndarray:
    return pool[np.repeat(starts - (np.cumsum(lengths) - lengths), lengths) + np.arange(lengths.sum())]


def read_text(files: TextFiles) -> Text:
    card = files.card
    stream, heldout = (np.memmap(Path(files.tokens, f"{part}.bin"), TOKEN_TYPE, "r") for part in ("train", "heldout"))
    if not files.patches:
        return Text(stream, heldout, [], card)
    aside, patches = read_patches(Path(files.patches), files.edits)
    made = splice(files.lengths, aside, patches, " + ".join(files.edits))
    narrowest = np.promote_types(np.min_scalar_type(card["vocabulary"] - 1), np.uint16)
    pool = np.concatenate([stream, *(patch.tokens for patch in patches)], dtype=narrowest, casting="unsafe")
    starts, lengths = np.cumsum(made.lengths) - made.lengths, made.lengths[made.sentences]
    parts = np.split(made.sentences, range(SENTENCES_AT_ONCE, len(made.sentences), SENTENCES_AT_ONCE))
    tokens = np.concatenate([_gathered(pool, starts[some], made.lengths[some]) for some in parts])
    ends = np.cumsum(lengths)
    timed = [(int(ends[at] - lengths[at]), int(ends[at]) - 1, start, end) for at, start, end in made.timed]
    card |= {"token_budget": made.budget, "tokens": len(tokens), "checksum": checksum(tokens)}
    if timed:
        card["timed"] = digest(timed)
    if len(aside.words):
        card["words"] = int(np.concatenate([aside.words, *(patch.words for patch in patches)])[made.sentences].sum())
    return Text(tokens, next((patch.heldout for patch in patches if len(patch.heldout)), heldout), timed, card)
