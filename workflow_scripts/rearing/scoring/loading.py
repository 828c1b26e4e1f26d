"""Open a model of any kind as a `LanguageModel`. torch is imported only for networks."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from rearing.errors import RearingError
from rearing.io.stored import CARD, Card, read_card
from rearing.models.interface import Predictor
from rearing.models.ngram import KneserNey, Unigram
from rearing.models.token_stream import load_tokenizer
from rearing.scoring.token_model import TokenModel
from rearing.sources.hub import locate
from rearing.sources.settings import PretrainedModel


def load_model(settings: PretrainedModel, gpus: int | None = None, batch_tokens: int | None = None) -> TokenModel:
    folder = locate(settings)
    card = read_card(folder) if (folder / CARD).exists() else {}
    predictor: Predictor
    if card.get("family") == "ngram":
        predictor = KneserNey.load(folder)
    elif card.get("family") == "lstm":
        from rearing.models.device import choose_device
        from rearing.models.families.lstm import LstmModel
        from rearing.scoring.recurrent import LstmPredictor

        predictor = LstmPredictor(LstmModel.from_pretrained(folder).to(choose_device(gpus)), batch_tokens)
    else:
        return _load_transformer(folder, settings, card, gpus, batch_tokens)
    _refuse_pll(settings.pll)
    return TokenModel(load_tokenizer(folder), predictor, card["start_id"], card["start_id"], card=card)


def unigram_counts(folder: Path | None) -> np.ndarray | None:
    """Count each token in the corpus that a model was trained on, if the workflow trained it."""
    return np.load(folder / "unigram.npy") if folder and (folder / "unigram.npy").exists() else None


def unigram_model(model: TokenModel, counts: np.ndarray | None) -> TokenModel | None:
    return None if counts is None else replace(model, predictor=Unigram(counts), context=None, with_entropy=False)


def _load_transformer(
    folder: Path, settings: PretrainedModel, card: Card, gpus: int | None, batch_tokens: int | None
) -> TokenModel:
    from rearing.scoring.networks import open_network

    origin = {"hub": settings.hub, "revision": folder.name} if settings.hub else {}
    given = settings.model_dump(include={"trained_with_bos", "words"}, exclude_none=True)
    predictor, tokenizer, vocabulary = open_network(folder, settings, gpus, batch_tokens)
    return with_tokenizer(predictor, vocabulary, tokenizer, folder, settings.pll, card | origin | given)


def with_tokenizer(
    predictor: Any, vocabulary: int, tokenizer: Any, folder: Path | None, pll: str | None, card: Card
) -> TokenModel:
    """`tokenizer` is one of transformers'."""
    from rearing.models.pretrained import context_length, plain_backend
    from rearing.scoring.masked import MaskedModel, MaskedPredictor

    network, backend = predictor.network, plain_backend(folder, tokenizer)
    marked = backend.encode("a")
    own_start = marked.ids[0] if marked.special_tokens_mask[:1] == [1] else None
    candidates = (own_start, tokenizer.bos_token_id, tokenizer.eos_token_id)
    start_id = next((candidate for candidate in candidates if candidate is not None and candidate < vocabulary), None)
    unknown = getattr(backend.model, "unk_token", None)
    unknown_id = backend.token_to_id(unknown) if unknown else tokenizer.unk_token_id
    defaults = {
        "family": network.config.model_type,
        "trained_with_bos": start_id is not None,
        "tokenizer_adds_bos": own_start is not None,
    }
    end_id = tokenizer.eos_token_id if (tokenizer.eos_token_id or 0) < vocabulary else None
    parts = (backend, predictor, start_id, end_id, unknown_id, context_length(network))
    if not isinstance(predictor, MaskedPredictor):
        _refuse_pll(pll)
        return TokenModel(*parts, defaults | card, vocabulary)
    if tokenizer.mask_token_id is None:
        raise RearingError("This is a masked model, but its tokenizer has no mask token.")
    if card.get("trained_with_bos") is False:
        raise RearingError("`trained_with_bos: false` has no effect on a masked model, which gets its own marks.")
    facts = {"pll": pll or "within_word", "trained_with_bos": True, "tokenizer_adds_bos": True}
    return MaskedModel(*parts, defaults | card | facts, vocabulary, mask_id=tokenizer.mask_token_id)


def _refuse_pll(pll: str | None) -> None:
    if pll:
        raise RearingError("`pll` is for masked models such as BERT, and this one reads from left to right.")
