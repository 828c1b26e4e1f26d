"""Decide what an edit's actions do to each sentence."""

from abc import abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import ClassVar, NamedTuple

import numpy as np

from rearing.corpus.parsed import Parsed
from rearing.edits.changing.subsets import Hits, Keep, spared
from rearing.edits.finding.match import Detect, Match
from rearing.errors import RearingError
from rearing.progress import Progress
from rearing.settings import Name, Settings

NO_SLOTS: Mapping[str, str] = {}


@dataclass(frozen=True)
class ParsedCorpus:
    """Holds the corpus before the edit, and the means to search, count and parse."""

    read: Callable[[np.ndarray | None], Iterator[Parsed]]  # the stored parse: all of it, or the rows of a mask
    lengths: np.ndarray  # tokens in each sentence
    count_tokens: Callable[[list[str]], list[int]]
    parse: Callable[[list[str]], Iterable[Parsed]]
    detectors: Mapping[str, Detect]

    @classmethod
    def of(
        cls,
        sentences: Sequence[Parsed],
        parse: Callable[[list[str]], Iterable[Parsed]],
        detectors: Mapping[str, Detect],
    ) -> "ParsedCorpus":
        """Wrap a text that fits in memory, and count its length in words."""

        def count(texts: list[str]) -> list[int]:
            return [len(text.split()) for text in texts]

        def read(chosen: np.ndarray | None) -> Iterator[Parsed]:
            numbers = range(len(sentences)) if chosen is None else np.flatnonzero(chosen).tolist()
            return (Parsed(*sentences[number].fields) for number in numbers)  # A copy, so that nothing split is kept.

        return cls(read, np.array(count([sentence.text for sentence in sentences]), int), count, parse, detectors)

    def mask(self, sentences: Iterable[int]) -> np.ndarray:
        """Mark these sentences in the corpus. Added ones, whose numbers follow the corpus's own, are left out."""
        chosen, numbers = np.zeros(len(self.lengths), bool), np.fromiter(sentences, int)
        chosen[numbers[numbers < len(chosen)]] = True
        return chosen

    def tokens(self, sentences: Iterable[int]) -> int:
        return int(self.lengths[self.mask(sentences)].sum())


class Added(NamedTuple):
    place: float  # as a share of the corpus
    during: tuple[float, float] | None


@dataclass
class Plan:
    name: str
    seed: int
    hits: dict[str, Hits]  # in the unedited corpus
    removed: dict[str, set[int]] = field(default_factory=dict)  # by reason
    spared: dict[str, set[int]] = field(default_factory=dict)  # by detector
    purged: dict[str, set[int]] = field(default_factory=dict)  # the same, for those whose other matches must be gone
    texts: dict[int, str] = field(default_factory=dict)  # of the sentences that are changed or added
    changed: dict[str, set[int]] = field(default_factory=dict)  # by action
    parses: dict[int, Parsed] = field(default_factory=dict)  # of those texts, where one was needed
    # Those that may match anything: a template, a function or a file decided what they say.
    unchecked: set[int] = field(default_factory=set)
    matched_later: set[int] = field(default_factory=set)  # of those
    added: dict[int, Added] = field(default_factory=dict)
    matches: dict[str, int] = field(default_factory=dict)  # by detector, all that a template was tried on
    passed_over: list[tuple[str, int, str]] = field(default_factory=list)  # detector, sentence and reason
    refill: list[np.ndarray] = field(default_factory=list)  # rounds, each of distinct sentences

    @property
    def gone(self) -> set[int]:
        return set().union(*self.removed.values())

    def remove(self, reason: str, sentences: Iterable[int]) -> None:
        self.removed.setdefault(reason, set()).update(set(sentences) - self.gone)

    def change(self, action: str, index: int, text: str) -> None:
        self.texts[index] = text
        self.parses.pop(index, None)
        self.changed.setdefault(action, set()).add(index)

    def unrelated(self, corpus: ParsedCorpus) -> np.ndarray:
        """List the sentences that no detector matches, which may be drawn at random for removal or the refill."""
        return np.flatnonzero(~corpus.mask(self.gone.union(self.matched_later, *self.hits.values())))

    def parse_again(self, corpus: ParsedCorpus, sentences: Sequence[int]) -> None:
        if unparsed := [index for index in sentences if index in self.texts and index not in self.parses]:
            progress = Progress("changed sentences parsed again", len(unparsed))
            for index, parsed in zip(unparsed, corpus.parse([self.texts[index] for index in unparsed]), strict=True):
                self.parses[index] = parsed
                progress.update()

    def current(self, corpus: ParsedCorpus, sentences: Sequence[int]) -> Iterator[tuple[int, Parsed]]:
        """Yield these sentences, which are in order, as the actions so far have left them."""
        self.parse_again(corpus, sentences)
        stored = corpus.read(corpus.mask(index for index in sentences if index not in self.texts))
        for index in sentences:
            yield index, Parsed(*self.parses[index].fields) if index in self.texts else next(stored)

    def current_hits(self, corpus: ParsedCorpus, detector: str) -> Hits:
        if not self.unchecked:
            return self.hits[detector]
        hits = {index: slots for index, slots in self.hits[detector].items() if index not in self.unchecked}
        for index, sentence in self.current(corpus, sorted(self.unchecked - self.gone)):
            if matches := corpus.detectors[detector](sentence):
                hits[index] = _fillers(sentence, matches[0])
                self.matched_later.add(index)
        return dict(sorted(hits.items()))


