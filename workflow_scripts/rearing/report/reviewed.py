"""The paper's account of the checks on claims about edits: verdicts before and after, parts, and spillover."""

from collections.abc import Mapping

import pandas as pd

from rearing.report.markup import Markdown, escape, listed, readable, table
from rearing.stats.estimates import ALPHA, Estimate
from rearing.study.referee.outcome import PARTS, STATUSES, amount, shown

MOST_PARTS, MOST_SPILLED = 16, 4


def by_status(checks: str) -> str:
    """Turn "learned: passed; leak: failed" into "Passed: learned. Failed: leak."."""
    entries = [entry.partition(": ") for entry in checks.split("; ")]
    groups = {status: [name for name, _, own in entries if own == status] for status in STATUSES[::-1]}
    return " ".join(f"{status.capitalize()}: {', '.join(names)}." for status, names in groups.items() if names)


def checked(claims: pd.DataFrame) -> pd.DataFrame:
    """Keep the whole claims that any check bears on."""
    return claims[(claims["part"] == "") & claims["checks"].str.contains(": ")]


def changes(claims: pd.DataFrame) -> str:
    if (claims := checked(claims)).empty:
        return ""
    sentences = []
    changed = claims[claims["verdict"] != claims["unchecked"]]
    for (before, after), some in changed.groupby(["unchecked", "verdict"], sort=False):
        which, was, now = ("claims", "were", "are") if len(some) > 1 else ("claim", "was", "is")
        sentences.append(f"{which} {listed(some['claim'])} {was} {before}, and {now} now {after}")
    return f"Before the checks, {'; '.join(sentences)}." if sentences else "The checks change no verdict."


def before_and_after(claims: pd.DataFrame) -> Markdown:
    rows = [
        (row.claim, row.unchecked, row.verdict, by_status(row.checks), row.would_decide or "–")
        for row in checked(claims).itertuples()
    ]
    return table(["No.", "Before", "After", "Checks", "What would decide it"], rows)


def _found(row: pd.Series) -> str:
    return shown(Estimate(row["estimate"], row["low"], row["high"]), row["measure"])


def parts(checks: pd.DataFrame) -> Markdown:
    """Tabulate each foil's and paradigm's effect, for the claims that have few enough."""
    rows = checks[(checks["check"] == PARTS) & (checks["part"] != "")]
    rows = rows[rows.groupby("claim")["part"].transform("size") <= MOST_PARTS]
    several = rows.groupby("claim")["test"].transform("nunique") > 1
    lines = [
        (
            row["claim"],
            readable(f"{row['test']}: {row['part']}" if several[index] else row["part"]),
            "–" if pd.isna(row["unedited"]) else amount(row["unedited"], row["measure"]),
            _found(row),
        )
        for index, row in rows.iterrows()
    ]
    caption = (
        "Each part of a claim's mean, beside the unedited model's preference there. An accuracy counts from chance."
    )
    return Markdown(f"{caption}\n\n{table(['No.', 'Part', 'Unedited', 'Found'], lines)}") if lines else Markdown()


def _moves(row: Mapping) -> str:
    if row["measure"] == "accuracy":
        return f"from {row['unedited']:.0%} to {row['edited']:.0%}"
    return f"by {amount(row['estimate'], row['measure'])}"


def largest_spillover(found: pd.DataFrame) -> str:
    """Name the largest effects that the search finds, in accuracy if there are any."""
    if (sure := found[found["p_adjusted"] < ALPHA]).empty:
        return ""
    sure = sure[sure["measure"] == sure["measure"].min()]
    own = sure[sure["edit"] == sure.loc[sure["estimate"].abs().idxmax(), "edit"]][:MOST_SPILLED]
    moves = listed(f"“{row['test']}” of {row['suite']} {_moves(row)}" for _, row in own.iterrows())
    return readable(
        f"An exploratory search of all that was scored, corrected for its {own['searched'].iloc[0]:,} tests, finds "
        f"the largest effects for the edit “{own['label'].iloc[0]}”. It moves {moves}."
    )


def spillover(found: pd.DataFrame) -> Markdown:
    if found.empty:
        return Markdown()
    caption = (
        f"**Spillover (exploratory).** Each edit's largest effects over all that was scored. Holm's method corrects "
        f"for all {found['searched'].max():,} tests. The intervals are not corrected, and the largest of many is apt "
        "to be overstated. No claim rests on these."
    )
    sure = found[found["p_adjusted"] < ALPHA].groupby(["model", "edit", "measure"], sort=False).head(MOST_SPILLED)
    if quiet := [f"“{readable(one)}”" for one in found["label"].unique() if one not in set(sure["label"])]:
        caption += f" None survives the correction for {escape(listed(quiet))}."
    lines = [
        (
            readable(f"{row['model']}, " * (found["model"].nunique() > 1) + row["label"]),
            readable(f"{row['suite']}: {row['test']}"),
            _found(row) + f", {_moves(row)}" * (row["measure"] == "accuracy"),
        )
        for _, row in sure.iterrows()
    ]
    return Markdown(f"{caption}\n\n{table(['Edit', 'Measure', 'Change'], lines)}")
