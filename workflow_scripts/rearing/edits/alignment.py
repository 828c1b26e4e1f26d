"""The job that plans aligned corpora: what each edit does, and one reserve that serves any choice of them."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations, product
from pathlib import Path

import numpy as np
import pandas as pd

from rearing.corpus.store import batched, numbers, open_split
from rearing.edits.actions.remove_random import RemoveRandom
from rearing.edits.auditing.audit import commonest_types, sample_hits
from rearing.edits.auditing.survivors import survivors, warn_of_misses
from rearing.edits.changing.patching import make_patch
from rearing.edits.changing.plan import NO_SLOTS, ParsedCorpus, Plan, find_hits, plan_actions
from rearing.edits.changing.reserve import Reserve
from rearing.edits.changing.subsets import Hits
from rearing.edits.job import stored_corpus, stored_texts
from rearing.edits.patch import RESERVE, SetAside, patch_file, splice
from rearing.edits.settings import Detector, Edit
from rearing.errors import RearingError
from rearing.io.files import writing
from rearing.io.spreadsheet import write_csv
from rearing.io.stored import read_card, write_measurement
from rearing.models.tokenizer import SentenceEncoder
from rearing.progress import log

SPARE_MARGIN = 2  # Spare sentences may be shortened by the very edit that they make up for.
MOST_CHANGED_TWICE = 0.1
COUNTS = ["edit", "count", "detector", "sentences", "tokens"]


def _planned(name: str, edit: Edit, corpus: ParsedCorpus, hits: dict[str, Hits], touched: set[int]) -> Plan:
    """Plan an edit, and add to `touched` what it may not leave as it is. A random removal draws from the rest."""
    own, others = {detector: hits[detector] for detector in edit.detectors}, {"": dict.fromkeys(touched, NO_SLOTS)}
    plan = replace(plan_actions(name, edit.actions, edit.seed, corpus, strict=True, found=own | others), hits=own)
    # An edit of most of the text would leave only fragments free. It changes the stand-ins too.
    if corpus.tokens(plan.texts) <= corpus.lengths.sum() / 2:
        touched.update(plan.texts, *own.values())
    touched |= plan.gone
    return plan


def _shrinkage(plan: Plan, corpus: ParsedCorpus) -> int:
    """Count the most tokens by which an edit's changes leave the text behind, at any point."""
    rows = np.flatnonzero(corpus.mask(plan.texts.keys() - plan.gone))
    after = [count for some in batched(rows.tolist()) for count in corpus.count_tokens([plan.texts[i] for i in some])]
    return int(np.cumsum(corpus.lengths[rows] - np.array(after, int)).max(initial=0))


