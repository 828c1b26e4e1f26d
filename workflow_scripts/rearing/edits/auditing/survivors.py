"""What a search with no tags finds that the detectors do not."""

from collections.abc import Iterable, Iterator, Mapping

from rearing.edits.changing.plan import ParsedCorpus, Plan
from rearing.edits.changing.subsets import Hits
from rearing.edits.finding.search import Search, has_own_search, pattern_search, phrase_search, search_pattern
from rearing.edits.settings import Detector
from rearing.progress import log

# A search casts a wide net, so some misses are usual.
LEAST_SHARE_MATCHED, FEWEST_MISSED = 0.5, 5


def search_for(name: str, declared: Mapping[str, Detector], hits: Hits, corpus: ParsedCorpus) -> Search:
    if pattern := search_pattern(name, declared):
        return pattern_search(pattern)
    matched = corpus.read(corpus.mask(hits))
    return phrase_search(s.phrase(*match.span) for s in matched for match in corpus.detectors[name](s))


def warn_of_misses(hits: Mapping[str, Hits], declared: Mapping[str, Detector], texts: Iterable[str]) -> None:
    """Warn of each detector that matches few of the sentences which its author's own `search` finds."""
    patterns = {name: search_pattern(name, declared) for name in hits if has_own_search(name, declared)}
    searches = {name: pattern_search(pattern) for name, pattern in patterns.items() if pattern}
    found, missed, examples = dict.fromkeys(searches, 0), dict.fromkeys(searches, 0), dict[str, str]()
    for index, text in enumerate(texts if searches else ()):
        for name in (name for name, search in searches.items() if search(text)):
            found[name] += 1
            if index not in hits[name]:
                missed[name] += 1
                examples.setdefault(name, text)
    for name in searches:
        if (
            missed[name] >= FEWEST_MISSED
            and (matched := found[name] - missed[name]) < LEAST_SHARE_MATCHED * found[name]
        ):
            log.warning(
                "The detector %s matches only %s of the %s sentences that its `search` finds, so its edits leave most "
                "of them in the text. Widen the detector, or narrow the search. One that it misses: %s",
                *(name, f"{matched:,}", f"{found[name]:,}", examples[name]),
            )


def survivors(
    plans: Mapping[str, Plan], declared: Mapping[str, Detector], corpus: ParsedCorpus, texts: Iterable[str]
) -> Iterator[tuple[str, str, dict[int, tuple[str, str]]]]:
    """Yield each edit and purged detector, with the candidates left and their sentences. The text is read once."""
    hits = {name: plan.hits[name] for plan in plans.values() for name in plan.purged}
    searches = {name: search_for(name, declared, hits[name], corpus) for name in hits}
    unedited: dict[str, dict[int, tuple[str, str]]] = {name: {} for name in searches}
    for index, text in enumerate(texts if searches else ()):
        for name, search in searches.items():
            if candidate := search(text):
                unedited[name][index] = (candidate, text)
    for edit, plan in plans.items():
        for name, spared in plan.purged.items():
            left = {index: one for index, one in unedited[name].items() if index not in plan.texts}
            left |= {index: (found, text) for index, text in plan.texts.items() if (found := searches[name](text))}
            yield (
                edit,
                name,
                {index: left[index] for index in sorted(left.keys() - plan.gone - spared - set(plan.added))},
            )
