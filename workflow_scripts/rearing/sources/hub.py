"""Models from the Hugging Face hub, at a pinned revision."""

import re
from contextlib import suppress
from pathlib import Path

from rearing.errors import RearingError
from rearing.io.files import read_json, write_json
from rearing.io.model_files import model_checksum
from rearing.io.stored import in_rehearsal
from rearing.progress import log
from rearing.sources.hub_retries import with_retries
from rearing.sources.settings import PretrainedModel

ALWAYS = ("*.json", "*.txt", "*.model", "*.safetensors")


def locate(model: PretrainedModel) -> Path:
    """Give a model's folder. A pinned commit that is already in the hub's cache needs no network."""
    if model.folder:
        if not model.folder.is_dir():
            raise RearingError(f"The model folder {model.folder} does not exist.")
        return model.folder
    from huggingface_hub import snapshot_download

    patterns = [*ALWAYS, *(["*.py"] if model.trust_remote_code else [])]

    def snapshot(*, offline: bool) -> Path:
        def get(allowed: list[str]) -> Path:
            return Path(
                snapshot_download(
                    str(model.hub),
                    revision=model.revision,
                    allow_patterns=allowed,
                    ignore_patterns=["*/*"],
                    local_files_only=offline,
                )
            )

        folder = get(patterns)
        pickled = model.allow_pickle and not any(folder.glob("*.safetensors"))
        return get([*patterns, "pytorch_model*.bin"]) if pickled else folder

    if re.fullmatch("[0-9a-f]{40}", model.revision or ""):
        with suppress(OSError, ValueError, RearingError):
            require_weights(folder := snapshot(offline=True), model)
            return folder
    try:
        return with_retries(str(model.hub), lambda: snapshot(offline=False))
    except Exception as error:  # The hub client passes on the errors of its HTTP library.
        cause = str(error).strip().partition("\n")[0]
        raise RearingError(
            f"Could not get {model.hub} from the Hugging Face hub, and it is no folder here: {cause}"
        ) from error


def require_weights(folder: Path, model: PretrainedModel) -> None:
    name = model.hub or folder
    if not (folder / "config.json").is_file():
        raise RearingError(f"{name} has no config.json, so it is not a model's folder.")
    safe = any(folder.glob("*.safetensors"))
    if not safe and not model.allow_pickle:
        raise RearingError(
            f"{name} has no safetensors. If you trust its pickled weights, pass --allow-pickle or set allow_pickle."
        )
    if not safe and not any(folder.glob("pytorch_model*.bin")):
        raise RearingError(f"{name} has no weights, as safetensors or pickled.")
    for index in folder.glob("*.safetensors.index.json" if safe else "*.bin.index.json"):
        for shard in sorted(set(read_json(index).get("weight_map", {}).values())):
            if not (folder / shard).is_file():
                raise RearingError(f"{name} lacks {shard}, which holds some of its weights.")


def retrieve_model(name: str, model: PretrainedModel, weights: bool, out: Path) -> None:
    """Fetch a model, and write a receipt that pins it to the commit or content that was found.

    One that only lends its tokenizer needs no `weights`.
    """
    try:
        folder = locate(model)
        if weights:
            require_weights(folder, model)
    except RearingError as error:
        advice = f"To go on without it, add {name} to `leave_out` in config.yaml. Its claims are then `not run`."
        if not (in_rehearsal() and model.hub):
            raise RearingError(f"{error}\n{advice}") from error
        log.warning("%s\nThe rehearsal goes on, but the real run would stop here. %s", error, advice)
        write_json(out, {"unavailable": str(error), "version": None})
        return
    pinned = model.model_copy(update={"revision": folder.name}) if model.hub else model
    version = folder.name if model.hub else model_checksum(folder, own_code=model.trust_remote_code)
    receipt = {"model": pinned.model_dump(mode="json", exclude_defaults=True), "version": version}
    write_json(out, receipt if weights else receipt | {"weights": False})


def read_receipt(receipt: Path) -> PretrainedModel:
    found = read_json(receipt)
    if "unavailable" in found:
        raise RearingError(found["unavailable"])
    return PretrainedModel.model_validate(found["model"])
