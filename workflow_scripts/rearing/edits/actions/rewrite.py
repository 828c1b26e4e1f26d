"""`rewrite`: replace each match by a template, or put its slots in another order."""

from typing import ClassVar, Literal, Self

from pydantic import model_validator

from rearing.corpus.parsed import Parsed
from rearing.edits.changing.change import Change, Changed
from rearing.edits.changing.reorder import rewrite
from rearing.edits.changing.rewriting import rewrite_matches
from rearing.edits.changing.template import read_template, slots_in
from rearing.edits.finding.match import Match
from rearing.settings import Name


class Rewrite(Change):
    DONE: ClassVar = "rewritten"

    rewrite: Name
    to: str | None = None
    phrases: list[str] = []
    passed_over: Literal["keep", "remove"] = "keep"  # a sentence with a match that cannot be rewritten cleanly
    order: list[str] = []

    @model_validator(mode="after")
    def _template_or_order(self) -> Self:
        if (self.to is None) == (not self.order):
            raise ValueError("give exactly one of to, order")
        if len(set(self.order)) < len(self.order):
            raise ValueError("order: it names a slot twice.")
        if self.order and (self.phrases or self.passed_over != "keep"):
            raise ValueError("`phrases` and `passed_over` go with `to`")
        read_template(self.to or "")
        return self

    @property
    def detector(self) -> str:
        return self.rewrite

    @property
    def purges(self) -> bool:
        return bool(self.order)

    @property
    def slots(self) -> dict[str, list[str]]:
        return super().slots | {"order": self.order, "to": slots_in(self.to or ""), "phrases": self.phrases}

    def change(self, sentence: Parsed, matches: list[Match], seed: str) -> Changed:
        if self.to is None:
            return Changed(rewrite(sentence, matches, self.order))
        pieces, reasons = rewrite_matches(sentence, matches, read_template(self.to), self.phrases)
        if reasons and self.passed_over == "remove":
            return Changed(None, None, reasons)
        return Changed.of(pieces, reasons) if pieces else Changed(sentence.text, None, reasons)
