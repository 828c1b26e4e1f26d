"""`rewrite`: put the slots of each match in another order."""

import numpy as np
from pydantic import Field, field_validator

from rearing.edits.plan import Action, ParsedCorpus, Plan
from rearing.edits.reorder import rewrite
from rearing.settings import Name


class Rewrite(Action):
    rewrite: Name
    order: list[str] = Field(min_length=1)

    @field_validator("order")
    @classmethod
    def _each_once(cls, order: list[str]) -> list[str]:
        if len(set(order)) < len(order):
            raise ValueError("it names a slot twice.")
        return order

    @property
    def detector(self) -> str:
        return self.rewrite

    @property
    def slots(self) -> dict[str, list[str]]:
        return super().slots | {"order": self.order}

    def apply(self, plan: Plan, corpus: ParsedCorpus, targets: list[int], random: np.random.Generator) -> None:
        detect, stored = corpus.detectors[self.rewrite], corpus.read(corpus.mask(targets))
        current = [plan.rewritten.get(index, sentence) for index, sentence in zip(targets, stored, strict=True)]
        texts = [rewrite(sentence, detect(sentence), self.order) for sentence in current]
        plan.rewritten.update(zip(targets, corpus.parse(texts), strict=True))
