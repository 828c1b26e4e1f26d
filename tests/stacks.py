"""Tiny stacks on generated tokens."""

import numpy as np
import torch

from helpers import QUICK, SMALL
from rearing.doctor.sample_text import draw_ids
from rearing.runs.stack import Member, Stack

CPU = torch.device("cpu")
QWEN = SMALL.but(family="qwen3", layers=2, heads=4, key_value_heads=2, context=16)
LSTM = SMALL.but(family="lstm", layers=2, heads=1, context=16)
# Eight steps, which run on into a second epoch. Each is clipped.
BRIEF = QUICK.but(epochs=1.6, weight_decay=0.1, clip=0.1, evaluate_every=3, evaluate_tokens=128)
SIZES = {"vocabulary": 200, "start_id": 0, "token_budget": 640}


def member(seed, tokens=700, kind=np.uint32, timed=()):
    stream, heldout = draw_ids(tokens, 200, seed), draw_ids(tokens // 8, 200, seed + 100)
    return Member(seed, stream.astype(kind), heldout.astype(kind), timed)


MEMBERS = [member(1), member(2, 600, np.uint16), member(3, 900, timed=[[10, 30, 0.7, 0.9]])]


def stack_of(shape=QWEN, recipe=BRIEF, members=MEMBERS[:1], device=CPU, dtype=torch.float32, **more):
    return Stack(shape, recipe, members, torch.device(device), dtype=dtype, **SIZES | more)


def trained(*arguments, **more):
    (stack := stack_of(*arguments, **more)).advance(10**6)
    assert stack.finished
    return stack


def curve_losses(stack, run=0):
    return np.array([[point["train_loss"], point["heldout_loss"]] for point in stack.curves[run]])


def assert_same_weights(found, wanted, within=2e-5):
    assert list(found) == list(wanted)
    for name in wanted:
        np.testing.assert_allclose(found[name], wanted[name], rtol=0, atol=within, err_msg=name)
