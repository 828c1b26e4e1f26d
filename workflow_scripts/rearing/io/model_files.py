"""The files of a model's folder that decide what it computes, as against its README, licence, logs and notes."""

from pathlib import Path

from rearing.io.files import digest, files_under, sha256

LOADED = (
    *("config.json", "generation_config.json", "adapter_config.json", "rearing.json"),
    *("*.safetensors", "*.index.json", "pytorch_model*.bin", "adapter_model.bin", "*.npy"),
    *("tokenizer*", "tekken.json", "*vocab*", "merges.txt", "special_tokens_map.json", "added_tokens.json"),
    *("*.model", "*.spm", "*.tiktoken", "*.codes", "dict.txt", "chat_template.*"),
)
PROSE = ("*.md", "README*", "LICEN[CS]E*", "NOTICE*", "CITATION*")


def model_files(folder: Path, *, own_code: bool) -> list[Path]:
    """List what loading a model reads. Code of the model's own may read anything, so then only prose is left out."""
    files = [
        file for file in files_under(folder) if "__pycache__" not in file.parts and not any(map(file.match, PROSE))
    ]
    return files if own_code else [file for file in files if file.parent == folder and any(map(file.match, LOADED))]


def model_checksum(folder: Path, *, own_code: bool) -> str:
    files = model_files(folder, own_code=own_code)
    return digest({file.relative_to(folder).as_posix(): sha256(file) for file in files})
