"""Open what the releases b59f5f5 and 468e827 stored. All that is known of older formats is here."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from rearing.io.files import files_under

FIRST_STUDIES = ("filler_gap", "islands", "passives", "aann", "hierarchy")  # b59f5f5 had their code built in
RENAMED_KEYS = {"train": "arms", "ratings": "human"}
PROBE_KEYS = ("treebank", "layers", "rank", "seeds", "sentences")


def from_first_release(stored: dict[str, Any]) -> dict[str, Any]:
    """Turn a config.json of b59f5f5, which has no `version`, into a config for the folders of FIRST_STUDIES."""
    own = [name for name, study in stored.get("studies", {}).items() if study.get("by_default", True)]
    run = stored.get("run") or [*stored["scales"][stored["scale"]].get("studies", {}), *own]
    scales = {}
    for name, scale in stored["scales"].items():
        # It said all that there was to say of a study at a scale, so nothing is inherited from the folder.
        studies = {study: _with_todays_keys(keys) for study, keys in scale.get("studies", {}).items()}
        scales[name] = scale | {"studies": dict.fromkeys(FIRST_STUDIES) | studies}
    return stored | {"version": 2, "run": run, "scales": scales}


def _with_todays_keys(given: dict[str, Any]) -> dict[str, Any]:
    study = {RENAMED_KEYS.get(key, key): value for key, value in given.items() if key not in PROBE_KEYS}
    probe = {key: given[key] for key in PROBE_KEYS if key in given}
    return study | {"replace": True} | ({"probe": probe} if probe else {})


def update_stored_config(stored: dict[str, Any]) -> None:
    """Bring a config.json of 468e827 up to date, in place."""
    for study in stored.get("studies", {}).values():
        study.pop("formerly", None)
    state_design_snapshots(stored, scored=False)


def state_design_snapshots(stored: dict[str, Any], *, scored: bool) -> None:
    """Make a stored config say whether its designs' snapshots were scored. Under 468e827 they never were."""
    for study in stored.get("studies", {}).values():
        models = (stored["models"].get(name, {}) for name in study.get("models", {}).values())
        if study.get("design") and any(model.get("snapshots") for model in models):
            stored["designs"][study["design"]].setdefault("snapshots", scored)


def probe_place(study: str) -> str:
    """Give the suffix of a study's folders of probes. The first study with probes stored them under none."""
    return "" if study == "hierarchy" else f".{study}"


def first_release_made(step: str, output: Path, params: Mapping[str, Any]) -> bool:
    """Tell whether b59f5f5, which kept no records of its jobs, made this corpus or parse as the job asks for it."""
    if step not in ("build_corpus", "parse_shard") or not output.exists():
        return False
    from rearing.io.stored import read_card, read_metadata

    if step == "parse_shard":
        corpus = {"corpus": read_card(output.parents[2] / "corpora" / output.parent.name)["checksum"]}
        shards = [read_metadata(path) for path in output.parent.glob("[0-9]*.parquet")]
        return len(shards) == params["shards"] and all(
            (shard["inputs"], shard["settings"]["pipeline"]) == (corpus, params["pipeline"])
            and "language" not in shard["settings"]  # Later parses have it.
            for shard in shards
        )
    wanted, counts = params["corpus"], output.parents[1] / "measurements" / "corpora" / f"{output.name}.parquet"
    built = type(wanted)(**read_metadata(counts)["settings"])
    texts = [file for origin in wanted.origins if isinstance(origin, Path) for file in files_under(origin)]
    return (
        not (output / "files.csv").exists()  # Later corpora have it.
        and built.but(label=wanted.label, shards=wanted.shards, about_words=wanted.about_words) == wanted
        and all(file.stat().st_mtime <= (output / "train.arrow").stat().st_mtime for file in texts)
    )


def checkpoint_from_torch(path: Path) -> dict[str, Any]:
    """Turn a .pt checkpoint of b59f5f5 or 468e827 into the arrays of `Stack.state`."""
    import numpy as np
    import torch

    old = torch.load(path, map_location="cpu", weights_only=True)
    adam, *muon = ([one["state"][place] for place in sorted(one["state"])] for one in old["optimizers"])
    kinds = {"mean": "exp_avg", "square": "exp_avg_sq", "count": "step"}
    state = {
        **{f"weights/{name}": weight for name, weight in old["network"].items()},
        **{f"best/{name}": weight for name, weight in (old["best_weights"] or {}).items()},
        **{f"adam/{place}/{kind}": one[key] for place, one in enumerate(adam) for kind, key in kinds.items()},
        **{f"muon/{place}": one["momentum"] for groups in muon for place, one in enumerate(groups)},
        **{key: old[key] for key in ("step", "recent_losses", "random", "cuda_random") if old[key] is not None},
        "scale": old["scaler"].get("scale", 2.0**16),  # The scaler has no state unless training was in fp16.
        "steps_at_scale": old["scaler"].get("_growth_tracker", 0),
        "curve": [[point[key] for key in ("step", "tokens", "train_loss", "heldout_loss")] for point in old["curve"]],
    }
    return {name: np.asarray(value) for name, value in state.items()}
