"""The processes of one training run: this one alone, or all that `torchrun` started."""

import os
from collections.abc import Sequence
from datetime import timedelta
from itertools import zip_longest
from typing import Self, TypeVar

import torch
from torch import Tensor, distributed

Item = TypeVar("Item")


class Processes:
    def __init__(self, device: torch.device) -> None:
        self.count = int(os.environ.get("WORLD_SIZE", "1"))
        self.rank = int(os.environ.get("RANK", "0")) if self.count > 1 else 0
        if self.count > 1 and device.type == "cuda":
            device = torch.device("cuda", int(os.environ["LOCAL_RANK"]))
            torch.cuda.set_device(device)
        self.device = device

    def __enter__(self) -> Self:
        if self.count > 1:
            # The others wait while the first one learns a vocabulary.
            backend = "nccl" if self.device.type == "cuda" else "gloo"
            distributed.init_process_group(backend, timeout=timedelta(hours=2))
        return self

    def __exit__(self, *_exception: object) -> None:
        if self.count > 1:
            distributed.destroy_process_group()

    @property
    def leads(self) -> bool:
        return self.rank == 0

    def wait(self) -> None:
        """Until every process has come this far."""
        if self.count > 1:
            distributed.barrier()

    def average_gradients(self, parameters: Sequence[Tensor]) -> None:
        """A step makes several passes over changing rows and skips some heads, which DDP's hooks dislike."""
        if self.count == 1:
            return
        gradients = [(torch.zeros_like(p) if p.grad is None else p.grad).flatten() for p in parameters]
        flat = torch.cat([*gradients, gradients[0].new_tensor([p.grad is not None for p in parameters])])
        distributed.all_reduce(flat)
        *parts, used = flat.div_(self.count).split_with_sizes([*map(len, gradients), len(parameters)])
        for parameter, part, is_used in zip(parameters, parts, used.tolist(), strict=True):
            # What no process used has no gradient, as in one process: Adam would move it on a zero one.
            parameter.grad = part.view_as(parameter) if is_used else None

    def gather(self, share: list[Item]) -> list[Item]:
        """The list whose items were dealt out to the processes in turn."""
        if self.count == 1:
            return share
        shares: list[list[Item]] = [[] for _ in range(self.count)]
        distributed.all_gather_object(shares, share)
        return [item for turn in zip_longest(*shares) for item in turn if item is not None]
