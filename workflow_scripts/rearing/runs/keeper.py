"""Commit to the store what a job gives, as it comes: weights, curves and score tables."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from rearing.io.files import read_json, remove, writing
from rearing.io.provenance import commit
from rearing.io.stored import CARD, Card, read_card, versions, write_card, write_measurement
from rearing.models.checkpoints import load_checkpoint, save_checkpoint
from rearing.models.interface import Sequences
from rearing.models.network_files import write_network
from rearing.models.settings import Architecture
from rearing.models.token_stream import save_model_files, token_counts
from rearing.progress import log
from rearing.runs.prompts import Prompts
from rearing.runs.spec import END, Arrays, Order, Record, Scoring, Task
from rearing.runs.store import Store, missing
from rearing.runs.text import Text
from rearing.scoring.job import write_scores

IN_THE_CARD = ("parameters", "tokens_seen", "heldout_loss", "precision")


def task_of(order: Order) -> Task:
    recipe = dict(order.recipe)
    if order.rates and order.spec.rate:
        recipe["learning_rate"] = read_json(Path(order.rates))[order.spec.rate["rank"]]
    return Task(order.name, order.spec.key, order.text, order.network, recipe, order.spec.seed or 0, order.start)


def continues_pretrained(order: Order) -> bool:
    return order.start is not None and (
        not Path(order.start, CARD).exists() or "pretrained" in read_card(Path(order.start))
    )


class StoreKeeper:
    def __init__(self, store: Store, orders: Sequence[Order], asked: Prompts | None = None) -> None:
        self.store, self.orders, self.asked = store, {order.name: order for order in orders}, asked or Prompts()
        lacking = {order.name: missing(order, store.holding(order.spec.key)) for order in orders}
        self.unreached = {name: set(lack.stages) for name, lack in lacking.items()}
        self.unscored: dict[tuple[str, int], list[Scoring]] = defaultdict(list)
        for name, lack in lacking.items():
            # The others are scored from their weights. A pretrained model has its own tokenizer's marks and context.
            for at, scoring in () if continues_pretrained(self.orders[name]) else lack.scores:
                self.unscored[name, at] += [scoring] * (at in lack.stages)
        self.answers: dict[tuple[str, int], Arrays] = defaultdict(dict)
        self.counts: dict[str, np.ndarray] = {}
        self.pretrained: Any = None

    def stages(self, task: Task) -> list[int]:
        return sorted(self.unreached[task.name])

    def prompts(self, task: Task, at: int) -> list[str]:
        return [name for one in self.unscored[task.name, at] for name in self.asked.of(self.orders[task.name], one)]

    def sequences(self, prompt: str) -> Sequences:
        return self.asked.sequences[prompt]

    def start(self, task: Task) -> Any:
        from rearing.models.continuing import open_to_continue

        shape = Architecture(**task.network)
        opened = open_to_continue(Path(task.start), shape, task.recipe["dropout"]) if task.start else None
        self.pretrained = None if isinstance(opened, dict) else opened
        return opened

    def _card(self, task: Task, text: Text, facts: Record) -> Card:
        card = text.card | self.orders[task.name].names | {fact: facts[fact] for fact in IN_THE_CARD}
        card |= {
            "architecture": task.network,
            "recipe": task.recipe,
            "seed": task.seed,
            "family": task.network["family"],
        }
        card["words_seen"] = round(facts["tokens_seen"] * card["words"] / card["tokens"])
        card["versions"] = versions("transformers", "tokenizers") | {"torch": facts["torch"]}
        if self.pretrained:  # Of the architecture in its settings, only the context is its own.
            kind = self.pretrained.config.model_type
            card |= {"pretrained": True, "family": kind, "architecture": {"context": task.network["context"]}}
        return card | ({"continued": True} if task.start else {})

    def keep_network(self, task: Task, at: int, text: Text, facts: Record, weights: Arrays | None) -> None:
        order, card = self.orders[task.name], self._card(task, text, facts)
        self.counts[task.name] = counts = token_counts(text.stream, card)
        if weights is not None:
            with writing(self.store.weights(task.key, at), folder=True) as draft:
                shape, sizes = Architecture(**task.network), (card["vocabulary"], card["start_id"])
                write_network(draft, shape, *sizes, task.recipe["dropout"], weights, self.pretrained)
                save_model_files(Path(task.text.tokens), counts, draft)
                write_card(draft, card)
        if order.stages[at].is_scored and not self.pretrained:
            write_card(self.store.scores(task.key, at), self.asked.answered(order, {}).card | card)
        if at == END:
            write_measurement(
                self.store.curve(task.key),
                pd.DataFrame(facts["curve"]),
                settings={"architecture": task.network, "recipe": task.recipe, "seed": task.seed},
                inputs={"tokens": card["checksum"]},
                heldout_loss=card["heldout_loss"],
                made_by=commit() | {fact: facts[fact] for fact in ("machine", "precision", "seconds")},
            )
            self.store.commit(order)
            log.info("%s: held-out loss %.3f nats a token", task.name, card["heldout_loss"])
        self.unreached[task.name].discard(at)

    def keep_bits(self, task: Task, at: int, prompt: str, bits: np.ndarray) -> None:
        order, answers, unscored = self.orders[task.name], self.answers[task.name, at], self.unscored[task.name, at]
        answers[prompt] = bits
        for scoring in [one for one in unscored if answers.keys() >= set(self.asked.of(order, one))]:
            out = self.store.table(task.key, at, scoring.suite, scoring.keys[0])
            model, counts = self.asked.answered(order, answers), self.counts[task.name]
            write_scores(order.stages[at].name, task.key, model, counts, Path(scoring.file), scoring.detail, out)
            unscored.remove(scoring)
        if not unscored:
            answers.clear()

    def checkpoint(self, task: Task) -> Arrays | None:
        return load_checkpoint(self.store.checkpoints(task.key))

    def keep_checkpoints(self, states: Mapping[Task, Arrays | None]) -> None:
        for task, state in states.items():
            folder = self.store.checkpoints(task.key)
            save_checkpoint(folder, state) if state else remove(folder)
