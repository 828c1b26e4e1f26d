"""Replace each match of a sentence by a template. Inner matches go first, and move with the phrase that holds them."""

from collections.abc import Collection, Sequence
from itertools import pairwise

from rearing.corpus.parsed import Parsed
from rearing.edits.changing.inflection import CASES, agreement_of, agreement_of_verb, inflect, plain, tag_for
from rearing.edits.changing.phrases import Unclean, ends_in_an_aside, head_of, is_inside_a_word, slot_spans
from rearing.edits.changing.pieces import (
    Piece,
    capitalised,
    has_own_capital,
    is_wordlike,
    opens_with_capital,
    pieces_of,
    uncapitalised,
    with_articles_right,
    with_one_stop,
    with_possessives_right,
)
from rearing.edits.changing.template import Part
from rearing.edits.finding.match import Match, Span


def rewrite_matches(
    sentence: Parsed, matches: Sequence[Match], template: Sequence[Part], phrases: Collection[str]
) -> tuple[list[Piece] | None, list[str]]:
    """Give the new sentence, if any match was rewritten, and the reason for each that was passed over."""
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
    if not done:
        return None, reasons
    pieces = [piece for cell in cells for piece in cell]
    for put_right in (with_articles_right, with_possessives_right, with_one_stop):
        pieces = put_right(sentence, pieces)
    return pieces, reasons


