"""Replace each match of a sentence by a template. Inner matches go first, and move with the phrase that holds them."""

from collections.abc import Collection, Sequence
from itertools import pairwise

from rearing.corpus.parsed import Parsed
from rearing.edits.inflection import CASES, agreement_of, inflect
from rearing.edits.match import Match, Span
from rearing.edits.phrases import Unclean, head_of, is_inside_a_word, slot_spans
from rearing.edits.pieces import (
    Piece,
    capitalised,
    has_own_capital,
    is_wordlike,
    opens_with_capital,
    pieces_of,
    uncapitalised,
    with_articles_right,
)
from rearing.edits.template import Part


def rewrite_matches(
    sentence: Parsed, matches: Sequence[Match], template: Sequence[Part], phrases: Collection[str]
) -> tuple[list[Piece] | None, list[str]]:
    """The new sentence, if any match was rewritten, and the reason for each that was passed over."""
    reasons, usable = [], {}
    for match in matches:
        try:
            spans = slot_spans(sentence, match, phrases)
            usable[tuple(spans.items())] = _Rewrite(sentence, match, spans, template)
        except Unclean as reason:
            reasons.append(str(reason))
    if not usable:
        return None, reasons
    # By the old words' places. A rewritten stretch has all its pieces at its first.
    cells, done = [[piece] for piece in pieces_of(sentence)], list[Span]()
    for rewrite in sorted(usable.values(), key=lambda one: (one.end - one.start, one.start)):
        try:
            rewrite.apply(cells, done)
        except Unclean as reason:
            reasons.append(str(reason))
    return with_articles_right(sentence, [piece for cell in cells for piece in cell]) if done else None, reasons


