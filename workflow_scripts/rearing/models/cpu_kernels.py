"""Faster fp32 inference on a CPU, with the same arithmetic.

torch sends matrix products to MKL. oneDNN, which also ships with torch, takes weights packed in advance, and is up to
twice as fast on AMD processors. Its operators are not public, which is one reason why torch is pinned.
"""

import platform
from functools import cached_property

import torch
from torch import Tensor, nn

PACKED_FOR_ROWS = 1024
GELU_WITH_TANH = ("NewGELUActivation", "FastGELUActivation", "GELUTanh")


def has_onednn(weight: Tensor) -> bool:
    on_x86 = weight.device.type == "cpu" and platform.machine() == "x86_64"
    return on_x86 and weight.dtype == torch.float32 and torch.backends.mkldnn.is_available()


class PackedLinear(nn.Module):
    def __init__(self, weight: Tensor, bias: Tensor | None) -> None:
        """`weight` is (outputs, inputs)."""
        super().__init__()
        self.out_features, self.in_features = weight.shape
        self.packed = weight.detach()
        self.bias = None if bias is None else bias.detach()
        self.gelu = False
        if has_onednn(weight):
            self.packed = torch.ops.mkldnn._reorder_linear_weight(self.packed.contiguous(), PACKED_FOR_ROWS)

    @cached_property
    def weight(self) -> Tensor:
        """For a network that reads its layers' weights itself, as Mamba does."""
        return self.packed.to_dense()

    def forward(self, inputs: Tensor) -> Tensor:
        if not self.packed.is_mkldnn:
            return nn.functional.linear(inputs, self.packed, self.bias)
        if not inputs.numel():  # an expert that was given no token
            return inputs.new_empty(*inputs.shape[:-1], self.out_features)
        activation, algorithm = ("gelu", "tanh") if self.gelu else ("none", "")
        return torch.ops.mkldnn._linear_pointwise(inputs, self.packed, self.bias, activation, [], algorithm)


def speed_up(network: nn.Module) -> None:
    """Swap a Hugging Face network's linear layers and unfused activations, in place. It cannot be trained after."""
    if not has_onednn(next(network.parameters())):
        return
    for parent in list(network.modules()):
        for name, child in list(parent.named_children()):
            if type(child) is nn.Linear:
                setattr(parent, name, PackedLinear(child.weight, child.bias))
            elif type(child).__name__ == "Conv1D":  # GPT-2's linear layer, with its weight transposed
                setattr(parent, name, PackedLinear(child.get_parameter("weight").T, child.get_parameter("bias")))
            elif type(child).__name__ in GELU_WITH_TANH:
                setattr(parent, name, nn.GELU(approximate="tanh"))
        if type(parent).__name__ == "GPT2MLP" and getattr(parent.act, "approximate", "") == "tanh":
            parent.get_submodule("c_fc").gelu = True  # type: ignore[assignment]
            parent.act = nn.Identity()
