"""An LSTM language model with tied embeddings."""

from pathlib import Path
from typing import TYPE_CHECKING

import torch
from torch import Tensor, nn

from rearing.io.files import read_json
from rearing.models.network_files import read_weights

if TYPE_CHECKING:
    from rearing.models.settings import Architecture


class LstmModel(nn.Module):
    def __init__(self, vocabulary: int, layers: int, width: int, dropout: float = 0) -> None:
        super().__init__()
        self.embedding = nn.Embedding(vocabulary, width)
        self.lstm = nn.LSTM(width, width, layers, batch_first=True, dropout=dropout if layers > 1 else 0)
        self.dropout = nn.Dropout(dropout)
        nn.init.uniform_(self.embedding.weight, -0.1, 0.1)

    def forward(self, ids: Tensor) -> Tensor:
        """(batch, time) ids to (batch, time, width) states, from a zero state."""
        # Autocast runs cuDNN's LSTM in fp16 even when asked for bf16, and so with no loss scaling. On a CPU, oneDNN's
        # has no bf16 backward pass on most processors.
        with torch.autocast(ids.device.type, enabled=False):
            return self.dropout(self.lstm(self.dropout(self.embedding(ids)))[0])

    def get_input_embeddings(self) -> nn.Embedding:
        return self.embedding

    get_output_embeddings = get_input_embeddings

    @classmethod
    def from_pretrained(cls, folder: Path) -> "LstmModel":
        config = read_json(folder / "config.json")
        model = cls(config["vocabulary"], config["layers"], config["width"])
        model.load_state_dict({name: torch.from_numpy(weight) for name, weight in read_weights(folder).items()})
        return model.eval()


def build(shape: "Architecture", vocabulary: int, start_id: int, dropout: float) -> LstmModel:
    return LstmModel(vocabulary, shape.layers, shape.width, dropout)
