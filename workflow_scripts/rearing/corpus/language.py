"""Tell which language a text is in, and find its sentences by that language's rules."""

import re
from collections.abc import Iterator
from functools import cache
from typing import Annotated, Any

from pydantic import AfterValidator

ENGLISH = "en"
NO_LANGUAGE = "zxx"
# Under this the text is too short or too odd to tell. It is under a half, since close kin such as Danish and Norwegian
# share their probability.
LEAST_PROBABILITY = 0.3
QUOTES = '"“”„‟‘‚«»‹›'
# sentencex splits nothing inside these, and gives some opening marks to the sentence before.
ENCLOSING = re.compile(rf"[{QUOTES}()\[\]]|(?<!\w)['’]|['’](?!\w)")
AFTER_A_STOP = re.compile(r"(?<!\.\.)(?<=[.!?])(\W* )(\w)")
# French puts a space before its closing quote. The » that opens a German quotation has none after it.
# The group is the next sentence's first letter, which in Dutch may follow a clipped word: 's Avonds.
CLOSING = re.compile(rf"[{QUOTES}'’)\]]*+(?: [»›]++(?!\w))?+(?= \W*(?:(?<=['’])[nst] )?(\w))")
# sentencex lacks these in some languages, such as French.
TITLES = frozenset({"Dr", "Prof", "Pr", "Mr", "Mrs", "Mme", "Mlle", "Mgr", "St", "Ste"})
# German nouns have capitals, so only what stands before it tells "im 19. Jahrhundert" from "Sie wurde 19. Dann".
GERMAN_ORDINAL = re.compile(
    r"(?:\b(?:d(?:e[mnrs]|ie|as)|[ai]m|[ai]ns|zu[mr]|vom|beim|(?:[dkms]?ein|ihr|unser|eur|jed|dies)(?:e[mnrs]?)?)"
    r"|\d\. (?:und|oder|bis)|\d\.,) (?:\d{1,3}\.[-–/])?(?:\d{1,3}|[IVX]+)\.$",
    re.IGNORECASE,
)


def _iso_code(given: str) -> str:
    import langcodes

    if not langcodes.tag_is_valid(given) or not (code := langcodes.Language.get(given).language):
        raise ValueError(f"{given!r} is no language's code. Give one such as en, de or es")
    return code


Language = Annotated[str, AfterValidator(_iso_code)]


@cache
def _identifier() -> Any:
    from py3langid.langid import MODEL_FILE, LanguageIdentifier

    return LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)


def identify_language(text: str) -> str:
    """Give the code of the text's language, or that of English if it cannot be told."""
    code, probability = _identifier().classify(text)
    return code if probability >= LEAST_PROBABILITY and code != NO_LANGUAGE else ENGLISH


def sentence_ends(text: str, language: str, *, uncapitalised: bool) -> Iterator[int]:
    """Give the place of each space that parts two sentences. sentencex judges the stops, and knows abbreviations."""
    import sentencex

    shown = ENCLOSING.sub(" ", text)
    if uncapitalised:
        shown = AFTER_A_STOP.sub(lambda found: found[1] + found[2].upper()[0], shown)
    start = stop = 0
    for sentence in filter(None, map(str.strip, sentencex.segment(language, shown))):
        stop = shown.index(sentence, stop) + len(sentence)
        if not (closing := CLOSING.match(text, stop)):
            continue
        is_quoted = text[stop - 1] != "." and closing.end() > stop
        goes_on = closing[1].islower() and (not uncapitalised or is_quoted)  # as in: »Halt!« rief sie.
        if not goes_on and _is_whole(text[start:stop], language):
            yield (start := closing.end())


def _is_whole(sentence: str, language: str) -> bool:
    """A sentence does not end with a title or an initial, as in *M. Dupont*, or with an ordinal number."""
    if not sentence.endswith("."):
        return True
    last = sentence[:-1].rpartition(" ")[2].lstrip(f"{QUOTES}([")
    is_of_a_name = last in TITLES or (len(last) == 1 and last.isupper())
    is_numbering = sentence[:-1].strip().isdigit()
    return not (is_of_a_name or is_numbering or (language == "de" and GERMAN_ORDINAL.search(sentence[-40:])))
