"""Scoring beside minicons, and the GPU check for the shipped networks, with no network.

The text is generated and the weights are random, so this measures speed alone. Without a GPU the networks are cut down.
"""

import gc
import tempfile
from pathlib import Path

import torch
import transformers
from minicons.scorer import IncrementalLMScorer

from benchmarks.scoring import compare, shipped
from benchmarks.timing import experiment
from rearing.doctor.checks import cut_down
from rearing.doctor.report import Trial
from rearing.doctor.sample_text import sample_run
from rearing.models.architectures import build_network
from rearing.models.device import choose_device
from rearing.models.token_stream import save_tokenizer
from rearing.models.tokenizer import fit_bpe
from rearing.runs.gpu_check import check
from rearing.scoring.loading import load_model
from rearing.sources.settings import PretrainedModel
from rearing.workflow.runner import OBJECTS_BETWEEN_COLLECTIONS
from rearing.workflow.sizes import Sizes

PEER_BATCHES = (64, 128, 256, 512, 1024)
TOKENS = 2_000_000


def time_scoring(trial: Trial, device: torch.device, folder: Path) -> None:
    suite = shipped(*experiment("demo").suites.files)
    save_tokenizer(fit_bpe([sentence.text for sentence in suite.sentences], trial.vocabulary), folder)
    torch.manual_seed(0)
    build_network(trial.architecture, trial.vocabulary, 0, dropout=0).save_pretrained(folder)
    model = load_model(PretrainedModel(folder=folder), int(device.type == "cuda"))
    peer = IncrementalLMScorer(str(folder), str(device))
    compare("A GPT-2 on the project's own suites", model, peer, suite, limit=False, sizes=PEER_BATCHES)


def main() -> None:
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    transformers.logging.set_verbosity_error()
    device, trials = choose_device(None), Sizes(experiment("paper")).networks_to_try()
    config = experiment("laptop").config
    for shape, recipe in (("qwen3_2x128_64", "sampled"), ("qwen3_8x384", "fast_lean")):
        given = {"architecture": config.architectures[shape], "recipe": config.recipes[recipe], "recipe_name": recipe}
        trials[shape] = Trial(**given, vocabulary=8192)
    if device.type == "cuda":
        print(f"{torch.cuda.get_device_name(device)}, torch {torch.__version__}", flush=True)
    else:
        print("There is no GPU, so the networks are cut down. These figures say nothing of a GPU.", flush=True)
        trials = {name: cut_down(trial) for name, trial in trials.items()}
    with tempfile.TemporaryDirectory() as scratch:
        time_scoring(trials["gpt2_small"], device, Path(scratch))
    for name, trial in trials.items():
        print(f"\n{name}", flush=True)
        runs, sizes = [sample_run(trial.vocabulary, TOKENS)], {"start_id": 0, "token_budget": TOKENS}
        check(trial.architecture, trial.recipe, runs, vocabulary=trial.vocabulary, **sizes)
