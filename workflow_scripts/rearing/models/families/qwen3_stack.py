"""Many Qwen3 networks at once: transformers' weights and arithmetic, with a leading axis for the run.

A small network spends a third of its step outside matrix products. So each norm's gain is folded into the matrix after
it, and the rest takes few passes over memory: by hand, or by plain formulas where a compiler fuses them.
"""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import TYPE_CHECKING, Any

import torch
from torch import Tensor
from torch.nn.functional import dropout, embedding, scaled_dot_product_attention, silu

from rearing.models.families.qwen3 import FEED_FORWARD_RATIO, NORM_EPSILON, ROTARY_BASE

if TYPE_CHECKING:
    from rearing.models.settings import Architecture

TOKENS, FINAL_GAIN, OUTPUT = "model.embed_tokens.weight", "model.norm.weight", "lm_head.weight"
INITIAL_SPREAD = 0.02
ATTEND_BY_HAND = ("cpu",)  # where the fused kernel's backward pass is slow


def layer_sizes(shape: "Architecture") -> dict[str, tuple[int, ...]]:
    """Give the size of each weight of a layer, in transformers' order."""
    width, head, hidden = shape.width, shape.width // shape.heads, FEED_FORWARD_RATIO * shape.width
    shared = (shape.key_value_heads or shape.heads) * head
    return {
        "self_attn.q_proj": (width, width),
        "self_attn.k_proj": (shared, width),
        "self_attn.v_proj": (shared, width),
        "self_attn.o_proj": (width, width),
        "self_attn.q_norm": (head,),
        "self_attn.k_norm": (head,),
        "mlp.gate_proj": (hidden, width),
        "mlp.up_proj": (hidden, width),
        "mlp.down_proj": (width, hidden),
        "input_layernorm": (width,),
        "post_attention_layernorm": (width,),
    }


def initial_weights(shape: "Architecture", vocabulary: int, seed: int) -> dict[str, Tensor]:
    """Draw what transformers draws for a seed. torch first fills each matrix in its own way, and that is discarded."""
    torch.manual_seed(seed)
    sizes = {TOKENS: (vocabulary, shape.width)} | {
        f"model.layers.{layer}.{name}.weight": size
        for layer in range(shape.layers)
        for name, size in layer_sizes(shape).items()
    }
    weights = {name: torch.ones(size) for name, size in sizes.items()} | {FINAL_GAIN: torch.ones(shape.width)}
    tokens, *matrices = (weight for weight in weights.values() if weight.ndim == 2)
    tokens.normal_()
    for matrix in matrices:
        matrix.uniform_()
    for matrix in (tokens, *matrices):
        matrix.normal_(0, INITIAL_SPREAD)
    return weights | {OUTPUT: torch.empty_like(tokens).uniform_().normal_(0, INITIAL_SPREAD)}


class _UnitRms(torch.autograd.Function):
    """An RMS norm with no gain, whose gradient needs only its output. It makes its input contiguous on the way."""

    @staticmethod
    def forward(ctx: Any, x: Tensor) -> Tensor:
        squares = torch.linalg.vector_norm(x, dim=-1, keepdim=True).square_()
        scale = squares.div_(x.shape[-1]).add_(NORM_EPSILON).rsqrt_()
        ctx.save_for_backward(unit := torch.mul(x, scale, out=x.new_empty(x.shape)), scale)
        ctx.strides = x.stride()
        return unit

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> Tensor:
        unit, scale = ctx.saved_tensors
        along = (buffer := gradient * unit).mean(-1, keepdim=True)
        result = buffer if buffer.stride() == ctx.strides else unit.new_empty_strided(unit.shape, ctx.strides)
        return torch.mul(torch.addcmul(gradient, unit, along, value=-1, out=buffer), scale, out=result)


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


def _unit(x: Tensor) -> Tensor:
    x = x.float()
    if torch.compiler.is_compiling():
        return x * (x.square().mean(-1, keepdim=True) + NORM_EPSILON).rsqrt()
    return _UnitRms.apply(x)


def _gated(both: Tensor) -> Tensor:
    if torch.compiler.is_compiling():
        gate, up = both.chunk(2, -1)
        return silu(gate) * up
    return _Gate.apply(both)


