"""GPT-2 on one story, and on a text ten times as long, each in a process of its own."""

from functools import partial
from itertools import product
from pathlib import Path

from benchmarks.timing import alone, experiment, seconds
from rearing.scoring.scorer import Scorer
from rearing.sources.hub import locate
from rearing.suites.reader import read_suite

STRIDES = (512, 1000)


def measure(text: str, stride: int) -> float:
    scorer = Scorer(locate(experiment("demo").pretrained("gpt2")), stride=stride)
    return seconds(lambda: scorer.score([text], by="word"))


def main() -> None:
    stories = [story.text for story in read_suite(Path("studies/reading_times/suites/natural_stories.yaml")).sentences]
    words = " ".join(stories * 2).split()
    for stride, text in product(STRIDES, (stories[0], " ".join(words[: 10 * len(stories[0].split())]))):
        taken, peak = alone(partial(measure, text, stride))
        print(f"Stride {stride}: {len(text.split()):,} words in {taken:.1f} s and {peak:,.0f} MB", flush=True)
