"""Example sentences from a study's own suites, as a linguist marks them: asterisk, filler, gap and critical words."""

from collections.abc import Iterator
from pathlib import Path

from rearing.io.tables import column_key
from rearing.report.markup import EXAMPLE, Markdown, escape, readable
from rearing.study.settings import Contrast
from rearing.suites.reader import read_suite
from rearing.suites.suite import Sentence

MOST_CONDITIONS = 6
LONGEST_SENTENCE = 300
ILL_FORMED = frozenset({"bad", "ungrammatical", "ungram", "unacceptable", "ill_formed", "corrupted"})


def _level(sentence: Sentence, factor: str) -> str | None:
    return ({"item": sentence.item, "condition": sentence.condition} | sentence.factors).get(column_key(factor))


def _read_by(contrast: Contrast, suite: Path) -> list[Sentence]:
    wanted = (contrast.narrowed_to | contrast.factors).items()
    sentences = read_suite(suite).sentences
    return [one for one in sentences if all(_level(one, factor) in levels for factor, levels in wanted)]


def _has_filler(sentence: Sentence, contrast: Contrast) -> bool | None:
    """Tell it where the contrast crosses filler with gap. Licensing is positive, so their order says which has one."""
    fillers, gaps = (contrast.factors.get(factor, ()) for factor in ("filler", "gap"))
    if not fillers or set(gaps) != {"no", "yes"}:
        return None
    return sentence.factors["filler"] == fillers[gaps.index("no")]


def _is_starred(sentence: Sentence, contrast: Contrast) -> bool:
    if contrast.pair:
        return contrast.preference and sentence.condition == contrast.pair[1]
    if (has_filler := _has_filler(sentence, contrast)) is None:
        return not ILL_FORMED.isdisjoint([*sentence.factors.values(), *sentence.condition.split("_")])
    return has_filler != (sentence.factors["gap"] == "yes")


def well_formed(contrast: Contrast, suite: Path) -> Iterator[str]:
    return (one.text for one in _read_by(contrast, suite) if not _is_starred(one, contrast))


def _marked(sentence: Sentence, item: list[Sentence], contrast: Contrast) -> str:
    """A gap is an empty region that the same sentence fills where the factor `gap` is `no`."""
    twins = [other for other in item if "gap" in other.factors and other.factors == sentence.factors | {"gap": "no"}]
    filled = {region.name for twin in twins for region in twin.regions if region.text}
    gap = next((one for one in sentence.regions if not one.text and one.name in filled), None)
    critical, text = set(map(column_key, contrast.regions)), r"\*" * _is_starred(sentence, contrast)
    for region in sentence.regions:
        words = escape(region.text or "__" * (region is gap))
        if words and gap and _has_filler(sentence, contrast) and "filler" in (region.name, region.role):
            words = f"[[{words}]]"
        elif region.text and column_key(region.name) in critical:
            words = f"**{words}**"
        text += " " * bool(words and text not in ("", r"\*") and not region.attached) + words
    return text


def example_of(contrast: Contrast, suite: Path) -> Markdown:
    """Give the first item that the contrast reads, in the conditions that it compares."""
    sentences = _read_by(contrast, suite)
    item = [one for one in sentences if one.item == sentences[0].item]
    # Of a crossing of three factors, the cells of the last one's second level are the plain case.
    last = list(contrast.factors.items())[2:]
    shown = sorted(item, key=lambda one: [_level(one, factor) == levels[0] for factor, levels in last])
    shown = shown[: 4 if last else MOST_CONDITIONS]
    if not shown or any(len(one.text) > LONGEST_SENTENCE for one in shown):
        return Markdown()
    lines = (f"{_marked(one, item, contrast)} *({escape(readable(one.condition))})*\n" for one in shown)
    return Markdown(f"```{EXAMPLE}\n{''.join(lines)}```\n")
