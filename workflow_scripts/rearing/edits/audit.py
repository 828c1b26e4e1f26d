"""What an edit did: counts for the measurements, and sentences for a reader."""

from collections import Counter
from collections.abc import Iterator
from itertools import combinations

import numpy as np
import pandas as pd

from rearing.edits.plan import ParsedCorpus, Plan
from rearing.edits.subsets import Hits

SAMPLE = 25
TYPES = 10


def count_table(plan: Plan, corpus: ParsedCorpus, survivors: dict[str, list[int]]) -> pd.DataFrame:
    rows = [("before", "", len(corpus.lengths), int(corpus.lengths.sum()))]

    def add(count: str, detector: str, sentences: list[int] | set[int]) -> None:
        rows.append((count, detector, len(sentences), corpus.tokens(sentences)))

    for name, hits in plan.hits.items():
        add("matched", name, list(hits))
    for one, other in combinations(plan.hits, 2):
        add("overlap", f"{one} & {other}", plan.hits[one].keys() & plan.hits[other].keys())
    for name, kept in plan.spared.items():
        add("spared", name, kept - plan.gone)
    for reason, sentences in plan.removed.items():
        add(reason, "", sentences)
    rows.append(("rewritten", "", len(plan.rewritten), plan.rewritten_tokens))
    refill = [index for drawn in plan.refill for index in drawn]
    add("refilled", "", refill)
    for name, candidates in survivors.items():
        add("candidates left", name, candidates)
    lost = corpus.tokens([*plan.gone, *plan.rewritten])
    after = rows[0][3] - lost + plan.rewritten_tokens + corpus.tokens(refill)
    rows.append(("after", "", rows[0][2] - len(plan.gone) + len(refill), after))
    return pd.DataFrame(rows, columns=["count", "detector", "sentences", "tokens"])


def commonest_types(hits: Hits) -> dict[str, int]:
    """Sentences by the words of their first match. Of several slots the last is left open, as in "a good many …"."""
    fillers = (list(slots.values()) for slots in hits.values() if slots)
    return dict(Counter(" ".join([*words[:-1], "…"] if words[1:] else words) for words in fillers).most_common(TYPES))


def sample_hits(plan: Plan, corpus: ParsedCorpus, seed: int) -> Iterator[tuple[str, str, str, str, str]]:
    """Detector, what became of the sentence, the span, the sentence, and its rewritten form."""
    random = np.random.default_rng(seed)
    samples = {name: set(random.permutation(list(hits))[:SAMPLE].tolist()) for name, hits in plan.hits.items()}
    wanted = sorted(set().union(*samples.values()))
    sentences = dict(zip(wanted, corpus.read(corpus.mask(wanted)), strict=True))
    for name, sample in samples.items():
        for index in sorted(sample):
            sentence, rewritten = sentences[index], plan.rewritten.get(index)
            reasons = (reason for reason, removed in plan.removed.items() if index in removed)
            fate = next(reasons, "rewritten" if rewritten else "kept")
            span = sentence.phrase(*corpus.detectors[name](sentence)[0].span)
            yield name, fate, span, sentence.text, rewritten.text if rewritten else ""
