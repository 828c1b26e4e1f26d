"""Open what the releases b59f5f5 and 468e827 stored. All that is known of older formats is here."""

import re
from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import Any

from rearing.io.files import digest, files_under, link_file, link_tree, read_json, remove, sha256, write_json, writing
from rearing.settings import is_as_in_older_runs, written_out

FIRST_STUDIES = ("filler_gap", "islands", "passives", "aann", "hierarchy")  # b59f5f5 had their code built in
RENAMED_KEYS = {"train": "arms", "ratings": "human"}
PROBE_KEYS = ("treebank", "layers", "rank", "seeds", "sentences")
# The keys of 468e827 left out each setting at its default. These were the defaults that were not empty or zero.
DEFAULTS_THEN: dict[str, dict[str, Any]] = {
    "Text": {"format": "auto", "members": "*", "column": "text", "split": "train"},
    "Corpus": {"heldout_share": 0.02, "shards": 2},
    "Tokenizer": {"start_token": "sentence"},
    "Architecture": {"heads": 1},
    "Recipe": {
        "matrix_rate_ratio": 1,
        "positions": "random",
        "betas": (0.9, 0.999),
        "clip": 1,
        "evaluate_tokens": 32768,
    },
    "Rewrite": {"passed_over": "keep"},
}
STEPS_THEN = ("build_corpus", "sample_corpus", "parse_shard", "edit_corpus", "train_tokenizer", "tokenize_corpus")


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


def parse_language(settings: Mapping[str, Any]) -> str | None:
    """Give a parse's language. Both releases named only the pipeline, whose name starts with the language."""
    named = re.match("([a-z]{2})_", Path(settings.get("pipeline", "")).name)
    return settings.get("language") or (named[1] if named else None)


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


def _was_left_out(owner: Any, name: str, value: Any) -> bool:
    if name in (defaults := DEFAULTS_THEN.get(owner.__name__, {})):
        return bool(value == defaults[name])
    return is_as_in_older_runs(owner, name, value) or (not value and value == owner.model_fields[name].default)


def _digest_then(facts: Any) -> str:
    return digest(written_out(facts, _was_left_out))


class FormerKeys:
    """Works out the key that 468e827 gave a network, from an `Experiment` and its `Inputs`."""

    def __init__(self, experiment: Any, inputs: Any, versions: Mapping[str, int]) -> None:
        self.experiment, self.config, self.inputs, self.versions = experiment, experiment.config, inputs, versions
        self.parser = inputs.parser_version if Path(self.config.parser).is_dir() else self.config.parser
        self._edit = cache(lambda name: _digest_then(inputs.edit_params(name) | {"pipeline": self.parser}))

    def _corpus(self, name: str) -> list[Any]:
        corpus, params = self.config.corpora[name], self.inputs.corpus_params(name)
        kept = [self.parser, self.experiment.detectors([corpus.keep])] if corpus.keep else []
        return [params["corpus"], params["content"], kept, corpus.sample_of and self._corpus(corpus.sample_of)]

    def _text(self, name: str) -> list[Any]:
        if not hasattr(model := self.config.models[name], "recipe"):
            return [model.hub, model.revision, self.inputs.model_content(model)]
        tokenizer = self.config.tokenizers[model.tokenizer]
        lender = tokenizer.of_model and self._text(tokenizer.of_model)
        return [self._corpus(model.corpus), tokenizer.but(of_model=None), lender]

    def of(self, run: Any) -> str:
        model, experiment = self.config.models[run.model], self.experiment
        if not hasattr(model, "recipe"):
            return _digest_then(self._text(run.model))
        edits = (edit := experiment.edit_of(run)) and self._edit(edit)
        if run.aligned:
            design = experiment.designs.get(run.aligned)
            first = design.first_factors if design else 1
            if any(run.levels[first:]) or (design and design.reserve):
                return ""
            factors = [list(map(self._edit, factor)) for factor in experiment.alignments[run.aligned][:first]]
            edits = [factors, run.levels[:first], self.versions["plan_alignment"], 1]
        rates = [model.learning_rates, model.seeds[0], run.second_rate] if model.learning_rates else []
        return _digest_then(
            [
                [self.versions[step] for step in (*STEPS_THEN, "train_model")],
                *(self._text(run.model), edits, self.config.architectures[model.architecture]),
                *(experiment.recipe(run).but(micro_batch=None), rates if run.trial is None else []),
                *(run.seed, run.snapshot, [self.of(start) for start in experiment.starts(run)]),
            ]
        )


