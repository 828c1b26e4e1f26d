"""What the tests of edits share."""

import numpy as np

from helpers import ROOT
from rearing.corpus.store import Row, iter_rows, open_split, write_rows
from rearing.edits.changing.patching import sentences_file
from rearing.edits.patch import read_patches, splice
from rearing.edits.settings import Detector
from rearing.experiment.loading import folder_definitions
from rearing.io.files import read_json
from rearing.io.stored import read_card, read_measurement, write_card
from rearing.models.token_stream import load_tokenizer, open_stream
from rearing.models.tokenizer import tokenize_corpus
from rearing.runs.text import TextFiles, read_text
from rearing.study.folder import find_studies

CONFIG = folder_definitions(find_studies(ROOT / "studies"))
VERB = {"RIGHT_ID": "verb", "RIGHT_ATTRS": {"POS": "VERB"}}


def dependent(slot, relation, head="verb"):
    return {"LEFT_ID": head, "REL_OP": ">", "RIGHT_ID": slot, "RIGHT_ATTRS": {"DEP": relation}}


DECLARED = {name: Detector(**detector) for name, detector in CONFIG["detectors"].items()} | {
    "transitive": Detector(dependency=[VERB, dependent("subject", "nsubj"), dependent("object", "dobj")]),
    "pronoun": Detector(tokens=[{"slot": "pronoun", "match": [{"TAG": "PRP", "DEP": "nsubj"}]}]),
    "noun": Detector(tokens=[{"slot": "noun", "match": [{"POS": "NOUN"}]}]),
}
PASSIVISE = {
    "rewrite": "transitive",
    "phrases": ["subject", "object"],
    "to": "{object:nom} {'be':like=verb,agree=object} {verb:VBN} by {subject:acc}",
}


def texts(folder, split="train"):
    return open_split(folder / "corpus", split)["text"].to_pylist()


def counts(folder):
    return read_measurement(folder / "counts.parquet").groupby("count")[["sentences", "tokens"]].sum()


def write_out(toy, patches, edits, folder):
    """Write an edited text as a `corpus` of sentences, and see that its `tokens` are those that a run splices."""
    text = read_text(files := TextFiles(str(toy / "tokens"), str(patches), tuple(edits)))
    new = (Row(one, "new", 0, 0, -1) for edit in edits for one in read_json(sentences_file(patches, edit)))
    rows = [*iter_rows(open_split(toy / "corpus")), *new]
    order = splice(files.lengths, *read_patches(patches, edits), "").sentences
    write_card(folder / "corpus", read_card(toy / "corpus") | {"token_budget": text.card["token_budget"]})
    write_rows(folder / "corpus/train.arrow", (rows[number] for number in order))
    heldout = np.split(text.heldout, np.flatnonzero(text.heldout == text.card["start_id"])[1:])
    decoded = load_tokenizer(toy / "tokens").decode_batch([ids[1:].tolist() for ids in heldout])
    write_rows(folder / "corpus/heldout.arrow", (Row(one.strip(), "", 0, 0, -1) for one in decoded))
    tokenize_corpus(folder / "corpus", toy / "tokenizer", folder / "tokens")
    assert np.array_equal(open_stream(folder / "tokens"), text.stream)
    return folder
