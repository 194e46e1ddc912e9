"""LoRA for a training step: the update is folded into the weight once, and every pass shares the result."""

from typing import Any, NamedTuple

import torch
from torch import Tensor


class Matrix(NamedTuple):
    """A weight with no gradient of its own. In int8, each of its rows has a scale."""

    values: Tensor  # [outputs, inputs]
    scales: Tensor | None = None  # [outputs]

    @classmethod
    def in_int8(cls, weight: Tensor) -> "Matrix":
        values, scales = _quantised(weight)
        return cls(values, scales[:, 0])

    def forward(self, states: Tensor) -> Tensor:
        if self.scales is None:
            return states @ self.values.T
        return _int8_product(states, self.values.T).mul_(self.scales)

    def backward(self, gradient: Tensor) -> Tensor:
        if self.scales is None:
            return gradient @ self.values
        return _int8_product(gradient * self.scales, self.values)


class Folded(NamedTuple):
    matrix: Matrix  # with the update in it
    down: Tensor
    up: Tensor


class FoldedProduct(torch.autograd.Function):
    """One full product each way. The factors' gradients go through the rank, never the whole matrix."""

    @staticmethod
    def forward(context: Any, states: Tensor, matrix: Matrix, down: Tensor, up: Tensor) -> Tensor:
        padded = _to_bucket(states)
        context.matrix = matrix
        context.save_for_backward(padded, down, up)
        return matrix.forward(padded)[: len(states)]

    @staticmethod
    def backward(context: Any, gradient: Tensor) -> tuple[Tensor, None, Tensor, Tensor]:
        states, down, up = context.saved_tensors
        padded = _to_bucket(gradient)
        factors = (padded @ up).T @ states, ((states @ down.T).T @ padded).T
        return context.matrix.backward(padded)[: len(gradient)], None, *factors


def _quantised(rows: Tensor) -> tuple[Tensor, Tensor]:
    scales = torch.maximum(rows.amax(1, keepdim=True), -rows.amin(1, keepdim=True)).clamp_(min=1e-30) / 127
    return (rows * scales.reciprocal()).round_().to(torch.int8), scales


def _int8_product(tokens: Tensor, values: Tensor) -> Tensor:
    """Multiplies with a scale for each token, as a few of T5's are hundreds of times the others."""
    levels, scales = _quantised(tokens)
    return torch._int_mm(levels, values).float().mul_(scales)


def _to_bucket(tokens: Tensor) -> Tensor:
    """Pads to one of a few lengths: oneDNN compiles and keeps a kernel for each shape, at great cost."""
    spare = -len(tokens) % (16 if len(tokens) < 256 else 32)
    return torch.cat([tokens, tokens.new_zeros(spare, tokens.shape[1])]) if spare else tokens
