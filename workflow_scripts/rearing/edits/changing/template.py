"""The template of a rewrite, such as `{object:nom} {'be':like=verb,agree=object} {verb:VBN} by {subject:acc}`."""

import re
from functools import cache
from typing import NamedTuple

from rearing.edits.changing.inflection import CASES, TAGS
from rearing.errors import suggest

PART = re.compile(r"(\s*)(?:\{([^{}]*)\}|([^\s{}]+)|([{}]))")
QUOTED = re.compile(r"""(['"])(.+)\1""")


class Part(NamedTuple):
    """One part of a template is a slot, or a new word."""

    gap: str
    slot: str = ""
    word: str = ""
    tag: str = ""
    case: str = ""
    like: str = ""  # the slot whose tag it takes
    agree: str = ""  # the slot whose number and person it takes

    @property
    def inflects(self) -> bool:
        return bool(self.tag or self.like or self.agree)


@cache
def read_template(template: str) -> list[Part]:
    parts = []
    for gap, inside, word, brace in PART.findall(template.strip()):
        if brace:
            raise ValueError(f"the template {template!r} has a {brace} with no partner")
        part = Part(gap and " ", word=word)
        parts.append(part if word else _in_braces(part, inside))
    return parts


def _in_braces(part: Part, inside: str) -> Part:
    name, _, forms = (piece.strip() for piece in inside.partition(":"))
    if not name:
        raise ValueError(f"{{{inside}}} in the template names no slot")
    part = part._replace(word=quoted[2]) if (quoted := QUOTED.fullmatch(name)) else part._replace(slot=name)
    for form in filter(None, map(str.strip, forms.split(","))):
        key, _, slot = map(str.strip, form.partition("="))
        if key in ("like", "agree") and slot:
            part = part._replace(like=slot) if key == "like" else part._replace(agree=slot)
        elif form in TAGS or form in CASES:
            part = part._replace(tag=form) if form in TAGS else part._replace(case=form)
        else:
            known = [*TAGS, *CASES, "like=SLOT", "agree=SLOT"]
            raise ValueError(f"{form!r} in {{{inside}}} is no form of a word. {suggest(form.upper(), known)}")
    if part.word and part.case:
        raise ValueError(f"{{{inside}}}: only a slot takes a case. Write the word as you want it")
    if part.word and part.agree and not (part.tag or part.like):
        raise ValueError(f"{{{inside}}} needs a tense too: a tag such as VBD, or like=SLOT")
    return part


def slots_in(template: str) -> list[str]:
    return [slot for part in read_template(template) for slot in (part.slot, part.like, part.agree) if slot]
