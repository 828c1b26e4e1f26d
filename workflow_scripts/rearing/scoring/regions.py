"""Give tokens to words and regions by their character offsets, and build the score table."""

import re
from collections.abc import Callable
from functools import cache, cached_property
from typing import Any

import numpy as np
import pandas as pd

from rearing.errors import RearingError
from rearing.models.interface import LanguageModel, TokenScores, Unscorable, joined
from rearing.progress import Progress, log
from rearing.suites.suite import Suite

UNIT = re.compile(r"\w+|[^\w\s]")
# Bounds the memory of one prefix tree. Neighbours in a suite share the most, so little is lost.
SENTENCES_AT_ONCE, CHARACTERS_AT_ONCE = 40_000, 4_000_000
Refusal = Callable[[int, str], RearingError]  # of a text's index, and a cause
LEADING = ["model", "suite", "item", "condition", "region_number", "region", "n_tokens", "surprisal", "bos"]
SUMMED = ("n_tokens", "n_unknown", "n_words", "n_units", "n_characters", "surprisal", "unigram_surprisal")


class Layout:
    """Where each word of a suite lies, with all of its sentences set end to end."""

    def __init__(self, suite: Suite) -> None:
        self.suite = suite
        self.texts = [sentence.text for sentence in suite.sentences]
        self.regions = [region for sentence in suite.sentences for region in sentence.regions]
        sizes = np.array([len(sentence.regions) for sentence in suite.sentences])
        self.sentence_of_region = np.repeat(np.arange(len(sizes)), sizes)
        self.region_number = np.arange(len(self.regions)) - (np.cumsum(sizes) - sizes)[self.sentence_of_region] + 1
        moved = np.fromiter((region.number for region in self.regions), np.int64)
        self.is_edited, self.region_number = bool(moved.any()), np.where(moved, moved, self.region_number)
        split = cache(str.split)
        by_region = [split(region.text) for region in self.regions]
        self.words = [word for words in by_region for word in words]
        self.n_words = np.fromiter(map(len, by_region), np.int64)
        self.first_word = np.cumsum(self.n_words) - self.n_words
        self.region_of_word = np.repeat(np.arange(len(self.regions)), self.n_words)
        self.sentence_of_word = self.sentence_of_region[self.region_of_word]
        self.word_opens_sentence = np.diff(self.sentence_of_word, prepend=-1) > 0
        spaced = np.ones(len(self.words), bool)
        spaced[self.first_word[np.fromiter((r.attached for r in self.regions), bool) & (self.n_words > 0)]] = False
        spaced[self.word_opens_sentence] = False
        before = spaced.astype(np.int64)  # spaces before each word
        for index in (index for index, region in enumerate(self.regions) if "\n\n" in region.text):
            gaps = list(map(len, re.findall(r"\s+", self.regions[index].text)))
            before[self.first_word[index] + 1 : self.first_word[index] + 1 + len(gaps)] = gaps
        self.word_end = np.cumsum(np.fromiter(map(len, self.words), np.int64) + before)
        self.text_length = np.fromiter(map(len, self.texts), np.int64)
        self.text_start = np.cumsum(self.text_length) - self.text_length

    def word_of(self, tokens: TokenScores) -> np.ndarray:
        """A token belongs to the first word that ends after its start, so a space goes with the word after it."""
        start = self.text_start[tokens.sentence] + np.minimum(tokens.start, self.text_length[tokens.sentence] - 1)
        return np.searchsorted(self.word_end, start, side="right")

    def rejoined(self, table: pd.DataFrame) -> pd.DataFrame:
        """The rows that the suite had before an edit moved or parted its regions, in that order."""
        opening = self.region_of_word[self.word_opens_sentence]
        parts = table.assign(opens_sentence=np.isin(np.arange(len(table)), opening))
        how = {column: "sum" if column in SUMMED else "first" for column in table} | {"opens_sentence": "any"}
        return parts.groupby([self.sentence_of_region, self.region_number]).agg(how).reset_index(drop=True)

    def refuse(self, sentence: int, cause: str) -> RearingError:
        item, condition, *_ = self.suite.sentences[sentence]
        return RearingError(f"Cannot score item {item}, condition {condition} of {self.suite.name}: {cause}.")

    @cached_property
    def frame(self) -> pd.DataFrame:
        """A row for each region, with all that analyses need of the text and none of the text."""
        labels = pd.DataFrame([{"item": s.item, "condition": s.condition, **s.factors} for s in self.suite.sentences])
        units = cache(lambda text: len(UNIT.findall(text)))
        names, texts, roles, *_ = zip(*self.regions, strict=True)
        return (
            labels.iloc[self.sentence_of_region]
            .reset_index(drop=True)
            .assign(suite=self.suite.name, region_number=self.region_number, region=names, role=roles)
            .assign(n_words=self.n_words, n_units=list(map(units, texts)), n_characters=list(map(len, texts)))
        )


