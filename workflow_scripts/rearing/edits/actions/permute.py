"""`permute`: reverse or shuffle the words of each sentence or match."""

from random import Random
from typing import ClassVar, Literal

from pydantic import Field

from rearing.corpus.parsed import Parsed
from rearing.edits.changing.change import Change, Changed
from rearing.edits.changing.permuting import permute_words
from rearing.edits.finding.match import Match
from rearing.settings import Name


class Permute(Change):
    DONE: ClassVar = "permuted"

    permute: Literal["reverse", "shuffle"]
    within: Name | None = None
    window: int | None = Field(None, ge=2)

    @property
    def detector(self) -> str | None:
        return self.within

    def change(self, sentence: Parsed, matches: list[Match], seed: str) -> Changed:
        shuffle = Random(seed).shuffle if self.permute == "shuffle" else list.reverse

        def order(words: int) -> list[int]:
            size, places = self.window or max(words, 1), []
            for start in range(0, words, size):
                shuffle(window := list(range(start, min(start + size, words))))
                places += window
            return places

        spans = [match.span for match in matches] if self.within else [(0, len(sentence.words))]
        return Changed.of(permute_words(sentence, spans, order))
