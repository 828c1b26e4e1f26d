"""A head start for learned position embeddings, which a short run has too few steps to put in order."""

import torch
from torch import Tensor, nn

from rearing.models.architectures import Network

# Tuned on held-out loss. Token embeddings grow in step with the learning rate, so the waves' height does too.
HEIGHT_PER_RATE = 10
RATE_RATIO = 0.1
FREQUENCY_RANGE = 100


def position_tables(network: Network) -> list[Tensor]:
    """None for an LSTM, or for rotary positions."""
    tokens = network.get_input_embeddings().weight
    return [part.weight for part in network.modules() if isinstance(part, nn.Embedding) and part.weight is not tokens]


@torch.no_grad()
def start_as_waves(network: Network, learning_rate: float) -> None:
    for table in position_tables(network):
        places, width = table.shape
        waves = (width + 1) // 2
        angles = torch.arange(places)[:, None] * FREQUENCY_RANGE ** -(torch.arange(waves) / waves)
        table.copy_(torch.cat([angles.sin(), angles.cos()], 1)[:, :width] * HEIGHT_PER_RATE * learning_rate)
