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
        context.save_for_backward(states, weight, down, up)
        return states @ weight.T

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None, Tensor, Tensor]:
        states, weight, down, up = context.saved_tensors
        return gradient @ weight, None, (gradient @ up).T @ states, ((states @ down.T).T @ gradient).T
