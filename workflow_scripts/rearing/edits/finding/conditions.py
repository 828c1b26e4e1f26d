"""Which words of a sentence meet a pattern's conditions, such as `{POS: NOUN, DEP: {IN: [dobj, pobj]}}`.

Making a spaCy `Doc` of each sentence would take minutes for a corpus. So spaCy's `Matcher` judges each distinct tag,
label or word once, and the answer is remembered.
"""

from collections.abc import Callable, Mapping
from typing import Any

from rearing.corpus.parsed import Parsed, blank_vocabulary
from rearing.errors import RearingError

Attributes = Mapping[str, Any]
Select = Callable[[Parsed], list[int]]
# The field of the parse that decides each attribute. The word itself decides the rest.
FIELD_OF = {"DEP": "deps", "TAG": "tags", "LEMMA": "lemmas", "POS": "pos", "MORPH": "morphs"}
OF_THE_PLACE = frozenset({"IS_SENT_START", "SENT_START", "SPACY"})


def _has_a_truth_value(part: Any) -> bool:
    inner = part.values() if isinstance(part, Mapping) else part if isinstance(part, list) else ()
    return isinstance(part, bool) or any(map(_has_a_truth_value, inner))


def matcher(kind: str, where: str, pattern: list[Any], **options: str) -> Any:
    import spacy.matcher

    made = getattr(spacy.matcher, kind)(blank_vocabulary(), validate=True)
    try:
        made.add("pattern", [pattern], **options)
    except Exception as error:  # spaCy passes on those of `re` and pydantic, and its own of several types.
        cause = f"a node has no {error}" if isinstance(error, KeyError) else " ".join(str(error).split())
        if "valid string" in cause and _has_a_truth_value(pattern):
            cause += ". YAML reads on, off, yes and no as true or false: put such a word in quotes."
        raise RearingError(f"{where} is not a valid spaCy pattern: {cause}") from error
    return made


class _Verdicts(dict[str, bool]):
    def __init__(self, where: str, field: str, attributes: Attributes) -> None:
        self.field, self.matcher = field, matcher("Matcher", where, [dict(attributes)])

    def __missing__(self, value: str) -> bool:
        from spacy.tokens import Doc

        doc = Doc(blank_vocabulary(), **{"words": ["word"], self.field: [value]})
        self[value] = bool(self.matcher(doc, allow_missing=True))
        return self[value]


def _places(where: str, attributes: Attributes) -> set[tuple[bool, bool]]:
    """List the places that fit, each as whether the word is the first, and whether a space follows it."""
    from spacy.tokens import Doc

    match = matcher("Matcher", where, [dict(attributes)])
    docs = {
        space: Doc(blank_vocabulary(), words=["a", "b"], spaces=[space] * 2, sent_starts=[True, False])
        for space in (True, False)
    }
    return {(start == 0, space) for space, doc in docs.items() for _, start, _ in match(doc)}


def selector(where: str, attributes: Attributes) -> Select:
    by_field: dict[str, dict[str, Any]] = {field: {} for field in ("words", *FIELD_OF.values(), "place")}
    for key, wanted in attributes.items():
        if key.upper() == "OP":
            raise RearingError(f"{where} describes one word, and so takes no `OP`. To exclude a value, use `NOT_IN`.")
        by_field["place" if key.upper() in OF_THE_PLACE else FIELD_OF.get(key.upper(), "words")][key] = wanted
    places = _places(where, placed) if (placed := by_field.pop("place")) else set()
    tests = [_Verdicts(where, field, some) for field, some in by_field.items() if some]

    def select(sentence: Parsed) -> list[int]:
        found = None
        for test in tests:
            values = getattr(sentence, test.field)
            if not (found := [index for index in found or range(len(values)) if test[values[index]]]):
                return []
        found = found or list(range(len(sentence.words)))
        if placed:
            return [index for index in found if (index == 0, any(sentence.gaps[index + 1 : index + 2])) in places]
        return found

    return select
