"""`rearing.Scorer`: the workflow's scorer, loaded once, for a notebook or a script."""

import csv
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from rearing.errors import RearingError
from rearing.io.files import checksum, sha256
from rearing.io.stored import versions
from rearing.models.interface import NetworkPredictor, Unscorable
from rearing.progress import log
from rearing.scoring import texts as plain
from rearing.scoring.loading import load_model, unigram_counts, unigram_model, with_tokenizer
from rearing.scoring.regions import Layout, Refusal, score_table, score_tokens
from rearing.scoring.token_model import TokenModel
from rearing.scoring.windows import check_stride
from rearing.settings import require, validate
from rearing.sources.settings import PretrainedModel
from rearing.suites.declaration import read_declaration
from rearing.suites.reader import announce, find_suite, read_suite
from rearing.suites.suite import Suite

FILE_SUFFIXES = (".csv", ".tsv", ".xlsx", ".yaml", ".yml", ".json", ".jsonl", ".ndjson", ".txt")
LONGEST_NAME = 250


def _refuse_text(index: int, cause: str) -> RearingError:
    return RearingError(f"Cannot score text {index + 1}: {cause}.")


def _is_a_file(given: object) -> bool:
    if isinstance(given, str) and len(given) < LONGEST_NAME and given.lower().endswith(FILE_SUFFIXES):
        return " " not in given or "/" in given or Path(given).exists()
    return isinstance(given, PathLike)


