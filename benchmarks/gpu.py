"""Training beside Trainer and scoring beside minicons, on a GPU and with no network.

The text is generated and the weights are random, so this measures speed alone. Without a GPU the networks are cut down.
"""

import gc
import os
import tempfile
import time
from pathlib import Path

import torch
import transformers
from minicons.scorer import IncrementalLMScorer

from benchmarks.scoring import compare, shipped
from benchmarks.timing import experiment
from rearing.doctor.checks import Checks, cut_down, measure_rate
from rearing.doctor.report import Trial
from rearing.models.architectures import build_network
from rearing.models.batches import training_batch
from rearing.models.device import choose_device
from rearing.models.token_stream import save_tokenizer
from rearing.models.tokenizer import fit_bpe
from rearing.scoring.loading import load_model
from rearing.sources.settings import PretrainedModel
from rearing.workflow.runner import OBJECTS_BETWEEN_COLLECTIONS
from rearing.workflow.sizes import Sizes

UNTIMED_STEPS, TIMED_STEPS = 8, 40
PEER_BATCHES = (64, 128, 256, 512, 1024)


class Clock(transformers.TrainerCallback):
    def __init__(self) -> None:
        self.times: dict[int, float] = {}

    def on_step_end(self, args: object, state: transformers.TrainerState, control: object, **_: object) -> None:
        if state.global_step in (UNTIMED_STEPS, UNTIMED_STEPS + TIMED_STEPS):
            if torch.cuda.is_available():
                torch.cuda.synchronize()
            self.times[state.global_step] = time.perf_counter()


def our_rate(checks: Checks, *, compiled: bool) -> float:
    os.environ["REARING_COMPILE"] = str(int(compiled))
    torch.compiler.reset()
    trainer = checks.new_trainer(checks.micro_batch)
    measure_rate(trainer, UNTIMED_STEPS)
    return measure_rate(trainer, TIMED_STEPS)


def peer_rate(checks: Checks) -> float:
    """The same network, batches, precision and dropout, with fused attention and a fused AdamW."""
    ours, clock = checks.new_trainer(checks.micro_batch), Clock()
    shape, recipe, steps = ours.shape, ours.recipe, UNTIMED_STEPS + TIMED_STEPS
    blocks = training_batch(ours.stream, ours.blocks, shape.context, steps * recipe.batch, 1, 0)[:, :-1]
    arguments = transformers.TrainingArguments(
        output_dir=str(checks.folder / "peer"),
        learning_rate=recipe.learning_rate,
        per_device_train_batch_size=recipe.micro_batch,
        gradient_accumulation_steps=recipe.batch // recipe.micro_batch,
        max_steps=steps,
        optim="adamw_torch_fused",
        use_cpu=ours.device.type == "cpu",
        bf16=ours.dtype == torch.bfloat16,
        fp16=ours.dtype == torch.float16,
        save_strategy="no",
        logging_strategy="no",
        logging_nan_inf_filter=False,
        report_to="none",
        disable_tqdm=True,
    )
    del ours
    network = build_network(shape, checks.trial.vocabulary, 0, recipe.dropout)
    dataset = [{"input_ids": block, "labels": block} for block in blocks]
    peer = transformers.Trainer(network, arguments, train_dataset=dataset, callbacks=[clock])
    peer.remove_callback(transformers.PrinterCallback)
    peer.train()
    return TIMED_STEPS * recipe.batch * shape.context / (clock.times[steps] - clock.times[UNTIMED_STEPS])


def time_training(name: str, trial: Trial, device: torch.device, folder: Path) -> None:
    checks = Checks(trial, device, folder)
    rate = our_rate(checks, compiled=False)
    line = f"{name}: {rate:,.0f} tokens a second"
    if trial.architecture.family != "lstm":  # Trainer has no LSTM, and cuDNN's does not compile.
        peer = peer_rate(checks)
        line += f"; Trainer {peer:,.0f}; {rate / peer:.2f} times as fast"
        if device.type == "cuda":
            line += f"; {our_rate(checks, compiled=True):,.0f} with `compute.compile`"
    print(line, flush=True)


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
    if device.type == "cuda":
        print(f"{torch.cuda.get_device_name(device)}, torch {torch.__version__}", flush=True)
    else:
        print("There is no GPU, so the networks are cut down. These figures say nothing of a GPU.", flush=True)
        trials = {name: cut_down(trial) for name, trial in trials.items()}
    with tempfile.TemporaryDirectory() as scratch:
        time_scoring(trials["gpt2_small"], device, Path(scratch))
    for name, trial in trials.items():
        with tempfile.TemporaryDirectory() as scratch:
            time_training(name, trial, device, Path(scratch))
