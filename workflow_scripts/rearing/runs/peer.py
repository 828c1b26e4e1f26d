"""Time Hugging Face's Trainer, for comparison. Importing this needs transformers, and running it needs accelerate."""

import tempfile
import time
from typing import Any

import numpy as np
import torch
import transformers

from rearing.models.architectures import build_network
from rearing.models.batches import take_blocks
from rearing.models.device import training_precision


class _Clock(transformers.TrainerCallback):
    def __init__(self, untimed_steps: int, seconds: float) -> None:
        self.untimed_steps, self.seconds, self.began, self.steps_a_second = untimed_steps, seconds, 0.0, 0.0

    def on_step_end(self, args: Any, state: Any, control: Any, **_: Any) -> None:
        timed = state.global_step - self.untimed_steps
        is_last = timed > 0 and (time.perf_counter() - self.began > self.seconds or state.global_step == args.max_steps)
        if (timed == 0 or is_last) and args.device.type == "cuda":
            torch.cuda.synchronize()
        if timed == 0:
            self.began = time.perf_counter()
        if is_last:
            self.steps_a_second, control.should_training_stop = timed / (time.perf_counter() - self.began), True


def trainer_rate(
    shape: Any, recipe: Any, stream: np.ndarray, vocabulary: int, device: torch.device, steps: range, seconds: float
) -> float:
    """Give tokens a second over these steps, with the same network, batch and precision, and a fused AdamW."""
    clock, dtype = _Clock(steps.start, seconds), training_precision(device)
    # A GPU that holds a stack of such runs holds a whole batch of one.
    at_once = recipe.batch if device.type == "cuda" and shape.family == "qwen3" else recipe.micro_batch or recipe.batch
    parts = max(recipe.batch // at_once, 1)
    blocks = take_blocks(stream, np.arange(parts * at_once * steps.stop), shape.context - 1)
    with tempfile.TemporaryDirectory() as folder:
        arguments = transformers.TrainingArguments(
            output_dir=folder,
            per_device_train_batch_size=at_once,
            gradient_accumulation_steps=parts,
            max_steps=steps.stop,
            optim="adamw_torch_fused",
            use_cpu=device.type == "cpu",
            bf16=dtype == torch.bfloat16,
            fp16=dtype == torch.float16,
            save_strategy="no",
            logging_strategy="no",
            logging_nan_inf_filter=False,
            report_to="none",
            disable_tqdm=True,
        )
        arguments._n_gpu = min(arguments.n_gpu, 1)  # or it would spread over all that it sees
        dataset = [{"input_ids": block, "labels": block} for block in blocks]
        network = build_network(shape, vocabulary, 0, recipe.dropout)
        trainer = transformers.Trainer(network, arguments, train_dataset=dataset, callbacks=[clock])
        trainer.remove_callback(transformers.PrinterCallback)
        trainer.train()
    return clock.steps_a_second * parts * at_once * shape.context
