"""`rearing pack`: write all that some runs need into one file that Python can run."""

import io
import json
import zipfile
from dataclasses import asdict, replace
from itertools import chain
from pathlib import Path

import numpy as np

from rearing.edits.patch import RESERVE, SetAside, patch_file
from rearing.errors import RearingError
from rearing.io.files import digest, writing
from rearing.io.stored import CARD
from rearing.layout import PACKAGE
from rearing.models.network_files import read_weights
from rearing.models.token_stream import open_stream
from rearing.packs.done import FORMAT_VERSION, PACK
from rearing.progress import log
from rearing.runs.keeper import task_of
from rearing.runs.prompts import Prompts
from rearing.runs.spec import Order, Record
from rearing.runs.text import TextFiles

MAIN = """import sys, time
began = time.monotonic()
if sys.version_info < (3, 11):
    sys.exit("Error: this pack needs Python 3.11 or later.")
try:
    import numpy, torch
except ImportError as error:
    sys.exit("Error: this pack needs torch and numpy. " + str(error))
from pathlib import Path
from rearing.packs.running import main
main(Path(sys.argv[0]), began)
"""
PLAIN_FAMILIES = ("qwen3", "lstm")


def _narrow(ids: np.ndarray) -> np.ndarray:
    """Keep numbers in the fewest bytes, the high one first, which compresses best."""
    return ids.astype(np.min_scalar_type(ids.max(initial=0)).newbyteorder(">"))


class _Writer:
    def __init__(self, file: zipfile.ZipFile) -> None:
        self.file, self.prompts, self.folders = file, Prompts(), dict[str, str]()

    def add(self, name: str, **arrays: np.ndarray) -> None:
        """Store one array, called `array`, or several by their names."""
        if name not in self.file.namelist():
            buffer = io.BytesIO()
            np.save(buffer, arrays["array"]) if name.endswith(".npy") else np.savez(buffer, **arrays)  # type: ignore[arg-type]
            self.file.writestr(name, buffer.getvalue(), zipfile.ZIP_BZIP2)

    def _text(self, text: TextFiles) -> TextFiles:
        for folder in (one for one in (text.tokens, text.patches) if one and one not in self.folders):
            self.folders[folder] = place = f"texts/{len(self.folders)}"
            if folder == text.tokens:
                self.file.write(Path(folder, CARD), f"{place}/{CARD}")
                self.add(f"{place}/sentence_lengths.npy", array=_narrow(text.lengths))
                for split in ("train", "heldout"):
                    self.add(f"{place}/{split}.bin.npy", array=_narrow(open_stream(Path(folder), split)))
            else:  # Words are counted at home.
                self.add(
                    f"{place}/{RESERVE}", **asdict(replace(SetAside.load(Path(folder, RESERVE)), words=np.zeros(0)))
                )
        patches = text.patches and self.folders[text.patches]
        for edit in text.edits:
            self.add(
                patch_file(Path(str(patches)), edit).as_posix(), **np.load(patch_file(Path(str(text.patches)), edit))
            )
        return TextFiles(self.folders[text.tokens], patches, text.edits)

    def run(self, orders: list[Order]) -> Record:
        """Describe one run, with all that is asked of it under any of its names."""
        order, stages = orders[0], dict[int, dict[str, None]]()
        for one in orders:
            for at, stage in one.stages.items():
                asked = (prompt for scoring in stage.scorings for prompt in self.prompts.of(one, scoring))
                stages[at] = stages.get(at, {}) | dict.fromkeys(asked)
        start = order.start and f"starts/{digest(order.spec.start)}.npz"
        if start:
            self.add(start, **read_weights(Path(str(order.start))))
        return {
            "task": asdict(replace(task_of(order), text=self._text(order.text), start=start)),
            "spec": asdict(order.spec),
            "stages": {at: list(prompts) for at, prompts in stages.items()},
            "needs_weights": any(one.weights == "needed" for one in orders),
        }


def write_pack(orders: list[Order], left_out: dict[str, str], pack: Path) -> None:
    """`left_out` says of each other missing run why it cannot travel now."""
    for cause in dict.fromkeys(left_out.values()):
        log.warning("The pack leaves out %s, since %s.", ", ".join(n for n in left_out if left_out[n] == cause), cause)
    if not orders:
        raise RearingError(f"No network {'can be packed' if left_out else 'is missing'}, so {pack} was not written.")
    by_key = {order.spec.key: [one for one in orders if one.spec.key == order.spec.key] for order in orders}
    with writing(pack) as draft, zipfile.ZipFile(draft, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as file:
        file.writestr("__main__.py", MAIN)
        for module in sorted(PACKAGE.rglob("*.py")):
            if "layout" not in (name := module.relative_to(PACKAGE.parent)).parts:
                file.write(module, name)
        writer = _Writer(file)
        runs = list(map(writer.run, by_key.values()))
        for prompt, sequences in writer.prompts.sequences.items():
            ids, lengths = np.fromiter(chain.from_iterable(sequences), int), np.fromiter(map(len, sequences), int)
            writer.add(f"prompts/{prompt}.npz", ids=_narrow(ids), lengths=_narrow(lengths))
        identity = digest(runs, [order.text.card["checksum"] for order in orders])
        file.writestr(PACK, json.dumps({"format_version": FORMAT_VERSION, "id": identity, "runs": runs}))
    plain = all(order.spec.network["family"] in PLAIN_FAMILIES for order in orders)
    print(
        f"{pack} has {len(runs)} runs, in {pack.stat().st_size / 1e6:,.1f} MB. It holds the corpus: mind its licence."
    )
    print(f"Wherever there are torch and {'numpy' if plain else 'transformers'}: python {pack.name} --out done.zip")
