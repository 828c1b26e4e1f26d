"""Choose between a and an."""

import re

VOWEL_SOUND = re.compile(r"[aeiou]|hour|honest|hono|heir|8|1[18](?:,?\d{3})*(?![\d,])", re.IGNORECASE)
CONSONANT_SOUND = re.compile(r"e[uw]|onc?e\b|ones\b|u[bfklrst][aeiou]|uni(?![mn]|d[ei])|unanim|ukr", re.IGNORECASE)
SPELT_OUT = re.compile(r"[A-Z]\b|[B-DF-HJ-NP-TV-XZ]{2,}\b|[A-Z]{2}\b|FBI\b")


def indefinite_article(following: str) -> str:
    """Choose a or an by the next word's spelling, with the common exceptions: an hour, a useful, an 18, a US."""
    word = following.lstrip("\"'“‘([$£_")
    if SPELT_OUT.match(word):
        return "an" if word[0] in "AEFHILMNORSX" else "a"
    return "an" if VOWEL_SOUND.match(word) and not CONSONANT_SOUND.match(word) else "a"
