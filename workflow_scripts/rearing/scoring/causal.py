"""Open any causal model that transformers can run, and see that it is one."""

from pathlib import Path
from typing import Any

import torch
from torch import Tensor
from transformers import AutoModelForCausalLM

from rearing.errors import RearingError, exhausted_memory
from rearing.models.cpu_kernels import speed_up
from rearing.models.device import choose_device
from rearing.models.pretrained import open_pretrained
from rearing.progress import log
from rearing.scoring.transformer import TransformerPredictor
from rearing.sources.settings import PretrainedModel

PROBE = [[5, 6, 7], [5, 6, 8]]
# On the probe, GPT-2's logits reach about 100, and pythia-70m's about 1,000.
LARGEST_FP32_LOGIT = 400
ROUNDING = 1e-4  # as a share of the largest logit


@torch.inference_mode()
def _probe(network: Any, name: object) -> Tensor:
    ids = torch.tensor(PROBE, device=network.device)
    try:
        return network(input_ids=ids, attention_mask=torch.ones_like(ids), use_cache=False).logits[:, 1]
    except Exception as error:  # Each family raises its own.
        if exhausted_memory(error):
            raise
        cause = str(error).strip().partition("\n")[0][:300]
        raise RearingError(f"transformers cannot run {name} on text alone: {type(error).__name__}: {cause}") from error


def _differ(one: Tensor, other: Tensor) -> bool:
    return bool((one - other).abs().max() > ROUNDING * one.abs().max())


def open_causal(
    folder: Path, settings: PretrainedModel, gpus: int | None, batch_tokens: int | None, *, packed: bool = True
) -> tuple[TransformerPredictor, Any, int]:
    """With its tokenizer, and the number of ids that it can both read and predict."""
    name, device = settings.hub or folder, choose_device(gpus)
    network, tokenizer = open_pretrained(folder, settings, AutoModelForCausalLM)
    logits = _probe(network.to(device), name)
    # An encoder such as BERT loads as a causal model too, and then sees the very tokens that it is asked to predict.
    if _differ(logits[0], logits[1]):
        raise RearingError(f"{name} is not a causal language model: it looks at later tokens.")
    if logits.abs().max() > LARGEST_FP32_LOGIT:
        log.info("this model's logits are too large for fp32 to give 0.001 bits, so it is scored in fp64")
        network.double()
    vocabulary = min(logits.shape[1], getattr(network.get_input_embeddings(), "num_embeddings", logits.shape[1]))
    predictor = TransformerPredictor(network, batch_tokens)
    if packed and device.type == "cpu" and network.dtype == torch.float32:
        try:
            speed_up(network.base_model)
            unchanged = not _differ(logits, _probe(network, name))
        except (RearingError, RuntimeError):
            unchanged = False
        if not unchanged:
            log.info("the faster CPU kernels do not suit this model, so it is loaded again without them")
            del network, predictor
            return open_causal(folder, settings, gpus, batch_tokens, packed=False)
    return predictor, tokenizer, vocabulary