class _Rewrite:
    def __init__(self, sentence: Parsed, match: Match, spans: dict[str, Span], template: Sequence[Part]) -> None:
        self.sentence, self.spans = sentence, spans
        self.heads = {slot: head_of(sentence, match.slots[slot]) for slot in spans}
        self.start, self.end = min(spans.values())[0], max(spans.values())[1]
        # A token pattern's optional slot may be missing.
        self.parts = [part for part in template if not part.slot or part.slot in spans]
        self._require_whole_words()
        last = list(spans)[-1]
        for part in (part for part in self.parts if part.slot and (part.slot != last or part is not self.parts[-1])):
            if ends_in_an_aside(sentence, spans[part.slot]):
                raise Unclean("a phrase ends in an aside")

    def _require_whole_words(self) -> None:
        """Pass over a match that parts a word: *I'm* cannot lose its *I*, but *the dog's* can become *the wug's*."""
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
        first = next((piece for some in phrases.values() for piece in some if is_wordlike(piece.text)), None)
        opens = first is not None and not sentence.text.isupper() and self._opens(first)
        if opens:
            self._lower_first_word(next(iter(phrases.values())))
        pieces = self._filled(phrases)
        rest = [cell for cell in cells[self.end :] if cell]
        if not any(is_wordlike(piece.text) for cell in (*cells[: self.start], pieces, *rest) for piece in cell):
            raise Unclean("no word would be left")
        gap = next((cell[0].gap for cell in cells[self.start : self.end] if cell), "")
        if pieces:
            pieces[0] = pieces[0]._replace(gap=gap)
        before = next((cell[-1] for cell in reversed(cells[: self.start]) if cell), None)
        self._require_clean_joints(before, pieces, rest[0][0] if rest else None)
        if not pieces and rest and rest[0][0].gap:
            rest[0][0] = rest[0][0]._replace(gap=gap)
        if opens:
            self._capitalise_first_word([pieces, *rest])
        cells[self.start : self.end] = [pieces, *([] for _ in range(self.end - self.start - 1))]
        done.append((self.start, self.end))

    def _opens(self, first: Piece) -> bool:
        """Tell whether this place needs a capital now. An earlier match may have moved the capital, or handed it on."""
        handed_on = first.text[0].isupper() and not first.is_new and self.sentence.words[first.source][0].islower()
        word = next((word for word in range(self.start, self.end) if is_wordlike(self.sentence.words[word])), None)
        return word is not None and (opens_with_capital(self.sentence, word) or (handed_on and not self._is_i(first)))

    def _is_i(self, piece: Piece) -> bool:
        """Tell the English pronoun *I* from the Italian article, which has no capital of its own."""
        return piece.text == "I" and self.sentence.is_english

    def _require_clean_joints(self, before: Piece | None, pieces: list[Piece], after: Piece | None) -> None:
        sentence = self.sentence
        if not pieces and after and not is_wordlike(after.text) and not after.gap:
            after_a_mark = not before or not is_wordlike(before.text)
            if after_a_mark or (before and after.text == "," and sentence.tags[before.source] in ("DT", "PRP$")):
                raise Unclean("a mark would be left alone")
        for left, right in pairwise(filter(None, (before, *pieces, after))):
            if right.gap or not is_wordlike(left.text) or right.is_new:
                continue
            as_before = not left.is_new and left.text.lower() == sentence.words[right.source - 1].lower()
            # Another noun can take *'s*, but *I'm* cannot become *me'm*, nor *e-mail* become *es-mail*.
            fits = right.text[0] in "'’" and sentence.pos[right.source - 1] in ("NOUN", "PROPN")
            fits &= sentence.tags[right.source] == "POS" or not left.text.endswith("s")
            fits |= right.text == "-" and left.is_new and not self.parts[-1].tag
            if not as_before and not fits and (is_wordlike(right.text) or right.text == "-"):
                raise Unclean("it would split a word")

    def _lower_first_word(self, pieces: list[Piece]) -> None:
        for place, piece in enumerate(pieces):
            if is_wordlike(piece.text):
                if piece.is_new and not self.sentence.is_english:
                    pieces[place] = piece._replace(text=self._as_in_template(piece.text))
                elif not self._is_i(piece) and (piece.is_new or not has_own_capital(self.sentence, piece.source)):
                    pieces[place] = piece._replace(text=uncapitalised(piece.text))
                return

    def _as_in_template(self, word: str) -> str:
        """Undo the capital that an inner match's new word got by opening the sentence."""
        return word if any(part.word == word for part in self.parts) else uncapitalised(word)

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
                word = self._inflected(part, part.word) if part.inflects else part.word
                some = [Piece("", word.upper() if self.sentence.text.isupper() else word, self._home(place), True)]
            pieces += [some[0]._replace(gap=gap), *some[1:]] if some else []
        return pieces

    def _home(self, place: int) -> int:
        """Choose a new word's region: that of the slot which it imitates or replaces, or else of the nearest."""
        left_out = [slot for slot in self.spans if all(part.slot != slot for part in self.parts)]
        near = [part.slot for part in (*self.parts[place:], *self.parts[place::-1])]
        return self.heads[next(slot for slot in (self.parts[place].like, *left_out, *near) if slot in self.heads)]

    def _inflected(self, part: Part, lemma: str) -> str:
        if any(slot and slot not in self.heads for slot in (part.like, part.agree)):
            raise Unclean("a slot that a form depends on is empty")
        sentence, model = self.sentence, self.heads.get(part.like or part.slot)
        subject = agreement_of(sentence, self.heads[part.agree]) if part.agree else None
        tag = tag_for(part.tag or (sentence.tags[model] if model is not None else ""), subject)
        if part.slot and tag == tag_for(sentence.tags[self.heads[part.slot]], None) and not (lemma == "be" and subject):
            return sentence.words[self.heads[part.slot]].lower()  # *Dreamt* is not respelt.
        if lemma == "be" and not subject and model is not None:
            subject = agreement_of_verb(sentence, model)
        if not (form := inflect(lemma, tag, subject)):
            raise Unclean("a word has no such form")
        return form

    def _in_form(self, part: Part, pieces: list[Piece]) -> list[Piece]:
        sentence, head = self.sentence, self.heads[part.slot]
        if part.inflects:
            place = next((i for i, piece in enumerate(pieces) if piece.source == head and not piece.is_new), None)
            if place is None:
                raise Unclean("it overlaps another match")
            form, old = self._inflected(part, sentence.lemmas[head].lower()), pieces[place].text
            if sentence.text.isupper():
                form = form.upper()
            elif form.startswith(old.lower()):  # TVs, PhDs
                form = old + form[len(old) :]
            elif old.lower().startswith(form):
                form = old[: len(form)]
            elif old[0].isupper():
                form = capitalised(form)
            pieces[place] = pieces[place]._replace(text=form)
        if part.case:
            joined = [head]
            for word in joined:
                joined += (child for child in sentence.children[word] if sentence.deps[child] == "conj")
            for place, piece in enumerate(pieces):
                is_pronoun = piece.source in joined and sentence.deps[piece.source] != "poss"
                if is_pronoun and (cased := CASES[part.case].get(plain(piece.text))):
                    pieces[place] = piece._replace(
                        text=cased.upper() if cased == "i" or sentence.text.isupper() else cased
                    )
        return pieces
