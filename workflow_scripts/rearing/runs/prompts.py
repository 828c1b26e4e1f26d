"""Score a network that is somewhere else, such as on a card or in a pack.

The scorer runs twice. The first time it only notes the token sequences that it would ask about, as prompts. The network
answers those, and the second time the scorer makes its table from the answers.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from rearing.corpus.store import batched
from rearing.io.files import digest
from rearing.models.families import FAMILIES
from rearing.models.interface import Sequences, SequenceScores
from rearing.models.token_stream import load_tokenizer
from rearing.runs.spec import Order, Scoring
from rearing.scoring.job import as_asked
from rearing.scoring.regions import score_tokens
from rearing.scoring.token_model import TokenModel

SEQUENCES_IN_A_PROMPT = 8192  # A job can stop between two prompts.


class _Tape:
    """Stands in for a network's predictor."""

    def __init__(self, answers: Mapping[str, np.ndarray] | None = None) -> None:
        self.answers, self.prompts = answers, dict[str, Sequences]()

    def predict(self, sequences: Sequences, boundary: np.ndarray | None = None, **_: bool) -> SequenceScores:
        names = [digest(some) for some in batched(sequences, SEQUENCES_IN_A_PROMPT)]
        if self.answers is not None:
            return SequenceScores(np.concatenate([self.answers[name] for name in names], dtype=float))
        self.prompts.update(zip(names, batched(sequences, SEQUENCES_IN_A_PROMPT), strict=True))
        return SequenceScores(np.zeros(sum(map(len, sequences))))

    predict_plainly = predict

    def next_bits(self, sequence: Sequence[int]) -> np.ndarray:
        raise TypeError("No table asks for a whole distribution.")


class Prompts:
    def __init__(self) -> None:
        self.sequences: dict[str, Sequences] = {}
        self._models: dict[tuple[str, int | None], TokenModel] = {}
        self._names: dict[tuple[int, str, str], list[str]] = {}

    def _model(self, order: Order) -> TokenModel:
        """Give the order's tokenizer and context, with no network behind them."""
        shape = order.spec.network
        tokens, context = order.text.tokens, shape["context"] if FAMILIES[shape["family"]].is_transformer else None
        if (tokens, context) not in self._models:
            tokenizer, corpus = load_tokenizer(Path(tokens)), order.text.card
            marked, unknown = tokenizer.encode("a"), getattr(tokenizer.model, "unk_token", None)
            adds_bos = marked.special_tokens_mask[:1] == [1]  # Another model's tokenizer may.
            ids = (marked.ids[0] if adds_bos else corpus["start_id"], corpus["start_id"])
            card = {"trained_with_bos": corpus["trained_with_bos"], "tokenizer_adds_bos": adds_bos}
            unknown_id = tokenizer.token_to_id(unknown) if unknown else None
            self._models[tokens, context] = TokenModel(tokenizer, _Tape(), *ids, unknown_id, context, card)
        return self._models[tokens, context]

    def of(self, order: Order, scoring: Scoring) -> list[str]:
        """Name the prompts that a table needs. A prompt's name is a digest of its sequences."""
        if (kind := (id(model := self._model(order)), scoring.file, scoring.detail)) not in self._names:
            model, layout, conventions = as_asked(replace(model, predictor=(tape := _Tape())), Path(kind[1]), kind[2])
            for bos in conventions:
                score_tokens(model, layout.texts, layout.refuse, bos=bos, whitespace_correction=False)
            self.sequences |= tape.prompts
            self._names[kind] = list(tape.prompts)
        return self._names[kind]

    def answered(self, order: Order, answers: Mapping[str, np.ndarray]) -> TokenModel:
        return replace(self._model(order), predictor=_Tape(answers))
