"""SyntaxGym's prediction formulas, such as `[(5;%a%) > (5;%b%)] & [(*;%a%) - (*;%b%) > 1]`. Parsed, never `eval`ed."""

import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

from rearing.errors import RearingError, suggest

MAX_DEPTH = 50
MAX_CHARACTERS = 5_000
EQUAL_WITHIN = 0.001
MINIMAL_PAIR = "(*;%bad%) > (*;%good%)"
PER_TOKEN_PAIR = "(mean;%bad%) > (mean;%good%)"
# Below this a difference is rounding, and neither side is the greater.
TIE_WITHIN = 1e-9
TOKEN = re.compile(
    r"\s*(?:\(\s*(?P<region>[0-9]{1,6}|\*|mean)\s*;\s*%(?P<condition>[^%]+)%\s*\)"
    r"|(?P<number>[0-9]+\.?[0-9]*|\.[0-9]+)|(?P<sign>[-+<>=&|()\[\]]))"
)
CLOSING = {"(": ")", "[": "]"}
LEVELS = ("&|", "<>=", "+-")  # from the loosest binding to the tightest
OPERATIONS: dict[str, Callable[[Any, Any], Any]] = {
    "+": lambda a, b: a + b,
    "-": lambda a, b: a - b,
    "<": lambda a, b: b - a > TIE_WITHIN,
    ">": lambda a, b: a - b > TIE_WITHIN,
    "=": lambda a, b: abs(a - b) <= EQUAL_WITHIN,
    "&": lambda a, b: a & b,
    "|": lambda a, b: a | b,
}


class Reference(NamedTuple):
    region: int | None  # None is the whole sentence
    condition: str
    per_token: bool = False


class Chain(NamedTuple):
    """Holds the operands of one level of precedence, which combine from left to right."""

    first: "Node"
    rest: list[tuple[str, "Node"]]


Node = Reference | Chain | float


def parse_formula(text: str) -> Node:
    if len(text) > MAX_CHARACTERS:
        raise RearingError(f"A formula is past the limit of {MAX_CHARACTERS:,} characters.")
    parser = _Parser(text)
    tree = parser.chain(0, 0)
    if parser.tokens:
        raise parser.error(f"unexpected {parser.tokens[-1][0].strip()!r}")
    if not _is_test(tree):
        raise parser.error("it compares nothing; use <, > or =")
    return tree


def _is_test(node: Node) -> bool:
    return isinstance(node, Chain) and node.rest[0][0] not in "+-"


class _Parser:
    def __init__(self, text: str) -> None:
        self.text = text.strip()
        self.tokens: list[re.Match[str]] = []
        position = 0
        while position < len(self.text):
            if not (token := TOKEN.match(self.text, position)):
                raise self.error(f"cannot read {self.text[position:].strip()[:20]!r}")
            self.tokens.append(token)
            position = token.end()
        self.tokens.reverse()

    def error(self, cause: str) -> RearingError:
        return RearingError(f"The formula {self.text[:200]!r} is not valid: {cause}.")

    def take(self, signs: str) -> str | None:
        return self.tokens.pop()["sign"] if self.tokens and (self.tokens[-1]["sign"] or "?") in signs else None

    def chain(self, level: int, depth: int) -> Node:
        if level == len(LEVELS):
            return self.operand(depth)
        first, rest = self.chain(level + 1, depth), []
        while sign := self.take(LEVELS[level]):
            rest.append((sign, self.chain(level + 1, depth)))
            if {_is_test(first), _is_test(rest[-1][1])} != {level == 0} or (level == 1 and len(rest) > 1):
                raise self.error(f"{sign} needs a {'comparison' if level == 0 else 'number'} on each side")
        return Chain(first, rest) if rest else first

    def operand(self, depth: int) -> Node:
        if depth > MAX_DEPTH:
            raise self.error(f"it is nested past the limit of {MAX_DEPTH}")
        if sign := self.take("+-"):
            if _is_test(signed := self.operand(depth + 1)):
                raise self.error(f"{sign} needs a number after it")
            return Chain(0.0, [(sign, signed)])
        if opening := self.take("(["):
            inner = self.chain(0, depth + 1)
            if not self.take(CLOSING[opening]):
                raise self.error(f"{opening} is not closed")
            return inner
        if not self.tokens or self.tokens[-1]["sign"]:
            raise self.error("a number or a region such as (2;%condition%) is missing")
        token = self.tokens.pop()
        if token["number"]:
            return float(token["number"])
        region = int(token["region"]) if token["region"].isdecimal() else None
        return Reference(region, token["condition"].strip(), token["region"] == "mean")


def references(node: Node) -> Iterator[Reference]:
    if isinstance(node, Reference):
        yield node
    elif isinstance(node, Chain):
        for operand in (node.first, *(operand for _, operand in node.rest)):
            yield from references(operand)


def has_a_threshold(formula: str) -> bool:
    """Tell whether a formula has `=`, or any number but zero."""
    return any(token["sign"] == "=" or float(token["number"] or 0) for token in TOKEN.finditer(formula))


def evaluate(node: Node, surprisal: Callable[[Reference], Any]) -> Any:
    """Compute a formula. `surprisal` may give one number, or an array with one for each item."""
    if isinstance(node, Reference):
        return surprisal(node)
    if not isinstance(node, Chain):
        return node
    value = evaluate(node.first, surprisal)
    for sign, operand in node.rest:
        value = OPERATIONS[sign](value, evaluate(operand, surprisal))
    return value


def check_formula(formula: str, conditions: set[str], regions: int, origin: object) -> None:
    try:
        used = list(references(parse_formula(formula)))
    except RearingError as error:
        raise RearingError(f"{origin}: {error}") from error
    if not used:
        raise RearingError(f"{origin}: the formula {formula!r} names no region.")
    for region, condition, _ in used:
        if condition not in conditions:
            raise RearingError(
                f"{origin}: a formula names no condition {condition!r}. {suggest(condition, conditions)}"
            )
        if region is not None and not 1 <= region <= regions:
            raise RearingError(f"{origin}: a formula names region {region}, and the regions run from 1 to {regions}.")
