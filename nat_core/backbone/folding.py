"""LoRA for a training step: the update is folded into the weight once, and every pass shares the result."""

from typing import Any, NamedTuple

import torch
from torch import Tensor


class Folded(NamedTuple):
    weight: Tensor  # with the update in it, and no gradient of its own
    down: Tensor
    up: Tensor


class FoldedProduct(torch.autograd.Function):
    """One full product each way. The factors' gradients go through the rank, never the whole matrix."""

    @staticmethod
    def forward(context: Any, states: Tensor, weight: Tensor, down: Tensor, up: Tensor) -> Tensor:
        padded = _to_bucket(states)
        context.save_for_backward(padded, weight, down, up)
        return (padded @ weight.T)[: len(states)]

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None, Tensor, Tensor]:
        states, weight, down, up = context.saved_tensors
        padded = _to_bucket(gradient)
        factors = (padded @ up).T @ states, ((states @ down.T).T @ padded).T
        return (padded @ weight)[: len(gradient)], None, *factors


def _to_bucket(tokens: Tensor) -> Tensor:
    """oneDNN compiles a kernel for each new shape, which costs more than the product, and keeps it."""
    spare = -len(tokens) % (16 if len(tokens) < 256 else 32)
    return torch.cat([tokens, tokens.new_zeros(spare, tokens.shape[1])]) if spare else tokens
