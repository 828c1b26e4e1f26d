"""A suite in memory: sentences cut into regions, in a complete design of items and conditions."""

import json
import re
from collections import defaultdict
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from rearing.errors import RearingError
from rearing.io.files import digest, read_json, write_text

MAX_SENTENCE_CHARACTERS = 10_000
MAX_SENTENCES = 1_000_000
# The factor that tells apart the files of a suite such as BLiMP, each with its own conditions and predictions.
PARADIGM = "paradigm"
PAIR = ("good", "bad")  # the conditions of a minimal pair
SCORE_COLUMNS = (
    *("model", "suite", "item", "condition", "region_number", "region", "n_tokens", "surprisal", "bos", "role"),
    *("n_words", "n_units", "n_characters", "n_unknown", "first_word_surprisal", "unigram_surprisal"),
    *("word_number", "word", "seed", "value", "opens_sentence"),
)
CONTROL_CHARACTER = re.compile("[\x00-\x08\x0e-\x1f\x7f]")
OPTIONAL = ("dropped", "stride", "leading_space")


class Region(NamedTuple):
    name: str
    text: str
    role: str = ""
    attached: bool = False
    number: int = 0  # where an edit has moved or parted the regions, this one's place before it


class Sentence(NamedTuple):
    item: str
    condition: str
    factors: dict[str, str]
    regions: list[Region]
    origin: str = ""  # file and row, for messages

    @property
    def text(self) -> str:
        return "".join(("" if r.attached else " ") + r.text for r in self.regions if r.text).lstrip(" ")


class Paradigm(NamedTuple):
    """Holds what one file of a suite has."""

    sentences: list[Sentence]
    formulas: list[str] | None = None  # If it has predictions, each sentence has the factor `paradigm`.


@dataclass(frozen=True)
class Suite:
    name: str
    sentences: list[Sentence]
    # By paradigm. An item is correct if all of its formulas hold.
    predictions: dict[str, list[str]] = field(default_factory=dict)
    dropped: list[str] = field(default_factory=list)  # markers such as <eos>, which are not scored
    stride: int | None = None  # for texts that may be longer than a model's context
    leading_space: bool = False

    @property
    def first_sentence(self) -> str:
        """Show the first sentence, with a bar between its regions."""
        text = " | ".join(region.text for region in self.sentences[0].regions if region.text)
        return json.dumps(text if len(text) <= 200 else f"{text[:200]}…", ensure_ascii=False)

    def narrowed(self, items: int) -> "Suite":
        names = list(dict.fromkeys(sentence.item for sentence in self.sentences))
        return self._only({names[index * len(names) // items] for index in range(items)})

    def sampled(self, items: int) -> "Suite":
        """Keep so many items of each paradigm, drawn by their names, and one of each level that the draw misses."""
        paradigms, levels = defaultdict[str, set[str]](set), defaultdict[str, dict[str, set[str]]](dict)
        for sentence in self.sentences:
            paradigms[sentence.factors.get(PARADIGM, "")].add(sentence.item)
            for factor, level in sentence.factors.items():
                levels[factor].setdefault(level, set()).add(sentence.item)
        kept = {item for some in paradigms.values() for item in sorted(some, key=digest)[:items]}
        few = (some for factor in levels.values() if len(factor) <= items for some in factor.values())
        return self._only(kept | {min(some) for some in few if not some & kept})

    def _only(self, items: set[str]) -> "Suite":
        return replace(self, sentences=[sentence for sentence in self.sentences if sentence.item in items])

    def as_whole_sentences(self) -> "Suite":
        """Make each sentence one region. Predictions about other regions no longer apply."""
        whole = [sentence._replace(regions=[Region("sentence", sentence.text)]) for sentence in self.sentences]
        return replace(
            self,
            sentences=whole,
            predictions=self.predictions if all(len(one.regions) == 1 for one in self.sentences) else {},
        )

    def check(self, *, long_texts: bool = False) -> "Suite":
        if len(self.sentences) > MAX_SENTENCES:
            raise RearingError(f"The suite {self.name} has more than the limit of {MAX_SENTENCES:,} sentences.")
        cells: dict[str, dict[str, Sentence]] = defaultdict(dict)
        conditions: dict[str, dict[str, None]] = defaultdict(dict)
        for sentence in self.sentences:
            where, item, condition = sentence.origin, sentence.item, sentence.condition
            if not item or not condition:
                raise RearingError(f"{where}: the {'condition' if item else 'item'} is empty.")
            if not (text := sentence.text):
                raise RearingError(f"{where}: item {item}, condition {condition} has no text.")
            if code := CONTROL_CHARACTER.search(text):
                raise RearingError(f"{where}: its text has the control character {code[0]!r}. Remove it.")
            if len(text) > MAX_SENTENCE_CHARACTERS and not (long_texts or self.stride):
                limit = f"the limit of {MAX_SENTENCE_CHARACTERS:,} characters"
                raise RearingError(f"{where}: item {item} is past {limit}. A long text needs --stride, or `stride`.")
            if earlier := cells[item].get(condition):
                raise RearingError(f"{where}: item {item}, condition {condition} is already at {earlier.origin}.")
            cells[item][condition] = sentence
            conditions[sentence.factors.get(PARADIGM, "")][condition] = None
        for item, present in cells.items():
            first = next(iter(present.values()))
            if missing := [name for name in conditions[first.factors.get(PARADIGM, "")] if name not in present]:
                raise RearingError(f"{first.origin}: item {item} lacks the condition {missing[0]}, which others have.")
        return self

    def save(self, path: Path) -> None:
        sentences = [
            (*sentence[:3], [region if region.number else region[:-1] for region in sentence.regions])
            for sentence in self.sentences
        ]
        stored = {"name": self.name, "predictions": self.predictions, "sentences": sentences}
        write_text(path, json.dumps(stored | {key: getattr(self, key) for key in OPTIONAL if getattr(self, key)}))

    @classmethod
    def load(cls, path: Path) -> "Suite":
        stored = read_json(path)
        sentences = [
            Sentence(item, condition, factors, [Region(*region) for region in regions])
            for item, condition, factors, regions in stored["sentences"]
        ]
        return cls(
            stored["name"], sentences, stored["predictions"], **{key: stored[key] for key in OPTIONAL if key in stored}
        )
