"""A study's view of the measurements."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import pyarrow.parquet as pq

from rearing.errors import RearingError
from rearing.io.stored import Card, read_card, read_measurement, read_metadata
from rearing.study.claims import Claims, load_claims
from rearing.study.runs import Run
from rearing.study.settings import Analysis
from rearing.study.setup import Member, Setup


class Results(NamedTuple):
    tables: dict[str, pd.DataFrame]
    numbers: dict[str, float]  # In numbers.json, each has the study's name before its own.
    trained_on: dict[str, str] | None = None  # by label; by default, what each model's card says


@dataclass(frozen=True)
class Model:
    """A model, arm or snapshot, with all of its seeds."""

    role: str
    label: str
    corpus: str | None
    runs: tuple[Run, ...]
    folders: tuple[Path, ...]
    stands_for: int | None = None
    suites: dict[str, str] = field(default_factory=dict)  # as in `Setup`

    @cached_property
    def cards(self) -> list[Card]:
        return [read_card(folder) for folder in self.folders]

    @property
    def card(self) -> Card:
        return self.cards[0]

    @property
    def run(self) -> Run:
        return self.runs[0]

    @property
    def is_trained_network(self) -> bool:
        return self.corpus is not None and "recipe" in self.card

    @property
    def is_masked(self) -> bool:
        return "pll" in self.card

    @property
    def is_continued(self) -> bool:
        return "continued" in self.card

    @property
    def words_seen(self) -> float | None:
        seen = [card.get("words_seen") or card.get("words") for card in self.cards]
        return sum(map(float, filter(None, seen))) / len(seen) if all(seen) else None

    @property
    def trained_on(self) -> str:
        if self.corpus:
            return f"{'continued on ' * self.is_continued}{self.corpus}, {self.card['words']:,} words"
        return "released scores" if self.run.imported else "pretrained"

    def bos(self, analysis: Analysis) -> bool:
        """Most of the authors add no start token unless the tokenizer does. The robust analysis follows training."""
        if analysis == "robust" or self.run.imported:
            return self.card["trained_with_bos"]
        return self.card.get("tokenizer_adds_bos", False)

    def _tables(self, suite: str) -> list[Path]:
        return [folder / f"{self.suites.get(suite, suite)}.parquet" for folder in self.folders]

    def has(self, suite: str) -> bool:
        return all(path.exists() for path in self._tables(suite))

    def scores(self, suite: str, bos: bool, *, or_pll: bool = False) -> pd.DataFrame:
        """The score table, with a column `seed` that counts from 0. A masked model's is given only with `or_pll`."""
        if self.is_masked and not or_pll:
            raise RearingError(
                f"{self.label} sees both sides of a word, and this analysis needs left-to-right surprisals. "
                "Use it in a study's `contrasts`."
            )
        tables = (read_measurement(path, bos=bos) for path in self._tables(suite))
        return pd.concat([t.assign(seed=seed) for seed, t in enumerate(tables)], ignore_index=True)

    def surprisals(self, suite: str) -> np.ndarray:
        """Give that column alone, as (seeds, rows), with the start token that the model was trained with."""
        tables = (pq.ParquetFile(path).read(["surprisal", "bos"]) for path in self._tables(suite))
        columns = [t["surprisal"].to_numpy()[t["bos"].to_numpy() == self.bos("robust")] for t in tables]
        if len(set(map(len, columns))) > 1:
            raise RearingError(f"The runs of {self.label} were scored on different versions of {suite}.")
        return np.array(columns, float)

    def predictions(self, suite: str) -> dict[str, list[str]]:
        return read_metadata(self._tables(suite)[0])["predictions"]


class Measurements:
    def __init__(self, root: Path, setup: Setup) -> None:
        self.root, self.setup, self.study = root, setup, setup.study

    @cached_property
    def claims(self) -> Claims | None:
        return load_claims(path) if (path := self.study.file("claims.yaml")) else None

    def _exists(self, path: str) -> bool:
        """A review goes on without others' files where they cannot be had. Any other missing file is an error."""
        return not path.startswith("outside/") or (self.root / path).exists()

    @cached_property
    def variants(self) -> list[Model]:
        """Each model, and each of its arms and snapshots."""
        return self._grouped(self.setup.members)

    @property
    def references(self) -> list[Model]:
        return self._grouped([one for one in self.setup.references if not one.held_against])

    def ngrams(self, role: str) -> dict[str, Model]:
        """Give the n-gram models of this role's texts, by edit. An older archive has none."""
        own = [one for one in self.setup.references if one.held_against == role]
        scored = [one for one in own if (self.root / one.run.scores).exists()]
        return {model.run.edit or "": model for model in self._grouped(scored)}

    def _grouped(self, some: list[Member]) -> list[Model]:
        groups: dict[tuple[str, Run], list[Member]] = {}
        everyone = (*self.setup.members, *(one for one in self.setup.references if not one.held_against))
        for member in some:
            if self._exists(member.run.scores) and "unavailable" not in read_card(self.root / member.run.scores):
                groups.setdefault((member.role, member.run.kind), []).append(member)
        models = []
        for members in groups.values():
            first, runs = members[0], tuple(member.run for member in members)
            shared = any(other.label == first.label and other.role != first.role for other in everyone)
            label = f"{first.label} ({first.role})" if shared else first.label
            folders = tuple(self.root / run.scores for run in runs)
            if pll := read_card(folders[0]).get("pll"):
                label += f" (pseudo-log-likelihood, {pll.replace('_', ' ')})"
            models.append(Model(first.role, label, first.corpus, runs, folders, first.stands_for, self.setup.suites))
        return models

    @property
    def models(self) -> list[Model]:
        plain = (model for model in self.variants if not model.run.number)
        return [model for model in plain if not (model.run.snapshot or model.run.edit or model.run.second_rate)]

    @property
    def designed(self) -> list[Model]:
        """Each model of the study's design, with the design's finished runs in the place of seeds."""
        return [model for model in self.variants if model.run.number and not model.run.snapshot]

    @property
    def arms(self) -> list[Model]:
        """The models of edited corpora, each with a role and a label of its own."""
        return [
            replace(model, role=f"{model.role}.{edit}", label=f"{model.label}, {self.setup.edit_labels[edit]}")
            for model in self.variants
            if (edit := model.run.edit) and edit in self.setup.edit_labels and not model.run.second_rate
        ]

    def learning_curves(self) -> list[Model]:
        """The snapshots, each followed by its finished model, where that is known to have seen so many words."""
        roles = {model.role for model in self.variants if model.run.snapshot and not model.run.number}
        points = [model for model in self.variants if model.role in roles and model.words_seen and not model.run.edit]
        return sorted(points, key=lambda model: (model.role, model.words_seen))

    def files(self, purpose: str) -> dict[str, Path]:
        return {
            name: self.root / path for name, path in self.setup.files.get(purpose, {}).items() if self._exists(path)
        }

    def table(self, purpose: str) -> pd.DataFrame | None:
        return next(map(read_measurement, self.files(purpose).values()), None)


def number_name(role: str, stimuli: str, *rest: str) -> str:
    return ".".join([role, *([] if stimuli == "authors" else [stimuli]), *rest])