class _Alignment:
    """The plans and the reserve. An edit that was added later changes nothing that the earlier ones have."""

    def __init__(
        self, name: str, factors: list[list[str]], edits: dict[str, Edit], share: float, corpus: ParsedCorpus
    ) -> None:
        self.name, self.edits, self.corpus, lengths = name, edits, corpus, corpus.lengths
        self.hits, self.touched, first = find_hits(corpus), set[int](), [edit for some in factors for edit in some]
        in_turn = sorted(first, key=lambda edit: any(isinstance(one, RemoveRandom) for one in edits[edit].actions))
        plans = {edit: _planned(edit, edits[edit], corpus, self.hits, self.touched) for edit in in_turn}
        self.plans, self.free = {edit: plans[edit] for edit in first}, ~corpus.mask(self.touched)
        removable, reserve = (
            corpus.mask(index for plan in plans.values() for index in plan.gone),
            Reserve(self.free, lengths),
        )
        if (stand_ins := reserve.stand_ins(np.flatnonzero(removable))) is None:
            raise RearingError(
                f"The edits of {name} remove {lengths[removable].sum():,} tokens, and the {lengths[self.free].sum():,} "
                "that none of them matches cannot give each sentence a stand-in of its length. "
                "Use fewer or narrower edits."
            )
        shrinkage = sum(max(_shrinkage(plans[edit], corpus) for edit in factor) for factor in factors)
        self.stand_ins, self.spares = stand_ins, {"": reserve.spares(SPARE_MARGIN * shrinkage)}
        self.unspent = corpus.mask(reserve.spares(round(share * lengths.sum())).tolist())
        self.kept = ~reserve.taken

    def add(self, factor: list[str]) -> None:
        """Give a factor stand-ins from the unspent reserve, also for the earlier edits' stand-ins that it removes."""
        corpus, reserved = self.corpus, set(np.flatnonzero(~self.kept).tolist())
        for edit in factor:
            touched = self.touched | (
                reserved if any(isinstance(one, RemoveRandom) for one in self.edits[edit].actions) else set()
            )
            self.plans[edit] = _planned(edit, self.edits[edit], corpus, self.hits, touched)
            self.touched |= (touched - reserved) | self.plans[edit].gone.union(*self.plans[edit].hits.values())
        gone = corpus.mask(index for edit in factor for index in self.plans[edit].gone)
        removable = gone & ~self.unspent & ~corpus.mask(self.stand_ins)
        reserve = Reserve(self.unspent & ~corpus.mask(self.touched), corpus.lengths)
        if (stand_ins := reserve.stand_ins(np.flatnonzero(removable))) is None:
            needed, left = (corpus.lengths[some].sum() / corpus.lengths.sum() for some in (removable, self.unspent))
            raise RearingError(
                f"The design {self.name} cannot gain {' or '.join(factor)} and keep its runs: that removes "
                f"{needed:.1%} of the tokens, and its `reserve` has {left:.1%} left to stand in for them. Narrow the "
                "edit, or take it out of `added_after`, and then `snakemake plan` says how many runs are lost."
            )
        self.stand_ins |= stand_ins
        spares = reserve.spares(SPARE_MARGIN * max(_shrinkage(self.plans[edit], corpus) for edit in factor))
        self.spares |= dict.fromkeys(factor, spares)
        self.unspent &= ~reserve.taken

    def save(self, encode: SentenceEncoder, words: np.ndarray, folder: Path) -> None:
        aside = SetAside(self.kept, self.free, self.spares[""], words)
        aside.save(folder / RESERVE)
        budget = int(self.corpus.lengths[self.kept].sum())
        for edit, plan in self.plans.items():
            gone = plan.gone
            added = [(index, one.place * budget) for index, one in plan.added.items() if index not in gone]
            pairs = [(sentence, other) for sentence in sorted(gone) for other in self.stand_ins.get(sentence, ())]
            patch = make_patch(plan, self.corpus, encode, added, folder)
            patch = replace(
                patch, stand_ins=np.array(pairs, int).reshape(-1, 2), spares=self.spares.get(edit, patch.spares)
            )
            if plan.texts:  # Refuse now what cannot be evened out.
                splice(self.corpus.lengths, aside, [patch], edit)
            patch.save(patch_file(folder, edit))


def _overlaps(name: str, factors: list[list[str]], plans: dict[str, Plan], corpus: ParsedCorpus) -> Iterator[tuple]:
    changed = {edit: corpus.mask(plan.texts.keys() - plan.gone) for edit, plan in plans.items()}
    touched = {edit: changed[edit] | corpus.mask(plan.gone) for edit, plan in plans.items()}
    for one, other in (pair for both in combinations(factors, 2) for pair in product(*both)):
        twice, fewer = (changed[one] & changed[other]).sum(), min(changed[one].sum(), changed[other].sum())
        if twice > MOST_CHANGED_TWICE * fewer:
            raise RearingError(
                f"In the design {name}, {one} and {other} both change {twice:,} sentences, and a sentence takes only "
                f"one change. Make them exclude each other, as in `edits: [[{one}, {other}]]`."
            )
        if (both := touched[one] & touched[other]).any():
            yield one, "overlap", other, int(both.sum()), int(corpus.lengths[both].sum())


