"""The job that plans a separate arm: a design of one edit, with a refill in place of a reserve."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache
from itertools import chain
from pathlib import Path

import numpy as np

from rearing.corpus.parsed import read_parsed, read_whole
from rearing.corpus.parser import Parser
from rearing.corpus.store import iter_rows, open_split
from rearing.edits.auditing.audit import commonest_types, count_table, sample_hits
from rearing.edits.auditing.survivors import survivors, warn_of_misses
from rearing.edits.changing.balance import even_out
from rearing.edits.changing.patching import encoded, make_patch
from rearing.edits.changing.plan import ParsedCorpus, Plan, forbidden, plan_actions
from rearing.edits.finding.detectors import build_detector
from rearing.edits.patch import RESERVE, SetAside, patch_file
from rearing.edits.settings import Detector, Edit
from rearing.errors import RearingError
from rearing.io.files import writing
from rearing.io.spreadsheet import write_csv
from rearing.io.stored import read_card, write_measurement
from rearing.models.tokenizer import SentenceEncoder
from rearing.progress import log


def stored_corpus(
    corpus: Path, parse: list[Path], tokens: Path, pipeline: str, used: Iterable[str], detectors: dict[str, Detector]
) -> ParsedCorpus:
    train, encode, parser = open_split(corpus), SentenceEncoder(tokens), cache(lambda: Parser(pipeline))
    return ParsedCorpus(
        read=lambda chosen: read_parsed(parse, train, chosen),
        lengths=np.load(tokens / "sentence_lengths.npy"),
        count_tokens=lambda texts: [len(ids) for ids in encode(texts)],
        parse=lambda texts: parser()(texts),
        detectors={name: build_detector(name, detectors) for name in used},
    )


def stored_texts(corpus: Path) -> Iterator[str]:
    return (row.text for row in iter_rows(open_split(corpus)))


def edit_corpus(
    name: str,
    edit: Edit,
    detectors: dict[str, Detector],
    pipeline: str,
    corpus: Path,
    parse: list[Path],
    heldout_parse: Path | None,
    tokens: Path,
    out: Path,
    counts: Path,
    audit: Path,
) -> None:
    parsed = stored_corpus(corpus, parse, tokens, pipeline, edit.detectors, detectors)
    plan = plan_actions(name, edit.actions, edit.seed, parsed, strict=True)
    warn_of_misses(plan.hits, detectors, stored_texts(corpus))
    lengths = even_out(plan, parsed, np.random.default_rng([edit.seed, len(edit.actions)]))
    _require_room(plan, lengths, int(parsed.lengths.sum()))
    staying = set().union(*plan.hits.values(), plan.texts) - plan.gone
    for index in sorted(staying.union(*(drawn.tolist() for drawn in plan.refill))):
        if matched := forbidden(plan, parsed, index):
            raise RearingError(f"After the edit {name}, {matched} still matches sentence {index + 1:,}.")
    left = {used: found for _, used, found in survivors({name: plan}, detectors, parsed, stored_texts(corpus))}
    unedited, encode = read_card(tokens), SentenceEncoder(tokens)
    with writing(out, folder=True) as draft:
        patch = make_patch(plan, parsed, encode, list(_additions(plan, parsed, lengths)), draft)
        if heldout_parse:
            patch = replace(
                patch, heldout=encoded(encode, _edited_heldout(name, edit, parsed, corpus, heldout_parse))[0]
            )
        patch.save(patch_file(draft, name))
        SetAside(kept=~parsed.mask(()), free=parsed.mask(())).save(draft / RESERVE)
    table = count_table(plan, parsed, lengths, {used: list(found) for used, found in left.items()})
    settings = {"edit": edit.model_dump(), "detectors": {k: v.model_dump() for k, v in detectors.items()}}
    types = {used: commonest_types(hits) for used, hits in plan.hits.items()}
    write_measurement(counts, table, settings=settings, inputs={"tokens": unedited["checksum"]}, types=types)
    with writing(audit, folder=True) as draft:
        write_csv(draft / "counts.csv", list(table), table.itertuples(index=False))
        write_csv(draft / "hits.csv", ["detector", "fate", "span", "sentence", "rewritten"], sample_hits(plan, parsed))
        commonest = ((used, *one) for used in types for one in types[used].items())
        write_csv(draft / "types.csv", ["detector", "type", "sentences"], commonest)
        candidates = ((used, *found) for used in left for found in left[used].values())
        write_csv(draft / "survivors.csv", ["detector", "candidate", "sentence"], candidates)
        write_csv(draft / "passed_over.csv", ["detector", "reason", "sentence"], _passed_over(plan, parsed))
    done = table[~table["count"].isin(["before", "after", "overlap", "candidates left"]) & (table["sentences"] > 0)]
    log.info("sentences: %s", "; ".join(f"{row.sentences:,} {row[1]}" for row in done.itertuples()))


def _require_room(plan: Plan, lengths: np.ndarray, budget: int) -> None:
    for start, end in {added.during for added in plan.added.values() if added.during}:
        tokens = sum(lengths[index] for index, added in plan.added.items() if added.during == (start, end))
        if tokens > (end - start) * budget:
            cause = f"adds {tokens:,} tokens during a stretch of {(end - start) * budget:,.0f}"
            raise RearingError(f"The edit {plan.name} {cause}. Widen `during`, or add fewer.")


def _additions(plan: Plan, parsed: ParsedCorpus, lengths: np.ndarray) -> Iterator[tuple[int, float]]:
    """Place the refill after the sentences that stay, and each added sentence at its share of the tokens."""
    gone, total, written, passed = plan.gone, parsed.lengths.sum(), 0, np.cumsum(parsed.lengths)
    waiting = sorted(((added.place * total, index) for index, added in plan.added.items() if index not in gone))[::-1]
    staying = ((index, passed[index]) for index in np.flatnonzero(~parsed.mask(gone)).tolist() if waiting)
    for index, at in chain(staying, ((index, np.inf) for drawn in plan.refill for index in drawn.tolist())):
        while waiting and written + lengths[index] > waiting[-1][0] - lengths[waiting[-1][1]] / 2:
            written += lengths[added := waiting.pop()[1]]
            yield added, at
        written += lengths[index]
        if at == np.inf:
            yield index, at
    yield from ((added, np.inf) for _, added in reversed(waiting))


def _edited_heldout(name: str, edit: Edit, parsed: ParsedCorpus, corpus: Path, parse: Path) -> Iterator[str]:
    heldout = ParsedCorpus.of(read_whole(parse), parsed.parse, parsed.detectors)
    actions = [action for action in edit.actions if action.CARRIES_OVER]
    plan = plan_actions(name, actions, edit.seed, heldout, strict=False)
    if len(gone := plan.gone) == len(heldout.lengths):
        raise RearingError(f"The edit {name} leaves no held-out text.")
    log.info("held-out sentences: %d removed, %d changed", len(gone), len(plan.texts.keys() - gone))
    rows = enumerate(iter_rows(open_split(corpus, "heldout")))
    return (plan.texts.get(index, row.text) for index, row in rows if index not in gone)


def _passed_over(plan: Plan, parsed: ParsedCorpus) -> Iterator[tuple[str, str, str]]:
    chosen = parsed.mask(index for _, index, _ in plan.passed_over)
    texts = {int(index): one.text for index, one in zip(np.flatnonzero(chosen), parsed.read(chosen), strict=True)}
    return ((name, reason, texts.get(index) or plan.texts[index]) for name, index, reason in plan.passed_over)
