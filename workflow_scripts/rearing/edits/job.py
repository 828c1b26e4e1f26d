"""The editing job: plan, write the edited corpus while the detectors check it, and leave an audit."""

import shutil
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import numpy as np

from rearing.corpus.parsed import Parsed, read_parsed
from rearing.corpus.parser import Parser
from rearing.corpus.store import Row, iter_rows, open_split, write_rows
from rearing.edits.audit import commonest_types, count_table, sample_hits
from rearing.edits.detectors import build_detector
from rearing.edits.plan import ParsedCorpus, Plan, forbidden, plan_edit
from rearing.edits.search import Search, pattern_search, phrase_search, search_pattern
from rearing.edits.settings import Detector, Edit
from rearing.errors import RearingError
from rearing.io.files import sha256, writing
from rearing.io.spreadsheet import write_csv
from rearing.io.stored import read_card, write_card, write_measurement
from rearing.models.tokenizer import SentenceEncoder
from rearing.progress import Progress, log


def edit_corpus(
    name: str,
    edit: Edit,
    detectors: dict[str, Detector],
    pipeline: str,
    corpus: Path,
    parse: list[Path],
    tokens: Path,
    out: Path,
    counts: Path,
    audit: Path,
) -> None:
    train, encode, parser = open_split(corpus), SentenceEncoder(tokens), cache(lambda: Parser(pipeline))
    parsed = ParsedCorpus(
        read=lambda chosen: read_parsed(parse, train, chosen),
        lengths=np.load(tokens / "sentence_lengths.npy"),
        count_tokens=lambda texts: [len(ids) for ids in encode(texts)],
        parse=lambda texts: parser()(texts),
        detectors={used: build_detector(used, detectors) for used in edit.detectors},
    )
    plan = plan_edit(name, edit.actions, edit.seed, parsed)
    searches = {used: _search(used, detectors, plan, parsed) for used in plan.spared}
    survivors: dict[str, dict[int, tuple[str, str]]] = {used: {} for used in searches}

    def rows() -> Iterator[Row]:
        progress = Progress("sentences checked", len(train))
        for chosen in (~parsed.mask(plan.gone), *map(parsed.mask, plan.refill)):
            indices = np.flatnonzero(chosen).tolist()
            for index, row, stored in zip(indices, iter_rows(train, chosen), parsed.read(chosen), strict=True):
                sentence = plan.rewritten.get(index, stored)
                if matched := forbidden(plan, parsed, index, sentence):
                    raise RearingError(f"After the edit {name}, {matched} still matches: {sentence.text}")
                for used, search in searches.items():
                    if index not in plan.spared[used] and (candidate := search(sentence.text)):
                        survivors[used][index] = (candidate, sentence.text)
                yield row if sentence is stored else _rewritten(row, sentence)
                progress.update()

    unedited = read_card(tokens)
    with writing(out, folder=True) as draft:
        write_rows(draft / "train.arrow", rows())
        shutil.copyfile(corpus / "heldout.arrow", draft / "heldout.arrow")
        facts = {"edit": name, "token_budget": unedited["tokens"], "checksum": sha256(draft / "train.arrow")}
        write_card(draft, {**read_card(corpus), **facts})
    table = count_table(plan, parsed, {used: list(found) for used, found in survivors.items()})
    settings = {"edit": edit.model_dump(), "detectors": {k: v.model_dump() for k, v in detectors.items()}}
    types = {used: commonest_types(hits) for used, hits in plan.hits.items()}
    write_measurement(counts, table, settings=settings, inputs={"tokens": unedited["checksum"]}, types=types)
    with writing(audit, folder=True) as draft:
        write_csv(draft / "counts.csv", list(table), table.itertuples(index=False))
        write_csv(
            draft / "hits.csv",
            ["detector", "fate", "span", "sentence", "rewritten"],
            sample_hits(plan, parsed, edit.seed),
        )
        commonest = ((used, *one) for used in types for one in types[used].items())
        write_csv(draft / "types.csv", ["detector", "type", "sentences"], commonest)
        left = ((used, *found) for used in survivors for found in survivors[used].values())
        write_csv(draft / "survivors.csv", ["detector", "candidate", "sentence"], left)
    refilled = sum(map(len, plan.refill))
    log.info("%d sentences removed, %d rewritten, %d refilled", len(plan.gone), len(plan.rewritten), refilled)


def _rewritten(row: Row, sentence: Parsed) -> Row:
    return row._replace(text=sentence.text, words=sentence.text.count(" ") + 1, origin=-1)


def _search(name: str, detectors: dict[str, Detector], plan: Plan, parsed: ParsedCorpus) -> Search:
    if pattern := search_pattern(name, detectors):
        return pattern_search(pattern)
    matched = parsed.read(parsed.mask(plan.hits[name]))
    return phrase_search(s.phrase(*match.span) for s in matched for match in parsed.detectors[name](s))
