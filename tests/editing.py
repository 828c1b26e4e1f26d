"""What the tests of edits share."""

from helpers import ROOT
from rearing.corpus.store import open_split
from rearing.edits.settings import Detector
from rearing.experiment.loading import folder_definitions
from rearing.io.stored import read_measurement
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
