"""Example sentences from a study's own suites, with their gaps and critical regions marked."""

from pathlib import Path

from rearing.io.tables import column_key
from rearing.report.markup import EXAMPLE, Markdown, escape, readable
from rearing.study.settings import Contrast
from rearing.suites.reader import read_suite
from rearing.suites.suite import Sentence

MOST_CONDITIONS = 6
LONGEST_SENTENCE = 300


def _marked(sentence: Sentence, item: list[Sentence], critical: set[str]) -> str:
    """A gap is an empty region that the same sentence fills where the factor `gap` is `no`."""
    twins = [other for other in item if "gap" in other.factors and other.factors == sentence.factors | {"gap": "no"}]
    filled = {region.name for twin in twins for region in twin.regions if region.text}
    text = ""
    for region in sentence.regions:
        words = escape(region.text or "__" * (region.name in filled))
        bold = "**" * bool(region.text and column_key(region.name) in critical)
        text += " " * bool(words and not region.attached) + bold + words + bold
    return text.strip()


def example_of(contrast: Contrast, suite: Path) -> Markdown:
    """The first item that the contrast reads, in the conditions that it compares."""
    sentences = [
        one
        for one in read_suite(suite).sentences
        if all(
            ({"item": one.item, "condition": one.condition} | one.factors).get(column_key(factor)) in levels
            for factor, levels in contrast.narrowed_to.items()
        )
    ]
    item = [one for one in sentences if one.item == sentences[0].item]
    shown = [one for one in item if one.condition in (contrast.pair or [one.condition])][:MOST_CONDITIONS]
    if not shown or any(len(one.text) > LONGEST_SENTENCE for one in shown):
        return Markdown()
    critical = set(map(column_key, contrast.regions))
    lines = (f"{_marked(one, item, critical)} *({escape(readable(one.condition))})*\n" for one in shown)
    return Markdown(f"```{EXAMPLE}\n{''.join(lines)}```\n")
