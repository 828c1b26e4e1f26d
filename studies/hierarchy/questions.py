"""The hierarchy study's wh-questions: balanced over conditions, matrix verbs and linear distances."""

import random
from collections.abc import Iterator
from itertools import cycle, islice
from pathlib import Path
from typing import Any, NamedTuple

from rearing.errors import RearingError
from rearing.probe.settings import ExampleTree, WordPair
from rearing.settings import read_yaml

CONDITIONS = ("bare", "ecm", "cp", "double_ecm", "double_cp")
LONGEST = 10
# Words from the wh-word to the verb, with a subject of one word, no adverb and no *that*.
SHORTEST = {"bare": 5, "ecm": 6, "cp": 5, "double_ecm": 9, "double_cp": 7}
TRIES = 1000


class Stimulus(NamedTuple):
    condition: str
    matrix_verb: str
    single_form: bool  # whether the last verb's past is its plain form
    complementizer: bool
    linear_distance: int  # which is also the verb's place, since the wh-word comes first
    words: tuple[str, ...]


def stimuli(sentences: int) -> Iterator[WordPair | ExampleTree]:
    """Each question is measured from its wh-word to its last verb."""
    lists = read_yaml(Path(__file__).with_suffix(".yaml"))
    for question in generate(lists, sentences):
        columns = question._asdict()
        yield WordPair(columns.pop("words"), (0, question.linear_distance), columns)
    for condition, example in lists["examples"].items():
        yield ExampleTree(tuple(example["sentence"].split()), example["heads"], condition)


def generate(lists: dict[str, Any], sentences: int, seed: int = 0) -> Iterator[Stimulus]:
    draw = random.Random(seed)
    seen = set()
    for condition in CONDITIONS:
        verbs, distances = lists["matrix"][condition], range(LONGEST, SHORTEST[condition] - 1, -1)
        cells = [(verb, distance) for distance in distances for verb in verbs]
        for verb, distance in islice(cycle(cells), sentences // len(CONDITIONS)):
            tries = (_question(lists, condition, verb, distance, draw) for _ in range(TRIES))
            stimulus = next((found for found in tries if found and found.words not in seen), None)
            if stimulus is None:
                raise RearingError(f"The word lists of questions.yaml are too short for {sentences:,} sentences.")
            seen.add(stimulus.words)
            yield stimulus


def _question(lists: dict[str, Any], condition: str, verb: str, distance: int, draw: random.Random) -> Stimulus | None:
    frame = condition.removeprefix("double_")
    plain, past = draw.choice(list(lists["verbs"].items()))
    inner = [draw.choice(lists["inner"][condition])] if condition in lists["inner"] else []
    that = frame == "cp" and draw.random() < 0.5
    words = ["What", "did", *draw.choice(lists["asked"]).split(), *draw.choice(lists["adverbs"]).split(), verb]
    pronouns = draw.sample(list(lists["pronouns"].items()), len(inner) + 1)
    for (accusative, nominative), lower in zip(pronouns, [*inner, past if frame == "cp" else plain], strict=True):
        words += [*["that"] * that, nominative if frame == "cp" else accusative, *["to"] * (frame == "ecm"), lower]
    repeats_its_verb = any(lower[:2] == verb[:2] for lower in inner)  # as in "think she thought"
    if len(words) - 1 != distance or repeats_its_verb:
        return None
    return Stimulus(condition, verb, plain == past, that, distance, (*words, "?"))
