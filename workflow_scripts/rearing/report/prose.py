"""Sentences that state verdicts. They are computed, so the paper's prose is true at any scale."""

from collections import Counter
from typing import NamedTuple

from rearing.report.markup import Markdown, escape, in_words, listed, readable
from rearing.study.findings import CONTRADICTED, INCONCLUSIVE, NOT_LEARNED, NOT_RUN, REPLICATED
from rearing.study.referee.outcome import LEAK, NOTED, PARTS
from rearing.study.verdicts import CONTROL, SUPPORTED

SPLIT = "decided differently by the two analyses"
OUTCOMES = (REPLICATED, SUPPORTED, CONTRADICTED, SPLIT, INCONCLUSIVE, NOT_LEARNED)
IN_BRIEF = {PARTS: ", though not alike in each part", LEAK: ", at the dose that the edit leaves"}


class Judged(NamedTuple):
    number: str  # such as 5, or 5a
    statement: str
    is_published: bool
    verdicts: list[str]  # as published, then robust; or only one
    size: str  # the deciding estimate, with its interval and unit
    checks: str = ""  # as in claims.csv
    caveats: tuple[str, ...] = ()
    would_decide: str = ""
    counted: str = ""
    finding: str = ""  # the deciding estimate, as a sentence

    @property
    def verdict(self) -> str:
        if len(set(self.verdicts)) == 1:
            return self.verdicts[0]
        return "{} as published, and {} in the robust analysis".format(*self.verdicts)

    @property
    def outcome(self) -> str:
        tested = set(self.verdicts) - {NOT_RUN}
        return self.verdicts[0] if len(set(self.verdicts)) == 1 else INCONCLUSIVE if tested == {INCONCLUSIVE} else SPLIT

    @property
    def was_tested(self) -> bool:
        return self.outcome != NOT_RUN

    @property
    def in_full(self) -> str:
        reviewed = escape(readable(" ".join([*self.caveats, self.would_decide])))
        return f"{escape(self.finding)} Claim {self.number} is **{self.verdict}**. {reviewed}".strip()

    def stated(self, *, brief: bool = False) -> Markdown:
        """Give the deciding estimate as a sentence. `brief` leaves out the verdict, and the caveats."""
        if not self.finding:
            return Markdown()
        return Markdown(escape(self.finding.removesuffix(".")) + (". " if brief else self._ending))

    @property
    def _ending(self) -> str:
        caveats = "".join(f"{escape(readable(one))} " for one in self.caveats)
        return f" (claim {self.number}, {self.verdict}). {caveats}"

    def sentence(self, clause: str, otherwise: str = "", *, size: bool = False, brief: bool = False) -> Markdown:
        """`clause` says that the claim holds, and `otherwise` that it fails. Each is Markdown with no stop.

        `size` adds the estimate, and `brief` leaves out the claim's number and verdict.
        """
        if not self.was_tested:
            return Markdown()
        text = {
            CONTRADICTED: otherwise or f"we find against the claim that {clause}",
            INCONCLUSIVE: f"it remains open whether {clause}",
            NOT_LEARNED: f"the unedited model lacks the preference, so we cannot tell whether {clause}",
            SPLIT: f"the two analyses differ on whether {clause}",
        }.get(self.outcome, clause)
        text += f": {escape(self.size)}" if size and self.size else ""
        if brief and self.outcome in (SUPPORTED, REPLICATED):
            text += "".join(words for check, words in IN_BRIEF.items() if f"{check}: {NOTED}" in self.checks)
        return Markdown(text[0].upper() + text[1:] + (". " if brief else self._ending))


def shared_caveats(claims: list[Judged]) -> Markdown:
    """Give each caveat once, with the numbers of the claims that it bears on."""
    text = ""
    for caveat in dict.fromkeys(caveat for one in claims for caveat in one.caveats):
        numbers = [one.number for one in claims if caveat in one.caveats]
        text += f"{escape(readable(caveat.removesuffix('.')))} (claim{'s' * (len(numbers) > 1)} {listed(numbers)}). "
    return Markdown(text)


def tally(claims: list[Judged]) -> str:
    """Count each contrast once, and the controls apart."""
    kind = "published claim" if all(one.is_published for one in claims) else "claim"
    kind = kind if any(one.is_published for one in claims) else "prediction"
    own, controls = ([one for one in claims if one.counted == how] for how in ("", CONTROL))
    again = len(claims) - len(own) - len(controls)
    more = f"{in_words(again).capitalize()} more {'rest' if again > 1 else 'rests'}"
    repeated = f"{more} on a contrast that is already counted." * bool(again)
    return " ".join(filter(None, [_counted(own, kind), repeated, _counted(controls, "control")]))


def _counted(claims: list[Judged], kind: str) -> str:
    if not claims:
        return ""
    counts, tested = Counter(one.outcome for one in claims), sum(one.was_tested for one in claims)
    total = f"{len(claims)} {kind}{'s' * (len(claims) > 1)}"
    if not tested:
        return f"Of {total}, this run has the models and data to decide none."
    if len(claims) == 1:
        return f"The one {kind} is {claims[0].outcome}."
    found = [one for one in OUTCOMES if counts[one]]
    parts = listed(f"{counts[one]} {'is' if counts[one] == 1 else 'are'} {one}" for one in found)
    parts = f"{'both' if tested == 2 else 'all'} are {found[0]}" if tested > 1 and not found[1:] else parts
    return f"Of {total}, {parts}." if tested == len(claims) else f"Of {total}, this run can test {tested}: {parts}."