class Scorer:
    """Surprisal in bits, or for a masked model its pseudo-log-likelihood with the sign of a surprisal.

    `model` is a hub id, a folder, or a loaded model with its `tokenizer`. docs/notebook.md has examples. Bad input
    raises `RearingError`.
    """

    def __init__(
        self,
        model: Any,
        tokenizer: Any = None,
        *,
        bos: bool = True,
        stride: int | None = None,
        pll: str | None = None,
        leading_space: bool = False,
        whitespace_correction: bool = False,
        revision: str | None = None,
        batch_tokens: int | None = None,
        trust_remote_code: bool = False,
        allow_pickle: bool = False,
    ) -> None:
        require("pll", pll, ("within_word", "original"), "variant")
        check_stride(stride, None)
        self.bos, self.stride, self.pll, self.batch_tokens = bos, stride, pll, batch_tokens
        self.leading_space, self.whitespace_correction = leading_space, whitespace_correction
        self._folder: Path | None = None
        if isinstance(model, str | PathLike):
            if tokenizer is not None:
                raise RearingError("A model that is named brings its own tokenizer. Pass one only with a loaded model.")
            options = {"revision": revision, "trust_remote_code": trust_remote_code, "allow_pickle": allow_pickle}
            self._lent, settings = None, _located(model, options | {"pll": pll})
            self._folder, self._loaded = settings.folder, load_model(settings, batch_tokens=batch_tokens)
            self.name = self._folder.resolve().name if self._folder else str(model)
        elif revision or trust_remote_code or allow_pickle:
            raise RearingError("A loaded model takes no `revision`, `trust_remote_code` or `allow_pickle`.")
        elif not hasattr(tokenizer, "backend_tokenizer"):
            raise RearingError(
                "A loaded model needs its tokenizer, as in Scorer(model, AutoTokenizer.from_pretrained(…))."
            )
        else:
            self._lent, self.name = (model, tokenizer), getattr(model, "name_or_path", "") or type(model).__name__
            if getattr(getattr(model, "dtype", None), "itemsize", 4) < 4:
                log.warning("This model is in %s, so its surprisals may be off by tenths of a bit.", model.dtype)
        with self._model() as ready:
            added = sum(map(len, getattr(ready, "frame", ())))
            check_stride(stride, ready.context and ready.context - added)
            self.pll = ready.card.get("pll")

    @contextmanager
    def _model(self, *, entropy: bool = False) -> Iterator[TokenModel]:
        """A model that was lent may have been trained since. It is scored without dropout, and left as it was."""
        options: Any = {"stride": self.stride, "leading_space": self.leading_space, "with_entropy": entropy}
        if not self._lent:
            yield replace(self._loaded, **options)
            return
        from rearing.scoring.networks import wrap_network

        network, tokenizer = self._lent
        training = [module for module in network.modules() if module.training]
        try:
            predictor, vocabulary = wrap_network(network.eval(), self.batch_tokens)
            yield replace(with_tokenizer(predictor, vocabulary, tokenizer, None, self.pll, {}), **options)
        finally:
            for module in training:
                module.training = True

    def score(
        self,
        texts: Iterable[str] | str | PathLike[str] | pd.DataFrame,
        by: str | None = None,
        *,
        prefixes: Iterable[str] | str | None = None,
        separator: str = " ",
        critical: Iterable[str | int] | None = None,
        entropy: bool = False,
        sheet: str | None = None,
        encoding: str | None = None,
    ) -> pd.DataFrame:
        """A row for each `sentence`, `word` or `token` of some texts, in their order.

        Each text is scored after its prefix, if `prefixes` has one for each or one for all. `critical` gives each
        text's critical word, or its number from 1. A suite's path or DataFrame gives a row for each `region`.
        """
        is_suite = isinstance(texts, pd.DataFrame) or _is_a_file(texts)
        require("by", by, ("sentence", "word", "token", *["region"] * is_suite), "level")
        if (sheet or encoding) and not _is_a_file(texts):
            raise RearingError("`sheet` and `encoding` say how to read a file, and these texts are in none.")
        if not is_suite:
            options: Any = {"prefixes": prefixes, "separator": separator, "critical": critical, "entropy": entropy}
            return self.score_texts(texts, by or "sentence", _refuse_text, **options)
        if prefixes is not None or critical is not None:
            raise RearingError("A suite has its own regions, so it takes neither `prefixes` nor `critical`.")
        suite, inputs = open_suite(texts, sheet=sheet, encoding=encoding, long_texts=bool(self.stride))
        return self.score_suite(suite, inputs, by or "region", entropy=entropy)

    def score_texts(
        self,
        given: Any,
        by: str,
        refuse: Refusal,
        *,
        prefixes: Any = None,
        separator: str = " ",
        critical: Any = None,
        entropy: bool = False,
    ) -> pd.DataFrame:
        texts = plain.as_texts(given, "text", refuse)
        if not texts:
            raise RearingError("There is no text to score.")
        before = _for_each(texts, "" if prefixes is None else prefixes, "prefixes")
        before = plain.as_texts(before, "prefix", refuse, may_be_empty=True)
        whole, ends = plain.with_prefixes(before, texts, separator)
        starts = np.array([len(one) - len(text) for one, text in zip(whole, texts, strict=True)])
        ends = (
            ends
            if separator.isspace()
            else np.array([len(one[:at].rstrip()) for one, at in zip(whole, starts, strict=True)])
        )
        with self._model(entropy=entropy) as model:
            tokens = score_tokens(model, whole, refuse, bos=self.bos, whitespace_correction=self.whitespace_correction)
            tokens = tokens if prefixes is None else plain.after_prefixes(tokens, whole, ends, refuse)
            table = plain.text_table(model, texts, starts, tokens, by)
            table.attrs = self._facts(model, by, {})
        if prefixes is not None:
            table.insert(1, "prefix", np.array(before, object)[table["sentence_number"] - 1])
        if critical is not None:
            if by != "sentence":
                raise RearingError("A critical word goes with a row for each sentence.")
            criticals = list(map(str, _for_each(texts, critical, "critical words")))
            table = table.assign(**plain.critical_columns(texts, criticals, starts, tokens, refuse))
        # So that `frame["bits"] = scorer.score(frame["text"])["surprisal"]` is right whatever the frame's index.
        return table.set_axis(given.index) if isinstance(given, pd.Series) and by == "sentence" else table

    def score_suite(self, suite: Suite, inputs: dict[str, str], by: str, *, entropy: bool = False) -> pd.DataFrame:
        require("by", by, ("region", "sentence", "word", "token"), "level")
        suite = suite.as_whole_sentences() if by == "sentence" else suite
        with self._model(entropy=entropy) as loaded:
            model = loaded.for_suite(suite.stride, leading_space=suite.leading_space)
            table = score_table(
                self.name,
                model,
                Layout(suite),
                bos=self.bos,
                unigram=unigram_model(model, unigram_counts(self._folder)),
                whitespace_correction=self.whitespace_correction,
                by_word=by == "word",
                by_token=by == "token",
            )
            table.attrs = self._facts(model, by, inputs) | {"predictions": suite.predictions}
        table.attrs["settings"] |= {"dropped_markers": suite.dropped} if suite.dropped else {}
        return table

    def _facts(self, model: TokenModel, level: str, inputs: dict[str, str]) -> dict[str, Any]:
        settings = {
            "bos": self.bos,
            "start_token": model.tokenizer.id_to_token(model.start_id or 0) if self.bos else None,
            "whitespace_correction": self.whitespace_correction,
            "level": level,
            "unit": "bits",
            "score": f"pseudo-log-likelihood, {model.card['pll']}" if "pll" in model.card else "surprisal",
            "stride": model.stride,
            "leading_space": model.leading_space,
        }
        if not hasattr(self, "_version"):
            self._version = checksum(self._folder) if self._folder else model.card.get("revision")
        software = versions("torch", "transformers", "tokenizers")
        return {"settings": settings, "inputs": {"model": self._version, **inputs}, "versions": software}

    def continuations(self, prefix: str, top: int = 10) -> pd.DataFrame:
        """The likeliest next tokens, with their `text`, `probability` and `surprisal`."""
        with self._model() as model:
            if "pll" in model.card:
                raise RearingError("A masked model fills blanks, and does not continue a text.")
            try:
                own = model.encode([prefix]).ids if prefix else []
                sequence = model.lead(bos=self.bos) + (model.checked_ids(own, self.bos).tolist() if own else [])
            except Unscorable as error:
                raise RearingError(f"Cannot continue this prefix: {error}.") from error
            if not sequence or top < 1:
                raise RearingError("`top` must be at least 1, and without a start token the prefix cannot be empty.")
            size = model.vocabulary or model.tokenizer.get_vocab_size()
            if isinstance(model.predictor, NetworkPredictor):
                bits = model.predictor.next_bits(sequence[-(model.context or len(sequence)) :])
            else:
                bits = model.predictor.predict([[*sequence, one] for one in range(size)]).bits.reshape(size, -1)[:, -1]
        best = np.argsort(bits[: model.tokenizer.get_vocab_size()], kind="stable")[:top].tolist()
        known = model.tokenizer.decode(sequence[-4:], skip_special_tokens=False)
        texts = [model.tokenizer.decode([*sequence[-4:], one], skip_special_tokens=False)[len(known) :] for one in best]
        tokens = list(map(model.tokenizer.id_to_token, best))
        return pd.DataFrame({"token": tokens, "text": texts, "probability": 2 ** -bits[best], "surprisal": bits[best]})


