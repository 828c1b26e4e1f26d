"""`snakemake mirror`: see that each file behind the receipts is really here."""

from pathlib import Path

from rearing.io.files import read_json
from rearing.progress import log
from rearing.sources.download import fetch_named
from rearing.sources.hub import locate, read_receipt, require_weights
from rearing.sources.parser_model import locate_pipeline


def fill_mirror(receipts: list[Path]) -> None:
    """Fetch the files behind the receipts again. A receipt outlives its files, so deleting them retrains nothing."""
    for receipt in receipts:
        if receipt.parent.name == "models":
            folder = locate(model := read_receipt(receipt))
            if read_json(receipt).get("weights", True):
                require_weights(folder, model)
        elif receipt.parent.name == "spacy":
            locate_pipeline(read_json(receipt)["pipeline"])
        elif receipt.parent.name == "sources":
            for name in read_json(receipt):
                fetch_named(name)
    log.info("All that this scale needs is here. From now on the run needs no network.")
