"""A run's curves, for TensorBoard."""

from collections.abc import Mapping
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from backend.errors import UserError


class Board:
    def __init__(self, folder: Path) -> None:
        if not find_spec("tensorboard"):
            raise UserError("missing_extra", "--tensorboard needs that package: pip install tensorboard")
        self._folder = folder
        self._writer: Any = None

    def add(self, step: int, group: str, values: Mapping[str, float]) -> None:
        if self._writer is None:
            from torch.utils.tensorboard import SummaryWriter

            # What a killed run logged after its last checkpoint is withdrawn.
            self._writer = SummaryWriter(self._folder, purge_step=step, flush_secs=10)
        for name, value in values.items():
            self._writer.add_scalar(f"{group}/{name}", value, step)

    def close(self) -> None:
        if self._writer is not None:
            self._writer.close()