def with_current_keys(runs: Mapping[str, Any], former_keys: Mapping[str, str]) -> dict[str, Any]:
    """Give a manifest's runs the keys that they have now, as far as those are known."""
    return {name: entry | {"key": former_keys.get(entry["key"], entry["key"])} for name, entry in runs.items()}


def training_digest(data: list[Any], version: int, settings: Mapping[str, Any]) -> str:
    """Digest a training as both releases' stores did, which kept each model under this."""
    given = ((key, value) for key, value in settings["recipe"].items() if key != "micro_batch")
    recipe = {key: float(value) if type(value) is int else value for key, value in given}
    return digest(data, version, settings["architecture"], recipe, settings["seed"])


def stored_runs(root: Path) -> dict[str, str]:
    """Map the former key of each network that 468e827 trained here to its name in the store."""
    return {file.read_text(): file.with_name(".key").read_text() for file in root.glob("models/*/.run-key")}


def _first_digest(root: Path, card: dict[str, Any]) -> str:
    streams = (
        path.parent for path in sorted(root.glob("tokens/*/rearing.json")) if read_json(path).items() <= card.items()
    )
    if not (tokens := next(streams, None)):  # Nothing can say which run it is. It is kept all the same.
        return digest(card)
    data = [card[key] for key in ("checksum", "token_budget", "trained_with_bos")]
    data += [sha256(tokens / name) for name in ("heldout.bin", "tokenizer.json")]
    return digest(data, card["order"]) if "order" in card else training_digest(data, 1, card)


def store_first_models(root: Path) -> None:
    """Put the models of b59f5f5, which had no store, into one. They count as used, since nothing says by what."""
    for model in (card.parent for card in sorted(root.glob("models/[!.]*/rearing.json"))):
        if (model / ".key").exists():
            continue
        kept = root / "store" / _first_digest(root, read_json(model / "rearing.json"))
        if (model / "snapshots").exists():
            link_tree(model / "snapshots", kept / "snapshots")
        if (curve := root / "measurements" / "curves" / f"{model.name}.parquet").exists():
            link_file(curve, kept / "curve.parquet")
        with writing(kept / "model", folder=True) as draft:
            link_tree(model, draft)
            remove(draft / "snapshots")
        uses = root / "store" / "used_by" / "before-upgrade.json"
        earlier = read_json(uses)["runs"] if uses.exists() else []
        write_json(uses, {"folder": None, "runs": [*earlier, model.name]})
        (model / ".key").write_text(kept.name)


def adopt_checkpoints(root: Path, key: str, stored_as: str, name: str, *described: Any) -> None:
    """Move an unfinished run's checkpoints under its key. b59f5f5 kept them under its name, with its snapshots."""
    target = root / "checkpoints" / key
    for earlier in (root / "checkpoints" / stored_as, root / "checkpoints" / name / digest(1, *described)):
        if earlier.is_dir() and not target.exists():
            earlier.rename(target)
            if (target / "snapshots").exists():
                link_tree(target / "snapshots", root / "store" / key / "snapshots")


def unpacked_the_older_way(stored: Any, first: Any, facts: Mapping[str, Any]) -> Any:
    """Give the surprisals of a packed column that has a run's own steps, or plain differences from the first run's."""
    if per_bit := facts.get("differences_per_bit"):
        return (first + (stored + 1) // 2 * (1 - 2 * (stored % 2))) / per_bit
    return stored / facts["steps_per_bit"]
