"""Give an edited corpus the unedited one's number of tokens."""

import numpy as np

from rearing.corpus.store import batched
from rearing.edits.changing.plan import ParsedCorpus, Plan
from rearing.edits.changing.subsets import draw_tokens
from rearing.edits.patch import TOKEN_TOLERANCE
from rearing.errors import RearingError

MAKING_ROOM = "removed to make room"


def even_out(plan: Plan, corpus: ParsedCorpus, random: np.random.Generator) -> np.ndarray:
    """Remove sentences or repeat some. Gives each sentence's tokens after the edit, with the added ones last."""
    lengths = np.concatenate([corpus.lengths, np.zeros(len(plan.added), int)])
    for some in batched(plan.texts):
        lengths[some] = corpus.count_tokens([plan.texts[index] for index in some])
    budget = int(corpus.lengths.sum())

    def shortfall() -> int:
        return int(budget - lengths.sum() + lengths[list(plan.gone)].sum() - sum(lengths[r].sum() for r in plan.refill))

    def pool() -> np.ndarray:
        """Give the sentences to draw from. Changed ones count if they are most, as the rest are then fragments."""
        unrelated, changed = plan.unrelated(corpus), corpus.mask(plan.unchecked)
        if corpus.lengths[changed].sum() > budget / 2:
            return np.union1d(unrelated, np.flatnonzero(changed & ~corpus.mask(plan.gone)))
        return unrelated[~changed[unrelated]]

    if shortfall() < 0 and plan.unchecked:
        plan.remove(MAKING_ROOM, draw_tokens(pool(), lengths, -shortfall(), random).tolist())
    if shortfall() < 0:  # Take out a little too much, which the refill can mend.
        excess = -shortfall() + int(lengths[pool()].max(initial=0))
        plan.remove(MAKING_ROOM, draw_tokens(pool(), lengths, excess, random).tolist())
    while shortfall() > 0 and len(drawn := draw_tokens(pool(), lengths, shortfall(), random)):
        plan.refill.append(np.sort(drawn))
    if abs(missing := shortfall()) > TOKEN_TOLERANCE * budget:
        need = f"refill {missing:,} tokens" if missing > 0 else f"make room for {-missing:,} more tokens"
        raise RearingError(f"The edit {plan.name} leaves too few unmatched sentences to {need}.")
    return lengths