def _located(model: str | PathLike[str], options: dict[str, Any]) -> PretrainedModel:
    is_folder = Path(model).is_dir() or not isinstance(model, str) or model.startswith((".", "/", "~"))
    if is_folder and options["revision"]:
        raise RearingError(f"{model} is a folder, and only hub models have revisions.")
    return validate(
        PretrainedModel, options | ({"folder": Path(model).expanduser()} if is_folder else {"hub": model}), model
    )


def _for_each(texts: list[str], given: Any, what: str) -> list[Any]:
    found = [given] * len(texts) if isinstance(given, str | int) else list(given)
    if len(found) != len(texts):
        raise RearingError(
            f"There are {len(texts):,} texts and {len(found):,} {what}. Give one for each, or one for all."
        )
    return found


def open_suite(given: Any, **options: Any) -> tuple[Suite, dict[str, str]]:
    """From a path or a DataFrame, with the checksums of its files."""
    if not isinstance(given, pd.DataFrame):
        announce(suite := read_suite(path := find_suite(Path(given)), **options))
        return suite, {file.name: sha256(file) for file in read_declaration(path)[1]}
    if not {"item", "condition"} <= {str(name).strip().lower() for name in given}:
        raise RearingError(
            "A DataFrame is read as a suite, with the columns item and condition and then its regions. "
            'To score one column, pass that: scorer.score(frame["sentence"]).'
        )
    with tempfile.TemporaryDirectory() as scratch:
        given.to_csv(path := Path(scratch, "frame.csv"), index=False, quoting=csv.QUOTE_ALL)
        try:
            return read_suite(path, **options), {}
        except RearingError as error:
            cause = str(error).partition("\nCheck this guess")[0].replace(str(path), "The DataFrame")
            raise RearingError(cause.replace("List the regions, with or without them.", "Drop those.")) from None
