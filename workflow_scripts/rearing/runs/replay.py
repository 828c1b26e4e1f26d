"""Keep a GPU busy: replay a step as a CUDA graph, and pass its inputs and losses without a wait."""

import gc
from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor

from rearing.progress import log

# Libraries and compiled kernels set themselves up in their first calls, which a graph cannot hold.
STEPS_BEFORE_CAPTURE = 3


def first_line(error: Exception) -> str:
    return f"{type(error).__name__}: {str(error).strip().partition(chr(10))[0][:200]}"


class Replay:
    """Takes one step at each call. The step must read and write only tensors that stay where they are."""

    def __init__(self, device: torch.device) -> None:
        self.device, self.side, self.calls = device, torch.cuda.Stream(device), 0
        self.graph: torch.cuda.CUDAGraph | None = None

    def __call__(self, step: Callable[[], None]) -> None:
        self.calls += 1
        if self.calls == STEPS_BEFORE_CAPTURE + 1:
            self._capture(step)
        if self.graph is not None:
            self.graph.replay()
        elif self.calls > STEPS_BEFORE_CAPTURE:
            step()
        else:
            self.side.wait_stream(usual := torch.cuda.current_stream(self.device))
            with torch.cuda.stream(self.side):
                step()
            usual.wait_stream(self.side)

    def _capture(self, step: Callable[[], None]) -> None:
        """Capturing computes nothing, so a failure leaves the weights as they were."""
        gc.collect()  # An earlier stack's graph must not be freed in the middle.
        graph = torch.cuda.CUDAGraph()
        try:
            # A failed capture does not put back the stream that it found, so the outer block does.
            with torch.cuda.stream(self.side), torch.cuda.graph(graph, stream=self.side):
                step()
        except RuntimeError as error:
            log.warning("The step cannot be captured as a CUDA graph, so it runs without one. %s", first_line(error))
        else:
            self.graph = graph


def send(array: np.ndarray, target: Tensor) -> None:
    """torch keeps pinned memory from being used again until its copy is done."""
    source = torch.from_numpy(array)
    target.copy_(source.pin_memory() if target.is_cuda else source, non_blocking=True)


class PendingValues:
    """A tensor's values, as they will be once the work that is now queued is done."""

    def __init__(self, tensor: Tensor) -> None:
        self.values = torch.empty(tensor.shape, dtype=tensor.dtype, pin_memory=tensor.is_cuda)
        self.values.copy_(tensor, non_blocking=True)
        self.done = torch.cuda.current_stream(tensor.device).record_event() if tensor.is_cuda else None

    def get(self) -> list[float]:
        if self.done is not None:
            self.done.synchronize()
        return self.values.tolist()
