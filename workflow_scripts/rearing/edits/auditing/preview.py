"""What an edit would do to a parsed text: counts, examples with the change marked, and a row for each sentence."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from rearing.corpus.parsed import Parsed
from rearing.edits.changing.plan import ParsedCorpus, Plan

CONTEXT_WORDS = 9
UNIT = re.compile(r"\w+|\W")
ACTION_OF = {
    "removed": "remove",
    "removed after rewriting": "remove: it still matches after rewriting",
    "removed at random": "remove_random",
    "rewritten": "rewrite",
    "permuted": "permute",
    "changed by the function": "call",
}


class Outcome(NamedTuple):
    before: str
    after: str
    action: str
    number: int


def outcomes(plan: Plan, texts: list[str]) -> Iterator[Outcome]:
    """Of each sentence that the edit touches, spares or passes over."""
    actions: dict[int, list[str]] = defaultdict(list, {index: ["add"] for index in plan.added})
    for fate, sentences in plan.changed.items():
        for index in sentences:
            actions[index].append(ACTION_OF[fate])
    for fate, sentences in plan.removed.items():
        actions.update({index: [ACTION_OF[fate]] for index in sentences})
    for _, index, reason in plan.passed_over:
        actions[index].append(f"passed over: {reason}")
    for index in set().union(*plan.spared.values()) - actions.keys():
        actions[index].append("spared")
    gone = plan.gone
    for index in sorted(actions.keys() - (gone & plan.added.keys())):
        before = texts[index] if index < len(texts) else ""
        after = "" if index in gone else plan.texts.get(index, before)
        yield Outcome(before, after, "; ".join(dict.fromkeys(actions[index])), index)


def _bracketed(text: str, start: int, end: int) -> str:
    """With only the nearest words of a long sentence."""
    before, after = text[:start].split(" "), text[end:].split(" ")
    before = ["…", *before[-CONTEXT_WORDS:]] if before[CONTEXT_WORDS + 1 :] else before
    after = [*after[:CONTEXT_WORDS], "…"] if after[CONTEXT_WORDS + 1 :] else after
    return f"{' '.join(before)}[{text[start:end]}]{' '.join(after)}"


def _shared(one: list[str], other: list[str]) -> int:
    return next((n for n, (a, b) in enumerate(zip(one, other, strict=False)) if a != b), min(len(one), len(other)))


def marked(before: str, after: str) -> Iterator[str]:
    """Each with brackets round the stretch that differs."""
    old, new = (UNIT.findall(text) for text in (before, after))
    first = _shared(old, new)
    last = _shared(old[first:][::-1], new[first:][::-1])
    for text, units in ((before, old), (after, new)):
        yield _bracketed(text, len("".join(units[:first])), len("".join(units[: len(units) - last])))


def _with_match_marked(sentence: Parsed, corpus: ParsedCorpus) -> str:
    for match in (match for detect in corpus.detectors.values() for match in detect(sentence)):
        return _bracketed(sentence.text, sentence.spans[match.span[0]][0], sentence.spans[match.span[1] - 1][1])
    return sentence.text


def parse_table(sentence: Parsed) -> Iterator[str]:
    heads = [f"{sentence.words[head]} ({head + 1})" for head in sentence.heads]
    numbers = map(str, range(1, len(heads) + 1))
    rows = [("", "word", "LEMMA", "POS", "TAG", "DEP", "head", "MORPH")]
    columns = (sentence.words, sentence.lemmas, sentence.pos, sentence.tags, sentence.deps, heads, sentence.morphs)
    rows += zip(numbers, *columns, strict=True)
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ("  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip() for row in rows)


def report(
    plan: Plan, corpus: ParsedCorpus, sentences: list[Parsed], found: list[Outcome], examples: int
) -> Iterator[str]:
    def counted(count: int) -> str:
        return f"{count:,} sentence{'s' * (count != 1)}"

    def share(count: int) -> str:
        return f"{counted(count)} ({count / len(sentences):.1%})"

    for detector, hits in plan.hits.items():
        yield f"{detector} matches {share(len(hits))}."
        if reasons := Counter(reason for name, _, reason in plan.passed_over if name == detector):
            yield f"{reasons.total():,} of its {plan.matches[detector]:,} matches are passed over."
    by_action = defaultdict(list)
    for outcome in found:
        for action in outcome.action.split("; "):
            by_action[action].append(outcome)
    if not by_action:
        yield "The edit would change nothing in this text. `--parse SENTENCE` shows what a pattern must fit."
    for action, some in sorted(by_action.items(), key=lambda entry: (entry[0].startswith("passed"), -len(entry[1]))):
        yield f"\n{action}: {counted(len(some)) if action == 'add' else share(len(some))}"
        for place in sorted(np.random.default_rng(0).permutation(len(some))[:examples]):
            before, after, _, number = some[place]
            if not before:
                yield f"  + {after}"
            elif after and after != before and not action.startswith("passed"):
                yield "  - {}\n  + {}".format(*marked(before, after))
            else:
                yield f"  {' ' if after else '-'} {_with_match_marked(sentences[number], corpus)}"
