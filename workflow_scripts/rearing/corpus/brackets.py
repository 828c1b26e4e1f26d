"""Read a treebank in Penn brackets, and search its trees with TGrep2 patterns."""

import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from rearing.corpus.formats.babylm import TREEBANK_MARKS
from rearing.corpus.formats.childes import utterance
from rearing.errors import RearingError
from rearing.io.text import read_text
from rearing.progress import log

TREE_START = re.compile(r"^(?=\()", re.MULTILINE)
EMPTY_TAG = re.compile("-?NONE")
TRACE = re.compile(r"\*\S*")
MOST_BROKEN = 0.05  # Trees that were corrected in a text editor lose a bracket now and then.


class Bracketed(NamedTuple):
    line: int
    text: str
    tree: Any  # NLTK's ParentedTree


def spoken(tree: Any) -> str:
    """Write a tree's words as a corpus has them, without its traces."""
    words = (word for word, tag in tree.pos() if not (EMPTY_TAG.match(tag) or TRACE.fullmatch(word)))
    text = " ".join(words).replace("_", " ")
    for mark, plain in TREEBANK_MARKS.items():
        text = text.replace(mark, plain)
    return utterance(text)


def read_trees(path: Path) -> list[Bracketed]:
    """Read each tree, which opens at the start of a line. A few broken ones are left out, with a warning."""
    from nltk.tree import ParentedTree

    before, *chunks = TREE_START.split(read_text(path))
    line, trees, broken = before.count("\n") + 1, [], []
    for chunk in chunks:
        try:
            tree = ParentedTree.fromstring(chunk)
            trees += [Bracketed(line, text, tree)] if (text := spoken(tree)) else []
        except ValueError:
            broken.append(line)
        line += chunk.count("\n")
    if not trees and not broken:
        raise RearingError(f"{path} has no tree in Penn brackets, such as (S (NP (PRP we)) (VP (VBD won))).")
    if broken:
        cause = f"{len(broken):,} of {len(chunks):,} trees have broken brackets, the first at line {broken[0]}"
        if len(broken) > MOST_BROKEN * len(chunks):
            raise RearingError(f"{path}: {cause}. Each tree must open a line, and its other lines must be indented.")
        log.warning("%s: %s. They are left out.", path.name, cause)
    return trees


def tree_search(where: str, pattern: str) -> Callable[[Any], bool]:
    """Build a test of whether some node of a tree fits the pattern."""
    from nltk.tgrep import TgrepException, tgrep_compile
    from pyparsing import ParseBaseException

    try:
        fits = tgrep_compile(pattern)
    except (TgrepException, ParseBaseException, re.error) as error:
        raise RearingError(f"{where} is not a valid TGrep2 pattern: {error}") from error

    def nodes(tree: Any) -> Iterator[Any]:
        yield from tree.subtrees()
        yield from tree.leaves()

    def search(tree: Any) -> bool:
        try:
            return any(map(fits, nodes(tree)))
        except TgrepException as error:  # An unknown macro shows only now.
            raise RearingError(f"{where} is not a valid TGrep2 pattern: {error}") from error

    return search
