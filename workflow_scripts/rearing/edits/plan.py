"""Decide what an edit does to each sentence, so that the corpus keeps its number of tokens."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field

import numpy as np

from rearing.config.corpora import Edit
from rearing.corpus.parsed import Parsed
from rearing.edits.match import Detect
from rearing.edits.rewrite import rewrite
from rearing.edits.subsets import Hits, draw_tokens, spared
from rearing.errors import RearingError
from rearing.progress import Progress

TOKEN_TOLERANCE = 0.001


@dataclass(frozen=True)
class Material:
    """What an edit works with."""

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


def find_hits(material: Material) -> dict[str, Hits]:
    hits: dict[str, dict[int, dict[str, str]]] = {name: {} for name in material.detectors}
    progress = Progress("sentences searched", len(material.lengths))
    for index, sentence in enumerate(material.read(None)):
        for name, detect in material.detectors.items():
            if matches := detect(sentence):
                slots = matches[0].slots.items()
                hits[name][index] = {slot: " ".join(sentence.words[slice(*span)]).lower() for slot, span in slots}
        progress.advance()
    return dict(hits)


def plan_edit(name: str, edit: Edit, material: Material) -> Plan:
    plan = Plan(find_hits(material))
    # No sentence that any of the edit's detectors matches is drawn at random, for removal or for the refill.
    neutral = ~material.mask(set().union(*plan.hits.values()))
    for number, action in enumerate(edit.actions):
        # The seed leaves out the edit's name, so arms that share an action make the same choices.
        random = np.random.default_rng([edit.seed, number])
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
        targets = sorted(hits.keys() - kept - plan.gone)
        if action.remove_random:
            wanted = material.tokens(targets)
            drawn = draw_tokens(np.flatnonzero(neutral & ~material.mask(plan.gone)), material.lengths, wanted, random)
            if wanted - material.tokens(drawn) > TOKEN_TOLERANCE * material.lengths.sum():
                raise RearingError(f"The edit {name} needs {wanted:,} unrelated tokens, and the corpus has fewer.")
            plan.remove("removed at random", drawn.tolist())
            continue
        plan.spared[action.detector] = plan.spared.get(action.detector, kept) & kept
        if action.remove:
            plan.remove("removed", targets)
        else:
            detect = material.detectors[action.detector]
            stored = zip(targets, material.read(material.mask(targets)), strict=True)
            current = [plan.rewritten.get(index, sentence) for index, sentence in stored]
            texts = [rewrite(sentence, detect(sentence), action.order) for sentence in current]
            plan.rewritten.update(zip(targets, material.parse(texts), strict=True))
    plan.remove("removed after rewriting", (i for i, s in plan.rewritten.items() if forbidden(plan, material, i, s)))
    gone = plan.gone
    plan.rewritten = {index: sentence for index, sentence in plan.rewritten.items() if index not in gone}
    plan.rewritten_tokens = sum(material.count_tokens([sentence.text for sentence in plan.rewritten.values()]))
    _even_out(name, plan, material, neutral, np.random.default_rng([edit.seed, len(edit.actions)]))
    return plan


def forbidden(plan: Plan, material: Material, index: int, sentence: Parsed) -> str | None:
    """The detector, if any, that matches this sentence of the result and should not."""
    return next(
        (name for name, kept in plan.spared.items() if index not in kept and material.detectors[name](sentence)), None
    )


def _even_out(name: str, plan: Plan, material: Material, neutral: np.ndarray, random: np.random.Generator) -> None:
    def shortfall() -> int:
        refilled = sum(map(material.tokens, plan.refill))
        return material.tokens([*plan.gone, *plan.rewritten]) - plan.rewritten_tokens - refilled

    def pool() -> np.ndarray:
        return np.flatnonzero(neutral & ~material.mask(plan.gone))

    if shortfall() < 0:  # Rewriting made sentences longer. Take out a little too much, which the refill can mend.
        excess = -shortfall() + int(material.lengths[pool()].max(initial=0))
        plan.remove("removed to make room", draw_tokens(pool(), material.lengths, excess, random).tolist())
    while shortfall() > 0 and len(drawn := draw_tokens(pool(), material.lengths, shortfall(), random)):
        plan.refill.append(np.sort(drawn))
    if abs(shortfall()) > TOKEN_TOLERANCE * material.lengths.sum():
        raise RearingError(f"The edit {name} leaves too few unmatched sentences to refill {shortfall():,} tokens.")