class Action(Settings):
    """One step of an edit acts on the sentences that its detector matches, or on all, less those that it spares."""

    CARRIES_OVER: ClassVar[bool] = True  # to the held-out text, if the edit says `also`

    keep: Keep | None = None
    sparing: list[Name] = []

    @property
    @abstractmethod
    def detector(self) -> str | None: ...

    @abstractmethod
    def apply(self, plan: Plan, corpus: ParsedCorpus, targets: list[int], random: np.random.Generator) -> None: ...

    @property
    def purges(self) -> bool:
        """Tell whether the result is checked for matches that should be gone."""
        return False

    @property
    def is_idle(self) -> bool:
        """Tell whether the action changes nothing, as at the end of a dose."""
        return bool(self.keep and (self.keep.share == 1 or self.keep.all_but == 0))

    @property
    def files(self) -> list[Path]:
        return []

    def check(self) -> None:
        """Refuse a file that cannot be used, before anything is parsed."""

    @property
    def detectors(self) -> list[str]:
        return list(filter(None, [self.detector, *self.sparing, self.keep.balanced_with if self.keep else None]))

    @property
    def slots(self) -> dict[str, list[str]]:
        """List the slots of the detector that each setting names."""
        return {"keep": self.keep.variability.slots} if self.keep and self.keep.variability else {}


def _fillers(sentence: Parsed, match: Match) -> dict[str, str]:
    return {slot: " ".join(sentence.words[slice(*span)]).lower() for slot, span in match.slots.items()}


def find_hits(corpus: ParsedCorpus) -> dict[str, Hits]:
    hits: dict[str, dict[int, dict[str, str]]] = {name: {} for name in corpus.detectors}
    progress = Progress("sentences searched", len(corpus.lengths))
    for index, sentence in enumerate(corpus.read(None) if hits else ()):
        for name, detect in corpus.detectors.items():
            if matches := detect(sentence):
                hits[name][index] = _fillers(sentence, matches[0])
        progress.update()
    return dict(hits)


def plan_actions(
    name: str,
    actions: Sequence[Action],
    seed: int,
    corpus: ParsedCorpus,
    *,
    strict: bool,
    found: dict[str, Hits] | None = None,
) -> Plan:
    """Plan an edit. If `strict`, an action that finds nothing is refused. `found` saves a search of the corpus."""
    plan = Plan(name, seed, find_hits(corpus) if found is None else found)
    for number, action in ((number, action) for number, action in enumerate(actions) if not action.is_idle):
        # The seed leaves out the edit's name, so arms that share an action make the same choices, and doses nest.
        random, detector, keep = np.random.default_rng([seed, number]), action.detector, action.keep
        everything = range(len(corpus.lengths) + len(plan.added))
        hits = plan.current_hits(corpus, detector) if detector else dict.fromkeys(everything, NO_SLOTS)
        partner = plan.current_hits(corpus, keep.balanced_with) if keep and keep.balanced_with else {}
        kept = spared(keep, hits, partner, random) if keep and hits else set()
        kept |= hits.keys() & set().union(*(plan.current_hits(corpus, other) for other in action.sparing))
        if strict and len(kept) == len(hits):
            cause = f"it spares each match of {detector}" if hits else f"{detector} matches no sentence of the corpus"
            raise RearingError(f"The edit {name} would change nothing: {cause if detector else 'it spares all'}.")
        if action.purges or kept:
            plan.spared[detector or ""] = plan.spared.get(detector or "", kept) & kept
        if detector and action.purges:
            plan.purged[detector] = plan.purged.get(detector, kept) & kept
        action.apply(plan, corpus, sorted(hits.keys() - kept - plan.gone), random)
    plan.remove("removed after rewriting", [index for index in plan.texts if forbidden(plan, corpus, index)])
    if strict and not plan.gone and not plan.texts:
        reasons = sorted({reason for *_, reason in plan.passed_over})
        cause = f": each match is passed over ({'; '.join(reasons)})" if reasons else ""
        raise RearingError(f"The edit {name} would change nothing{cause}. `rearing preview {name}` shows its work.")
    return plan


def forbidden(plan: Plan, corpus: ParsedCorpus, index: int) -> str | None:
    """Name the detector, if any, that matches this sentence of the result and should not."""
    for name, kept in plan.purged.items() if index not in plan.unchecked else ():
        matches = corpus.detectors[name](plan.parses[index]) if index in plan.texts else index in plan.hits[name]
        if matches and index not in kept:
            return name
    return None
