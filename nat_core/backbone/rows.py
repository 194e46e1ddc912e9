"""Sequences of unequal length, laid end to end so that matrix products spend nothing on padding."""

from collections.abc import Sequence
from itertools import accumulate

import torch
from torch import Tensor


class Rows:
    """Moves between packed `[tokens, ...]` and padded `[rows, width, ...]`, which only attention needs."""

    def __init__(self, lengths: Sequence[int], device: torch.device) -> None:
        self.lengths = list(lengths)
        self.starts = [0, *accumulate(lengths)][:-1]
        self.width = max(lengths)
        limits = torch.tensor(self.lengths)[:, None]
        filled = torch.arange(self.width) < limits
        self.filled = filled.to(device)  # [rows, width]
        ragged = min(lengths) < self.width
        self._places = filled.flatten().nonzero()[:, 0].to(device) if ragged else None

    def pad(self, packed: Tensor) -> Tensor:
        if self._places is not None:
            room = packed.new_zeros(len(self.lengths) * self.width, *packed.shape[1:])
            packed = room.index_copy_(0, self._places, packed)
        return torch.unflatten(packed, 0, (len(self.lengths), self.width))

    def pack(self, padded: Tensor) -> Tensor:
        flat = padded.flatten(0, 1)
        return flat if self._places is None else flat.index_select(0, self._places)


def pack_ids(sequences: Sequence[Sequence[int]], device: torch.device) -> tuple[Tensor, Rows]:
    flat = [token for sequence in sequences for token in sequence]
    return torch.tensor(flat, device=device), Rows([len(sequence) for sequence in sequences], device)
