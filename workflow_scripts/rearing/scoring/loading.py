"""Open a model of any kind as a `LanguageModel`. torch is imported only for networks."""

from dataclasses import replace
from pathlib import Path

import numpy as np

from rearing.errors import RearingError
from rearing.io.stored import CARD, Card, read_card
from rearing.models.interface import Predictor
from rearing.models.ngram import KneserNey, Unigram
from rearing.models.token_stream import load_tokenizer
from rearing.progress import log
from rearing.scoring.token_model import TokenModel
from rearing.sources.hub import locate
from rearing.sources.settings import PretrainedModel

# On the probe below, GPT-2's logits reach about 100, and pythia-70m's about 1,000.
LARGEST_FP32_LOGIT = 400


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
    return TokenModel(load_tokenizer(folder), predictor, card["start_id"], card["start_id"], card=card)


def load_unigram(model: TokenModel, folder: Path | None) -> TokenModel | None:
    """The unigram model of the corpus that a model was trained on, if the workflow trained it."""
    if folder is None or not (folder / "unigram.npy").exists():
        return None
    return replace(model, predictor=Unigram(np.load(folder / "unigram.npy")), context=None)


def _load_transformer(
    folder: Path, settings: PretrainedModel, card: Card, gpus: int | None, batch_tokens: int | None
) -> TokenModel:
    import torch
    from transformers import AutoModelForCausalLM

    from rearing.models.cpu_kernels import speed_up
    from rearing.models.device import choose_device
    from rearing.models.pretrained import context_length, open_pretrained, plain_backend
    from rearing.scoring.transformer import TransformerPredictor

    device = choose_device(gpus)
    network, tokenizer = open_pretrained(folder, settings, AutoModelForCausalLM)
    network.to(device).eval()
    # An encoder such as BERT loads as a causal model too, and then sees the very tokens that it is asked to predict.
    with torch.inference_mode():
        logits = network(input_ids=torch.tensor([[5, 6, 7], [5, 6, 8]], device=device)).logits[:, 1]
    if (logits[0] - logits[1]).abs().max() > 1e-2:
        raise RearingError(f"{settings.hub or folder} is not a causal language model: it looks at later tokens.")
    if logits.abs().max() > LARGEST_FP32_LOGIT:
        log.info("this model's logits are too large for fp32 to give 0.001 bits, so it is scored in fp64")
        network.double()
    predictor = TransformerPredictor(network, batch_tokens)
    speed_up(network.base_model)

    backend = plain_backend(folder, tokenizer)
    marked = backend.encode("a")
    own_start = marked.ids[0] if marked.special_tokens_mask[0] else None
    candidates = (own_start, tokenizer.bos_token_id, tokenizer.eos_token_id)
    start_id = next((candidate for candidate in candidates if candidate is not None), None)
    unknown = getattr(backend.model, "unk_token", None)
    unknown_id = backend.token_to_id(unknown) if unknown else tokenizer.unk_token_id
    origin = {"hub": settings.hub, "revision": folder.name} if settings.hub else {}
    given = settings.model_dump(include={"trained_with_bos", "words"}, exclude_none=True)
    defaults = {
        "family": network.config.model_type,
        "trained_with_bos": start_id is not None,
        "tokenizer_adds_bos": own_start is not None,
    }
    card = {**defaults, **card, **origin, **given}
    return TokenModel(backend, predictor, start_id, tokenizer.eos_token_id, unknown_id, context_length(network), card)
