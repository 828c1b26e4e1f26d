"""Say what a test found in one plain sentence, with its direction, size, interval and unit."""

import math
import re
from collections.abc import Mapping
from typing import Any

from rearing.stats.estimates import Estimate
from rearing.study.referee.outcome import shown
from rearing.study.settings import BEYOND, ELSEWHERE, ON_TARGETS, UNITS
from rearing.study.setup import Setup

WHERE_THE_LOSS_IS = {
    ON_TARGETS: "on {} targets",
    ELSEWHERE: "away from {} targets",
    BEYOND: "on {} targets, over the rest,",
}
WITH_ANOTHER_EDIT = re.compile(r"(.*?) ?\b(with|without|by) (\S+)")
NO_NOUN_PHRASE = re.compile(r"(an?|after|before|in|with|without|for|on|across|under|no|not)\b", re.IGNORECASE)
NEEDS_NO_ARTICLE = re.compile(r"the |\w+ing\b|(\S+ )?accuracy\b", re.IGNORECASE)
ABSENCE = re.compile(r"^(no|without) ", re.IGNORECASE)


def _lowered(label: str) -> str:
    """A name such as BLiMP keeps its capital."""
    first = label.split()[0]
    return label[0].lower() + label[1:] if first[1:] == first[1:].lower() else label


def _size(found: Estimate, measure: str, *, is_level: bool = False) -> str:
    if measure not in UNITS:  # A study's own code names its own measures.
        return "{:.2f} [{:.2f}, {:.2f}]".format(*found[:3]).replace("-", "−") + f" ({measure.replace('_', ' ')})"
    return shown(found, measure).replace(" points", "%") if is_level else shown(found, measure)


def doing(setup: Setup, edit: str) -> str:
    """Name an edit as an action, where its label is what it takes or gives."""
    facts, dose = setup.edits[edit], setup.doses.get(edit)
    label = dose.label if dose and not facts.keeps_some and not facts.only_adds else facts.label
    if facts.is_control:
        return "removing text at random"
    if label in (edit, dose and dose.of) or facts.keeps_some or not facts.removes:
        return f"the edit “{facts.label.replace('_', ' ')}”"
    return f"removing {_lowered(ABSENCE.sub('', label))}"


class Wording:
    def __init__(self, setup: Setup, models: Mapping[str, str]) -> None:
        """`models` has each role's label."""
        self.setup, self.models = setup, models

    def __call__(self, row: Any) -> str:
        """Word a row of the table of effects."""
        found = Estimate(row.estimate, row.low, row.high)
        if any(map(math.isnan, found[:3])):
            return ""
        sides = [role.partition(".")[::2] for role in row.role.split(" vs ")]
        name, _, rest = row.test.partition(" ")
        if name not in self.setup.study.contrasts or any(edit not in ("", *self.setup.edits) for _, edit in sides):
            sentence = self._of_models(row, f"“{row.test.replace('_', ' ')}”", found)
        elif len(sides) == 1 and rest in WHERE_THE_LOSS_IS:
            what = f"{self._contrast(name)} {WHERE_THE_LOSS_IS[rest].format('their')}"
            sentence = self._change("the edits", what, found.scaled(-1), row.measure)
        elif len(sides) == 1 and (edit := sides[0][1]):
            size = _size(found, row.measure, is_level=True)
            sentence = f"after {doing(self.setup, edit)}, {self._contrast(name, rest)} was {size}"
        elif len(sides) == 1 or sides[0][0] != sides[1][0]:
            sentence = self._of_models(row, self._contrast(name, rest), found)
        else:
            sentence = self._of_edits(name, rest, sides[0][1], sides[1][1], found, row.measure)
        return f"{sentence[0].upper()}{sentence[1:]}."

    def _contrast(self, name: str, level: str = "") -> str:
        label = self.setup.study.contrasts[name].label or name.replace("_", " ")
        article = "" if NEEDS_NO_ARTICLE.match(label) else "the "
        is_a_noun = self.setup.study.contrasts[name].label and not NO_NOUN_PHRASE.match(label)
        noun = article + _lowered(label) if is_a_noun or not article else f"the contrast “{label}”"
        return noun + f" ({level.replace('_', ' ')})" * bool(level)

    def _change(self, cause: str, what: str, change: Estimate, measure: str, after: str = "") -> str:
        if change.low <= 0 <= change.high:
            return f"{cause} had no clear effect on {what.rstrip(',')}{after}: {_size(change, measure)}"
        verb, size = ("raised", change) if change.estimate > 0 else ("lowered", change.scaled(-1))
        return f"{cause} {verb} {what} by {_size(size, measure)}{after}"

    def _of_edits(self, name: str, rest: str, one: str, other: str, found: Estimate, measure: str) -> str:
        """`found` is the value with the one edit less that with the other. No edit is ""."""
        if one and other:
            return self._compared(
                self._contrast(name, rest), found, measure, *(f"after {doing(self.setup, e)}" for e in (one, other))
            )
        cause, change, after = doing(self.setup, one or other), found if one else found.scaled(-1), ""
        if (paired := WITH_ANOTHER_EDIT.fullmatch(rest)) and paired[3] in self.setup.edits:
            rest, how, second = paired[1], paired[2], doing(self.setup, paired[3])
            cause = f"{cause} and {second.removeprefix('removing ')} together" if how == "by" else cause
            after = {"with": f", after {second}", "without": f", without {second}"}.get(
                how, " beyond their two effects"
            )
        aimed = WHERE_THE_LOSS_IS.get(rest)
        what = f"{self._contrast(name)} {aimed.format('its')}" if aimed else self._contrast(name, rest)
        return self._change(cause, what, change, measure, after)

    def _compared(self, what: str, found: Estimate, measure: str, one: str, other: str) -> str:
        if found.low <= 0 <= found.high:
            return f"{what} was not clearly higher or lower {one} than {other}: {_size(found, measure)}"
        way, size = ("higher", found) if found.estimate > 0 else ("lower", found.scaled(-1))
        return f"{what} was {_size(size, measure)} {way} {one} than {other}"

    def _of_models(self, row: Any, what: str, found: Estimate) -> str:
        one, _, other = row.role.partition(" vs ")
        if not other:
            is_level = row.test in self.setup.study.contrasts
            return f"for {row.model}, {what} was {_size(found, row.measure, is_level=is_level)}"
        return self._compared(
            what, found, row.measure, *(f"for {self.models.get(role, role)}" for role in (one, other))
        )
