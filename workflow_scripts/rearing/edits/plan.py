"""Decide what an edit does to each sentence, so that the corpus keeps its number of tokens."""

from abc import abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import ClassVar

import numpy as np

from rearing.corpus.parsed import Parsed
from rearing.edits.match import Detect
from rearing.edits.subsets import Hits, Keep, draw_tokens, spared
from rearing.errors import RearingError
from rearing.progress import Progress
from rearing.settings import Name, Settings

TOKEN_TOLERANCE = 0.001


@dataclass(frozen=True)
class ParsedCorpus:
    """The corpus before the edit, and the means to search, count and parse."""

    read: Callable[[np.ndarray | None], Iterator[Parsed]]  # the stored parse: all of it, or the rows of a mask
    lengths: np.ndarray  # tokens in each sentence
    count_tokens: Callable[[list[str]], list[int]]
    parse: Callable[[list[str]], Iterable[Parsed]]
    detectors: Mapping[str, Detect]

    def mask(self, sentences: Iterable[int]) -> np.ndarray:
        chosen = np.zeros(len(self.lengths), bool)
        chosen[list(sentences)] = True
        return chosen

    def tokens(self, sentences: Iterable[int]) -> int:
        return int(self.lengths[list(sentences)].sum())


@dataclass
class Plan:
    name: str
    hits: dict[str, Hits]
    removed: dict[str, set[int]] = field(default_factory=dict)  # by reason
    spared: dict[str, set[int]] = field(default_factory=dict)  # by each detector whose other matches must be gone
    rewritten: dict[int, Parsed] = field(default_factory=dict)
    rewritten_tokens: int = 0
    refill: list[np.ndarray] = field(default_factory=list)  # rounds, each of distinct sentences

    @property
    def gone(self) -> set[int]:
        return set().union(*self.removed.values())

    def remove(self, reason: str, sentences: Iterable[int]) -> None:
        self.removed.setdefault(reason, set()).update(set(sentences) - self.gone)

    def unrelated(self, corpus: ParsedCorpus) -> np.ndarray:
        """What may be drawn at random, for removal or for the refill: no sentence that any of the detectors matches."""
        return np.flatnonzero(~corpus.mask(self.gone.union(*self.hits.values())))


class Action(Settings):
    """One step of an edit. It acts on the sentences that its detector matches, less those that it spares."""

    LEAVES_MATCHES: ClassVar[bool] = False  # Otherwise the result is checked for matches that should be gone.

    keep: Keep | None = None
    sparing: list[Name] = []

    @property
    @abstractmethod
    def detector(self) -> str: ...

    @abstractmethod
    def apply(self, plan: Plan, corpus: ParsedCorpus, targets: list[int], random: np.random.Generator) -> None: ...

    @property
    def detectors(self) -> list[str]:
        partner = [self.keep.balanced_with] if self.keep and self.keep.balanced_with else []
        return [self.detector, *self.sparing, *partner]

    @property
    def slots(self) -> dict[str, list[str]]:
        """The slots of the detector that each setting names."""
        return {"keep": self.keep.variability.slots} if self.keep and self.keep.variability else {}


def find_hits(corpus: ParsedCorpus) -> dict[str, Hits]:
    hits: dict[str, dict[int, dict[str, str]]] = {name: {} for name in corpus.detectors}
    progress = Progress("sentences searched", len(corpus.lengths))
    for index, sentence in enumerate(corpus.read(None)):
        for name, detect in corpus.detectors.items():
            if matches := detect(sentence):
                slots = matches[0].slots.items()
                hits[name][index] = {slot: " ".join(sentence.words[slice(*span)]).lower() for slot, span in slots}
        progress.update()
    return dict(hits)


def plan_edit(name: str, actions: Sequence[Action], seed: int, corpus: ParsedCorpus) -> Plan:
    plan = Plan(name, find_hits(corpus))
    for number, action in enumerate(actions):
        # The seed leaves out the edit's name, so arms that share an action make the same choices.
        random = np.random.default_rng([seed, number])
        hits = plan.hits[action.detector]
        if not hits:
            raise RearingError(
                f"The edit {name} would change nothing: {action.detector} matches no sentence of the corpus."
            )
        partner = plan.hits.get(action.keep.balanced_with or "", {}) if action.keep else {}
        kept = spared(action.keep, hits, partner, random) if action.keep else set()
        kept |= hits.keys() & set().union(*(plan.hits[other] for other in action.sparing))
        if len(kept) == len(hits):
            raise RearingError(f"The edit {name} would change nothing: it spares each match of {action.detector}.")
        if not action.LEAVES_MATCHES:
            plan.spared[action.detector] = plan.spared.get(action.detector, kept) & kept
        action.apply(plan, corpus, sorted(hits.keys() - kept - plan.gone), random)
    plan.remove("removed after rewriting", (i for i, s in plan.rewritten.items() if forbidden(plan, corpus, i, s)))
    gone = plan.gone
    plan.rewritten = {index: sentence for index, sentence in plan.rewritten.items() if index not in gone}
    plan.rewritten_tokens = sum(corpus.count_tokens([sentence.text for sentence in plan.rewritten.values()]))
    _even_out(plan, corpus, np.random.default_rng([seed, len(actions)]))
    return plan


def forbidden(plan: Plan, corpus: ParsedCorpus, index: int, sentence: Parsed) -> str | None:
    """The detector, if any, that matches this sentence of the result and should not."""
    return next(
        (name for name, kept in plan.spared.items() if index not in kept and corpus.detectors[name](sentence)), None
    )


def _even_out(plan: Plan, corpus: ParsedCorpus, random: np.random.Generator) -> None:
    def shortfall() -> int:
        refilled = sum(map(corpus.tokens, plan.refill))
        return corpus.tokens([*plan.gone, *plan.rewritten]) - plan.rewritten_tokens - refilled

    if shortfall() < 0:  # Rewriting made sentences longer. Take out a little too much, which the refill can mend.
        excess = -shortfall() + int(corpus.lengths[plan.unrelated(corpus)].max(initial=0))
        plan.remove(
            "removed to make room", draw_tokens(plan.unrelated(corpus), corpus.lengths, excess, random).tolist()
        )
    while shortfall() > 0 and len(drawn := draw_tokens(plan.unrelated(corpus), corpus.lengths, shortfall(), random)):
        plan.refill.append(np.sort(drawn))
    if abs(shortfall()) > TOKEN_TOLERANCE * corpus.lengths.sum():
        raise RearingError(f"The edit {plan.name} leaves too few unmatched sentences to refill {shortfall():,} tokens.")
