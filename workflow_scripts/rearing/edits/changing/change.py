"""The actions that give a sentence another text."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import ClassVar, NamedTuple

import numpy as np

from rearing.corpus.parsed import Parsed
from rearing.edits.changing.pieces import Piece, text_of
from rearing.edits.changing.plan import Action, ParsedCorpus, Plan
from rearing.edits.finding.match import Match
from rearing.progress import Progress


class Changed(NamedTuple):
    text: str | None  # With none, the sentence is removed.
    pieces: list[Piece] | None = None  # where each word came from, if that is known
    passed_over: Sequence[str] = ()  # a reason for each such match

    @classmethod
    def of(cls, pieces: list[Piece], passed_over: Sequence[str] = ()) -> "Changed":
        return cls(text_of(pieces), pieces, passed_over)


class Change(Action):
    DONE: ClassVar[str]  # what the audit calls a sentence that it changed

    @abstractmethod
    def change(self, sentence: Parsed, matches: list[Match], seed: str) -> Changed:
        """Give a sentence its new text. `seed` decides any random choice."""

    def apply(self, plan: Plan, corpus: ParsedCorpus, targets: list[int], random: np.random.Generator) -> None:
        detector, removed, changed = self.detector or "", [], []
        progress = Progress(f"sentences {self.DONE}", len(targets))
        for index, sentence in plan.current(corpus, targets):
            matches = corpus.detectors[detector](sentence) if detector else []
            text, _, reasons = self.change(sentence, matches, f"{plan.seed} {index}")
            plan.matches[detector] = plan.matches.get(detector, 0) + len(matches)
            plan.passed_over += [(detector, index, reason) for reason in reasons]
            if text is None:
                removed.append(index)
            elif text != sentence.text or self.purges:
                plan.change(self.DONE, index, text)
                changed.append(index)
            progress.update()
        if removed:
            plan.remove("removed", removed)
        if self.purges:
            plan.parse_again(corpus, changed)  # to see that they no longer match
        else:
            plan.unchecked.update(changed)
