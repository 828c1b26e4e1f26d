"""What an edit can do. A new action is a module here with a subclass of `Action`, and an entry in `ACTIONS`."""

from typing import Any

from rearing.edits.actions.add import Add
from rearing.edits.actions.call import Call
from rearing.edits.actions.permute import Permute
from rearing.edits.actions.remove import Remove
from rearing.edits.actions.remove_random import RemoveRandom
from rearing.edits.actions.rewrite import Rewrite
from rearing.edits.changing.plan import Action

ACTIONS: dict[str, type[Action]] = {
    "remove": Remove,
    "rewrite": Rewrite,
    "remove_random": RemoveRandom,
    "add": Add,
    "permute": Permute,
    "call": Call,
}


def read_action(given: Any) -> Any:
    if not isinstance(given, dict):
        return given
    if len(named := [name for name in ACTIONS if given.get(name)]) != 1:
        raise ValueError(f"give exactly one of {', '.join(ACTIONS)}")
    return ACTIONS[named[0]].model_validate(given)
