"""The folder of a run that is under way. The same command resumes it, and no other overwrites it."""

import json
import shutil
from dataclasses import asdict
from pathlib import Path
from typing import Any

from backend.errors import UserError
from backend.models.scopes import RUN, MemoryId, Scope, read_scope, write_scope
from backend.training.config import Start, TrainingConfig
from backend.training.job_folder import digest
from nat_core.files import write_json
from nat_core.model.config import FULL_RANK, OWN_BACKBONE
from nat_core.training.processes import Processes
from nat_core.training.recipe import Recipe
from nat_core.training.trainer import CHECKPOINT

_MAY_DIFFER = ("steps", "examples", "precision")
# A run from an earlier release does not name the settings that came later.
_UNNAMED: dict[str, Any] = asdict(Recipe()) | {
    "full": False,
    "system": "retouche",
    "sizes": None,
    "teacher": None,
    "back_translated": [],
}


class RunDirectory:
    def __init__(self, path: Path, restart: bool, processes: Processes) -> None:
        self.path, self._processes = path, processes
        self.data, self.distilled, self.snapshots = path / "data", path / "distilled", path / "snapshots"
        self.earlier: dict[str, Any] = {}  # the settings of the unfinished run that is to go on
        if (path / CHECKPOINT).is_file() and (path / RUN).is_file() and not restart:
            self.earlier = json.loads((path / RUN).read_text(encoding="utf-8"))

    def candidate(self, name: str) -> Path:
        """For a model that is yet to be judged. Each process has its own, as machines may share no disk."""
        return self.path / f"candidate-{self._processes.rank}" / name

    def claim(
        self, order: TrainingConfig, start: Start, memories: frozenset[MemoryId]
    ) -> frozenset[MemoryId]:
        """Returns `memories`, which the run is to learn from, with those that its checkpoint has learnt."""
        identity = _identity(order, start, self._processes.count)
        if self.earlier:
            earlier = _UNNAMED | self.earlier
            differences = [name for name, value in identity.items() if earlier.get(name) != value]
            learnt = read_scope(self.path)
            if any(memory.name in learnt.names for memory in memories - learnt.memories):
                differences.append("a memory that has been deleted since")
            memories |= learnt.memories
            if differences:
                raise UserError(
                    "unfinished_run",
                    f"An unfinished run in {self.path} has other settings ({', '.join(differences)}). "
                    "Repeat its command to resume it, or add --restart to discard it.",
                )
        self._processes.wait()
        if self._processes.leads and not self.earlier:
            if order.restart:
                (self.path / CHECKPOINT).unlink(missing_ok=True)
            shutil.rmtree(self.snapshots, ignore_errors=True)
            write_scope(self.path, Scope(memories))
            write_json(self.path / RUN, identity)
        self._processes.wait()
        return memories

    def clear(self) -> None:
        """When the model is safely in its folder."""
        self._processes.wait()
        spent = [self.candidate("")]
        if self._processes.leads:
            (self.path / CHECKPOINT).unlink(missing_ok=True)
            spent += [self.data, self.distilled, self.snapshots, self.path / OWN_BACKBONE]
        for folder in spent:
            shutil.rmtree(folder, ignore_errors=True)


def _identity(order: TrainingConfig, start: Start, processes: int) -> dict[str, Any]:
    config, recipe = start.config, start.recipe
    identity = {name: value for name, value in asdict(recipe).items() if name not in _MAY_DIFFER}
    if recipe.prepared:
        identity["accumulate"] *= processes  # Only the batches in a step count, not who takes them.
    return identity | {
        "memories": sorted(set(order.memories)),
        "backbone": config.backbone,
        "source_diff": config.source_diff,
        "fresh": not start.origin,
        "full": config.rank == FULL_RANK,
        "system": config.system.name,
        "sizes": order.sizes and asdict(order.sizes),
        "teacher": order.teacher and digest(order.teacher),
        "back_translated": sorted(set(order.back_translated)),
    }
