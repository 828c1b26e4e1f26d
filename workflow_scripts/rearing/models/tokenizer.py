"""Train a byte-level BPE tokenizer, and turn a corpus into a stream of token ids."""

from collections.abc import Iterable
from itertools import chain
from pathlib import Path

import numpy as np
import tokenizers
from tokenizers import decoders, models, normalizers, pre_tokenizers, trainers

from rearing.corpus.store import Split, iter_texts, open_split
from rearing.errors import RearingError
from rearing.io.files import read_json, sha256, writing
from rearing.io.stored import read_card, write_card
from rearing.models.settings import Tokenizer
from rearing.models.token_stream import START, TOKEN_TYPE, load_tokenizer, save_tokenizer
from rearing.progress import Progress
from rearing.sources.hub import locate, read_receipt


def fit_bpe(texts: Iterable[str | list[str]], vocabulary: int, *, lowercase: bool = False) -> tokenizers.Tokenizer:
    tokenizer = tokenizers.Tokenizer(models.BPE())
    if lowercase:
        tokenizer.normalizer = normalizers.Lowercase()
    # With the prefix space a word has the same tokens at the start of a sentence as inside it.
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=True)
    tokenizer.decoder = decoders.ByteLevel()
    trainer = trainers.BpeTrainer(
        vocab_size=vocabulary,
        min_frequency=2,
        special_tokens=[START],
        initial_alphabet=pre_tokenizers.ByteLevel.alphabet(),
        show_progress=False,
    )
    tokenizer.train_from_iterator(texts, trainer)
    return tokenizer


def _lent(folder: Path, name: str) -> tuple[tokenizers.Tokenizer, str]:
    """Another model's, and the token to put before each sentence."""
    if not (folder / "tokenizer.json").exists():
        raise RearingError(f"{name} has no tokenizer.json, so its tokenizer cannot be trained with.")
    tokenizer = tokenizers.Tokenizer.from_file(str(folder / "tokenizer.json"))
    tokenizer.no_padding()
    tokenizer.no_truncation()
    config = read_json(folder / "tokenizer_config.json") if (folder / "tokenizer_config.json").exists() else {}
    named = (config.get(key) for key in ("bos_token", "eos_token"))
    for start in (START, *(token["content"] if isinstance(token, dict) else token for token in named)):
        if start and tokenizer.token_to_id(start) is not None:
            return tokenizer, start
    raise RearingError(f"The tokenizer of {name} has no start or end token, so it cannot be trained with.")


def train_tokenizer(settings: Tokenizer, corpus: Path, model: Path | None, out: Path) -> None:
    if model:
        tokenizer, start = _lent(model if model.is_dir() else locate(read_receipt(model)), str(settings.of_model))
    else:
        texts = iter_texts(open_split(corpus))
        tokenizer, start = fit_bpe(texts, settings.vocabulary or 0, lowercase=settings.lowercase), START
    with writing(out, folder=True) as draft:
        save_tokenizer(tokenizer, draft, start)
        write_card(draft, {"trained_with_bos": settings.start_token == "sentence"})


class SentenceEncoder:
    """Sentences as they stand in the training stream: each after a start token, or else after a space."""

    def __init__(self, folder: Path) -> None:
        self.tokenizer = load_tokenizer(folder)
        self.with_bos: bool = read_card(folder)["trained_with_bos"]
        self.start = self.tokenizer.get_vocab()[read_json(folder / "tokenizer_config.json")["bos_token"]]

    def __call__(self, texts: list[str]) -> list[list[int]]:
        lead = [self.start] if self.with_bos else []
        spaced = texts if self.with_bos else [f" {text}" for text in texts]
        return [lead + encoding.ids for encoding in self.tokenizer.encode_batch_fast(spaced, add_special_tokens=False)]


def tokenize_corpus(corpus: Path, tokenizer: Path, out: Path) -> None:
    encode = SentenceEncoder(tokenizer)
    vocabulary = encode.tokenizer.get_vocab_size()
    lengths = []
    with writing(out, folder=True) as draft:
        splits: tuple[Split, ...] = ("train", "heldout")
        for split in splits:
            sentences = open_split(corpus, split)
            progress = Progress("sentences", len(sentences))
            with (draft / f"{split}.bin").open("wb") as file:
                for texts in iter_texts(sentences):
                    encoded = encode(texts)
                    ids = np.fromiter(chain.from_iterable(encoded), TOKEN_TYPE)
                    file.write(ids.tobytes())
                    if split == "train":
                        lengths.append(np.fromiter(map(len, encoded), np.int32))
                    progress.update(len(texts))
        tokens = sum(int(some.sum()) for some in lengths)
        np.save(draft / "sentence_lengths.npy", np.concatenate(lengths))
        for name in ("tokenizer.json", "tokenizer_config.json"):
            (draft / name).write_bytes((tokenizer / name).read_bytes())
        card = {
            "token_budget": tokens,
            **read_card(corpus),
            "tokens": tokens,
            "vocabulary": vocabulary,
            "start_id": encode.start,
            "trained_with_bos": encode.with_bos,
            "checksum": sha256(draft / "train.bin"),
        }
        write_card(draft, card)
