"""`add`: insert sentences from a file or a template."""

import math
import re
from itertools import cycle, islice
from pathlib import Path
from typing import Annotated, ClassVar, Self

import numpy as np
from pydantic import Field, NonNegativeInt, model_validator

from rearing.corpus.articles import indefinite_article
from rearing.corpus.formats import FORMATS
from rearing.corpus.language import ENGLISH
from rearing.corpus.readers import read_sentences
from rearing.corpus.settings import Text
from rearing.edits.changing.inflection import inflect
from rearing.edits.changing.pieces import capitalised
from rearing.edits.changing.plan import Action, Added, ParsedCorpus, Plan
from rearing.edits.changing.template import read_template
from rearing.edits.finding.word_lists import Words
from rearing.errors import RearingError, suggest
from rearing.io.text import tidy
from rearing.settings import Encoding, registered

MOST_COMBINATIONS = 1_000_000
ARTICLE = re.compile(r"(^\W*A|(?<![\w-])a)n? (?=(\S+))")  # not that of *vitamin A*


class Add(Action):
    CARRIES_OVER: ClassVar = False

    add: str
    words: dict[str, Words] = {}  # for each slot of a template
    count: NonNegativeInt | None = None
    rate: float | None = Field(None, ge=0, lt=1)  # for each sentence of the corpus
    during: tuple[float, float] | None = None  # shares of training
    format: Annotated[str, registered(FORMATS, "auto")] | None = None
    encoding: Encoding | None = None

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.count is not None and self.rate is not None:
            raise ValueError("give only one of count, rate")
        if self.keep or self.sparing:
            raise ValueError("`add` spares nothing. Give it a `count` or a `rate`")
        if self.during and not 0 <= self.during[0] < self.during[1] <= 1:
            raise ValueError("during: it takes two shares of training, such as [0, 0.1] for the first tenth")
        if not self.is_template and " " in self.add and self.add.endswith(tuple('.?!”"')):
            raise ValueError("`add` takes a file, or a template with a {slot}. Put this sentence in a file")
        if self.words and not self.is_template:
            raise ValueError("`words` go with a template, such as 'The {noun} fell.'")
        for part in read_template(self.add) if self.is_template else ():
            if part.slot and not self.words.get(part.slot):
                raise ValueError(f"words: it needs a list for {part.slot!r}. {suggest(part.slot, self.words)}")
            if part.like or part.agree or part.case:
                raise ValueError("the template of `add` inflects only by a tag, as in {verb:VBD}")
        return self

    @property
    def is_template(self) -> bool:
        return "{" in self.add

    @property
    def detector(self) -> None:
        return None

    @property
    def is_idle(self) -> bool:
        return 0 in (self.count, self.rate)

    @property
    def files(self) -> list[Path]:
        return [] if self.is_template else [Path(self.add)]

    def check(self) -> None:
        self._sentences(1, np.random.default_rng(0))

    def _filled(self, words: dict[str, str], language: str) -> str:
        text = ""
        for part in read_template(self.add):
            word = words[part.slot] if part.slot else part.word
            if word and part.tag and not (word := inflect(word, part.tag) or ""):
                raise RearingError(f"{words.get(part.slot, part.word)!r} has no form {part.tag}, for {self.add!r}.")
            text += part.gap + word
        if language != ENGLISH:  # The German *an* and the Spanish *a* are no articles.
            return capitalised(tidy(text))
        return capitalised(ARTICLE.sub(lambda found: found[1] + indefinite_article(found[2])[1:] + " ", tidy(text)))

    def _sentences(self, count: int | None, random: np.random.Generator, language: str = ENGLISH) -> list[str]:
        """Draw sentences in a seeded order, which a larger count goes on with. None is repeated until all are used."""
        if not self.is_template:
            path = Path(self.add)
            is_text = path.suffix.lower() in ("", ".txt", ".text") and not path.is_dir()
            lines = list(
                read_sentences(
                    Text(path=path, format=self.format or ("lines" if is_text else "auto"), encoding=self.encoding)
                )
            )
            if not lines:
                raise RearingError(f"{path} holds no sentences.")
            return [lines[index] for index in islice(cycle(random.permutation(len(lines))), count or len(lines))]
        lists = {part.slot: self.words[part.slot] for part in read_template(self.add) if part.slot}
        sizes = list(map(len, lists.values()))
        if (combinations := math.prod(sizes)) <= MOST_COMBINATIONS:
            numbers = islice(cycle(random.permutation(combinations)), count or combinations)
            choices = [np.unravel_index(number, sizes) for number in numbers]
        elif count:
            choices = list(random.integers(sizes, size=(count, len(sizes))))
        else:
            raise RearingError(f"{self.add!r} gives {combinations:,} sentences. Give it a `count` or a `rate`.")
        chosen = ({slot: lists[slot][i] for slot, i in zip(lists, one, strict=True)} for one in choices)
        return [self._filled(words, language) for words in chosen]

    def apply(self, plan: Plan, corpus: ParsedCorpus, targets: list[int], random: np.random.Generator) -> None:
        count = self.count if self.rate is None else max(round(self.rate * len(corpus.lengths)), 1)
        language = next(corpus.read(corpus.mask([0]))).language if self.is_template else ENGLISH
        texts, (start, end) = self._sentences(count, random, language), self.during or (0, 1)
        for number, text in enumerate(texts):
            index = len(corpus.lengths) + len(plan.added)
            plan.added[index] = Added(start + (end - start) * (number + 0.5) / len(texts), self.during)
            plan.texts[index] = text
            plan.unchecked.add(index)
