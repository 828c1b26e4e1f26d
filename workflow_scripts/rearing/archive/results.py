"""`rearing.load`: open a results folder or an archive, with no torch."""

from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import Any, Literal

import pandas as pd

from rearing.archive.packing import PACKED, read_scores
from rearing.errors import RearingError
from rearing.io.files import read_json
from rearing.io.spreadsheet import as_written
from rearing.io.stored import read_card, read_measurement
from rearing.settings import require

Names = str | list[str] | None


def _read_csv(path: Path, **options: Any) -> pd.DataFrame:
    """Only an empty cell is missing, and the apostrophe that kept a spreadsheet from running a cell goes again."""
    table = pd.read_csv(path, keep_default_na=False, na_values=[""], **options)
    texts = table.select_dtypes("str")
    return table.assign(**{name: texts[name].map(as_written, na_action="ignore").astype("str") for name in texts})


class Results:
    def __init__(self, folder: Path) -> None:
        if not any((folder / part).exists() for part in ("claims.csv", "measurements", "tables")):
            inside = sorted(str(path.parent) for path in folder.glob("*/claims.csv"))
            cause = "holds no results of rearing's" if folder.is_dir() else "is no folder"
            raise RearingError(f"{folder} {cause}. Name one such as {', '.join(inside) or 'results/archive'}.")
        self.folder = folder

    def __repr__(self) -> str:
        return f"<the results in {self.folder}: {len(self._runs)} scored runs, {len(self.tables)} tables>"

    def _file(self, name: str) -> Path:
        if not (self.folder / name).is_file():
            raise RearingError(f"{self.folder} has no {name} yet. `snakemake tables` writes it.")
        return self.folder / name

    @cached_property
    def claims(self) -> pd.DataFrame:
        claims = _read_csv(self._file("claims.csv"), dtype=str)
        numbers = dict.fromkeys(("estimate", "low", "high"), float)
        return claims.astype(numbers).fillna(dict.fromkeys(claims.columns.difference(list(numbers)), ""))

    @cached_property
    def numbers(self) -> dict[str, float]:
        return read_json(self._file("numbers.json"))

    @cached_property
    def _tables(self) -> dict[str, Path]:
        listed = {path.stem: path for path in self.folder.glob("tables/*.csv")}
        return listed | {f"{path.parent.name}_{path.stem}": path for path in self.folder.glob("analyses/*/*.parquet")}

    @property
    def tables(self) -> list[str]:
        return sorted(self._tables)

    def table(self, name: str) -> pd.DataFrame:
        """Called `<study>_<table>`. `tables` lists them."""
        require(str(self.folder), name, self.tables, "table")
        return _read_csv(path) if (path := self._tables[name]).suffix == ".csv" else read_measurement(path)

    @cached_property
    def _runs(self) -> dict[str, Path]:
        kinds = ("scores", PACKED, "outside/scores")
        return {run.name: run for kind in kinds for run in sorted(self.folder.glob(f"measurements/{kind}/[!.]*/"))}

    def scores(
        self, model: Names = None, suite: Names = None, *, bos: bool | Literal["trained"] | None = "trained"
    ) -> pd.DataFrame:
        """Give each region's score once, with a start token if its model was trained with one.

        `model` is a run, such as `gpt2`, or what some runs begin with. `bos=True` or `bos=False` chooses the same
        convention for all models. `bos=None` gives each stored row, and so most regions twice.
        """
        if bos not in (None, True, False, "trained"):
            raise RearingError(f'`bos` is {bos!r}, and must be True, False, "trained", or None for each stored row.')
        runs, suites = self._runs, [suite] if isinstance(suite, str) else suite
        if model is not None:
            runs = {}
            for name in [model] if isinstance(model, str) else model:
                own = {run: path for run, path in self._runs.items() if f"{run}.".startswith(f"{name}.")}
                require(str(self.folder), None if own else name, self._runs, "scored model")
                runs |= {name: own[name]} if name in own else own
        files = [file for run in runs.values() for file in sorted(run.glob("*.parquet"))]
        for name in suites or ():
            require(str(self.folder), name, {file.stem for file in files}, "suite with such scores called")
        tables = []
        for file in (file for file in files if suites is None or file.stem in suites):
            table, wanted = (
                read_scores(file)[0],
                read_card(file.parent)["trained_with_bos"] if bos == "trained" else bos,
            )
            tables.append(table if wanted is None else table[table["bos"] == wanted])
        if not tables:
            raise RearingError(f"{self.folder} holds no scores.")
        return pd.concat(tables, ignore_index=True)


def load(folder: str | PathLike[str]) -> Results:
    """A results folder, such as results/demo, or an archive: its `claims`, `numbers`, `scores()` and `table(name)`."""
    return Results(Path(folder).expanduser())
