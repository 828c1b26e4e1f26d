"""What an edit did: counts for the measurements, and sentences for a reader."""

from collections import Counter
from collections.abc import Collection, Iterator
from itertools import combinations

import numpy as np
import pandas as pd

from rearing.edits.changing.plan import ParsedCorpus, Plan
from rearing.edits.changing.subsets import Hits

SAMPLE = 25
TYPES = 10


def count_table(plan: Plan, corpus: ParsedCorpus, lengths: np.ndarray, survivors: dict[str, list[int]]) -> pd.DataFrame:
    """`lengths` are the sentences' tokens after the edit."""
    rows, gone = [("before", "", len(corpus.lengths), int(corpus.lengths.sum()))], plan.gone

    def add(count: str, detector: str, sentences: Collection[int], *, edited: bool = False) -> None:
        tokens = int(lengths[list(sentences)].sum()) if edited else corpus.tokens(sentences)
        rows.append((count, detector, len(sentences), tokens))

    for name, hits in plan.hits.items():
        add("matched", name, hits)
    for one, other in combinations(plan.hits, 2):
        add("overlap", f"{one} & {other}", plan.hits[one].keys() & plan.hits[other].keys())
    for name, kept in plan.spared.items():
        add("spared", name, kept - gone)
    for name, reason in dict.fromkeys((name, reason) for name, _, reason in plan.passed_over):
        add(f"passed over: {reason}", name, {one[1] for one in plan.passed_over if one[::2] == (name, reason)})
    for reason, sentences in plan.removed.items():
        add(reason, "", sentences)
    for action, sentences in ({"rewritten": set[int]()} | plan.changed).items():
        add(action, "", sentences - gone, edited=True)
    if plan.added:
        add("added", "", plan.added.keys() - gone, edited=True)
    refill = [index for drawn in plan.refill for index in drawn]
    add("refilled", "", refill, edited=True)
    for name, candidates in survivors.items():
        add("candidates left", name, candidates)
    after = int(lengths.sum() - lengths[list(gone)].sum() + lengths[refill].sum())
    rows.append(("after", "", len(lengths) - len(gone) + len(refill), after))
    return pd.DataFrame(rows, columns=["count", "detector", "sentences", "tokens"])


def commonest_types(hits: Hits) -> dict[str, int]:
    """Sentences by the words of their first match. Of several slots the last is left open, as in "a good many …"."""
    fillers = (list(slots.values()) for slots in hits.values() if slots)
    return dict(Counter(" ".join([*words[:-1], "…"] if words[1:] else words) for words in fillers).most_common(TYPES))


def sample_hits(plan: Plan, corpus: ParsedCorpus) -> Iterator[tuple[str, str, str, str, str]]:
    """Detector, what became of the sentence, the span, the sentence, and its new form."""
    random, gone = np.random.default_rng(plan.seed), plan.gone
    samples = {name: set(random.permutation(list(hits))[:SAMPLE].tolist()) for name, hits in plan.hits.items()}
    unmatched = sorted(plan.texts.keys() - plan.added.keys() - set().union(*plan.hits.values()))
    samples[""] = set(random.permutation(unmatched)[:SAMPLE].tolist())
    wanted = sorted(set().union(*samples.values()))
    sentences = dict(zip(wanted, corpus.read(corpus.mask(wanted)), strict=True))
    fates = plan.removed | plan.changed | {"passed over": {index for _, index, _ in plan.passed_over}}
    for name, sample in samples.items():
        for index in sorted(sample):
            sentence, fate = sentences[index], next((fate for fate, some in fates.items() if index in some), "kept")
            span = sentence.phrase(*corpus.detectors[name](sentence)[0].span) if name else ""
            yield name, fate, span, sentence.text, "" if index in gone else plan.texts.get(index, "")
    for index in sorted(plan.added.keys() - gone)[:SAMPLE]:
        yield "", "added", "", "", plan.texts[index]
