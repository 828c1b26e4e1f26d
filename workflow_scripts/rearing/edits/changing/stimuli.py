"""`also: [suites]`: change the stimuli as the corpus was changed. Each word stays in its region, wherever it moves."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from difflib import SequenceMatcher
from itertools import groupby
from pathlib import Path

from rearing.corpus.parsed import Parsed
from rearing.corpus.parser import Parser
from rearing.edits.changing.change import Change, Changed
from rearing.edits.finding.detectors import build_detector
from rearing.edits.finding.match import Detect
from rearing.edits.settings import Detector, Edit
from rearing.io.files import writing
from rearing.io.spreadsheet import write_csv
from rearing.progress import Progress, log
from rearing.suites.suite import Region, Sentence, Suite

UNIT = re.compile(r"\s*(?:\w+|\S)")
Owners = list[int]  # for each character of a text, the number of its region, counted from 0


def _owners(sentence: Sentence) -> Owners:
    owners = [n for n, r in enumerate(sentence.regions) if r.text for _ in range(len(r.text) + (not r.attached))]
    return owners[len(owners) - len(sentence.text) :]


def _by_likeness(before: str, owners: Owners, after: str) -> Owners:
    """Trace the words of a text that has no record of them, by what stayed, what moved, and what each replaced."""
    old, new = (list(UNIT.finditer(text)) for text in (before, after))
    keys, wanted = ([unit[0].strip().lower() for unit in units] for units in (old, new))
    steps = SequenceMatcher(None, keys, wanted, autojunk=False).get_opcodes()
    source = {j + k: i + k for step, i, end, j, _ in steps if step == "equal" for k in range(end - i)}
    unused = defaultdict(list)
    for place in sorted(set(range(len(old))) - set(source.values())):
        unused[keys[place]].append(place)
    for step, start, end, first, last in steps:
        for place in range(first, last) if step != "equal" else ():
            replaced = min(start + (place - first) * (end - start) // (last - first), len(old) - 1)
            source[place] = unused[wanted[place]].pop(0) if unused[wanted[place]] else replaced
    return [owners[old[source[place]].end() - 1] for place, unit in enumerate(new) for _ in unit[0]]


def _after(sentence: Parsed, owners: Owners, changed: Changed) -> Owners:
    if changed.pieces is None:
        return _by_likeness(sentence.text, owners, changed.text or "")
    found: Owners = []
    for gap, text, source, is_new in changed.pieces:
        own = owners[slice(*sentence.spans[source])]  # A region may end inside a word, as in *walk|ed*.
        found += [own[0]] * len(gap) + (own if len(text) == len(own) and not is_new else [own[0]] * len(text))
    whole = "".join(piece.gap + piece.text for piece in changed.pieces)
    return found[len(whole) - len(whole.lstrip()) :][: len(changed.text or "")]


def _regions(original: list[Region], text: str, owners: Owners) -> list[Region]:
    """List the regions in the order of the new text. One that was parted has several entries with one number."""
    regions, start = list[Region](), 0
    for index in reversed([index for index, character in enumerate(text) if character.isspace()]):
        owners[index] = owners[index + 1]
    for owner, characters in groupby(owners):
        part = text[start : (start := start + len(list(characters)))]
        attached = bool(regions) and not part[0].isspace()
        regions.append(original[owner]._replace(text=part.strip(), attached=attached, number=owner + 1))
    emptied = (number for number in range(len(original)) if number not in owners)
    return regions + [original[number]._replace(text="", number=number + 1) for number in emptied]


def edit_suite(
    suite: Suite, edit: Edit, detectors: Mapping[str, Detect], parse: Callable[[list[str]], Iterable[Parsed]]
) -> tuple[Suite, list[str]]:
    """Edit a suite, and say what became of each sentence. None is spared by `keep`, and none is removed."""
    texts, owners = [sentence.text for sentence in suite.sentences], list(map(_owners, suite.sentences))
    notes: list[list[str]] = [[] for _ in texts]
    parses: dict[str, Parsed] = {}
    for action in (action for action in edit.actions if isinstance(action, Change) and not action.is_idle):
        unparsed = [text for text in dict.fromkeys(texts) if text not in parses]
        parses.update(zip(unparsed, parse(unparsed), strict=True))
        for index, stimulus in enumerate(suite.sentences):
            sentence = Parsed(*parses[texts[index]].fields)
            matches = detectors[action.detector](sentence) if action.detector else []
            if (action.detector and not matches) or any(detectors[other](sentence) for other in action.sparing):
                continue
            # One seed for an item, so that its conditions are shuffled alike.
            changed = action.change(sentence, matches, f"{edit.seed} {stimulus.item}")
            notes[index] += [f"passed over: {reason}" for reason in changed.passed_over]
            if changed.text is None:
                notes[index].append("would be removed, and is left as it is")
            elif changed.text != texts[index]:
                texts[index], owners[index] = changed.text, _after(sentence, owners[index], changed)
                notes[index].append(action.DONE)
    sentences = [
        one if text == one.text else one._replace(regions=_regions(one.regions, text, own))
        for one, text, own in zip(suite.sentences, texts, owners, strict=True)
    ]
    return replace(suite, sentences=sentences), ["; ".join(some) for some in notes]


def edit_suites(edit: Edit, detectors: dict[str, Detector], pipeline: str, suites: list[Path], out: Path) -> None:
    """Write each edited suite to `out` under its own name, with a listing for a reader."""
    parser, built = Parser(pipeline), {name: build_detector(name, detectors) for name in edit.detectors}
    progress = Progress("suites", len(suites))
    with writing(out, folder=True) as draft:
        for path in suites:
            before = Suite.load(path)
            after, notes = edit_suite(before, edit, built, parser)
            after.save(draft / path.name)
            pairs = list(zip(before.sentences, after.sentences, notes, strict=True))
            rows = ((old.item, old.condition, old.text, new.text, note) for old, new, note in pairs)
            write_csv(draft / f"{path.stem}.csv", ["item", "condition", "before", "after", "action"], rows)
            fates = Counter(item for item, _ in {(old.item, old.text == new.text) for old, new, _ in pairs})
            if uneven := [item for item, count in sorted(fates.items()) if count > 1]:
                where = out / f"{path.stem}.csv"
                log.warning(
                    "In %d items only some conditions were changed, as in %s. See %s.", len(uneven), uneven[0], where
                )
            progress.update()