class _Rewrite:
    def __init__(self, sentence: Parsed, match: Match, spans: dict[str, Span], template: Sequence[Part]) -> None:
        self.sentence, self.spans = sentence, spans
        self.heads = {slot: head_of(sentence, match.slots[slot]) for slot in spans}
        self.start, self.end = min(spans.values())[0], max(spans.values())[1]
        # A token pattern's optional slot may be missing.
        self.parts = [part for part in template if not part.slot or part.slot in spans]
        self._require_whole_words()

    def _require_whole_words(self) -> None:
        """*I'm* cannot lose its *I*, but *the dog's* can become *the wug's*."""
        slots, written = list(self.spans), [part.slot for part in self.parts]
        neighbours = {(a.slot, b.slot) for a, b in pairwise(self.parts) if not (a.inflects or b.inflects)}
        parted = [self.spans[pair[1]][0] for pair in pairwise(slots) if pair not in neighbours]
        if not (len(slots) == 1 and len(written) == 1):
            parted += [self.start] * (written[:1] != slots[:1]) + [self.end] * (written[-1:] != slots[-1:])
        if any(part.inflects or part.word for part in self.parts[:1]) and self.sentence.words[self.start - 1] != "-":
            parted.append(self.start)  # The *'s* of *he's* cannot become *was*.
        if any(is_inside_a_word(self.sentence, boundary) for boundary in parted):
            raise Unclean("it would split a word")

    def apply(self, cells: list[list[Piece]], done: list[Span]) -> None:
        for start, end in done:
            held = any(first <= start and end <= last for first, last in self.spans.values())
            if start < self.end and self.start < end and (not held or (start, end) == (self.start, self.end)):
                raise Unclean("it overlaps another match")
        sentence = self.sentence
        phrases = {slot: [p for cell in cells[slice(*span)] for p in cell] for slot, span in self.spans.items()}
        first = next((word for word in range(self.start, self.end) if is_wordlike(sentence.words[word])), None)
        opens = first is not None and opens_with_capital(sentence, first) and not sentence.text.isupper()
        if opens:
            self._lower_first_word(next(iter(phrases.values())))
        pieces = self._filled(phrases)
        rest = [cell for cell in cells[self.end :] if cell]
        if not any(is_wordlike(piece.text) for cell in (*cells[: self.start], pieces, *rest) for piece in cell):
            raise Unclean("no word would be left")
        gap = next((cell[0].gap for cell in cells[self.start : self.end] if cell), "")
        if pieces:
            pieces[0] = pieces[0]._replace(gap=gap)
        elif rest and rest[0][0].gap:
            rest[0][0] = rest[0][0]._replace(gap=gap)
        elif rest and rest[0][0].text in ",;:" and (not gap or self.sentence.words[self.start - 1] in ",;:"):
            raise Unclean("a mark would be left alone")
        if opens:
            self._capitalise_first_word([pieces, *rest])
        cells[self.start : self.end] = [pieces, *([] for _ in range(self.end - self.start - 1))]
        done.append((self.start, self.end))

    def _lower_first_word(self, pieces: list[Piece]) -> None:
        for place, piece in enumerate(pieces):
            if is_wordlike(piece.text):
                if piece.text != "I" and (piece.is_new or not has_own_capital(self.sentence, piece.source)):
                    pieces[place] = piece._replace(text=uncapitalised(piece.text))
                return

    @staticmethod
    def _capitalise_first_word(cells: list[list[Piece]]) -> None:
        for cell in cells:
            for place, piece in enumerate(cell):
                if is_wordlike(piece.text):
                    cell[place] = piece._replace(text=capitalised(piece.text))
                    return

    def _filled(self, phrases: dict[str, list[Piece]]) -> list[Piece]:
        pieces: list[Piece] = []
        for place, part in enumerate(self.parts):
            gap, previous = part.gap, self.parts[place - 1].slot if place else ""
            if part.slot:
                some = self._in_form(part, list(phrases[part.slot]))
                if previous and self.spans[previous][1] == self.spans[part.slot][0] and gap:
                    gap = self.sentence.gaps[self.spans[part.slot][0]]  # Neighbours that stay so keep their spacing.
            else:
                word = self._inflected(part, part.word, "") if part.inflects else part.word
                some = [Piece("", word.upper() if self.sentence.text.isupper() else word, self._home(place), True)]
            pieces += [some[0]._replace(gap=gap), *some[1:]] if some else []
        return pieces

    def _home(self, place: int) -> int:
        """A new word's region is that of the slot which it imitates or replaces, or else of the nearest."""
        left_out = [slot for slot in self.spans if all(part.slot != slot for part in self.parts)]
        near = [part.slot for part in (*self.parts[place:], *self.parts[place::-1])]
        return self.heads[next(slot for slot in (self.parts[place].like, *left_out, *near) if slot in self.heads)]

    def _inflected(self, part: Part, lemma: str, own_tag: str) -> str:
        if any(slot and slot not in self.heads for slot in (part.like, part.agree)):
            raise Unclean("a slot that a form depends on is empty")
        tag = part.tag or (self.sentence.tags[self.heads[part.like]] if part.like else own_tag)
        subject = agreement_of(self.sentence, self.heads[part.agree]) if part.agree else None
        if not (form := inflect(lemma, tag, subject)):
            raise Unclean("a word has no such form")
        return form

    def _in_form(self, part: Part, pieces: list[Piece]) -> list[Piece]:
        sentence, head = self.sentence, self.heads[part.slot]
        if part.inflects:
            place = next((i for i, piece in enumerate(pieces) if piece.source == head and not piece.is_new), None)
            if place is None:
                raise Unclean("it overlaps another match")
            if part.tag != sentence.tags[head] or part.agree:
                form, old = self._inflected(part, sentence.lemmas[head].lower(), sentence.tags[head]), pieces[place]
                form = form.upper() if old.text[1:].isupper() else capitalised(form) if old.text[0].isupper() else form
                pieces[place] = old._replace(text=form)
        if part.case:
            joined = [head]
            for word in joined:
                joined += (child for child in sentence.children[word] if sentence.deps[child] == "conj")
            for place, piece in enumerate(pieces):
                if piece.source in joined and (cased := CASES[part.case].get(piece.text.lower())):
                    pieces[place] = piece._replace(
                        text=cased.upper() if cased == "i" or sentence.text.isupper() else cased
                    )
        return pieces
