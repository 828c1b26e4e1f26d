"""Let one training serve two keys that come to the same tokens, as when an edit's file changes to no effect."""

from pathlib import Path
from typing import Any

from rearing.io.files import digest, link_tree, read_json, sha256, write_text, writing
from rearing.io.stored import Card, read_card
from rearing.migrate import adopt_checkpoints, training_digest
from rearing.models.settings import Architecture, Recipe
from rearing.progress import log
from rearing.runs.keeper import task_of
from rearing.runs.spec import END, Order
from rearing.runs.store import Store, missing
from rearing.runs.text import Text, checksum, read_text
from rearing.settings import written_out


def _settings(order: Order) -> Card:
    task = task_of(order)
    shape, recipe = written_out(Architecture(**task.network)), written_out(Recipe(**task.recipe))
    return {"architecture": shape, "recipe": recipe, "seed": task.seed}


def fingerprint(order: Order, text: Text) -> str:
    """Digest what a training reads and does, however its text came about."""
    data: list[Any] = [text.card[key] for key in ("checksum", "token_budget", "trained_with_bos")]
    data += [checksum(text.heldout), sha256(Path(order.text.tokens, "tokenizer.json"))]
    if order.spec.is_ngram:
        return digest(data, order.spec.network["order"])
    data += [text.card["timed"]] if text.timed else []
    if start := order.start and Path(order.start):
        data += [
            list(map(sha256, sorted(start.glob("*.safetensors")))) if start.is_dir() else read_json(start)["version"]
        ]
    return training_digest(data, order.spec.versions["train_model"], _settings(order))


def take_from_twin(store: Store, order: Order) -> None:
    """Link what the run lacks from the last one with its fingerprint, and note that the next can have it from here."""
    key, text = order.spec.key, read_text(order.text)
    twin = store.twin(mark := fingerprint(order, text))
    if not order.spec.is_ngram:
        as_then = (_settings(order), sorted(order.stages.keys() - {END}), text.card | order.names)
        adopt_checkpoints(store.root, key, mark, order.name, *as_then)
    for at in missing(order, store.holding(key)).stages if twin != key else ():
        if store.weights(twin, at).exists() and read_card(store.weights(twin, at))["checksum"] == text.card["checksum"]:
            with writing(store.weights(key, at), folder=True) as draft:
                link_tree(store.weights(twin, at), draft)
            if at == END:
                if not order.spec.is_ngram:
                    store.copy_curve(twin, store.curve(key))
                store.commit(order)
                log.info("%s: it was trained before, on the same tokens", order.name)
    write_text(store.twin_note(mark), key)
