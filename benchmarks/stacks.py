"""A stack of one run, on a folder of tokens."""

from pathlib import Path
from typing import Any

from rearing.io.stored import read_card
from rearing.models.device import choose_device
from rearing.models.settings import Architecture, Recipe
from rearing.models.token_stream import open_stream
from rearing.runs.stack import Member, Stack


def one_run(tokens: Path, shape: Architecture, recipe: Recipe, seed: int, start: Any = None) -> Stack:
    sizes = {key: read_card(tokens)[key] for key in ("vocabulary", "start_id", "token_budget")}
    member = Member(seed, open_stream(tokens), open_stream(tokens, "heldout"))
    return Stack(shape, recipe, [member], choose_device(0), **sizes, start=start)
