"""Put each test of each claim through the checks that bear on it, and give the study's tables of them."""

from collections.abc import Iterator
from fnmatch import fnmatchcase
from functools import cache, partial

import pandas as pd

from rearing.progress import log
from rearing.stats.estimates import Estimate
from rearing.study.claims import Check, Claims
from rearing.study.contrasts import suites_of
from rearing.study.data import Measurements, Results
from rearing.study.referee import spillover, words
from rearing.study.referee.family import Family, families
from rearing.study.referee.leak import Audit, check_leak, read_audit
from rearing.study.referee.learned import check_learned
from rearing.study.referee.margin import check_margin
from rearing.study.referee.measured import Measured
from rearing.study.referee.outcome import Outcome
from rearing.study.referee.parts import check_parts
from rearing.study.referee.question import Question, read_terms
from rearing.study.referee.splits import splits_of
from rearing.study.referee.stored import COLUMNS, forewarnings
from rearing.study.referee.surface import check_surface
from rearing.study.settings import BEYOND, ELSEWHERE, ON_TARGETS


class Review:
    def __init__(self, data: Measurements) -> None:
        self.data, self.setup, self.families = data, data.setup, list(families(data))
        self.measured, self.splits = cache(self._measured), cache(splits_of)
        self.words, self.audit = cache(words.critical_words), cache(self._audit)
        self.like = cache(lambda measured: spillover.like(measured, self.setup.scored_suites))
        self.questions = list(self._questions(data.claims)) if data.claims else []

    def _measured(self, name: str, family: Family) -> Measured | None:
        contrast = self.setup.study.contrasts[name]
        return Measured(name, contrast, family) if all(map(family.has, suites_of(contrast, family.models[0]))) else None

    def _audit(self, family: Family, edit: str) -> Audit | None:
        path = self.setup.files.get("audits", {}).get(f"{family.role}.{edit}")
        on_trees = self.data.table("detectors")
        return read_audit(self.data.root / path, edit, self.setup.edits[edit], on_trees) if path else None

    def _questions(self, claims: Claims) -> Iterator[tuple[int, Question]]:
        for number, check in (one for one in claims.checks if one[1].only != "published"):
            players = (one for role in check.roles for one in (*claims.players(role), *claims.role(role).beside))
            for role in dict.fromkeys(players):
                for family, edits in self.families:
                    if edits.keys() >= set(sides := role.split(" vs ")):
                        found = self._of_one_role(claims, check, role, family, [edits[side] for side in sides])
                        yield from ((number, question) for question in found)

    def _of_one_role(
        self, claims: Claims, check: Check, role: str, family: Family, edits: list[str]
    ) -> Iterator[Question]:
        for name in self.setup.study.contrasts:
            if not check.may_read(name) or not (measured := self.measured(name, family)):
                continue
            for rest in self._tests(measured, edits):
                if any(fnmatchcase(test := f"{name} {rest}".strip(), pattern) for pattern in check.tests):
                    terms, given = read_terms(measured, edits, rest, check)
                    if terms and measured.unit in claims.margins:
                        sign = -1 if check.expect == "reversed" and terms[0].low is None else 1
                        about = (claims.margin(check, measured.unit), measured, self.splits(measured), self.setup.edits)
                        yield Question(role, test, check, *about, terms, sign, given)

    def _tests(self, measured: Measured, edits: list[str]) -> Iterator[str]:
        """Yield what may follow the contrast's name, as in the table of effects."""
        contrast, design = measured.contrast, self.setup.design
        plain = ["", *([] if contrast.targets else measured.levels)]
        yield from plain
        is_an_effect = edits[1:] and "" in edits
        for other in design.partners(max(edits)) if design and is_an_effect else ():
            yield from (f"{one} {how} {other}".strip() for one in plain for how in ("with", "without", "by"))
        if contrast.targets and (is_an_effect or edits == [""]):
            yield from (ON_TARGETS, ELSEWHERE, BEYOND)
        if contrast.learned_above is not None and edits == [""]:
            for edit in (edit for edit in contrast.targets if edit in measured.family.edits):
                aimed = (one for one in measured.levels if any(fnmatchcase(one, p) for p in contrast.targets[edit]))
                yield from (f"left on {level} by {edit}" for level in aimed)

    def _says_no_evidence_is_needed(self, question: Question) -> bool:
        """Tell whether removing all instances is claimed to spare the preference, and to cost nothing elsewhere."""
        facts = question.facts(question.edit)
        is_whole = bool(facts.removes) and not facts.keeps_some and not question.test.endswith(ELSEWHERE)
        losses = [one for _, one in self.questions if not one.is_level and not one.expects_nothing]
        is_aimed_elsewhere = any(
            one.test != question.test
            if one.edit == question.edit
            else one.test == question.test and not one.facts(one.edit).covers(facts)
            for one in losses
        )
        spares = question.expects_nothing and not question.is_level and question.holder == "" and not question.terms[1:]
        return spares and is_whole and not is_aimed_elsewhere

    def outcomes(self, question: Question) -> Iterator[Outcome | None]:
        family = question.family
        yield check_learned(question)
        yield check_margin(question, [one for _, one in self.questions])
        if question.says_it_remains or self._says_no_evidence_is_needed(question):
            yield check_leak(question, partial(self.audit, family))
        if question.says_it_remains:
            yield check_surface(question, self.data.ngrams(family.role))
        if not family.is_pilot:
            yield check_parts(question)
            yield spillover.check_spillover(question, self.like(question.measured))
        yield words.check_words(question, self.words(question.measured))

    def checks(self) -> pd.DataFrame:
        """Give a row for each check of each test, and under it one for each foil, paradigm or suite that it shows."""
        rows: list[tuple] = []
        for number, question in self.questions:
            is_control = question.test.endswith(ELSEWHERE) or question.facts(question.edit).is_control
            is_control &= question.expects_nothing and not question.is_level
            about = (number, question.role, question.test, question.check.expect, question.family.is_pilot, is_control)
            for one in filter(None, self.outcomes(question)):
                said = (one.finding, one.remedy, one.caveat or one.finding)
                rows.append((*about, one.check, one.status, *said, "", question.unit, None, *Estimate()[:4]))
                for part, found, unedited in one.details:
                    rows.append((*about, one.check, "", "", "", "", part, question.unit, unedited, *found[:4]))
        return pd.DataFrame(rows, columns=COLUMNS).astype(
            dict.fromkeys(COLUMNS[-5:], float) | {"pilot": bool, "control": bool}
        )


def analyse(data: Measurements) -> Results:
    review, setup, tables = Review(data), data.setup, {}
    if "checks" in setup.review_tables:
        tables["checks"] = review.checks()
        measured = dict.fromkeys(question.measured for _, question in review.questions)
        found = [words.listed(items) for items in map(review.words, measured) if len(items)]
        tables["critical_words"] = pd.concat(found, ignore_index=True) if found else pd.DataFrame(columns=words.COLUMNS)
        for number, warning in forewarnings(tables["checks"]).items():
            log.warning("Claim %d of %s cannot be decided as it stands. %s", number, setup.name, warning)
    if "spillover" in setup.review_tables:
        several_runs = (
            one for one, _ in review.families if not one.is_pilot and "" in one.edits and one.has_replicates
        )
        labels = {edit: facts.label for edit, facts in setup.edits.items()}
        found = [spillover.search(family, setup.scored_suites, labels) for family in several_runs]
        tables["spillover"] = pd.concat(found, ignore_index=True) if found else pd.DataFrame(columns=spillover.LISTED)
    return Results({setup.contrast_output(name): table for name, table in tables.items()}, {})
