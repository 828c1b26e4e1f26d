"""The job that writes one aligned corpus: the text less its reserve, with some of the edits made in place."""

import shutil
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from rearing.corpus.store import Row, iter_rows, open_split, write_rows
from rearing.edits.changing.plan import TOKEN_TOLERANCE
from rearing.errors import RearingError
from rearing.io.files import sha256, write_json, writing
from rearing.io.stored import read_card, read_measurement, write_card
from rearing.models.token_stream import TIMED


class _Assembly:
    def __init__(self, alignment: Path, edits: list[str], corpus: Path, lengths: np.ndarray) -> None:
        stored, changes = np.load(alignment / "reserve.npz"), read_measurement(alignment / "changes.parquet")
        changes = changes[changes["edit"].isin(edits)]
        self.train, self.lengths = open_split(corpus), lengths.tolist()
        self.kept, self.free, self.spares = stored["kept"], stored["free"], stored["spares"].tolist()
        self.budget = int(lengths[self.kept].sum())
        self.reserve = dict(zip(np.flatnonzero(~self.kept).tolist(), iter_rows(self.train, ~self.kept), strict=True))
        # A removal goes before any change, and of two changes the earlier edit's holds.
        removed = set(changes.loc[changes["text"].isna(), "row"])
        changed = changes[changes["text"].notna() & changes["place"].isna()].drop_duplicates("row")
        self.changed = {one.row: (one.text, one.tokens) for one in changed.itertuples()}
        self.added = list(changes.dropna(subset="place").sort_values("place", kind="stable").itertuples())[::-1]
        self.stand_ins = defaultdict(list)
        for sentence, other in stored["stand_ins"].tolist():
            if sentence in removed:
                self.stand_ins[sentence].append(other)
        self.ahead = 0  # tokens, against the unedited text
        self.timed: list[tuple[int, float, float]] = []
        self.sentences = self.words = 0

    def _written(self, row: Row, tokens: int, text: str | None = None) -> Row:
        row = row if text is None else row._replace(text=text, words=text.count(" ") + 1, origin=-1)
        self.ahead, self.sentences, self.words = self.ahead + tokens, self.sentences + 1, self.words + row.words
        return row

    def _edited(self, index: int, row: Row) -> Row:
        text, tokens = self.changed.get(index, (None, self.lengths[index]))
        return self._written(row, tokens, text)

    def _additions(self, until: float, beside: Row) -> Iterator[Row]:
        while self.added and self.added[-1].place * self.budget <= until:
            if pd.notna((one := self.added.pop()).start):
                self.timed.append((self.sentences, one.start, one.end))
            yield self._written(beside._replace(source="added"), one.tokens, one.text)

    def rows(self) -> Iterator[Row]:
        """Where changes put the text out of step, a free sentence is left out or a spare one put in."""
        passed, row = 0, Row("", "added", 0, 0, -1)
        for index, row in zip(np.flatnonzero(self.kept).tolist(), iter_rows(self.train, self.kept), strict=True):
            length = self.lengths[index]
            yield from self._additions(passed := passed + length, row)
            if index in self.stand_ins:
                yield from (self._edited(other, self.reserve[other]) for other in self.stand_ins[index])
            elif not (self.free[index] and self.ahead >= length):
                yield self._edited(index, row)
            self.ahead -= length
            while self.spares and -self.ahead >= self.lengths[self.spares[-1]]:
                yield self._edited(spare := self.spares.pop(), self.reserve[spare])
        yield from self._additions(np.inf, row)


def assemble_corpus(alignment: Path, edits: list[str], corpus: Path, tokens: Path, out: Path) -> None:
    lengths = np.load(tokens / "sentence_lengths.npy")
    made, name = _Assembly(alignment, edits, corpus, lengths), " + ".join(edits)
    with writing(out, folder=True) as draft:
        write_rows(draft / "train.arrow", made.rows())
        if abs(made.ahead) > max(TOKEN_TOLERANCE * made.budget, lengths.max()):
            need = f"make room for {made.ahead:,} more" if made.ahead > 0 else f"make up {-made.ahead:,}"
            raise RearingError(f"With {name}, too few sentences are left that no edit matches to {need} tokens.")
        shutil.copyfile(corpus / "heldout.arrow", draft / "heldout.arrow")
        if made.timed:
            write_json(draft / TIMED, made.timed)
        facts = {"token_budget": made.budget, "words": made.words, "checksum": sha256(draft / "train.arrow")}
        write_card(draft, {**read_card(corpus), **facts, **({"edit": name} if edits else {})})
