"""claims.csv, numbers.json and numbers.tex, gathered from the studies."""

from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from rearing.io.files import write_json
from rearing.io.stored import in_rehearsal, read_card, read_measurement
from rearing.report.tables import write_macros, write_table_csv
from rearing.study.findings import CONTRADICTED, INCONCLUSIVE, NOT_LEARNED, NOT_RUN, REPLICATED
from rearing.study.verdicts import CONTROL, SUPPORTED

COLUMNS = [
    *("study", "claim", "statement", "published", "estimate", "low", "high", "verdict", "note"),
    *("evidence", "listed_under", "checks", "would_decide", "unchecked", "counted", "finding"),
]
TITLES = {"published": "as published", "robust": "robust"}


def _rows(judged: pd.DataFrame, scale: str) -> Iterator[dict[str, object]]:
    """One row for a claim on which the analyses agree, with the published one's estimate; otherwise a row for each."""
    for (number, part), both in judged.groupby(["claim", "part"]):
        rows = both.to_dict("records")
        differ = both["verdict"].nunique() > 1
        for row in rows if differ else rows[:1]:
            told = [row] if differ or both[["note", "rule"]].duplicated().any() else rows
            notes = [f"{one['note']} {one['rule']}".strip() for one in told]
            if len(told) > 1:
                notes = [
                    f"{TITLES[one['analysis']].capitalize()}: {note}" for one, note in zip(told, notes, strict=True)
                ]
            claim = f"{number}{part}" + f" ({TITLES[row['analysis']]})" * differ
            reviewed = {key: told[-1][key] for key in ("checks", "would_decide")}
            yield row | reviewed | {"claim": claim, "note": " ".join([f"Scale: {scale}.", *notes])}


def collect_claims(analyses: list[Path], claims: Path, numbers: Path, macros: Path) -> None:
    rows: list[dict[str, object]] = []
    found: dict[str, float] = {"rehearsal": 1} if in_rehearsal() else {}
    for folder in analyses:
        card = read_card(folder)
        found |= card["numbers"]
        if (folder / "claims.parquet").exists():
            judged = read_measurement(folder / "claims.parquet")
            rows += _rows(judged, card["scale"])
            found |= _tally(card["study"], judged[judged["part"] == ""])
    write_table_csv(pd.DataFrame(rows, columns=COLUMNS), claims)
    write_macros(found, rows, macros)
    write_json(
        numbers, {name: int(value) if float(value).is_integer() else value for name, value in sorted(found.items())}
    )


def _tally(study: str, judged: pd.DataFrame) -> dict[str, int]:
    """Count each contrast once, and the controls apart."""
    verdicts = [REPLICATED, CONTRADICTED, INCONCLUSIVE, NOT_LEARNED, NOT_RUN]
    verdicts += [SUPPORTED] * bool((judged["published"] == "").any())
    found: dict[str, int] = {}
    for analysis, some in judged.groupby("analysis"):
        counted = some.loc[some["counted"] == "", "verdict"]
        counts = {one.replace(" ", "_"): (counted == one).sum() for one in verdicts}
        counts |= {
            "controls": (some["counted"] == CONTROL).sum(),
            "repeated": some["counted"].str.startswith("with").sum(),
        }
        found |= {f"{study}.claims.{analysis}.{name}": int(count) for name, count in counts.items()}
    return found
