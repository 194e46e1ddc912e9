"""Keeps the weights of the last few validations on disk, and takes their mean."""

from pathlib import Path

from safetensors.torch import save
from torch import Tensor, nn

from nat_core.folder import write_whole
from nat_core.weights import read_weights


class Snapshots:
    def __init__(self, folder: Path, most: int) -> None:
        self._folder, self._most = folder, most

    def take(self, model: nn.Module, step: int) -> None:
        """Any of a later step goes too: its run was killed, and went on from an earlier checkpoint."""
        weights = {name: value.detach().cpu() for name, value in model.named_parameters()}
        write_whole(self._path(step), save(weights))
        kept = [taken for taken in self.steps() if taken <= step][-self._most :]
        for taken in set(self.steps()).difference(kept):
            self._path(taken).unlink()

    def steps(self) -> list[int]:
        return sorted(int(path.stem) for path in self._folder.glob("*.safetensors"))

    def mean(self) -> dict[str, Tensor]:
        steps, total = self.steps(), dict[str, Tensor]()
        for step in steps:
            for name, value in read_weights(self._path(step)).items():
                total[name] = total.get(name, 0) + value / len(steps)
        return total

    def _path(self, step: int) -> Path:
        return self._folder / f"{step}.safetensors"
