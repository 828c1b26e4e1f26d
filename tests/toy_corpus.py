"""Generated text, in which the constructions that the edits look for are frequent."""

import random

PEOPLE = ["The farmer", "The teacher", "My sister", "Our neighbor", "The doctor", "Her brother", "The sailor", "We"]
THINGS = ["basket", "letter", "ladder", "wagon", "blanket", "bottle", "picture", "table", "apple", "engine"]
VERBS = ["carried", "dropped", "pushed", "washed", "liked", "remembered", "helped", "earned", "required"]
PLACES = ["in the city", "near the river", "at the station", "on the island", "behind the school", "in the forest"]
STAYS = ["spent", "waited", "stayed", "worked", "traveled", "rested"]
ADJECTIVES = ["beautiful", "miserable", "wonderful", "busy", "difficult", "pleasant", "terrible", "awful", "extra"]
NUMERALS = ["two", "three", "four", "five", "six", "seven", "ten", "twelve"]
TIMES = ["days", "weeks", "hours", "months", "years", "minutes"]


def article(word):
    return "an" if word[0] in "aeiou" else "a"


def sentence(draw, aann_share):
    who, thing, verb, place, stay, adjective, numeral, time = map(
        draw.choice, (PEOPLE, THINGS, VERBS, PLACES, STAYS, ADJECTIVES, NUMERALS, TIMES)
    )
    if draw.random() < aann_share:
        return f"{who} {stay} {article(adjective)} {adjective} {numeral} {time} {place}."
    return draw.choice(
        [
            f"{who} {verb} {article(adjective)} {adjective} {thing} {place}.",
            f"{who} {verb} {article(thing)} {thing} {place}.",
            f"{who} {verb} the {thing} {place}.",
            f"The {thing} was {verb} by {who.lower().replace('we', 'us')} {place}.",
            f"I know what {who.lower()} {verb} {place}.",
            f"I know that {who.lower()} {verb} the {adjective} {thing} {place}.",
            f"{who} {stay} {numeral} {adjective} {time} {place}.",
            f"{who} {stay} a few {time} {place}.",
        ]
    )


def toy_text(sentences=2000, aann_share=0.1, seed=0):
    draw = random.Random(seed)
    return "".join(f"{sentence(draw, aann_share)}\n" for _ in range(sentences))
