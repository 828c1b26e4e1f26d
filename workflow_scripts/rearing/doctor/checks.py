"""The checks of one architecture, through the real trainer, checkpoints and scorer."""

import gc
import math
import os
from pathlib import Path

import numpy as np
import torch
from transformers import AutoModelForCausalLM

from rearing.doctor.report import Findings, Trial
from rearing.doctor.sample_text import branching_sentences, sample_run, write_model_files
from rearing.errors import RearingError, exhausted_memory
from rearing.models.architectures import Network, final_states
from rearing.models.checkpoints import load_checkpoint, save_checkpoint
from rearing.models.device import without_tf32
from rearing.models.families.lstm import LstmModel
from rearing.models.network_files import write_network
from rearing.runs.rates import measure_rate
from rearing.runs.stack import Stack
from rearing.scoring.loading import load_model
from rearing.scoring.transformer import AGREEMENT_BITS
from rearing.sources.settings import PretrainedModel

WARMUP_STEPS, TIMED_STEPS, RESUMED_STEPS = 5, 25, 3
LEAST_FALL = 0.2  # nats
# A GPU sums in another order each time. A lost optimizer or random state is off by well over a tenth.
RESUMED_WITHIN = {"cpu": 1e-4, "cuda": 0.05}
KERNELS = {
    "_scaled_dot_product_flash_attention": "flash",
    "_scaled_dot_product_cudnn_attention": "cuDNN's flash",
    "_scaled_dot_product_efficient_attention": "memory-efficient",
    "_scaled_dot_product_attention_math": "not fused, and slow on a GPU",
}


def cut_down(trial: Trial) -> Trial:
    shape, recipe = trial.architecture, trial.recipe
    smaller = {"layers": min(shape.layers, 2), "width": 128, "heads": 4, "context": min(shape.context, 64)}
    return trial.model_copy(
        update={
            "architecture": shape.model_copy(update=smaller),
            "recipe": recipe.model_copy(update={"batch": 8, "micro_batch": 4}),
            "vocabulary": min(trial.vocabulary, 2048),
        }
    )


