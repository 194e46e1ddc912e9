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
from nat_core.model.config import FULL_RANK, OWN_BACKBONE
from nat_core.training.processes import Processes
from nat_core.training.trainer import CHECKPOINT
from tm_store.files import write_whole

_MAY_DIFFER = ("steps", "examples", "precision")
# As they were in the runs that do not name them.
_NEWER: dict[str, Any] = {"minimal_pair_share": 0.0, "capitals_share": 0.0, "weights": {}}


class RunDirectory:
    def __init__(self, path: Path, restart: bool, processes: Processes) -> None:
        self.path, self._processes = path, processes
        self.data, self.distilled, self.snapshots = path / "data", path / "distilled", path / "snapshots"
        self.unfinished: dict[str, Any] = {}  # the settings of the unfinished run that is to go on
        if (path / CHECKPOINT).is_file() and (path / RUN).is_file() and not restart:
            self.unfinished = _NEWER | json.loads((path / RUN).read_text(encoding="utf-8"))

    def own(self, name: str) -> Path:
        """A folder of this process alone, since the machines of a run may share no disk."""
        return self.path / f"candidate-{self._processes.rank}" / name

    def is_shared(self) -> bool:
        """Whether every process sees the folder that the first one has claimed."""
        claimed = self.path / RUN
        return len({*self._processes.gather([claimed.stat().st_mtime_ns if claimed.exists() else 0])}) == 1

    def claim(
        self, config: TrainingConfig, start: Start, memories: frozenset[MemoryId]
    ) -> frozenset[MemoryId]:
        """Takes the folder for this run, unless it holds an unfinished one with other settings.

        Returns `memories`, which the run is to learn from, with those that its checkpoint has learnt.
        """
        identity = _identity(config, start, self._processes.count)
        if self.unfinished:
            if identity.keys() - self.unfinished.keys():
                raise UserError(
                    "unfinished_run",
                    f"An unfinished run in {self.path} was begun by an earlier release, and cannot be "
                    "resumed. Add --restart to discard it.",
                )
            differences = [name for name, value in identity.items() if self.unfinished[name] != value]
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
        if self._processes.leads and not self.unfinished:
            if config.restart:
                (self.path / CHECKPOINT).unlink(missing_ok=True)
            spent = [self.snapshots]
            if read_scope(self.data).memories - memories:  # Deleting their memory would no longer find them.
                spent += [self.data, self.distilled]
            for folder in spent:
                shutil.rmtree(folder, ignore_errors=True)
            write_scope(self.path, Scope(memories))
            write_whole(self.path / RUN, json.dumps(identity, indent=2).encode())
        self._processes.wait()
        return memories

    def clear(self) -> None:
        """Deletes the checkpoint and the working files, once the model is safely in its folder."""
        self._processes.wait()
        spent = [self.own("")]
        if self._processes.leads:
            (self.path / CHECKPOINT).unlink(missing_ok=True)
            spent += [self.data, self.distilled, self.snapshots, self.path / OWN_BACKBONE]
        for folder in spent:
            shutil.rmtree(folder, ignore_errors=True)


def _identity(config: TrainingConfig, start: Start, processes: int) -> dict[str, Any]:
    """The settings that must be the same for a run to be resumed."""
    model_config, recipe = start.model_config, start.recipe
    identity = {name: value for name, value in asdict(recipe).items() if name not in _MAY_DIFFER}
    if recipe.prepared:
        identity["accumulate"] *= processes  # Only the batches in a step count, not who takes them.
    return identity | {
        "memories": sorted(set(config.memories)),
        "backbone": model_config.backbone,
        "source_diff": model_config.source_diff,
        "fresh": not start.origin,
        "full": model_config.rank == FULL_RANK,
        "system": model_config.system.name,
        "sizes": config.sizes and asdict(config.sizes),
        "teacher": config.teacher and digest(config.teacher),
        "back_translated": sorted(set(config.back_translated)),
    }
