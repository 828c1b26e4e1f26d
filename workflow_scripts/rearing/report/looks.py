"""A colour means one thing in all figures: where a model comes from. Each origin has its own shapes too, for grey."""

from typing import Any

from rearing.study.setup import Setup

REARED, PRETRAINED, RELEASED = "trained here", "pretrained", "released by others"
# Around Okabe & Ito's blue, green and orange, which people with any common colour blindness can tell apart.
SHADES = {
    REARED: ("#0072B2", "#56B4E9", "#003B5C"),
    PRETRAINED: ("#009E73", "#00513B", "#66C5AB"),
    RELEASED: ("#E69F00", "#D55E00", "#8A5A00"),
    "": ("#222222", "#8C8C8C", "#555555"),  # whatever is no model
}
SHAPES = {REARED: "^v<>pd1", PRETRAINED: "o*h8", RELEASED: "sDPX", "": "osD^vPX*"}
ENOUGH_SEEDS = 3


def of_origin(origin: str, index: int = 0) -> dict[str, Any]:
    shades, shapes = SHADES[origin], SHAPES[origin]
    return {"color": shades[index % len(shades)], "marker": shapes[index % len(shapes)]}


class ModelStyles:
    """Gives a colour and a marker to each model of a study. An arm's label begins with its model's."""

    def __init__(self) -> None:
        self.origins: dict[str, str] = {}
        self.few_seeds: set[str] = set()
        self.drawn: dict[str, list[str]] = {}

    def take(self, setup: Setup) -> None:
        released = setup.study.released.roles.values() if setup.study.released else ()
        self.origins = {one.label: RELEASED for one in released} | {
            one.label: REARED if one.corpus else RELEASED if one.run.imported else PRETRAINED
            for one in (*setup.members, *setup.references)
        }
        self.few_seeds = {one.label for one in setup.members if 0 < setup.seeds_of(one.role) < ENOUGH_SEEDS}
        self.drawn = {}

    def look(self, index: int, name: str) -> dict[str, Any]:
        if not (known := [label for label in self.origins if str(name).startswith(label)]):
            return of_origin("", index)
        drawn = self.drawn.setdefault(origin := self.origins[max(known, key=len)], [])
        drawn += [name] * (name not in drawn)
        return of_origin(origin, drawn.index(name))


MODEL_STYLES = ModelStyles()
