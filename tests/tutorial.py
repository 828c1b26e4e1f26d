"""Follow docs/tutorial.md as a newcomer would, and check what it promises."""

import json
import re
import shlex

import pandas as pd
import pytest

from helpers import ROOT, run
from reading import body_pages, identifiers

PAGE = (ROOT / "docs/tutorial.md").read_text()


def follow(folder, **installed):
    """Give the project's folder, and all that the commands printed."""
    printed = ""
    for language, name, body in re.findall(r'```(\w+)(?: title="(.*?)")?\n(.*?)```', PAGE, re.DOTALL):
        if name:
            with (folder / name.removesuffix(", continued")).open("a") as file:
                file.write(body)
        for line in body.splitlines() if language in ("sh", "console") else ():
            command, _, target = line.partition(" > ")
            match shlex.split(command):
                case ["cd", name]:
                    folder /= name
                case ["mkdir", "-p", name]:
                    (folder / name).mkdir(parents=True)
                case words if target:
                    (folder / target).write_text(run(folder, *words, **installed))
                case words:
                    printed += run(folder, *words, **installed)
    return folder, printed


def check(folder, printed):
    results = folder / "results/demo"
    assert all((results / name).stat().st_size for name in re.findall(r"^\| `(.*?)`", PAGE, re.MULTILINE))
    assert (results / "figures/articles_competence.png").exists()
    assert "article_an matches" in printed
    assert json.loads((results / "plan.json").read_text())["power"][0]["df"] == 2  # from the pilot
    # The pilot was trained once, and the design's runs only from the pack.
    assert sum(log.read_text().count("training from the start") for log in results.glob("logs/train_model/*")) == 3

    claims = pd.read_csv(results / "claims.csv")
    runs = pd.read_csv(results / "tables/articles_runs.csv", keep_default_na=False)
    means = runs.groupby(runs["edits"].str.contains("without_an"))["estimate"].mean()
    assert claims["estimate"][0] == pytest.approx(means[False] - means[True])
    assert claims["verdict"][0] == "supported"
    assert claims["finding"][0].startswith("Removing “an” lowered the preference for “an” by ")

    text = " ".join(" ".join(body_pages(results / "paper.pdf")).replace("\xad\n", "").split())
    order = [
        "*There was a act.",
        "Claim 1: A model that has never",
        "Before After",
        "Figure 2:",
        "Claim 1 is supported",
    ]
    assert (places := list(map(text.index, order))) == sorted(places)
    assert identifiers(results / "paper.pdf") == set()
