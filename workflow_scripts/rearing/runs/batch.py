"""The workflow's jobs: train and score a batch of runs into the store, or score a pretrained model."""

import signal
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path

import numpy as np

from rearing.errors import RearingError
from rearing.io.files import digest, read_json, remove, write_json, writing
from rearing.io.stored import CARD, read_card, write_card
from rearing.models.network_files import read_weights
from rearing.models.ngram import save_ngram
from rearing.models.settings import Architecture, Recipe
from rearing.progress import log
from rearing.runs.keeper import StoreKeeper, task_of
from rearing.runs.prompts import Prompts
from rearing.runs.spec import END, Order, Scoring, Stage
from rearing.runs.store import Store, missing
from rearing.runs.text import read_text
from rearing.runs.twins import take_from_twin
from rearing.scoring.job import write_scores
from rearing.scoring.loading import load_model, unigram_counts
from rearing.scoring.token_model import TokenModel
from rearing.sources.hub import read_receipt
from rearing.sources.settings import PretrainedModel


def _score(
    store: Store, key: str, at: int, stage: Stage, scorings: Iterable[Scoring], model: PretrainedModel, gpus: int
) -> None:
    """Add tables from an n-gram model or a pretrained one."""
    load: Callable[[], TokenModel] = cache(lambda: load_model(model, gpus))
    if not (store.scores(key, at) / CARD).exists():
        write_card(store.scores(key, at), load().card)
    for scoring in scorings:
        log.info("%s: scoring %s", stage.name, scoring.suite)
        out, counts = store.table(key, at, scoring.suite, scoring.keys[0]), unigram_counts(model.folder)
        write_scores(stage.name, key, load(), counts, Path(scoring.file), scoring.detail, out)


def _score_as_trained(store: Store, order: Order, at: int, scorings: list[Scoring], gpus: int) -> None:
    """Add tables by the way that a training job takes, so that they are the same whenever they are made."""
    key, folder, prompts = order.spec.key, store.weights(order.spec.key, at), Prompts()
    card = read_card(folder)
    if not (store.scores(key, at) / CARD).exists():
        write_card(store.scores(key, at), prompts.answered(order, {}).card | card)
    if not scorings:
        return
    from rearing.models.device import choose_device
    from rearing.models.networks import build_networks
    from rearing.scoring.stacked import stack_bits

    settings, sizes = (Architecture(**order.network), Recipe(**order.recipe)), (card["vocabulary"], card["start_id"])
    networks = build_networks(*settings, [0], choose_device(gpus), *sizes, read_weights(folder))
    for scoring in scorings:
        log.info("%s: scoring %s", name := order.stages[at].name, scoring.suite)
        asked = prompts.of(order, scoring)
        answers = {one: stack_bits(networks, prompts.sequences[one])[0].astype(np.float32) for one in asked}
        out, model = store.table(key, at, scoring.suite, scoring.keys[0]), prompts.answered(order, answers)
        write_scores(name, key, model, unigram_counts(folder), Path(scoring.file), scoring.detail, out)


def _score_the_rest(store: Store, order: Order, gpus: int) -> None:
    key = order.spec.key
    lacking = missing(order, held := store.holding(key)).scores
    for at in (at for at, stage in order.stages.items() if stage.is_scored and at in held.weights):
        scorings, folder = [scoring for when, scoring in lacking if when == at], store.weights(key, at)
        if order.spec.is_ngram or "pretrained" in read_card(folder):
            _score(store, key, at, order.stages[at], scorings, PretrainedModel(folder=folder), gpus)
        else:
            _score_as_trained(store, order, at, scorings, gpus)


@contextmanager
def _untrained(store: Store, orders: Sequence[Order]) -> Iterator[list[Order]]:
    """Lock the runs, and give those that only training can complete."""
    with store.locked(order.spec.key for order in orders):
        for order in orders:
            if missing(order, store.holding(order.spec.key)).cause or store.is_of_another_build(order):
                store.set_aside(order.spec.key)
            if missing(order, store.holding(order.spec.key)).stages:
                store.begin(order)
                take_from_twin(store, order)
        yield [order for order in orders if missing(order, store.holding(order.spec.key)).stages]


def train_model(orders: list[Order], root: Path, gpus: int, out: Path) -> None:
    """Train and score what the store lacks of these networks. Each is committed as it ends."""
    with _untrained(store := Store(root), orders) as untrained:
        failures = _train(store, untrained, gpus) if untrained else {}
        for order in (order for order in orders if order.name not in failures):
            _score_the_rest(store, order, gpus)
    if failures:
        raise RearingError("\n".join(f"{name}: {cause}" for name, cause in failures.items()))
    write_json(out, [order.name for order in orders])


def _train(store: Store, orders: list[Order], gpus: int) -> dict[str, str]:
    from rearing.models.device import choose_device
    from rearing.runs.job import Clock, work

    with (clock := Clock()).catching(signal.SIGTERM):
        return work(list(map(task_of, orders)), StoreKeeper(store, orders), choose_device(gpus), clock)


def fit_ngram(orders: list[Order], root: Path, out: Path) -> None:
    for order in orders:
        with _untrained(store := Store(root), [order]) as untrained:
            if untrained:
                log.info("%s: training from the start", order.name)
                text, folder = read_text(order.text), store.weights(order.spec.key)
                save_ngram(
                    text.stream, text.card | order.names, Path(order.text.tokens), order.spec.network["order"], folder
                )
                store.commit(order)
            _score_the_rest(store, order, 0)
            if order.weights == "dropped":
                remove(store.weights(order.spec.key))
    write_json(out, [order.name for order in orders])


def score_pretrained(stage: Stage, receipt: Path, root: Path, gpus: int, out: Path) -> None:
    """Score a fetched model. Its tables are in the store too, so only a suite that has changed is scored again."""
    if cause := read_json(receipt).get("unavailable"):  # Only a rehearsal goes on without a model.
        write_card(out, {"unavailable": cause})
        return
    store, key = Store(root), digest(read_json(receipt))
    lacking = [scoring for scoring in stage.scorings if not store.holding(key).table_key(END, scoring)]
    _score(store, key, END, stage, lacking, read_receipt(receipt), gpus)
    with writing(out, folder=True) as draft:
        store.copy_scores(key, END, stage, draft)
