"""Pseudo-log-likelihood: each token's surprisal when it is masked, given the text on both sides of it.

`original` is Salazar et al. 2020. `within_word` masks the rest of the token's word too (Kauf & Ivanova 2023).
"""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, islice
from typing import Any, NamedTuple

import numpy as np
import regex
import torch
from tokenizers import Encoding
from torch import Tensor
from torch.utils.hooks import RemovableHandle

from rearing.errors import RearingError, exhausted_memory, if_out_of_memory
from rearing.models.device import without_tf32
from rearing.models.interface import TokenScores
from rearing.progress import Progress
from rearing.scoring.head import log_probabilities
from rearing.scoring.token_model import SPACE_MARKERS, TokenModel
from rearing.scoring.windows import Window, windows

BATCH_TOKENS = {"cpu": 1024, "cuda": 16384}
PROBE, AGREEMENT = [[5, 6, 7, 8], [5, 9, 7, 6]], 1e-4
# Scripts that put no space between words, and their punctuation.
UNSPACED = regex.compile(
    r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Bopomofo}\p{Yi}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}"
    r"\p{Javanese}\p{Balinese}\u1361\u3000-\u30ff\uff00-\uff9f]"
)


class Blank(NamedTuple):
    token: int  # among all that are scored
    text: int
    window: Window
    place: int
    hidden_until: int


def _continues_word(encoding: Encoding, text: str) -> list[bool]:
    """Say of each token whether it belongs to the word of the token before it.

    A tokenizer may take all between two spaces for one word, which in Chinese is the sentence. There each token is a
    word, unless it holds only some bytes of a character.
    """
    words, tokens, spans = encoding.word_ids, encoding.tokens, encoding.offsets
    continues = [False]
    for place in range(1, len(words)):
        (start, _), (_, last_end) = spans[place], spans[place - 1]
        inside_character = start < last_end and tokens[place - 1] not in SPACE_MARKERS
        unspaced = UNSPACED.search(text, max(start - 1, 0), start + 1) and not inside_character
        continues.append(words[place] == words[place - 1] and not (unspaced or tokens[place].startswith(SPACE_MARKERS)))
    return continues


def _at(places: Tensor, states: Tensor) -> Tensor:
    """(rows, 1, width): one place of each row."""
    return states[torch.arange(len(places)), places][:, None]


def _after_last_attention(network: Any, places: Tensor) -> RemovableHandle:
    """From there on, places no longer meet. This is where BERT and its kin keep that step."""

    def narrow(_module: Any, states: tuple[Tensor, ...]) -> tuple[Tensor, ...]:
        return tuple(_at(places, one) for one in states)

    return network.base_model.encoder.layer[-1].attention.output.register_forward_pre_hook(narrow)


def _before_the_head(network: Any, places: Tensor) -> RemovableHandle:
    def narrow(_module: Any, _inputs: Any, output: Any) -> None:
        output["last_hidden_state"] = _at(places, output[0])

    return network.base_model.register_forward_hook(narrow)


class MaskedPredictor:
    """It keeps only the masked place of each row, from as early as the network allows: a quarter of BERT's work."""

    def __init__(self, network: Any, batch_tokens: int | None = None) -> None:
        self.network, self.batch_tokens = network, batch_tokens or BATCH_TOKENS[network.device.type]
        ids, places = torch.tensor(PROBE, device=network.device), torch.tensor([1, 2], device=network.device)
        self.narrowing: Callable[[Any, Tensor], RemovableHandle] | None = None
        whole = self.logits(ids, places)
        for self.narrowing in (_after_last_attention, _before_the_head):
            try:
                if (self.logits(ids, places) - whole).abs().max() <= AGREEMENT * whole.abs().max():
                    return
            except Exception as error:  # Each family raises its own.
                if exhausted_memory(error):
                    raise
        self.narrowing = None

    @torch.inference_mode()
    @without_tf32()
    def logits(self, ids: Tensor, places: Tensor) -> Tensor:
        """(rows, vocabulary), at one place of each row."""
        inputs = {"input_ids": ids, "attention_mask": torch.ones_like(ids), "return_dict": True}
        if not self.narrowing:
            return _at(places, self.network(**inputs).logits)[:, 0]
        with self.narrowing(self.network, places):
            return self.network(**inputs).logits[:, 0]


@dataclass
class MaskedModel(TokenModel):
    predictor: Any  # a MaskedPredictor
    mask_id: int = 0

    @property
    def frame(self) -> tuple[list[int], list[int]]:
        """The special tokens before a text, and after it."""
        marked = self.tokenizer.encode("a")
        first, last = np.flatnonzero(np.logical_not(marked.special_tokens_mask))[[0, -1]]
        return marked.ids[:first], marked.ids[last + 1 :]

    def _blanks(self, texts: Sequence[str], encodings: list[Encoding], size: int | None) -> Iterator[Blank]:
        token = 0
        for text, encoding in enumerate(encodings):
            continues = _continues_word(encoding, " " * self.leading_space + texts[text])
            for window in windows(len(continues), size, self.stride):
                for place in range(window.first_scored, window.end):
                    end = place + 1
                    while self.card["pll"] == "within_word" and end < window.end and continues[end]:
                        end += 1
                    yield Blank(token, text, window, place, end)
                    token += 1

    def score(self, texts: Sequence[str], *, bos: bool, whitespace_correction: bool = False) -> TokenScores:
        if not bos or whitespace_correction:
            raise RearingError("A masked model always gets its own special tokens, and takes no whitespace correction.")
        encoded, (before, after) = self.encode(texts), self.frame
        ids, added = self.checked_ids(encoded.ids, len(before + after)), len(before + after)
        bits, entropy, progress = np.zeros(len(ids)), np.zeros(len(ids)), Progress("tokens", len(ids))

        def width(blank: Blank) -> int:
            return blank.window.end - blank.window.start + added

        def row(blank: Blank) -> list[int]:
            own, masks = encoded.ids[blank.text], [self.mask_id] * (blank.hidden_until - blank.place)
            return (
                before
                + own[blank.window.start : blank.place]
                + masks
                + own[blank.hidden_until : blank.window.end]
                + after
            )

        # Rows of one length need no padding.
        blanks = sorted(self._blanks(texts, encoded.encodings, self.context and self.context - added), key=width)
        for size, alike in groupby(blanks, width):
            while batch := list(islice(alike, max(self.predictor.batch_tokens // size, 1))):
                tokens, places = (
                    [one.token for one in batch],
                    [len(before) + one.place - one.window.start for one in batch],
                )
                given = (
                    torch.tensor(part, device=self.predictor.network.device) for part in (list(map(row, batch)), places)
                )
                with if_out_of_memory("Lower `batch_tokens`."):
                    logits = self.predictor.logits(*given)
                log_p = log_probabilities(logits)
                bits[tokens] = -log_p[range(len(batch)), ids[tokens].tolist()].cpu().numpy() / math.log(2)
                if self.with_entropy:
                    entropy[tokens] = torch.special.entr(log_p.exp()).sum(1).cpu().numpy() / math.log(2)
                progress.update(len(batch))
        return self.token_scores(encoded, ids, bits, entropy if self.with_entropy else None)
