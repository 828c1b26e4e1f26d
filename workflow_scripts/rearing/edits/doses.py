"""A list in place of an amount, as in `keep: {share: [1, 0.25, 0]}`, stands for an edit at each dose."""

from collections.abc import Iterable, Mapping
from copy import deepcopy
from typing import Any, NamedTuple

import numpy as np

from rearing.settings import Name, Settings


class Amount(NamedTuple):
    unit: str
    idle: float | None  # the amount at which the action does nothing
    is_share: bool = False


AMOUNTS = {
    ("keep", "share"): Amount("share of matches kept", 1, True),
    ("keep", "count"): Amount("matches kept", None),
    ("keep", "all_but"): Amount("matches edited", 0),
    ("count",): Amount("sentences added", 0),
    ("rate",): Amount("sentences added for each of the corpus", 0, True),
}


class Dose(Settings):
    of: Name
    label: str
    amount: float
    unit: str
    unedited: float | None = None  # the dose, if it is among those listed, for which the unedited corpus stands


def _holder(action: Any, path: tuple[str, ...]) -> dict[str, Any]:
    found = action.get(path[0]) if path[1:] and isinstance(action, dict) else action
    return found if isinstance(found, dict) else {}


def with_doses(edits: Any) -> Any:
    """`thin` at a share of 0.25 becomes `thin-25pct`, and `exposed` at a count of 100 becomes `exposed-100`."""
    if not isinstance(edits, dict):
        return edits
    expanded = {}
    for name, edit in edits.items():
        for dosed, settings in _at_each_dose(name, edit).items():
            if dosed != name and dosed in edits:
                raise ValueError(f"{dosed} is the name of a dose of {name} too. Rename one")
            expanded[dosed] = settings
    return expanded


def _at_each_dose(name: str, edit: Any) -> dict[str, Any]:
    actions = edit["actions"] if isinstance(edit, dict) and isinstance(edit.get("actions"), list) else []
    lists = [
        (number, path, amounts)
        for number, action in enumerate(actions)
        for path in AMOUNTS
        if isinstance(amounts := _holder(action, path).get(path[-1]), list)
    ]
    if not lists:
        return {name: edit}
    if lists[1:]:
        raise ValueError(f"{name}: only one of its amounts can be a list of doses")
    ((number, path, given),) = lists
    try:
        amounts, kind, label = list(map(float, given)), AMOUNTS[path], edit.get("label") or name
    except (TypeError, ValueError):
        raise ValueError(f"{name}: its doses must be numbers, and are {given}") from None
    unedited = kind.idle if len(actions) == 1 and kind.idle in amounts else None
    if len(set(amounts)) < len(amounts) or not set(amounts) - {unedited}:
        raise ValueError(f"{name}: its doses must differ, and one of them must change something")
    found = {}
    for amount in (amount for amount in amounts if amount != unedited):
        shown = np.format_float_positional(round(amount * (100 if kind.is_share else 1), 10), trim="-")
        dosed = deepcopy(edit) | {"label": f"{label}, {shown}{'%' * kind.is_share}"}
        _holder(dosed["actions"][number], path)[path[-1]] = amount
        dosed["dose"] = {"of": name, "label": label, "amount": amount, "unit": kind.unit, "unedited": unedited}
        found[f"{name}-{shown.replace('.', '_')}{'pct' * kind.is_share}"] = dosed
    return found


def dosed_names(names: Iterable[str], doses: Mapping[str, Dose | None]) -> list[str]:
    """With each edit that has a list of doses replaced by those."""
    of_each = ([one for one, dose in doses.items() if dose and dose.of == name] or [name] for name in names)
    return list(dict.fromkeys(name for some in of_each for name in some))
