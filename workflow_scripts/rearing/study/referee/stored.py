"""A study's table `checks`, and what its verdicts and the plan read from it."""

import pandas as pd

from rearing.study.referee.outcome import FAILED, Outcome

COLUMNS = [
    *("claim", "role", "test", "expect", "pilot", "control", "check", "status", "finding", "remedy", "caveat"),
    *("part", "measure", "unedited", "estimate", "low", "high", "p"),
]


def reviews_in(checks: pd.DataFrame | None) -> dict[tuple[str, str, str], list[Outcome]]:
    """Give the outcomes on finished runs, by role, test and what is expected of it."""
    found: dict[tuple[str, str, str], list[Outcome]] = {}
    for row in () if checks is None else checks[~checks["pilot"] & (checks["status"] != "")].itertuples():
        outcome = Outcome(row.check, row.status, row.finding, row.remedy, caveat=row.caveat)
        found.setdefault((row.role, row.test, row.expect), []).append(outcome)
    return found


def controls(checks: pd.DataFrame | None) -> set[int]:
    """Give the claims that say only that a random removal, or an edit away from its targets, does nothing."""
    return set() if checks is None else {int(n) for n, some in checks.groupby("claim")["control"] if some.all()}


def forewarnings(checks: pd.DataFrame | None) -> dict[int, str]:
    """Say, by claim, what a pilot already shows to stand in the way of a verdict."""
    if checks is None:
        return {}
    failed = checks[checks["pilot"] & (checks["status"] == FAILED)].drop_duplicates(["claim", "check"])
    return {int(n): " ".join(some["finding"] + " " + some["remedy"]) for n, some in failed.groupby("claim")}
