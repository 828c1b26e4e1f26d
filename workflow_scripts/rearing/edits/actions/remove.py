"""`remove`: take out each sentence that a detector matches."""

import numpy as np

from rearing.edits.changing.plan import Action, ParsedCorpus, Plan
from rearing.settings import Name


class Remove(Action):
    remove: Name

    @property
    def detector(self) -> str:
        return self.remove

    @property
    def purges(self) -> bool:
        return True

    def apply(self, plan: Plan, corpus: ParsedCorpus, targets: list[int], random: np.random.Generator) -> None:
        plan.remove("removed", targets)