def _paired(weight: Tensor, head: int) -> Tensor:
    """Reorder rows so that the two coordinates which rotate together are neighbours. Dot products do not change."""
    return weight.unflatten(1, (-1, 2, head // 2)).transpose(2, 3).flatten(1, 3)


def _rotated(x: Tensor, turns: Tensor) -> Tensor:
    """`turns` is (..., time, head / 2, 2): the cosine and sine for each pair of coordinates."""
    pairs = x.unflatten(-1, (-1, 2))
    if torch.compiler.is_compiling():
        (real, imaginary), (cosine, sine) = pairs.unbind(-1), turns.unbind(-1)
        return torch.stack([real * cosine - imaginary * sine, real * sine + imaginary * cosine], -1).flatten(-2)
    return torch.view_as_real(torch.view_as_complex(pairs) * torch.view_as_complex(turns)).flatten(-2)


def _mixed(query: Tensor, key: Tensor, value: Tensor, visible: Tensor | None, dropped: float) -> Tensor:
    """Attend, with (blocks, heads, time, head) in and out. With no mask it is causal."""
    (blocks, heads, time, head), group = query.shape, query.shape[1] // key.shape[1]
    if query.device.type in ATTEND_BY_HAND and visible is None:
        future = torch.full((time, time), -torch.inf, dtype=query.dtype).triu(1).repeat(group, 1)
        # Heads that share their keys and values are rows of one product.
        scores = torch.baddbmm(future, query.view(-1, group * time, head), key.flatten(0, 1).mT, alpha=head**-0.5)
        return (dropout(scores.softmax(2), dropped) @ value.flatten(0, 1)).view(blocks, heads, time, head)
    key, value = (part[:, :, None].expand(-1, -1, group, -1, -1).flatten(1, 2) for part in (key, value))
    return scaled_dot_product_attention(query, key, value, visible, dropped, is_causal=visible is None)


def _added(x: Tensor, inputs: Tensor, weight: Tensor) -> Tensor:
    if inputs.dtype == x.dtype:
        return torch.baddbmm(x, inputs, weight.mT)
    return x + torch.bmm(inputs, weight.to(inputs.dtype).mT)


def _layer(
    x: Tensor, weights: Sequence[Tensor], turns: Tensor, visible: Tensor | None, dtype: torch.dtype, dropped: float
) -> Tensor:
    """`x` is (runs, blocks * time, width), and stays in fp32. The products are taken in `dtype`."""
    of_query, of_key, of_value, of_mixed, query_gain, key_gain, gate, up, down, first_gain, second_gain = weights
    runs, time, head, unit = x.shape[0], turns.shape[-3], query_gain.shape[1], _unit(x).to(dtype)

    def heads(weight: Tensor) -> Tensor:  # (runs, blocks, heads, time, head)
        product = torch.bmm(unit, (weight * first_gain[:, None]).to(dtype).mT)
        return product.view(runs, -1, time, weight.shape[1] // head, head).transpose(2, 3)

    def placed(weight: Tensor, gain: Tensor) -> Tensor:
        normed = _unit(heads(_paired(weight, head))) * _paired(gain, head)[:, None, None, None]
        return _rotated(normed, turns).to(dtype).flatten(0, 1)

    value = heads(of_value).contiguous().flatten(0, 1)
    mixed = _mixed(placed(of_query, query_gain), placed(of_key, key_gain), value, visible, dropped)
    x = _added(x, mixed.transpose(1, 2).reshape(x.shape), of_mixed)
    both = (torch.cat([gate, up], 1) * second_gain[:, None]).to(dtype)
    return _added(x, _gated(torch.bmm(_unit(x).to(dtype), both.mT)), down)


@cache
def _compiled_layer() -> Any:
    """All layers share one compilation, which keeps it short."""
    return torch.compile(_layer, fullgraph=True, dynamic=False)


class Qwen3Stack:
    output, embeddings, position_tables = OUTPUT, frozenset({TOKENS, OUTPUT}), frozenset[str]()

    def __init__(
        self, shape: "Architecture", vocabulary: int, dropped: float, seeds: Sequence[int], device: torch.device
    ) -> None:
        self.shape, self.dropped = shape, dropped
        drawn = {seed: initial_weights(shape, vocabulary, seed) for seed in dict.fromkeys(seeds)}
        self.weights = {name: torch.stack([drawn[seed][name] for seed in seeds]).to(device) for name in drawn[seeds[0]]}
        head = shape.width // shape.heads
        self.frequencies = (1 / ROTARY_BASE ** (torch.arange(0, head, 2) / head)).to(device)

    def leaves(self, runs: slice) -> dict[str, Tensor]:
        return {name: weight[runs].requires_grad_() for name, weight in self.weights.items()}

    def states(
        self, weights: Mapping[str, Tensor], ids: Tensor, dtype: torch.dtype, *, training: bool, compiled: bool = False
    ) -> Tensor:
        places, layer = torch.arange(ids.shape[2], device=ids.device), _compiled_layer() if compiled else _layer
        return self._through(layer, weights, ids, places, None, dtype, self.dropped if training else 0.0)

    def tree_states(self, ids: Tensor, places: Tensor, visible: Tensor) -> Tensor:
        """Give (runs, rows, time, width), for rows of a prefix tree that all runs read."""
        runs = len(self.weights[TOKENS])
        for_each, masks = ids.expand(runs, -1, -1), visible[:, None].repeat(runs, 1, 1, 1)
        states = self._through(_layer, self.weights, for_each, places[:, None], masks, torch.float32, 0.0)
        return states.unflatten(1, ids.shape)

    def _through(
        self,
        layer: Any,
        weights: Mapping[str, Tensor],
        ids: Tensor,
        places: Tensor,
        visible: Tensor | None,
        dtype: torch.dtype,
        dropped: float,
    ) -> Tensor:
        angles = places[..., None] * self.frequencies
        turns = torch.stack([angles.cos(), angles.sin()], -1)
        runs, vocabulary, _ = weights[TOKENS].shape
        first_rows = torch.arange(runs, device=ids.device)[:, None] * vocabulary
        x = embedding(ids.flatten(1) + first_rows, weights[TOKENS].flatten(0, 1))
        for number in range(self.shape.layers):
            own = [weights[f"model.layers.{number}.{name}.weight"] for name in layer_sizes(self.shape)]
            x = layer(x, own, turns, visible, dtype, dropped)
        return _unit(x) * weights[FINAL_GAIN][:, None]
