"""`remove_random`: a control, which takes out as many tokens as `remove` would, from unrelated sentences."""

from typing import ClassVar

import numpy as np

from rearing.edits.changing.plan import Action, ParsedCorpus, Plan
from rearing.edits.changing.subsets import draw_tokens
from rearing.edits.patch import TOKEN_TOLERANCE
from rearing.errors import RearingError
from rearing.settings import Name


class RemoveRandom(Action):
    CARRIES_OVER: ClassVar = False

    remove_random: Name

    @property
    def detector(self) -> str:
        return self.remove_random

    def apply(self, plan: Plan, corpus: ParsedCorpus, targets: list[int], random: np.random.Generator) -> None:
        wanted = corpus.tokens(targets)
        drawn = draw_tokens(plan.unrelated(corpus), corpus.lengths, wanted, random)
        if wanted - corpus.tokens(drawn) > TOKEN_TOLERANCE * corpus.lengths.sum():
            raise RearingError(f"The edit {plan.name} needs {wanted:,} unrelated tokens, and the corpus has fewer.")
        plan.remove("removed at random", drawn.tolist())
