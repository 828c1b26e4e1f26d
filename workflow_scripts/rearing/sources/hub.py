"""Models from the Hugging Face hub, at a pinned revision."""

import re
from pathlib import Path

from rearing.config.models import PretrainedModel
from rearing.errors import RearingError
from rearing.io.files import checksum, read_json, write_json

ALWAYS = ("*.json", "*.txt", "*.model", "*.safetensors")


def locate(model: PretrainedModel) -> Path:
    """The model's folder. A pinned commit that is already in the hub's cache needs no network."""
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
        return get([*patterns, "pytorch_model*.bin"]) if model.allow_pickle and not _has_weights(folder) else folder

    if re.fullmatch("[0-9a-f]{40}", model.revision or ""):
        try:
            if _has_weights(folder := snapshot(offline=True)):
                return folder
        except (OSError, ValueError):
            pass
    try:
        return snapshot(offline=False)
    except Exception as error:  # The hub client passes on the errors of its HTTP library.
        cause = str(error).strip().partition("\n")[0]
        raise RearingError(
            f"Could not get {model.hub} from the Hugging Face hub, and it is no folder here: {cause}"
        ) from error


def _has_weights(folder: Path) -> bool:
    return any(folder.glob("*.safetensors")) or any(folder.glob("pytorch_model*.bin"))


def retrieve_model(name: str, model: PretrainedModel, out: Path) -> None:
    """Fetch a model, and write a receipt that pins it to the commit or content that was found."""
    try:
        folder = locate(model)
    except RearingError as error:
        raise RearingError(
            f"{error}\nTo go on without it, add {name} to `leave_out` in config.yaml. Its claims are then `not run`."
        ) from error
    pinned = model.model_copy(update={"revision": folder.name}) if model.hub else model
    version = folder.name if model.hub else checksum(folder)
    write_json(out, {"model": pinned.model_dump(mode="json", exclude_defaults=True), "version": version})


def read_receipt(receipt: Path) -> PretrainedModel:
    return PretrainedModel.model_validate(read_json(receipt)["model"])