def score_tokens(
    model: LanguageModel, texts: list[str], refuse: Refusal, *, bos: bool, whitespace_correction: bool
) -> TokenScores:
    parts, sizes = [], np.cumsum([0, *map(len, texts)])
    progress, start = Progress("sentences in all", len(texts)), 0
    while start < len(texts):
        fitting = int(np.searchsorted(sizes, sizes[start] + CHARACTERS_AT_ONCE, side="right")) - 1
        end = min(max(fitting, start + 1), start + SENTENCES_AT_ONCE)
        if end - start < len(texts):  # The model's own lines of progress are of this part alone.
            log.info("sentences %s to %s of %s", *(f"{n:,}" for n in (start + 1, end, len(texts))))
        try:
            part = model.score(texts[start:end], bos=bos, whitespace_correction=whitespace_correction)
        except Unscorable as error:
            raise refuse(start + error.index, str(error)) from error
        parts.append(part._replace(sentence=part.sentence + start))
        progress.update(end - start if end < len(texts) else 0)
        start = end
    tokens = joined(parts)
    if not (finite := np.isfinite(tokens.bits)).all():
        raise refuse(tokens.sentence[finite.argmin()], f"the model gave a surprisal of {tokens.bits[~finite][0]}")
    return tokens


def token_columns(model: Any, tokens: TokenScores) -> dict[str, Any]:
    """For a table with a row for each token."""
    assert tokens.id is not None
    number = pd.Series(tokens.sentence).groupby(tokens.sentence).cumcount().to_numpy() + 1
    return {"token_number": number, "token": list(map(cache(model.tokenizer.id_to_token), tokens.id.tolist()))}


def entropy_column(tokens: TokenScores, row: np.ndarray, rows: int) -> dict[str, Any]:
    """Where a row has several tokens, that before its first."""
    if tokens.entropy is None:
        return {}
    entropy = np.full(rows, np.nan)
    entropy[row[::-1]] = tokens.entropy[::-1]
    return {"entropy": entropy}


def in_order(table: pd.DataFrame) -> pd.DataFrame:
    return table[[*LEADING, *(column for column in table if column not in LEADING)]]


def score_table(
    name: str,
    model: LanguageModel,
    layout: Layout,
    *,
    bos: bool,
    unigram: LanguageModel | None = None,
    whitespace_correction: bool = False,
    by_word: bool = False,
    by_token: bool = False,
) -> pd.DataFrame:
    tokens = score_tokens(model, layout.texts, layout.refuse, bos=bos, whitespace_correction=whitespace_correction)
    word = layout.word_of(tokens)
    row, rows = (word, len(layout.words)) if by_word else (layout.region_of_word[word], len(layout.regions))
    table = layout.frame
    if by_word or by_token:
        table = table.drop(columns=["n_words", "n_units", "n_characters"]).iloc[layout.region_of_word]
        numbers = pd.Series(layout.sentence_of_word).groupby(layout.sentence_of_word).cumcount().to_numpy() + 1
        table = table.reset_index(drop=True).assign(word_number=numbers, word=layout.words)
        if by_token:
            table = table.iloc[word].reset_index(drop=True).assign(**token_columns(model, tokens))
            row, rows = np.arange(len(word)), len(word)
    else:
        opening = np.where(word == layout.first_word[row], tokens.bits, 0)
        table = table.assign(first_word_surprisal=np.bincount(row, opening, rows))
    table = table.assign(
        model=name,
        bos=bos,
        n_tokens=np.bincount(row, minlength=rows),
        surprisal=np.bincount(row, tokens.bits, rows),
        n_unknown=np.bincount(row[tokens.unknown], minlength=rows),
        **entropy_column(tokens, row, rows),
        **({"pll": model.card["pll"]} if "pll" in model.card else {}),
    )
    if unigram is not None:
        bits = score_tokens(unigram, layout.texts, layout.refuse, bos=bos, whitespace_correction=False).bits
        table = table.assign(unigram_surprisal=np.bincount(row, bits, rows))
    return in_order(layout.rejoined(table) if layout.is_edited and not (by_word or by_token) else table)
