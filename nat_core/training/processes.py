"""The processes of one training run: this one alone, or all that `torchrun` started."""

import os
from copy import copy
from datetime import timedelta
from inspect import signature
from itertools import zip_longest
from typing import Any, Self, TypeVar

import torch
from torch import distributed, nn
from torch.nn.parallel import DistributedDataParallel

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

    def alone(self) -> Self:
        """This process as if it were the only one, for work that it shares with no other."""
        alone = copy(self)
        alone.count, alone.rank = 1, 0
        return alone

    def wait(self) -> None:
        """Waits until every process has come this far."""
        if self.count > 1:
            distributed.barrier()

    def share(self, module: nn.Module) -> nn.Module:
        """Wraps a module to average the gradients of all processes, which must hold equal weights."""
        if self.count == 1:
            return module
        # The buffers are the frozen backbone, and must not be sent at each step. torch renamed that option.
        renamed = "forward_sync_buffers" in signature(DistributedDataParallel).parameters
        options: dict[str, Any] = {"forward_sync_buffers" if renamed else "broadcast_buffers": False}
        # A step may skip a head. What no process used keeps no gradient: Adam would move it on a zero one.
        return DistributedDataParallel(module, find_unused_parameters=True, init_sync=False, **options)

    def gather(self, share: list[Item]) -> list[Item]:
        """The list whose items were dealt out to the processes in turn."""
        if self.count == 1:
            return share
        shares: list[list[Item]] = [[] for _ in range(self.count)]
        distributed.all_gather_object(shares, share)
        return [item for turn in zip_longest(*shares) for item in turn if item is not None]
