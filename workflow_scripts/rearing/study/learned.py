"""The table of which model learned which construction."""

from collections.abc import Callable, Mapping, Sequence

import pandas as pd

from rearing.study.effects import is_present

# For a construction: the tests that show licensing, and those that full knowledge also needs.
Rule = tuple[Sequence[str], Sequence[str]]


def verdict_table(effects: pd.DataFrame, rules: Callable[[str], Mapping[str, Rule]], learned: str) -> pd.DataFrame:
    """`rules` gives each analysis its rules. A test that starts with `not ` must not be significant."""
    rows = []
    deciding = effects[effects["deciding"] & ~effects["role"].str.contains(" vs ")]
    for (analysis, stimuli, model), own in deciding.groupby(["analysis", "stimuli", "model"], sort=False):
        present = is_present(own).groupby(own["test"])
        holds = present.all().to_dict() | {f"not {test}": not found for test, found in present.any().items()}
        row = {"analysis": analysis, "stimuli": stimuli, "model": model}
        for construction, (licensing, further) in rules(analysis).items():
            if not all(test in holds for test in licensing):
                row[construction] = "no scores"
            elif not all(holds[test] for test in licensing):
                row[construction] = "not shown"
            elif not all(test in holds for test in further):
                row[construction] = "licensing; rest not scored"
            else:
                row[construction] = learned if all(holds[test] for test in further) else "licensing only"
        rows.append(row)
    return pd.DataFrame(rows)
