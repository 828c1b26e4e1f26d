"""The recipes of docs/edits.md, as the tests and the benchmark read them."""

import re
from pathlib import Path
from typing import NamedTuple

import yaml

from rearing.experiment.config import Config

MANUAL = Path(__file__).parents[1] / "docs" / "edits.md"
ANIMALS = "dog\nowl\ncat\nhorse\n"


class Recipe(NamedTuple):
    title: str
    yaml: str
    python: str
    examples: list[str]  # lines of a diff

    def lay_out(self, folder: Path) -> Path:
        (folder / "animals.txt").write_text(ANIMALS)
        (folder / "my_edit.py").write_text(self.python)
        text = self.yaml.replace("animals.txt", str(folder / "animals.txt"))
        (folder / "mine.yaml").write_text(text.replace("my_edit.py", str(folder / "my_edit.py")))
        return folder / "mine.yaml"

    def config(self, folder: Path) -> Config:
        return Config(scale="any", scales={}, **yaml.safe_load(self.lay_out(folder).read_text()))


def recipes() -> list[Recipe]:
    text = MANUAL.read_text(encoding="utf-8")
    found = []
    for section in text[text.index("## Recipes") : text.index("## Detectors")].split("### ")[1:]:
        blocks = dict(re.findall(r"```(\w+)\n(.*?)```", section, re.DOTALL))
        found.append(
            Recipe(section.split("\n")[0], blocks["yaml"], blocks.get("python", ""), blocks["diff"].splitlines())
        )
    return found
