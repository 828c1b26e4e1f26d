"""Word vectors from any Hugging Face encoder or decoder: the mean of each word's pieces, at each layer."""

from collections.abc import Iterator, Sequence
from itertools import accumulate
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from transformers import AutoModel

from rearing.errors import RearingError
from rearing.io.stored import CARD, read_card
from rearing.models.coverage import lost_letter, token_spans
from rearing.models.cpu_kernels import speed_up
from rearing.models.device import without_tf32
from rearing.models.pretrained import context_length, open_pretrained, plain_backend
from rearing.progress import Progress
from rearing.sources.hub import locate, read_receipt
from rearing.sources.settings import PretrainedModel

BATCH_TOKENS = {"cpu": 1024, "cuda": 16384}
Pieces = tuple[list[int], list[int]]  # ids, and the word of each; -1 for a special token


class Encoder:
    def __init__(self, model: Path, layers: Sequence[int], device: torch.device, *, untrained: bool = False) -> None:
        """Load an encoder from a folder or a receipt. Layer 0 is the embeddings, and no layers means all of them."""
        settings = PretrainedModel(folder=model) if model.is_dir() else read_receipt(model)
        folder = locate(settings)
        network, tokenizer = open_pretrained(folder, settings, AutoModel)
        depth = network.config.num_hidden_layers
        self.layers = list(layers or range(depth + 1))
        if max(self.layers) > depth:
            raise RearingError(f"The probe asks for layer {max(self.layers)}, and the encoder has {depth}.")
        if untrained:
            torch.manual_seed(0)
            network = AutoModel.from_config(network.config, trust_remote_code=settings.trust_remote_code).eval()
        if network.config.model_type == "bert":  # No norm follows its last block, so the blocks above can be dropped.
            network.encoder.layer = network.encoder.layer[: max(*self.layers, 1)]
        self.network = network.to(device)
        speed_up(self.network)
        self.tokenizer, self.unknown_id = plain_backend(folder, tokenizer), tokenizer.unk_token_id
        self.context = context_length(network) or 10**9
        card = read_card(folder) if (folder / CARD).exists() else {}
        self.lead = [card["start_id"]] if card.get("trained_with_bos") else []

    def pieces(self, sentences: Sequence[Sequence[str]]) -> list[Pieces]:
        """Assign pieces to words by character offsets, which no `##` or underscore in a word can upset."""
        result = []
        texts = [" ".join(words) for words in sentences]
        encodings = self.tokenizer.encode_batch(texts)
        if lost := lost_letter(self.tokenizer, texts, token_spans(encodings)):
            raise RearingError(f"The tokenizer drops the {lost[1]!r} of {texts[lost[0]]!r}.")
        for words, encoding in zip(sentences, encodings, strict=True):
            ends = np.array(list(accumulate(len(word) + 1 for word in words))) - 1
            owners = np.searchsorted(ends, [start for start, _ in encoding.offsets], side="right")
            ids = [*self.lead, *encoding.ids]
            word_of = [-1] * len(self.lead) + np.where(encoding.special_tokens_mask, -1, owners).tolist()
            for word in sorted(set(range(len(words))) - set(word_of)):  # dropped whole, as a lone soft hyphen is
                if self.unknown_id is None:
                    raise RearingError(f"The tokenizer gives no piece for {words[word]!r} in {' '.join(words)!r}.")
                earlier = [place for place, owner in enumerate(word_of) if 0 <= owner < word]
                place = earlier[-1] + 1 if earlier else int(word_of[:1] == [-1])
                ids.insert(place, self.unknown_id)
                word_of.insert(place, word)
            result.append((ids, word_of))
        return result

    @torch.inference_mode()
    def vectors(self, sentences: Sequence[Pieces]) -> Iterator[tuple[list[int], Tensor]]:
        """Yield batches of sentence indices, with their words' vectors end to end: (layers, words, width)."""
        device = self.network.device
        order = sorted(range(len(sentences)), key=lambda index: -len(sentences[index][0]))
        progress = Progress("sentences encoded", len(order))
        while progress.n < len(order):
            width = len(sentences[order[progress.n]][0])
            batch = order[progress.n : progress.n + max(BATCH_TOKENS[device.type] // width, 1)]
            ids, mask, word = (torch.full((len(batch), width), fill) for fill in (0, 0, -1))
            words = 0
            for row, index in enumerate(batch):
                own_ids, word_of = map(torch.tensor, sentences[index])
                ids[row, : len(own_ids)], mask[row, : len(own_ids)] = own_ids, 1
                word[row, : len(own_ids)] = torch.where(word_of >= 0, word_of + words, -1)
                words += int(word_of.max()) + 1
            with without_tf32():
                states = self.network(
                    input_ids=ids.to(device), attention_mask=mask.to(device), output_hidden_states=True
                )
            owner, inside = word[word >= 0].to(device), (word >= 0).to(device)
            pieces = torch.stack([states.hidden_states[layer][inside] for layer in self.layers])
            sums = pieces.new_zeros(len(self.layers), words, pieces.shape[2]).index_add_(1, owner, pieces)
            yield batch, (sums / owner.bincount()[:, None]).cpu()
            progress.update(len(batch))
