"""The job that plans aligned corpora: what each edit does, and one reserve that serves any choice of them."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations, product
from pathlib import Path

import numpy as np
import pandas as pd

from rearing.corpus.store import batched
from rearing.edits.actions.remove_random import RemoveRandom
from rearing.edits.auditing.audit import commonest_types, sample_hits
from rearing.edits.auditing.survivors import survivors, warn_of_misses
from rearing.edits.changing.plan import NO_SLOTS, ParsedCorpus, Plan, find_hits, plan_actions
from rearing.edits.changing.reserve import Reserve
from rearing.edits.job import stored_corpus, stored_texts
from rearing.edits.settings import Detector, Edit
from rearing.errors import RearingError
from rearing.io.files import writing
from rearing.io.spreadsheet import write_csv
from rearing.io.stored import read_card, write_measurement
from rearing.progress import log

SPARE_MARGIN = 2  # Spare sentences may be shortened by the very edit that they make up for.
MOST_CHANGED_TWICE = 0.1
COUNTS = ["edit", "count", "detector", "sentences", "tokens"]


def _plans(edits: dict[str, Edit], corpus: ParsedCorpus) -> tuple[dict[str, Plan], np.ndarray]:
    """And a mask of the sentences that are free to stand in. A random removal is drawn last, from those."""
    hits, plans, touched = find_hits(corpus), {}, set[int]()
    for name in sorted(edits, key=lambda name: any(isinstance(one, RemoveRandom) for one in edits[name].actions)):
        edit, own = edits[name], {detector: hits[detector] for detector in edits[name].detectors}
        others = {"": dict.fromkeys(touched, NO_SLOTS)}
        plan = replace(plan_actions(name, edit.actions, edit.seed, corpus, strict=True, found=own | others), hits=own)
        # An edit of most of the text would leave only fragments free. It changes the stand-ins too.
        if corpus.tokens(plan.texts) <= corpus.lengths.sum() / 2:
            touched.update(plan.texts, *own.values())
        touched |= plan.gone
        plans[name] = plan
    return {name: plans[name] for name in edits}, ~corpus.mask(touched)


def _changes(plan: Plan, corpus: ParsedCorpus) -> pd.DataFrame:
    """A row for each sentence that is removed, and so has no text, or changed, or added at a `place`."""
    gone, size = plan.gone, len(corpus.lengths)
    texts = {index: text for index, text in plan.texts.items() if index not in gone}
    tokens = [count for some in batched(texts.values()) for count in corpus.count_tokens(some)]
    rows: list[tuple] = [(index, None, 0, np.nan, np.nan, np.nan) for index in sorted(gone) if index < size]
    for (index, text), count in zip(texts.items(), tokens, strict=True):
        place, during = plan.added.get(index, (np.nan, None))
        rows.append((index, text, count, place, *(during or (np.nan, np.nan))))
    return pd.DataFrame(rows, columns=["row", "text", "tokens", "place", "start", "end"]).assign(edit=plan.name)


def _shrinkage(changes: pd.DataFrame, lengths: np.ndarray) -> int:
    """The most tokens by which an edit's changes leave the text behind, at any point."""
    changed = changes[changes["text"].notna() & changes["place"].isna()].sort_values("row")
    return int(np.cumsum(lengths[changed["row"].to_numpy(int)] - changed["tokens"].to_numpy(int)).max(initial=0))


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


def _counts(plan: Plan, changes: pd.DataFrame, corpus: ParsedCorpus) -> Iterator[tuple]:
    for detector, hits in plan.hits.items():
        yield plan.name, "matched", detector, len(hits), corpus.tokens(hits)
    for reason, sentences in plan.removed.items():
        yield plan.name, reason, "", len(sentences), corpus.tokens(sentences)
    for action, sentences in (plan.changed | ({"added": set(plan.added)} if plan.added else {})).items():
        own = changes[changes["row"].isin(sentences) & changes["text"].notna()]
        yield plan.name, action, "", len(own), int(own["tokens"].sum())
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
) -> None:
    used = dict.fromkeys(detector for edit in edits.values() for detector in edit.detectors)
    parsed = stored_corpus(corpus, parse, tokens, pipeline, used, detectors)
    lengths, (plans, free) = parsed.lengths, _plans(edits, parsed)
    hits = {detector: found for plan in plans.values() for detector, found in plan.hits.items()}
    warn_of_misses(hits, detectors, stored_texts(corpus))
    left = list(survivors(plans, detectors, parsed, stored_texts(corpus)))
    overlaps = list(_overlaps(name, factors, plans, parsed))
    changes = {edit: _changes(plan, parsed) for edit, plan in plans.items()}
    removable, reserve = parsed.mask(index for plan in plans.values() for index in plan.gone), Reserve(free, lengths)
    if (stand_ins := reserve.stand_ins(np.flatnonzero(removable))) is None:
        raise RearingError(
            f"The edits of {name} remove {lengths[removable].sum():,} tokens, and the {lengths[free].sum():,} that "
            "none of them matches cannot give each sentence a stand-in of its length. Use fewer or narrower edits."
        )
    shrinkage = sum(max(_shrinkage(changes[edit], lengths) for edit in factor) for factor in factors)
    spares, kept = reserve.spares(SPARE_MARGIN * shrinkage), ~reserve.taken
    pairs = np.array([(sentence, one) for sentence, some in stand_ins.items() for one in some], int).reshape(-1, 2)
    inputs = {"tokens": read_card(tokens)["checksum"]}
    with writing(out, folder=True) as draft:
        np.savez_compressed(draft / "reserve.npz", kept=kept, free=free, stand_ins=pairs, spares=spares)
        write_measurement(draft / "changes.parquet", pd.concat(changes.values()), settings={}, inputs=inputs)

    several = [sentence for sentence, some in stand_ins.items() if some[1:]]
    inexact = [sentence for sentence, some in stand_ins.items() if lengths[some].sum() != lengths[sentence]]
    if inexact:
        log.warning("%d removed sentences get a longer stand-in, since none has their length.", len(inexact))
    rows = [
        ("", "before", "", len(lengths), int(lengths.sum())),
        ("", "reserve", "", int(reserve.taken.sum()), int(lengths[reserve.taken].sum())),
        ("", "with several stand-ins", "", len(several), parsed.tokens(several)),
        ("", "with a longer stand-in", "", len(inexact), parsed.tokens(inexact)),
        ("", "after", "", int(kept.sum()), int(lengths[kept].sum())),
        *(row for edit, plan in plans.items() for row in _counts(plan, changes[edit], parsed)),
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
    log.info("the reserve takes %.1f%% of the tokens", 100 * lengths[reserve.taken].sum() / lengths.sum())
