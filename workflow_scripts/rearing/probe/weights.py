"""A fitted probe's file."""

import json
from pathlib import Path

from safetensors import safe_open
from safetensors.torch import save_file
from torch import Tensor

from rearing.io.files import writing
from rearing.io.stored import checked, stamp
from rearing.probe.settings import Probe


def save_probe(probe: Probe, matrix: Tensor, target: Path) -> None:
    with writing(target) as draft:
        # Under one key: safetensors writes several in a random order, which would change the file's checksum.
        save_file({"probe": matrix}, draft, {"rearing": json.dumps(stamp(probe._asdict()))})


def load_probe(path: Path) -> tuple[Probe, Tensor]:
    with safe_open(path, "pt") as file:
        # The first files had this format, and no stamp.
        labels = checked(path, {"format_version": 1} | json.loads(file.metadata()["rearing"]))
        return Probe(*(labels[key] for key in Probe._fields)), file.get_tensor("probe")
