"""`rearing score`: read a suite or any table, and write or print its scores."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd

from rearing.errors import RearingError, suggest
from rearing.io.files import sha256
from rearing.io.json_lines import read_records
from rearing.io.spreadsheet import write_csv
from rearing.io.stored import write_measurement
from rearing.io.tables import column_key, read_table
from rearing.io.text import require_file
from rearing.scoring.scorer import Scorer, open_suite
from rearing.suites.suite import Suite

DELIMITERS = {".csv": ",", ".tsv": "\t"}
SHOWN = ("item", "condition", "region", "text", "word", "token", "n_tokens", "surprisal", "entropy", "pll")
MOST_ROWS_SHOWN = 200
JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
NOT_FOR = {".parquet": ("sheet", "encoding"), **dict.fromkeys(JSON_SUFFIXES, ("sheet",))}


def check_output(out: Path | None, given: Path) -> None:
    if out and (out.suffix.lower() not in (".parquet", *DELIMITERS) or out.is_dir()):
        raise RearingError(f"--out is {out}, but it must be a file whose name ends in .parquet, .csv or .tsv.")
    if out and out.resolve() == given.resolve():
        raise RearingError(f"--out is {out}, which would replace the file that is scored.")


def _read_any_table(path: Path, wanted: list[str], reading: dict[str, Any]) -> pd.DataFrame:
    """Under its own headers, and indexed by each row's number in the file."""
    require_file(path)
    suffix = path.suffix.lower()
    for option in (option for option in NOT_FOR.get(suffix, ()) if reading[option]):
        raise RearingError(f"{path} is a {suffix} file, for which --{option} would have no effect. Leave it out.")
    if suffix == ".parquet":
        try:
            frame = pd.read_parquet(path).reset_index(drop=True)
        except (ValueError, OSError) as error:
            raise RearingError(f"{path} is damaged, or is not Parquet: {error}") from error
        return frame.set_axis(frame.index + 1)
    if suffix in JSON_SUFFIXES:
        records, _ = read_records(path, reading["encoding"])
        return pd.DataFrame(list(records.values()), list(records))
    table = read_table(path, wanted, **reading)
    typed = {column_key(name): name for name in reversed(table.header)}
    return pd.DataFrame(list(table.rows.values()), list(table.rows)).rename(columns=typed)


def score_column(
    path: Path, columns: dict[str, str], by: str, reading: dict[str, Any], options: dict[str, Any], *, entropy: bool
) -> pd.DataFrame:
    """`columns` names the table's `text`, and may name its `prefixes` and its `critical` words."""
    frame = _read_any_table(path, list(columns.values()), reading)
    names = {column_key(str(name)): name for name in frame}
    for name in (name for name in columns.values() if column_key(name) not in names):
        raise RearingError(f"{path} has no column {name!r}. {suggest(name, map(str, frame))}")
    given: dict[str, Any] = {role: list(frame[names[column_key(name)]]) for role, name in columns.items()}

    def refuse(index: int, cause: str) -> RearingError:
        return RearingError(f"{path}, row {frame.index[index]}: cannot score its text, since {cause}.")

    scores = Scorer(**options).score_texts(given.pop("text"), by, refuse, entropy=entropy, **given)
    table = frame.iloc[scores["sentence_number"] - 1].reset_index(drop=True)
    for name in scores.columns.difference(["sentence_number", "sentence", "prefix"], sort=False):
        # The file's own column of that name stays as it is.
        free = next(one for one in (name, *(f"{name}_{n}" for n in range(2, table.shape[1] + 3))) if one not in table)
        table[free] = scores[name]
    table.attrs = scores.attrs | {"inputs": scores.attrs["inputs"] | {path.name: sha256(path)}}
    return table


def score_file(
    path: Path, by: str, reading: dict[str, Any], options: dict[str, Any], *, entropy: bool, with_text: bool
) -> pd.DataFrame:
    """A suite's scores hold no text, unless it is asked for or the file is only a list of sentences."""
    suite, inputs = open_suite(path, long_texts=bool(options["stride"]), **reading)
    table = Scorer(**options).score_suite(suite, inputs, by, entropy=entropy)
    if by == "region" and (with_text or _is_a_list(suite)) and "text" not in table:
        table["text"] = [region.text for sentence in suite.sentences for region in sentence.regions]
    return table


def _is_a_list(suite: Suite) -> bool:
    return all(one.condition == "sentence" and len(one.regions) == 1 for one in suite.sentences)


def report(table: pd.DataFrame, out: Path | None) -> Iterator[str]:
    """Write the table, or give it as lines for the terminal."""
    if out and out.suffix.lower() == ".parquet":
        write_measurement(out, table, **table.attrs)
    elif out:
        cells = table.astype(object).where(table.notna(), "").itertuples(index=False)
        write_csv(out, list(table), cells, DELIMITERS[out.suffix.lower()])
    else:
        shown = table[[name for name in SHOWN if name in table]] if "predictions" in table.attrs else table
        yield shown.head(MOST_ROWS_SHOWN).to_string(index=False, float_format="{:.3f}".format)
        if len(table) > MOST_ROWS_SHOWN:
            yield f"That is {MOST_ROWS_SHOWN} of {len(table):,} rows. --out FILE.csv writes them all."
    if out:
        yield f"Wrote {len(table):,} rows to {out}."
    if (kind := table.attrs["settings"]["score"]) != "surprisal":
        yield f"These scores are {kind}: each token is predicted from both sides."
