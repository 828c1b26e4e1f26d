"""Dependency trees: from CoNLL-U, or from the stored parse as a silver treebank."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from rearing.corpus.formats.conllu import FORM, HEAD, ID, UPOS, XPOS, blocks
from rearing.corpus.parsed import read_parsed
from rearing.corpus.store import numbers, open_split
from rearing.errors import RearingError
from rearing.io.files import read_json, write_json
from rearing.io.text import read_lines
from rearing.probe.settings import Treebank
from rearing.sources.download import fetch_named

SPLITS = ("train", "dev", "test")
PUNCTUATION_TAGS = frozenset({"``", "''", ",", ".", ":", "-LRB-", "-RRB-"})  # Hewitt & Manning's
SILVER_WORDS = (4, 25)
SILVER_HELDOUT_SHARE = 0.1


class Tree(NamedTuple):
    words: list[str]
    heads: list[int]  # counted from 0; the root is its own head
    punctuation: list[bool]

    def distances(self) -> np.ndarray:
        """Count the edges on the path between each two words: those above either, less those above both."""
        above = np.eye(len(self.words), dtype=np.float32)
        for word, row in enumerate(above):
            while not row[self.heads[word]]:
                word = self.heads[word]
                row[word] = 1
        depth = above.sum(1)
        return depth[:, None] + depth[None, :] - 2 * above @ above.T


def _is_tree(heads: list[int]) -> bool:
    if not all(0 <= head < len(heads) for head in heads):
        return False
    top = np.array(heads)
    for _ in range(len(heads).bit_length()):
        top = top[top]
    return len(set(top)) == 1 and heads[top[0]] == top[0]


def _sentences(path: Path) -> Iterator[tuple[list[list[str]], list[int]]]:
    """Yield each sentence's word lines as columns, with its heads. Multiword tokens and empty nodes are no words."""
    for line, _, rows in blocks(read_lines(path), path):
        words = [row for row in rows if not re.fullmatch(r"\d+[-.]\d+", row[ID])]
        place = {str(number): number - 1 for number in range(1, len(words) + 1)}
        heads = [own if word[HEAD] == "0" else place.get(word[HEAD], -1) for own, word in enumerate(words)]
        if [word[ID] for word in words] != list(place) or not words or not _is_tree(heads):
            raise RearingError(f"{path}, line {line}: the ids and heads of this sentence do not form one tree.")
        yield words, heads


def read_conllu(path: Path) -> list[Tree]:
    """Read a file's trees. Punctuation goes by Penn tags where it has them, and otherwise by the universal tag."""
    sentences = list(_sentences(path))
    penn = any(word[XPOS] == "." for words, _ in sentences for word in words)
    column, tags = (XPOS, PUNCTUATION_TAGS) if penn else (UPOS, frozenset({"PUNCT"}))
    return [Tree([w[FORM] for w in words], heads, [w[column] in tags for w in words]) for words, heads in sentences]


def _silver(corpus: Path, parse: list[Path], sentences: int) -> dict[str, list[Tree]]:
    train = open_split(corpus)
    sizes = numbers(train, "words")
    random = np.random.default_rng(0)
    chosen = np.zeros(len(sizes), bool)
    chosen[random.permutation(np.flatnonzero((sizes >= SILVER_WORDS[0]) & (sizes <= SILVER_WORDS[1])))[:sentences]] = (
        True
    )
    distinct = list({sentence.text: sentence for sentence in read_parsed(parse, train, chosen)}.values())
    shuffled = (distinct[index] for index in random.permutation(len(distinct)))
    trees = [Tree(s.words, s.heads, [tag in PUNCTUATION_TAGS for tag in s.tags]) for s in shuffled if _is_tree(s.heads)]
    held = round(SILVER_HELDOUT_SHARE * len(trees))
    return {"train": trees[2 * held :], "dev": trees[:held], "test": trees[held : 2 * held]}


def build_treebank(treebank: Treebank, corpus: Path | None, parse: list[Path], out: Path) -> None:
    if corpus:
        splits = _silver(corpus, parse, treebank.sentences or 1000)
    else:
        files = [*treebank.paths, *map(fetch_named, treebank.sources)]
        splits = {split: read_conllu(file)[: treebank.sentences] for split, file in zip(SPLITS, files, strict=True)}
    for split, trees in splits.items():
        if not trees:
            raise RearingError(f"The {split} split of the treebank has no sentences.")
    write_json(out, splits)


def load_trees(path: Path) -> dict[str, list[Tree]]:
    return {split: [Tree(*tree) for tree in trees] for split, trees in read_json(path).items()}
