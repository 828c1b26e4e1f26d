"""Qwen3's layers as training computes them: transformers' weights and arithmetic, in fewer passes over memory.

A small network on a CPU spends a third of its step outside matrix products. Here each norm's gain is folded into the
matrix after it, neighbouring projections are one product, and a rotation is one complex multiplication.
"""

from typing import Any

import torch
from torch import Tensor
from torch.nn.functional import dropout, linear, silu


class _UnitRms(torch.autograd.Function):
    """An RMS norm with no gain, whose gradient needs only its output."""

    @staticmethod
    def forward(ctx: Any, x: Tensor, epsilon: float) -> Tensor:
        scale = torch.linalg.vector_norm(x, dim=-1, keepdim=True).square_().div_(x.shape[-1]).add_(epsilon).rsqrt_()
        ctx.save_for_backward(unit := x * scale, scale)
        return unit

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[Tensor, None]:
        unit, scale = ctx.saved_tensors
        along = (buffer := gradient * unit).mean(-1, keepdim=True)
        return torch.addcmul(gradient, unit, along, value=-1, out=buffer).mul_(scale), None


class _Gate(torch.autograd.Function):
    """silu(gate) * up, for the two halves of one product. Their gradients are written side by side."""

    @staticmethod
    def forward(ctx: Any, both: Tensor) -> Tensor:
        gate, up = both.chunk(2, -1)
        ctx.save_for_backward(both, opened := silu(gate))
        return opened * up

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> Tensor:
        both, opened = ctx.saved_tensors
        (gate, up), result = both.chunk(2, -1), torch.empty_like(both)
        of_gate, of_up = result.chunk(2, -1)
        torch.ops.aten.silu_backward(torch.mul(gradient, up, out=of_gate), gate, grad_input=of_gate)
        torch.mul(gradient, opened, out=of_up)
        return result


def _paired(weight: Tensor, head: int) -> Tensor:
    """Reorder rows so that the two coordinates which rotate together are neighbours. Dot products do not change."""
    return weight.unflatten(0, (-1, 2, head // 2)).transpose(1, 2).flatten(0, 2)


def _attend(layer: Any, x: Tensor, turns: Tensor, future: Tensor) -> Tensor:
    own, time = layer.self_attn, len(turns)
    head, norm = own.head_dim, layer.input_layernorm
    unit = _UnitRms.apply(x, norm.variance_epsilon)

    def heads(weight: Tensor) -> Tensor:  # (batch, heads, time, head)
        return linear(unit, weight * norm.weight).view(len(x) // time, time, -1, head).transpose(1, 2).contiguous()

    def rotated(projection: Any, its_norm: Any) -> Tensor:
        normed = _UnitRms.apply(heads(_paired(projection.weight, head)), its_norm.variance_epsilon)
        pairs = (normed * _paired(its_norm.weight, head)).unflatten(-1, (-1, 2))
        return torch.view_as_real(torch.view_as_complex(pairs) * turns).flatten(-2)

    query, key, value = rotated(own.q_proj, own.q_norm), rotated(own.k_proj, own.k_norm), heads(own.v_proj.weight)
    # Heads that share their keys and values are rows of one product.
    query, key, value = query.view(-1, len(future), head), key.flatten(0, 1), value.flatten(0, 1)
    weights = torch.baddbmm(future, query, key.mT, alpha=own.scaling).softmax(2)
    mixed = dropout(weights, own.attention_dropout, layer.training) @ value
    mixed = mixed.view(len(x) // time, -1, time, head).transpose(1, 2).reshape(len(x), -1)
    return torch.addmm(x, mixed, own.o_proj.weight.T)


def _feed_forward(layer: Any, x: Tensor) -> Tensor:
    mlp, norm = layer.mlp, layer.post_attention_layernorm
    weight = torch.cat([mlp.gate_proj.weight, mlp.up_proj.weight]) * norm.weight
    hidden = _Gate.apply(linear(_UnitRms.apply(x, norm.variance_epsilon), weight))
    return torch.addmm(x, hidden, mlp.down_proj.weight.T)


def final_states(network: Any, ids: Tensor) -> Tensor:
    model, time = network.model, ids.shape[1]
    angles = torch.outer(torch.arange(time, dtype=torch.float32), model.rotary_emb.inv_freq)
    turns = torch.polar(torch.ones_like(angles), angles)
    future = torch.full((time, time), -torch.inf).triu(1).repeat(model.layers[0].self_attn.num_key_value_groups, 1)
    x = model.embed_tokens(ids.flatten())  # (batch * time, width)
    for layer in model.layers:
        x = _feed_forward(layer, _attend(layer, x, turns, future))
    return (_UnitRms.apply(x, model.norm.variance_epsilon) * model.norm.weight).unflatten(0, ids.shape)
