"""A project with one study of a user's, and the least that it can train."""

import re

import yaml

from helpers import run
from toy_corpus import THINGS, toy_text

ON_THE_TEXT = {"corpus": "mine", "tokenizer": "mine"}
CONFIG = {
    "run": ["mine"],
    "corpora": {"mine": {"texts": [{"path": "text.txt"}], "heldout_share": 0.1, "shards": 1}},
    "detectors": {"river": {"tokens": [{"match": [{"LOWER": "river"}]}], "search": "river"}},
    "edits": {"no_river": {"actions": [{"remove": "river"}]}},
    "tokenizers": {"mine": {"vocabulary": 400}},
    "architectures": {"lstm": {"family": "lstm", "layers": 1, "width": 16, "context": 32}},
    "recipes": {"mine": {"optimizer": "adamw", "learning_rate": 0.01, "schedule": "hold", "batch": 8, "epochs": 1}},
    "models": {
        "network": {**ON_THE_TEXT, "edit": "no_river", "architecture": "lstm", "recipe": "mine"},
        "bigram": {**ON_THE_TEXT, "order": 2},
    },
    "suites": {"mine": "items.csv"},
    "studies": {
        "mine": {"models": ["network", "bigram"], "contrasts": {"c": {"suite": "mine", "pair": ["good", "bad"]}}}
    },
}
CONTRASTS = CONFIG["studies"]["mine"]["contrasts"]
DESIGNED = CONFIG | {
    "detectors": CONFIG["detectors"] | {"wagon": {"tokens": [{"match": [{"LOWER": "wagon"}]}]}},
    "edits": CONFIG["edits"] | {"no_wagon": {"actions": [{"remove": "wagon"}]}},
    "models": {
        "network": {"corpus": "mine", "tokenizer": "mine", "architecture": "lstm", "recipe": "mine"},
        "bigram": CONFIG["models"]["bigram"],
    },
    "studies": {
        "mine": {
            "models": ["network"],
            "design": {"edits": ["no_river", "no_wagon"], "runs": 4},
            "contrasts": CONTRASTS,
        },
        "other": {"models": ["bigram"], "contrasts": CONTRASTS},
    },
}


def items(verb="carried"):
    rows = (f"{n},good,We {verb} the {thing}.\n{n},bad,We {verb} {thing} the.\n" for n, thing in enumerate(THINGS))
    return "item,condition,sentence\n" + "".join(rows)


def write_files(folder, config=CONFIG):
    (folder / "text.txt").write_text(toy_text(500))
    (folder / "items.csv").write_text(items())
    (folder / "mine.yaml").write_text(yaml.safe_dump(config, sort_keys=False))
    return folder


def snakemake(folder, *arguments, **options):
    return run(folder, "snakemake", *arguments, "--configfile", "mine.yaml", **options)


def trained(printed):
    """Leave out the n-gram models that a study gets unasked."""
    return [run for run in re.findall(r"(\S+): training from the start", printed) if not re.search(r"-\dgram", run)]


def rules(printed):
    return set(re.findall(r"^(?:local)?rule (\w+):", printed, re.MULTILINE))
