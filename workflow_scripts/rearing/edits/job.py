"""The editing job: plan, write the edited corpus while it is checked, and leave an audit."""

import shutil
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path

import numpy as np
import pyarrow as pa

from rearing.corpus.parsed import read_parsed, read_whole
from rearing.corpus.parser import Parser
from rearing.corpus.store import Row, iter_rows, open_split, write_rows
from rearing.edits.auditing.audit import commonest_types, count_table, sample_hits
from rearing.edits.auditing.survivors import search_for, warn_of_misses
from rearing.edits.changing.balance import even_out
from rearing.edits.changing.plan import ParsedCorpus, Plan, forbidden, plan_actions
from rearing.edits.finding.detectors import build_detector
from rearing.edits.settings import Detector, Edit
from rearing.errors import RearingError
from rearing.io.files import sha256, write_json, writing
from rearing.io.spreadsheet import write_csv
from rearing.io.stored import read_card, write_card, write_measurement
from rearing.models.token_stream import TIMED
from rearing.models.tokenizer import SentenceEncoder
from rearing.progress import Progress, log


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
    train, parsed = open_split(corpus), stored_corpus(corpus, parse, tokens, pipeline, edit.detectors, detectors)
    plan = plan_actions(name, edit.actions, edit.seed, parsed, strict=True)
    warn_of_misses(plan.hits, detectors, stored_texts(corpus))
    lengths = even_out(plan, parsed, np.random.default_rng([edit.seed, len(edit.actions)]))
    _require_room(plan, lengths, int(parsed.lengths.sum()))
    searches = {used: search_for(used, detectors, plan.hits[used], parsed) for used in plan.purged}
    survivors: dict[str, dict[int, tuple[str, str]]] = {used: {} for used in searches}
    timed: list[tuple[int, float, float]] = []

    def rows() -> Iterator[Row]:
        progress = Progress("sentences checked", len(train))
        for number, (index, row) in enumerate(_in_order(plan, parsed, train, lengths)):
            if matched := forbidden(plan, parsed, index):
                raise RearingError(f"After the edit {name}, {matched} still matches: {row.text}")
            for used, search in searches.items():
                if index not in plan.purged[used] and index not in plan.added and (candidate := search(row.text)):
                    survivors[used][index] = (candidate, row.text)
            if index in plan.added and (during := plan.added[index].during):
                timed.append((number, *during))
            yield row
            progress.update()

    unedited = read_card(tokens)
    with writing(out, folder=True) as draft:
        write_rows(draft / "train.arrow", rows())
        if heldout_parse:
            write_rows(draft / "heldout.arrow", _edited_heldout(name, edit, parsed, corpus, heldout_parse))
        else:
            shutil.copyfile(corpus / "heldout.arrow", draft / "heldout.arrow")
        if timed:
            write_json(draft / TIMED, timed)
        facts = {"edit": name, "token_budget": unedited["tokens"], "checksum": sha256(draft / "train.arrow")}
        write_card(draft, {**read_card(corpus), **facts})
    table = count_table(plan, parsed, lengths, {used: list(found) for used, found in survivors.items()})
    settings = {"edit": edit.model_dump(), "detectors": {k: v.model_dump() for k, v in detectors.items()}}
    types = {used: commonest_types(hits) for used, hits in plan.hits.items()}
    write_measurement(counts, table, settings=settings, inputs={"tokens": unedited["checksum"]}, types=types)
    with writing(audit, folder=True) as draft:
        write_csv(draft / "counts.csv", list(table), table.itertuples(index=False))
        write_csv(draft / "hits.csv", ["detector", "fate", "span", "sentence", "rewritten"], sample_hits(plan, parsed))
        commonest = ((used, *one) for used in types for one in types[used].items())
        write_csv(draft / "types.csv", ["detector", "type", "sentences"], commonest)
        left = ((used, *found) for used in survivors for found in survivors[used].values())
        write_csv(draft / "survivors.csv", ["detector", "candidate", "sentence"], left)
        write_csv(draft / "passed_over.csv", ["detector", "reason", "sentence"], _passed_over(plan, parsed))
    done = table[~table["count"].isin(["before", "after", "overlap", "candidates left"]) & (table["sentences"] > 0)]
    log.info("sentences: %s", "; ".join(f"{row.sentences:,} {row[1]}" for row in done.itertuples()))


def _require_room(plan: Plan, lengths: np.ndarray, budget: int) -> None:
    for start, end in {added.during for added in plan.added.values() if added.during}:
        tokens = sum(lengths[index] for index, added in plan.added.items() if added.during == (start, end))
        if tokens > (end - start) * budget:
            cause = f"adds {tokens:,} tokens during a stretch of {(end - start) * budget:,.0f}"
            raise RearingError(f"The edit {plan.name} {cause}. Widen `during`, or add fewer.")


def _edited(plan: Plan, index: int, row: Row) -> Row:
    text = plan.texts.get(index)
    return row if text is None else row._replace(text=text, words=text.count(" ") + 1, origin=-1)


def _in_order(plan: Plan, parsed: ParsedCorpus, train: pa.Table, lengths: np.ndarray) -> Iterator[tuple[int, Row]]:
    """The sentences that stay, then the refill, with each added one at its share of the tokens."""
    gone, total, written = plan.gone, parsed.lengths.sum(), 0
    waiting = sorted(((added.place * total, index) for index, added in plan.added.items() if index not in gone))[::-1]
    row = Row("", "added", 0, 0, -1)
    for chosen in (~parsed.mask(gone), *map(parsed.mask, plan.refill)):
        for index, row in zip(np.flatnonzero(chosen).tolist(), iter_rows(train, chosen), strict=True):
            while waiting and written + lengths[index] > waiting[-1][0] - lengths[waiting[-1][1]] / 2:
                written += lengths[added := waiting.pop()[1]]
                yield added, _edited(plan, added, row._replace(source="added"))
            written += lengths[index] if waiting else 0
            yield index, _edited(plan, index, row)
    yield from ((added, _edited(plan, added, row._replace(source="added"))) for _, added in reversed(waiting))


def _edited_heldout(name: str, edit: Edit, parsed: ParsedCorpus, corpus: Path, parse: Path) -> Iterator[Row]:
    heldout = ParsedCorpus.of(read_whole(parse), parsed.parse, parsed.detectors)
    actions = [action for action in edit.actions if action.CARRIES_OVER]
    plan = plan_actions(name, actions, edit.seed, heldout, strict=False)
    if len(gone := plan.gone) == len(heldout.lengths):
        raise RearingError(f"The edit {name} leaves no held-out text.")
    log.info("held-out sentences: %d removed, %d changed", len(gone), len(plan.texts.keys() - gone))
    rows = enumerate(iter_rows(open_split(corpus, "heldout")))
    return (_edited(plan, index, row) for index, row in rows if index not in gone)


def _passed_over(plan: Plan, parsed: ParsedCorpus) -> Iterator[tuple[str, str, str]]:
    chosen = parsed.mask(index for _, index, _ in plan.passed_over)
    texts = {int(index): one.text for index, one in zip(np.flatnonzero(chosen), parsed.read(chosen), strict=True)}
    return ((name, reason, texts.get(index) or plan.texts[index]) for name, index, reason in plan.passed_over)
