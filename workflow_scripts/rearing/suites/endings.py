"""How a sentence ends: its final punctuation, and markers such as <eos> that other scorers want after it."""

import re

from rearing.suites.suite import Region, Sentence

STOP = "stop"
FINAL_MARK = re.compile(r"\s*([.!?…。！？]+[\"'”’)]*)$")
END_MARKER = re.compile(r"\s*(?:<eos>|<EOS>|</s>|</S>|<\|endoftext\|>|\[EOS\])$")
START_MARKER = re.compile(r"^(?:<bos>|<BOS>|<sos>|<s>|<S>|<eos>|<\|endoftext\|>|\[BOS\])\s*")
# Their stop belongs to the word, so it ends no sentence unless nothing follows.
ABBREVIATION = re.compile(
    r"(?<![\w'’])(?:(?i:mrs?|ms|dr|st|prof|rev|capt|col|gen|sgt|gov|sen|jr|sr|mt|vs|etc|inc|co|ltd)|(?:[A-Za-z]\.)+[A-Za-z]|[B-HJ-Z])\.$"
)


def ends_sentence(text: str) -> bool:
    text = END_MARKER.sub("", text)
    return bool(FINAL_MARK.search(text)) and not ABBREVIATION.search(text)


def with_final_stop(regions: list[Region], *, attached: bool) -> list[Region]:
    """Make the final punctuation a region of its own. A sentence that has none gets a full stop."""
    filled = [index for index, region in enumerate(regions) if region.text]
    # In the table the stop may sit on a region that the declaration has moved.
    marked = [index for index in filled if ends_sentence(regions[index].text)]
    regions, mark = list(regions), "."
    if marked:
        last = regions[marked[-1]]
        found = FINAL_MARK.search(last.text)
        moved = marked[-1] != filled[-1]
        if found and (
            not moved or (found[1] == "." and not regions[filled[filled.index(marked[-1]) + 1]].text[0].isupper())
        ):
            regions[marked[-1]], mark = last._replace(text=last.text[: found.start()]), found[1]
    elif filled and regions[filled[-1]].text.endswith("."):  # One stop serves the abbreviation and the sentence.
        regions[filled[-1]] = regions[filled[-1]]._replace(text=regions[filled[-1]].text[:-1])
    return [*regions, Region(STOP, mark, STOP, attached)]


def without_markers(regions: list[Region]) -> tuple[list[Region], set[str]]:
    """Drop a marker that opens or closes the sentence, and say which. A model would read it as characters."""
    regions, dropped = list(regions), set()
    filled = [index for index, region in enumerate(regions) if region.text]
    for pattern, index in zip((END_MARKER, START_MARKER), (*filled[-1:], *filled[:1]), strict=False):
        if found := pattern.search(regions[index].text):
            regions[index] = regions[index]._replace(text=pattern.sub("", regions[index].text))
            dropped.add(found[0].strip())
    return regions, dropped


def capitalised(regions: list[Region]) -> list[Region]:
    """Put the first word's first letter in upper case."""
    for index, region in enumerate(regions):
        if first := re.search(r"\w", region.text):
            text = region.text[: first.start()] + first[0].title() + region.text[first.end() :]
            return [*regions[:index], region._replace(text=text), *regions[index + 1 :]]
    return regions


def finished(sentence: Sentence, final_stop: str | None, dropped: set[str], *, capitalise: bool) -> Sentence:
    """Give a sentence its final stop and capital as asked, and move markers such as <eos> from it to `dropped`."""
    regions = sentence.regions
    if any("<" in region.text or "[" in region.text for region in regions):
        regions, markers = without_markers(regions)
        dropped |= markers
    if final_stop:
        regions = with_final_stop(regions, attached=final_stop == "attached")
    return sentence._replace(regions=capitalised(regions) if capitalise else regions)
