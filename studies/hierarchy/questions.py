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
LONGEST = 12
# Words from the wh-word to the verb, without the embedded subjects and *that*.
FRAME_LENGTH = {"bare": 4, "ecm": 5, "cp": 4, "double_ecm": 7, "double_cp": 5}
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
        clauses = 2 if condition.startswith("double") else 1
        verbs = list(lists[condition.removeprefix("double_")])
        distances = range(LONGEST, FRAME_LENGTH[condition] + clauses - 1, -1)
        cells = [(verb, distance) for distance in distances for verb in verbs]
        for verb, distance in islice(cycle(cells), sentences // len(CONDITIONS)):
            tries = (_question(lists, condition, verb, distance, draw) for _ in range(TRIES))
            stimulus = next((found for found in tries if found and found.words not in seen), None)
            if stimulus is None:
                raise RearingError(f"The word lists of questions.yaml are too short for {sentences:,} sentences.")
            seen.add(stimulus.words)
            yield stimulus


def _question(lists: dict[str, Any], condition: str, verb: str, distance: int, draw: random.Random) -> Stimulus | None:
    frame, clauses = condition.removeprefix("double_"), 2 if condition.startswith("double") else 1
    plain, past = draw.choice(list(lists["verbs"].items()))
    matrix = [verb, draw.choice([other for other in lists[frame] if other != verb])][:clauses]
    that = frame == "cp" and draw.random() < 0.5
    room = distance - FRAME_LENGTH[condition] - that * clauses
    # Without *that*, "see Tom cut" is a bare infinitive and a CP at once.
    ambiguous = frame != "ecm" and not that and plain == past and matrix[-1] in lists["cp"].keys() & set(lists["bare"])
    if room < clauses or ambiguous:
        return None
    lengths = [room] if clauses == 1 else [first := draw.randint(1, room - 1), room - first]
    subjects = [_subject(lists, length, draw, nominative=frame == "cp") for length in lengths]
    if clauses == 2 and set(subjects[0]) & set(subjects[1]) - {"the", "very"}:
        return None
    inner = [lists["cp"][other] if frame == "cp" else other for other in matrix[1:]]
    words = ["What", "did", draw.choice(lists["asked"]), verb]
    for subject, lower in zip(subjects, [*inner, past if frame == "cp" else plain], strict=True):
        words += ["that"] * that + subject + ["to"] * (frame == "ecm") + lower.split()
    return Stimulus(condition, verb, plain == past, that, distance, (*words, "?"))


def _subject(lists: dict[str, Any], length: int, draw: random.Random, *, nominative: bool) -> list[str]:
    if length == 1:
        return [draw.choice(list(lists["pronouns"].items()))[nominative]]
    phrase = draw.choice(lists["long_phrases" if length > 7 else "short_phrases"]).split() if length > 4 else []
    modifiers = ["very", draw.choice(lists["adjectives"])][4 + len(phrase) - length :]
    return ["the", *modifiers, draw.choice(lists["nouns"]), *phrase]
