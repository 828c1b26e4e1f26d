"""Score texts that are no suite, exactly as they are given."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from rearing.errors import RearingError
from rearing.models.interface import TokenScores
from rearing.scoring.regions import Refusal, entropy_column, token_columns

WORD = re.compile(r"\S+")
POSITION = re.compile(r"(\d+)(?:\.0)?(?: ?[-–] ?(\d+))?")


def as_texts(given: Any, what: str, refuse: Refusal, *, may_be_empty: bool = False) -> list[str]:
    try:
        texts = [given] if isinstance(given, str) else list(given)
    except TypeError:
        raise RearingError(f"The {what}s must be a list of strings, and are {type(given).__name__}.") from None
    for index, text in enumerate(texts):
        if not isinstance(text, str):
            raise refuse(index, f"its {what} is {text!r}, which is no string")
        if not may_be_empty and not text.strip():
            raise refuse(index, "it is empty")
    return list(map(str, texts))


def with_prefixes(prefixes: Sequence[str], texts: Sequence[str], separator: str) -> tuple[list[str], np.ndarray]:
    """The whole texts, and where each one's prefix ends. No separator goes beside a space that is already there."""
    pairs = zip(prefixes, texts, strict=True)
    whole = [one + separator * bool(one[-1:].strip() and text[0].strip()) + text for one, text in pairs]
    return whole, np.array([len(prefix.rstrip()) for prefix in prefixes], int)


def after_prefixes(tokens: TokenScores, whole: list[str], ends: np.ndarray, refuse: Refusal) -> TokenScores:
    own = tokens.start >= ends[tokens.sentence]
    first = np.fromiter(map(len, whole), int)
    np.minimum.at(first, tokens.sentence[own], tokens.start[own])
    for index, (text, end) in enumerate(zip(whole, ends, strict=True)):
        if text[end : first[index]].strip():
            raise refuse(
                index, "one token holds both the end of its prefix and its own start, so they cannot be parted"
            )
    return TokenScores(*(None if field is None else field[own] for field in tokens))  # type: ignore[arg-type]


def text_table(model: Any, texts: list[str], starts: np.ndarray, tokens: TokenScores, by: str) -> pd.DataFrame:
    """`starts` says where each text begins in what was scored."""
    table, row = pd.DataFrame({"sentence_number": np.arange(len(texts)) + 1}), tokens.sentence
    if by == "sentence":
        table["sentence"] = texts
    else:
        words = [
            (n, k, word[0], word.end()) for n, text in enumerate(texts) for k, word in enumerate(WORD.finditer(text))
        ]
        sentence, number, spelt, end = map(list, zip(*words, strict=True))
        table = pd.DataFrame({"sentence_number": np.add(sentence, 1), "word_number": np.add(number, 1), "word": spelt})
        # A token belongs to the first word that ends after its start, and a space at the very end to the last word.
        shifts, counts = np.cumsum([0, *map(len, texts)]), np.bincount(sentence)
        places = shifts[row] + (tokens.start - starts[row]).clip(min=0)
        row = np.minimum(np.searchsorted(shifts[sentence] + end, places, side="right"), np.cumsum(counts)[row] - 1)
    if by == "token":
        table, row = table.iloc[row].reset_index(drop=True).assign(**token_columns(model, tokens)), np.arange(len(row))
    return table.assign(
        n_tokens=np.bincount(row, minlength=len(table)),
        surprisal=np.bincount(row, tokens.bits, len(table)),
        **entropy_column(tokens, row, len(table)),
        **({"pll": model.card["pll"]} if "pll" in model.card else {}),
    )


def _span(text: str, critical: str) -> tuple[int, int] | str:
    """Of a word's number from 1, of a stretch such as 3-4, or of the words themselves. Or else what is wrong."""
    if found := POSITION.fullmatch(critical):
        words, first, last = list(WORD.finditer(text)), int(found[1]), int(found[2] or found[1])
        if not 1 <= first <= last <= len(words):
            return f"its critical word is {critical!r}, but the words run from 1 to {len(words)}"
        return words[first - 1].start(), words[last - 1].end()
    matches = list(re.finditer(rf"(?<![\w'’-]){re.escape(critical)}(?![\w-]|['’]\w)", text)) if critical else []
    if len(matches) != 1:
        return f"its critical word {critical!r} occurs {len(matches)} times in it. Give the word's number, from 1"
    return matches[0].span()


def critical_columns(
    texts: list[str], criticals: list[str], starts: np.ndarray, tokens: TokenScores, refuse: Refusal
) -> dict[str, Any]:
    spans, words = [], []
    for index, (text, critical) in enumerate(zip(texts, criticals, strict=True)):
        if isinstance(span := _span(text, critical.strip()), str):
            raise refuse(index, span)
        spans.append((len(text[: span[0]].rstrip()), span[1]))  # with the space before it
        words.append(text[slice(*span)])
    first, end = np.array(spans).T
    place = (tokens.start - starts[tokens.sentence]).clip(min=0)
    inside = (place >= first[tokens.sentence]) & (place < end[tokens.sentence])
    for index in np.flatnonzero(np.bincount(tokens.sentence[inside], minlength=len(texts)) == 0).tolist():
        raise refuse(index, f"no token starts in its critical word {words[index]!r}")
    return {
        "critical_word": words,
        "critical_surprisal": np.bincount(tokens.sentence, tokens.bits * inside, len(texts)),
    }