def _counts(plan: Plan, corpus: ParsedCorpus) -> Iterator[tuple]:
    for detector, hits in plan.hits.items():
        yield plan.name, "matched", detector, len(hits), corpus.tokens(hits)
    for reason, sentences in plan.removed.items():
        yield plan.name, reason, "", len(sentences), corpus.tokens(sentences)
    for action, sentences in (plan.changed | ({"added": set(plan.added)} if plan.added else {})).items():
        texts = [plan.texts[index] for index in sentences - plan.gone]
        yield plan.name, action, "", len(texts), sum(sum(corpus.count_tokens(some)) for some in batched(texts))
    if passed := {index for _, index, _ in plan.passed_over}:
        yield plan.name, "passed over", "", len(passed), corpus.tokens(passed)


def plan_alignment(
    name: str,
    factors: list[list[str]],
    edits: dict[str, Edit],
    detectors: dict[str, Detector],
    pipeline: str,
    corpus: Path,
    parse: list[Path],
    tokens: Path,
    out: Path,
    counts: Path,
    audit: Path,
    *,
    added: int = 0,
    reserve: float = 0,
) -> None:
    """The last `added` factors came after runs were trained, and `reserve` is the share that was set aside for them."""
    used = dict.fromkeys(detector for edit in edits.values() for detector in edit.detectors)
    parsed = stored_corpus(corpus, parse, tokens, pipeline, used, detectors)
    made = _Alignment(name, factors[: len(factors) - added], edits, reserve, parsed)
    for factor in factors[len(factors) - added :]:
        made.add(factor)
    lengths, plans, stand_ins, kept = parsed.lengths, made.plans, made.stand_ins, made.kept
    hits = {detector: found for plan in plans.values() for detector, found in plan.hits.items()}
    warn_of_misses(hits, detectors, stored_texts(corpus))
    left = list(survivors(plans, detectors, parsed, stored_texts(corpus)))
    overlaps, inputs = list(_overlaps(name, factors, plans, parsed)), {"tokens": read_card(tokens)["checksum"]}
    with writing(out, folder=True) as draft:
        made.save(SentenceEncoder(tokens), numbers(open_split(corpus), "words"), draft)

    several = [sentence for sentence, some in stand_ins.items() if some[1:]]
    inexact = [sentence for sentence, some in stand_ins.items() if lengths[some].sum() != lengths[sentence]]
    if inexact:
        log.warning("%d removed sentences get a longer stand-in, since none has their length.", len(inexact))
    rows = [
        ("", "before", "", len(lengths), int(lengths.sum())),
        ("", "reserve", "", int((~kept).sum()), int(lengths[~kept].sum())),
        ("", "with several stand-ins", "", len(several), parsed.tokens(several)),
        ("", "with a longer stand-in", "", len(inexact), parsed.tokens(inexact)),
        ("", "after", "", int(kept.sum()), int(lengths[kept].sum())),
        *(row for edit, plan in plans.items() for row in _counts(plan, parsed)),
        *((edit, "candidates left", detector, len(some), parsed.tokens(some)) for edit, detector, some in left),
        *overlaps,
    ]
    types = {detector: commonest_types(found) for detector, found in hits.items()}
    write_measurement(counts, pd.DataFrame(rows, columns=COUNTS), settings={}, inputs=inputs, types=types)
    with writing(audit, folder=True) as draft:
        write_csv(draft / "counts.csv", COUNTS, rows)
        samples = ((edit, *row) for edit, plan in plans.items() for row in sample_hits(plan, parsed))
        write_csv(draft / "hits.csv", ["edit", "detector", "fate", "span", "sentence", "rewritten"], samples)
        candidates = ((edit, detector, *one) for edit, detector, some in left for one in some.values())
        write_csv(draft / "survivors.csv", ["edit", "detector", "candidate", "sentence"], candidates)
    log.info("the reserve takes %.1f%% of the tokens", 100 * lengths[~kept].sum() / lengths.sum())
