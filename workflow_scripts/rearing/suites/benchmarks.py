"""The field's formats: SyntaxGym's suite JSON and BLiMP's JSON Lines."""

import json
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from rearing.config.base import validate
from rearing.errors import RearingError, suggest
from rearing.io.json_lines import read_objects
from rearing.io.text import read_text, tidy
from rearing.suites.formula import parse_formula, references
from rearing.suites.suite import PARADIGM, Region, Sentence

MINIMAL_PAIR = "(*;%bad%) > (*;%good%)"
Paradigm = tuple[list[Sentence], list[str]]  # sentences, formulas


class _Record(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)


class _Region(_Record):
    region_number: int
    content: str


class _Condition(_Record):
    condition_name: str
    regions: list[_Region]


class _Item(_Record):
    item_number: str
    conditions: list[_Condition] = Field(min_length=1)


class _Prediction(_Record):
    formula: str


class _Meta(_Record):
    metric: Literal["sum"] = "sum"


class _SyntaxGym(_Record):
    meta: _Meta = _Meta()
    region_meta: dict[int, str] = Field(min_length=1)
    predictions: list[_Prediction] = []
    items: list[_Item] = Field(min_length=1)


class _Pair(_Record):
    sentence_good: str
    sentence_bad: str
    pairID: str | None = None
    UID: str | None = None


def read_syntaxgym(path: Path) -> Paradigm:
    try:
        suite = validate(_SyntaxGym, json.loads(read_text(path)), path)
    except (ValueError, RecursionError) as error:
        raise RearingError(f"{path} is not valid JSON: {error}") from error
    numbers = range(1, len(suite.region_meta) + 1)
    if sorted(suite.region_meta) != list(numbers):
        raise RearingError(f"{path}: region_meta must number the regions from 1, with no holes.")
    sentences = []
    for item in suite.items:
        for condition in item.conditions:
            where = f"{path}, item {item.item_number}"
            texts = {region.region_number: tidy(region.content) for region in condition.regions}
            if len(texts) < len(condition.regions) or not texts.keys() <= set(numbers):
                raise RearingError(
                    f"{where}: {condition.condition_name} repeats a region, or has one not in region_meta."
                )
            regions = [Region(suite.region_meta[number], texts.get(number, "")) for number in numbers]
            sentences.append(
                Sentence(item.item_number, tidy(condition.condition_name), {PARADIGM: path.stem}, regions, where)
            )
    formulas = [prediction.formula for prediction in suite.predictions]
    for formula in formulas:
        check_formula(formula, {sentence.condition for sentence in sentences}, len(numbers), path)
    return sentences, formulas


def check_formula(formula: str, conditions: set[str], regions: int, origin: object) -> None:
    try:
        used = list(references(parse_formula(formula)))
    except RearingError as error:
        raise RearingError(f"{origin}: {error}") from error
    if not used:
        raise RearingError(f"{origin}: the formula {formula!r} names no region.")
    for region, condition in used:
        if condition not in conditions:
            raise RearingError(
                f"{origin}: a formula names no condition {condition!r}. {suggest(condition, conditions)}"
            )
        if region is not None and not 1 <= region <= regions:
            raise RearingError(f"{origin}: a formula names region {region}, and the regions run from 1 to {regions}.")


def read_blimp(path: Path) -> Paradigm:
    sentences: list[Sentence] = []
    for number, record in read_objects(read_text(path).split("\n"), path):
        where = f"{path}, line {number}"
        pair = validate(_Pair, record, where)
        item, factors = pair.pairID or str(len(sentences) // 2), {PARADIGM: pair.UID or path.stem}
        for condition, text in (("good", pair.sentence_good), ("bad", pair.sentence_bad)):
            sentences.append(Sentence(item, condition, factors, [Region("sentence", tidy(text))], where))
    if not sentences:
        raise RearingError(f"{path} is empty.")
    return sentences, [MINIMAL_PAIR]
