"""A model that is only someone else's file of scores."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from rearing.errors import RearingError
from rearing.io.files import sha256, writing
from rearing.io.stored import Card, write_card, write_measurement
from rearing.io.tables import column_key, read_table
from rearing.io.text import read_lines, tidy
from rearing.models.interface import TokenScores, Unscorable
from rearing.progress import log
from rearing.scoring.regions import Layout, in_order, score_table
from rearing.scoring.settings import ImportedModel, ScoreFile
from rearing.sources.download import fetch_named
from rearing.suites.suite import Suite
from rearing.suites.templates import fill, names_in

# bits and nats are surprisals; log2, ln and log10 are log probabilities.
TO_BITS = {"bits": 1.0, "nats": 1 / math.log(2), "log2": -1.0, "ln": -1 / math.log(2), "log10": -math.log2(10)}
UNKNOWN = dict.fromkeys(("n_tokens", "n_unknown", "first_word_surprisal"), np.nan)


class Token(NamedTuple):
    start: int
    bits: float
    unknown: bool = False


@dataclass
class ImportedScores:
    by_text: dict[str, list[Token]]
    card: Card = field(default_factory=dict)

    def score(self, texts: Sequence[str], *, bos: bool, whitespace_correction: bool = False) -> TokenScores:
        for index, text in enumerate(texts):
            if text not in self.by_text:
                raise Unscorable(index, "the imported scores lack it")
        rows = [(index, *token) for index, text in enumerate(texts) for token in self.by_text[text]]
        return TokenScores(*map(np.array, zip(*rows, strict=True)))


def _path(file: ScoreFile) -> Path:
    return file.path or fetch_named(str(file.source))


def _bits(value: float, file: ScoreFile, where: str) -> float:
    bits = value * TO_BITS[file.unit]
    if not bits > -1e-6 or math.isinf(bits):
        raise RearingError(f"{where}: {value} in the unit {file.unit!r} is no surprisal. Is the unit right?")
    return bits


def _token_lists(file: ScoreFile) -> Iterator[list[tuple[str, float, str]]]:
    """Each line ends in a token and its score. A sentence ends at `end_token`, or where the first field changes."""
    path, current_id = _path(file), None
    tokens: list[tuple[str, float, str]] = []
    for number, line in enumerate(read_lines(path), 1):
        cells, where = line.rstrip().split("\t"), f"{path}, line {number}"
        if not line.strip():
            continue
        try:
            token, value = cells[-2], float(cells[-1].replace(",", "."))
        except (IndexError, ValueError) as error:
            if number == 1:  # a header
                continue
            raise RearingError(f"{where}: expected a token, a tab and a number.") from error
        if tokens and (token == file.end_token or (len(cells) > 2 and cells[0] != current_id)):
            yield tokens
            tokens = []
        current_id = cells[0]
        if token != file.end_token:
            tokens.append((token, _bits(value, file, where), where))
    if tokens:
        yield tokens


def _spell(text: str, tokens: list[tuple[str, float, str]], file: ScoreFile) -> list[Token]:
    """Find each token in the sentence, whatever its case. Only a final stop may go unscored."""
    spelt, position = [], 0
    for token, bits, where in tokens:
        piece = token.replace(file.space_marker, "") if file.space_marker else token
        position += text[position : position + 1] == " "
        unknown = token == file.unknown_token
        if unknown:
            piece = text[position:].partition(" ")[0]
        if text[position : position + len(piece)].lower() != piece.lower() or (unknown and not piece):
            raise RearingError(f"{where}: the token {token!r} does not spell {text!r} at {text[position:][:20]!r}.")
        spelt.append(Token(position, bits, unknown))
        position += len(piece)
    if text[position:].strip() not in ("", "."):
        raise RearingError(f"{tokens[-1][2]}: the tokens stop short of {text[position:]!r} in {text!r}.")
    return spelt


def read_token_scores(file: ScoreFile) -> dict[str, list[Token]]:
    listing = fetch_named(str(file.sentences)) if file.source else Path(str(file.sentences))
    texts = [tidy(line) for line in read_lines(listing) if line.strip()]
    if file.lines:
        texts = [text for first, last in file.lines for text in texts[first - 1 : last]]
    scored = list(_token_lists(file))
    by_text = {text: _spell(text, tokens, file) for text, tokens in zip(texts, scored, strict=False)}
    if len(scored) != len(texts):
        raise RearingError(f"{_path(file)} has {len(scored):,} sentences, and {listing} lists {len(texts):,}.")
    return by_text


def read_sentence_scores(file: ScoreFile) -> dict[str, list[Token]]:
    table = read_table(_path(file), [*file.columns, *file.columns.values()])
    return {
        row[column_key(text)]: [Token(0, _bits(table.number(n, column_key(score)), file, f"{table.path}, row {n}"))]
        for n, row in table.rows.items()
        for text, score in file.columns.items()
    }


def region_table(name: str, file: ScoreFile, layout: Layout, bos: bool) -> pd.DataFrame:
    """Sums for some regions. The other regions' surprisals, and all counts of tokens, are missing."""
    table = read_table(_path(file), ["item", "region", "surprisal", *file.where, *names_in(file.condition)])
    frame = layout.frame
    place = {
        key: index for index, key in enumerate(zip(frame["item"], frame["condition"], frame["region"], strict=True))
    }
    surprisal = np.where(frame["n_words"] == 0, 0.0, np.nan)
    for number, row in table.rows.items():
        if all(row[column_key(column)] == value for column, value in file.where.items()):
            key = (row["item"], fill(file.condition, row), column_key(row["region"]))
            if key not in place:
                raise table.error(number, f"{layout.suite.name} has no item, condition and region {key}.")
            surprisal[place[key]] = _bits(table.number(number, "surprisal"), file, f"{table.path}, row {number}")
    return in_order(frame.assign(model=name, bos=bos, surprisal=surprisal, **UNKNOWN))


