"""Scores from one plain forward pass a sentence, written apart from the project's scorer."""

import math
from functools import cache

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer


@cache
def opened(folder, dtype=torch.float32):
    network = AutoModelForCausalLM.from_pretrained(folder, dtype=dtype)
    return network.eval(), AutoTokenizer.from_pretrained(folder)


@torch.no_grad()
def log2_probabilities(network, ids):
    output = network(torch.tensor([ids]))
    logits = output.logits if hasattr(output, "logits") else output @ network.embedding.weight.T
    return logits[0].double().log_softmax(-1) / math.log(2)


def surprisals(network, ids):
    table = log2_probabilities(network, ids)
    return [0.0] + [-table[place, token].item() for place, token in enumerate(ids[1:])]


def region_surprisals(folder, regions, start_id, dtype=torch.float32):
    """A region's tokens are those that its text adds to the tokens of the text before it."""
    network, tokenizer = opened(folder, dtype)
    lead = [] if start_id is None else [start_id]
    prefixes = [" ".join(filter(None, regions[: count + 1])) for count in range(len(regions))]
    encoded = [tokenizer(prefix, add_special_tokens=False)["input_ids"] for prefix in prefixes]
    bits = surprisals(network, lead + encoded[-1])[len(lead) :]
    ends = [0, *map(len, encoded)]
    return [sum(bits[ends[index] : ends[index + 1]]) for index in range(len(regions))]