class Checks:
    """Each method records what it found, and raises `RearingError` with the advice if that is a fault."""

    def __init__(self, trial: Trial, device: torch.device, folder: Path) -> None:
        self.trial, self.device, self.folder, self.found = trial, device, folder, Findings(tried=trial)
        self.micro_batch = min(trial.recipe.micro_batch or math.inf, trial.recipe.batch)
        self.tokens_per_second: float | None = None
        steps = 2 * (WARMUP_STEPS + TIMED_STEPS)  # The schedule is still high when the checks end.
        self.run = sample_run(trial.vocabulary, steps * trial.recipe.batch * trial.architecture.context)

    def new_stack(self, micro_batch: float) -> Stack:
        gc.collect()
        torch.cuda.empty_cache()
        short = {"epochs": 1, "warmup_steps": WARMUP_STEPS, "evaluate_every": 10**9, "evaluate_tokens": 4096}
        recipe = self.trial.recipe.model_copy(update={**short, "micro_batch": micro_batch})
        sizes = {"vocabulary": self.trial.vocabulary, "start_id": 0, "token_budget": len(self.run.stream)}
        return Stack(self.trial.architecture, recipe, [self.run], self.device, **sizes)

    def _fits(self, micro_batch: float) -> bool:
        try:
            (stack := self.new_stack(micro_batch)).advance(1)
            stack.wait()
        except (RuntimeError, MemoryError) as error:
            if not exhausted_memory(error):
                raise
            return False
        return True

    def memory(self) -> None:
        batch, wanted = self.trial.recipe.batch, self.micro_batch
        sizes = sorted({wanted, *(batch >> halvings for halvings in range(batch.bit_length()))}, reverse=True)
        largest = next(filter(self._fits, sizes), None)
        if largest is None:
            raise RearingError("Not even one block fits in memory. Free the device, or use one with more memory.")
        self.found.largest_micro_batch, self.micro_batch = int(largest), min(largest, wanted)
        if largest < wanted:
            raise RearingError(
                f"A micro-batch of {wanted} does not fit in memory. Set `recipes.{self.trial.recipe_name}.micro_batch` "
                f"to {largest} in config.yaml. The batch stays {batch}."
            )

    def training(self) -> None:
        self.stack = stack = self.new_stack(self.micro_batch)
        (before,) = stack.heldout_losses()
        stack.advance(1)
        self.found.attention = attention_kernel(stack)  # A replayed step would call no operator.
        stack.advance(WARMUP_STEPS - stack.step)
        rate = measure_rate(stack, TIMED_STEPS)
        (after,) = stack.heldout_losses()
        if stack.failures:
            raise RearingError(stack.failures[0])
        precision = str(stack.dtype).removeprefix("torch.")
        in_fp32 = self.trial.architecture.family == "lstm" and stack.dtype != torch.float32
        self.found.precision = f"{precision}, but the recurrent layers in float32" if in_fp32 else precision
        self.tokens_per_second, self.found.step = rate, stack.stepper.manner
        self.found.loss_before, self.found.loss_after = before, after
        if not after < before - LEAST_FALL:
            raise RearingError(
                f"The loss did not fall by {LEAST_FALL} in {stack.step} steps. Check the `learning_rate` of the "
                f"recipe {self.trial.recipe_name}. If that is as shipped, try another node, or reinstall torch."
            )

    def resuming(self) -> None:
        save_checkpoint(self.folder / "checkpoints", self.stack.state(0))
        if self.device.type == "cuda":  # cuDNN's LSTM draws its dropout anew whenever the generator is set.
            torch.cuda.set_rng_state(torch.cuda.get_rng_state(self.device), self.device)
        saved, unbroken = self._weights(0), self._weights(RESUMED_STEPS)
        del self.stack
        self.stack = self.new_stack(self.micro_batch)
        if (state := load_checkpoint(self.folder / "checkpoints")) is None:
            raise RearingError(
                f"A checkpoint came back damaged from {self.folder.parent}. Keep the project on another file system."
            )
        self.stack.load_states([state])
        off = float(np.linalg.norm(self._weights(RESUMED_STEPS) - unbroken) / np.linalg.norm(unbroken - saved))
        self.found.resumed_off_by = off if math.isfinite(off) else None
        if not off <= RESUMED_WITHIN[self.device.type]:
            raise RearingError(
                "A run that resumes from a checkpoint departs from an unbroken one. Reinstall the pinned packages "
                "(envs/requirements.txt). Until this passes, give each training job time to finish at one go."
            )

    def _weights(self, more_steps: int) -> np.ndarray:
        self.stack.advance(more_steps)
        return np.concatenate([weight.flatten() for weight in self.stack.weights(0).values()])

    def scoring(self) -> None:
        """Hold the scores of the stack, and those of its saved model, against a plain pass."""
        shape, vocabulary, folder = self.trial.architecture, self.trial.vocabulary, self.folder / "model"
        write_network(folder, shape, vocabulary, 0, 0, self.stack.weights(0))
        write_model_files(folder, shape.family, vocabulary)
        sentences = [[0, *ids] for ids in branching_sentences(vocabulary, min(shape.context - 1, 30))]
        is_scored = np.concatenate([np.arange(len(ids)) > 0 for ids in sentences])
        of_stack = self.stack.token_bits(sentences)[0, is_scored]
        del self.stack
        model = load_model(PretrainedModel(folder=folder), int(self.device.type == "cuda"))
        of_model = model.score([" ".join(map(str, ids[1:])) for ids in sentences], bos=True).bits
        network = (LstmModel if shape.family == "lstm" else AutoModelForCausalLM).from_pretrained(folder)
        network.to(self.device)
        plain = np.concatenate([plain_pass(network, torch.tensor(ids, device=self.device)) for ids in sentences])
        off = float(np.abs(np.stack([of_stack, of_model]) - plain).max())
        self.found.scorer_off_by_bits = off if math.isfinite(off) else None
        if not off <= AGREEMENT_BITS or not getattr(model.predictor, "shares_prefixes", True):
            raise RearingError(
                f"The prefix-tree scorer does not agree with a plain pass to {AGREEMENT_BITS} bits. Unset "
                "NVIDIA_TF32_OVERRIDE and TORCH_ALLOW_TF32_CUBLAS_OVERRIDE, and reinstall the pinned packages "
                "(envs/requirements.txt)."
            )


def attention_kernel(stack: Stack) -> str:
    """Takes a step, and sees which operators it calls."""
    os.environ.setdefault("KINETO_LOG_LEVEL", "6")  # or the profiler announces its start and stop
    with torch.autograd.profiler.profile() as profile:
        stack.advance(1)
    called = {event.name.removeprefix("aten::") for event in profile.function_events}
    otherwise = "none" if stack.shape.family == "lstm" else "plain matrix products"
    return next((name for operator, name in KERNELS.items() if operator in called), otherwise)


@torch.no_grad()
@without_tf32()
def plain_pass(network: Network, tokens: torch.Tensor) -> np.ndarray:
    """Give one sentence's surprisals in bits, with none of the scorer's code."""
    states = final_states(network, tokens[None, :-1])[0]
    logits = states.double() @ network.get_output_embeddings().weight.double().T
    return torch.nn.functional.cross_entropy(logits, tokens[1:], reduction="none").cpu().numpy() / math.log(2)
