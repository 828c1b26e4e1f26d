"""What the checks of a claim are told of each edit, and of the text that each role was reared on."""

from typing import Self

from rearing.settings import Name, Settings


class EditFacts(Settings):
    label: str
    removes: list[str] = []  # the detectors whose matches go
    includes: list[str] = []  # those, and the detectors that they are unions of
    searches: list[str] = []  # the patterns by which its audit looks for survivors
    matches_in_size: list[str] = []  # the detectors as much as whose matches it removes at random
    has_detector: bool = False
    keeps_some: bool = False  # on purpose, as a dose does
    only_adds: bool = False
    is_control: bool = False
    takes_away: bool = False  # whether the model has less to go on, for the same stimuli
    series: str = ""  # of doses
    strength: float = 0  # within it

    def covers(self, other: Self) -> bool:
        """Tell whether this edit is aimed at all that the other is."""
        has_its_searches = bool(other.searches) and set(other.searches) <= set(self.searches)
        return has_its_searches or set(other.removes) <= set(self.includes)

    def is_more_of(self, other: Self) -> bool:
        """Tell whether the other edit is a smaller dose of this one."""
        if self.series and self.series == other.series:
            return self.strength > other.strength
        return bool(self.removes) and self.removes == other.removes and other.keeps_some and not self.keeps_some


class Text(Settings):
    of: str  # the role of the same model with no edit, or else of the first that differs from it only in its edit
    edit: str = ""


class Surface(Settings):
    """The n-gram models that a network's claims are held against."""

    of: str  # as in `Text`
    model: Name
    edits: list[Name]
    contrasts: list[Name]
