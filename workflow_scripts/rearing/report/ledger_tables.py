"""The appendix's tables of claims: the ledger, and what decides each verdict."""

from collections.abc import Mapping, Sequence
from string import ascii_lowercase

import pandas as pd

from rearing.report.ledger import TITLES
from rearing.report.markup import Markdown, escape, table
from rearing.report.numbers import interval
from rearing.study.findings import NOT_RUN

Row = Mapping[str, str]  # of claims.csv


def tested_rows(claims: Sequence[Row], study: str) -> list[Row]:
    """Keep the rows of the study's claims of which any part was tested."""
    own = [(row, row["claim"].split()[0].rstrip(ascii_lowercase)) for row in claims if row["study"] == study]
    tested = {number for row, number in own if row["verdict"] != NOT_RUN}
    return [row for row, number in own if number in tested and (row["claim"] == number or row["verdict"] != NOT_RUN)]


def ledger(rows: Sequence[Row], *, in_words: bool) -> Markdown:
    """Without `in_words` an estimate is a bare number, since the names of a study's own tests say little."""
    lists: dict[str, list[dict[str, str]]] = {}
    for row in rows:
        cells = {
            "No.": row["claim"].replace("as published", "p").replace("robust", "r"),
            "Claim": row["statement"],
            "Published": (row["published"] or "–") if row["claim"].split()[0].isdigit() else "",
            "Found": (in_words and row.get("finding")) or interval(row["estimate"], row["low"], row["high"]),
            "Verdict": row["verdict"],
            "Evidence": "–" if row["verdict"] == NOT_RUN else row["evidence"],
        }
        lists.setdefault(row["listed_under"], []).append(cells)
    parts = []
    for heading, lines in sorted(lists.items()):
        titles = [title for title in lines[0] if any(line[title].strip("–") for line in lines)]
        parts.append(
            f"**{escape(heading)}**\n\n" * bool(heading) + table(titles, (map(one.get, titles) for one in lines))
        )
    return Markdown("\n".join(parts))


def side_by_side(claims: pd.DataFrame, analyses: Sequence[str]) -> Markdown:
    rows = []
    for (number, part), both in claims.groupby(["claim", "part"]):
        if set(both["verdict"]) == {NOT_RUN}:
            continue
        cells = {
            row.analysis: Markdown(f"**{row.verdict.capitalize()}.** {escape(row.note)}") for row in both.itertuples()
        }
        rows.append((f"{number}{part}", *(cells.get(analysis, "Not tested.") for analysis in analyses)))
    titles = [TITLES[analysis].capitalize() for analysis in analyses] if analyses[1:] else ["Evidence"]
    return table(["No.", *titles], rows)