def group_table(name: str, file: ScoreFile, layout: Layout, bos: bool) -> pd.DataFrame:
    """Scores of sentences that are known only by one factor, such as their verb.

    Each row of the file is an item of its own, and gets only those factors that the known one decides.
    """
    by, frame = column_key(str(file.by)), layout.frame
    table = read_table(_path(file), [by, *file.columns.values()])
    if by not in frame or len(frame) > len(layout.texts):
        raise RearingError(f"{table.path}: the layout `groups` needs a suite of one region, with the factor {by!r}.")
    groups = frame.groupby([by, "condition"], sort=False)
    decided = groups.first().loc[:, (groups.nunique() == 1).all()].to_dict("index")
    for group in sorted(set(frame[by]) - {row[by] for row in table.rows.values()}):
        raise RearingError(f"{table.path} has no row for the {by} {group!r} of {layout.suite.name}.")
    rows = []
    for number, row in table.rows.items():
        for condition, column in file.columns.items() if row[by] in set(frame[by]) else ():
            if (row[by], condition) not in decided:
                raise table.error(number, f"{layout.suite.name} has no {by} {row[by]!r} in the condition {condition}.")
            bits = _bits(table.number(number, column_key(column)), file, f"{table.path}, row {number}")
            place = {"item": f"row {number}", "condition": condition, by: row[by]}
            rows.append(decided[row[by], condition] | place | {"surprisal": bits})
    return in_order(pd.DataFrame(rows).assign(model=name, bos=bos, **UNKNOWN))


@cache
def _texts(suite: Path, _checksum: str) -> frozenset[str]:
    """A review imports many models' scores, and would load a suite as large as BLiMP for each."""
    return frozenset(Layout(Suite.load(suite)).texts)


def import_scores(name: str, model: ImportedModel, suites: list[Path], out: Path) -> None:
    """Write a table for each suite that the files cover whole, and report the others."""
    by_token = ImportedScores(
        {k: v for f in model.imported if f.layout == "tokens" for k, v in read_token_scores(f).items()}
    )
    by_sentence = ImportedScores(
        {k: v for f in model.imported if f.layout == "sentences" for k, v in read_sentence_scores(f).items()}
    )
    by_suite = {file.suite: file for file in model.imported if file.layout in ("regions", "groups")}
    inputs = {_path(file).name: sha256(_path(file)) for file in model.imported}
    scored = by_token.by_text.keys() | by_sentence.by_text.keys()
    missing, unknown = [], {}
    with writing(out, folder=True) as draft:
        for path in suites:
            texts = _texts(path, checksum := sha256(path))
            if path.stem not in by_suite and scored.isdisjoint(texts):
                missing.append(path.stem)
                continue
            layout = Layout(Suite.load(path))
            if texts <= by_token.by_text.keys():
                table = score_table(name, by_token, layout, bos=model.bos)
                unknown[path.stem] = int(table["n_unknown"].sum())
            elif texts <= by_sentence.by_text.keys() and np.count_nonzero(layout.n_words) == len(layout.texts):
                table = score_table(name, by_sentence, layout, bos=model.bos)
                table = table.assign(**UNKNOWN)
            elif file := by_suite.get(path.stem):
                table = (region_table if file.layout == "regions" else group_table)(name, file, layout, model.bos)
            else:
                missing.append(f"{path.stem} (only {len(texts & scored)} of {len(texts)} sentences)")
                continue
            settings = {"bos": [model.bos], "unit": "bits"}
            write_measurement(
                draft / f"{path.stem}.parquet",
                table,
                settings=settings,
                inputs={**inputs, "suite": checksum},
                predictions=layout.suite.predictions,
            )
        facts = {"missing_suites": missing, "unknown_words": unknown}
        write_card(draft, {"family": "imported", "trained_with_bos": model.bos, "words": model.words, **facts})
    log.info("unknown words: %s", ", ".join(f"{count} in {suite}" for suite, count in unknown.items()) or "none")
    log.info("no scores for: %s", ", ".join(missing) or "none")
