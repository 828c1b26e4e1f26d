"""SyntaxGym's suite JSON."""

import json
import re
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from rearing.errors import RearingError
from rearing.io.text import read_text, tidy, tidy_lines
from rearing.settings import validate
from rearing.suites.declaration import FOR_ANY_FORMAT, Declaration
from rearing.suites.formats import pairs
from rearing.suites.formula import check_formula
from rearing.suites.suite import PARADIGM, Paradigm, Region, Sentence

OWN_KEYS = re.compile(r'"region_meta"|"items"\s*:')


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


def read(path: Path, declaration: Declaration) -> Paradigm:
    text = read_text(path, declaration.encoding)
    if not declaration.format and not OWN_KEYS.search(text):  # Minimal pairs are saved as .json too.
        return pairs.read(path, declaration)
    declaration.refuse(declaration.given - FOR_ANY_FORMAT, path, "a SyntaxGym suite")
    try:
        suite = validate(_SyntaxGym, json.loads(text), path)
    except (ValueError, RecursionError) as error:
        raise RearingError(f"{path} is not valid JSON: {error}") from error
    numbers = range(1, len(suite.region_meta) + 1)
    if sorted(suite.region_meta) != list(numbers):
        raise RearingError(f"{path}: region_meta must number the regions from 1, with no holes.")
    sentences = []
    for item in suite.items:
        for condition in item.conditions:
            where = f"{path}, item {item.item_number}"
            texts = {region.region_number: tidy_lines(region.content) for region in condition.regions}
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
    return Paradigm(sentences, formulas)
