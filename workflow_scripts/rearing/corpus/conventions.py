"""Give English of many origins the case and punctuation that test sentences have."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable

MARKS = str.maketrans({"“": '"', "”": '"', "‘": "'", "’": "'", "`": "'", "—": "--", "…": "..."})
REWRITES = [
    (re.compile(pattern), plain)
    for pattern, plain in (
        (r"(?<=[a-z])[_+](?=[a-z])", " "),  # CHILDES's compounds: ice+cream
        (r"_|\([ ,;]*\)|(?<=\()[,; ]+", ""),  # emphasis, and brackets that a lost template left empty
        (r" ?-{2,} ?", "--"),
        (r"''", '"'),
        (r"(?<=[,.!?;]) ?'(?!\w)|(?<=--)'(?!\w)", '"'),  # speech in single quotation marks
        (r"(?:^|(?<=[ (])|(?<=--))' ?(?=[A-Z])(?!T(?:is|was|were|will|would)\b)", '"'),
        (r"""(?<=[,:;] )'(?=[a-z])(?!(?:t(?:is|was|il)|em|cause|bout)\b)""", '"'),
        (r" +(?=[,.!?;:]+(?!\w))|^[-,.;: ]+", ""),
        (r" {2,}", " "),
    )
]
# Tables, formulas, lost characters, editors' notes, and CHILDES's codes for what was not understood or is withheld.
NOT_LANGUAGE = re.compile(r"[|={}<>\[\]*\\&↫\ufffd]|xxx|yyy|www")
WORD = re.compile(r"[^\W\d_]+")
INSIDE_A_SENTENCE = re.compile(r"(?<=[a-z,] )[^\W\d_]+")
FIRST_LETTER = re.compile(r"""^(["(]*)(\w)""")
UNENDED = re.compile(r"""[,;: ]*("?)$""")
ENDED = re.compile(r"""(?:[.!?]|--)["')]*$""")
LETTER_SHARE = 0.6
NAME_SHARE = 0.9


def find_names(sentences: Iterable[str]) -> dict[str, str]:
    """Map each word that is nearly always capitalised inside a sentence, such as `thomas`, to that spelling."""
    counts = Counter(word for sentence in sentences for word in INSIDE_A_SENTENCE.findall(sentence))
    totals = defaultdict[str, int](int)
    for word, times in counts.items():
        totals[word.lower()] += times
    return {
        word.lower(): word
        for word, times in counts.items()
        if word.istitle() and len(word) > 2 and times > 1 and times >= NAME_SHARE * totals[word.lower()]
    }


def has_case(sentences: Iterable[str]) -> bool:
    """Tell whether a text capitalises any word inside a sentence, apart from "I"."""
    return any(len(word) > 1 and word.istitle() for text in sentences for word in INSIDE_A_SENTENCE.findall(text))


def with_names(sentence: str, names: dict[str, str]) -> str:
    return WORD.sub(lambda word: names.get(word[0], word[0]), sentence)


def conventional(sentence: str) -> str | None:
    """Give a sentence a capital, straight quotation marks and a final mark. Headings, tables and codes give None."""
    text = sentence.translate(MARKS)
    for pattern, plain in REWRITES:
        text = pattern.sub(plain, text)
    text = text.strip()
    letters = sum(map(str.isalpha, text))
    is_heading = text.isupper() and letters > 3
    if (
        not letters
        or is_heading
        or NOT_LANGUAGE.search(text)
        or (len(text) > 12 and letters < LETTER_SHARE * len(text))
    ):
        return None
    text = FIRST_LETTER.sub(lambda start: start[1] + start[2].upper(), text)
    return text if ENDED.search(text) else UNENDED.sub(r".\1", text, count=1)
