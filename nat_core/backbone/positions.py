"""Where tokens stand: T5's relative buckets and Marian's sinusoids."""

import math

import torch
from torch import Tensor


def bucket(distance: Tensor, buckets: int, max_distance: int) -> Tensor:
    """Near distances get a bucket each, and far ones share buckets on a log scale."""
    exact = buckets // 2
    far = (
        torch.log(distance.clamp(min=1).float() / exact) / math.log(max_distance / exact) * (buckets - exact)
    )
    return torch.where(distance < exact, distance, (exact + far.long()).clamp(max=buckets - 1))


def sinusoids(positions: Tensor, width: int) -> Tensor:
    """All the sines, then all the cosines. [tokens] -> [tokens, width]"""
    rates = 10_000.0 ** (-torch.arange(0, width, 2, device=positions.device) / width)
    angles = positions[:, None] * rates
    return torch.cat([angles.sin(), angles.cos()], dim=1)
