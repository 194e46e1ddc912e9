"""The optimisation loop, with checkpoints that survive a kill."""

import io
import pickle
import time
from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from random import Random
from statistics import fmean

import torch
from safetensors.torch import save
from torch import Tensor, nn
from torch.nn.parallel import DistributedDataParallel

from nat_core.devices import has_int8, training_precision
from nat_core.errors import ModelError
from nat_core.files import write_whole
from nat_core.model.backbone.blank import is_blank
from nat_core.model.backbone.pieces import PIECES
from nat_core.model.config import ADAPTER, CONFIG, OWN_BACKBONE, ModelConfig, write_config
from nat_core.model.levt import TmLevT
from nat_core.model.weights import read_weights, save_weights
from nat_core.training.losses import WEIGHTS, Lesson, Objective
from nat_core.training.processes import Processes
from nat_core.training.recipe import Recipe
from nat_core.training.sampler import Sampler

CHECKPOINT = "checkpoint.pt"
_NARROW = 256  # under this width, a CPU spends more on setting up each product than fewer bits save
_PRECISIONS = {"float32": torch.float32, "bfloat16": torch.bfloat16, "int8": torch.int8}


@dataclass(frozen=True)
class Progress:
    step: int
    examples: int
    seconds: float
    losses: dict[str, float]
    rate: float = 0.0


class _Loss(nn.Module):
    """All the passes over one batch as a single call, which is how DDP must see them."""

    def __init__(self, model: TmLevT, recipe: Recipe) -> None:
        super().__init__()
        self.model, self._recipe, self._precision = model, recipe, _precision(model, recipe)

    def forward(
        self, batch: list[Lesson], step: int, number: int, pieces: set[int] | None
    ) -> tuple[Tensor, dict[str, float]]:
        """The weighted loss and its parts. Chance hangs on the batch's number, whichever process has it."""
        if not batch:  # The other processes wait for this one's gradients all the same.
            return 0 * self.model.input_marks.sum(), {}
        recipe = self._recipe
        random = Random(f"{recipe.seed} {step} {number}")
        if recipe.dropout:
            torch.manual_seed(random.getrandbits(63))
        with self.model.folded(self._precision, recipe.dropout):
            objective = Objective(self.model, recipe, batch, pieces, random)
            losses = objective.losses(recipe.self_prediction and step >= recipe.self_prediction_after)
        weighted = [loss if recipe.even_losses else WEIGHTS[name] * loss for name, loss in losses.items()]
        total = torch.stack(weighted).sum() / recipe.accumulate
        return total, {name: loss.item() for name, loss in losses.items()}


class Trainer:
    """Takes optimisation steps on a sampler's batches, and saves and resumes its state."""

    def __init__(self, model: TmLevT, sampler: Sampler, recipe: Recipe, processes: Processes) -> None:
        self._model, self._sampler, self._recipe, self._processes = model, sampler, recipe, processes
        heads = {*model.delete_head.parameters(), *model.gap_head.parameters()}
        main = {*model.thawed} or {*model.parameters()} - heads
        groups = [[p for p in model.parameters() if (p in main) == is_main] for is_main in (True, False)]
        self._optimiser = torch.optim.AdamW(
            [{"params": group} for group in groups], betas=(0.9, 0.98), weight_decay=0.01, fused=True
        )
        self._loss = processes.share(_Loss(model, recipe))
        self.progress = Progress(0, 0, 0.0, {})

    def steps(self) -> Iterator[Progress]:
        """Takes the steps that remain, and yields after each."""
        recipe, processes, first = self._recipe, self._processes, self.progress.step
        # A table that is trained has to learn which pieces are never wanted.
        pieces = None if self._model.thawed else self._sampler.target_pieces()
        own = range(processes.rank * recipe.accumulate, (processes.rank + 1) * recipe.accumulate)
        turns = self._sampler.turns(processes.count * recipe.accumulate, own, first)
        for turn in islice(turns, max(0, recipe.steps - first)):
            began = time.monotonic()
            batches = zip(own, turn.batches, strict=True)
            losses = [self._learn(batch, number, pieces, number == own[-1]) for number, batch in batches]
            self._update()
            names = dict.fromkeys(name for named in losses for name in named)
            self.progress = Progress(
                self.progress.step + 1,
                self.progress.examples + turn.examples,
                self.progress.seconds + time.monotonic() - began,
                {name: fmean(named[name] for named in losses if name in named) for name in names},
                self._optimiser.param_groups[0]["lr"],
            )
            yield self.progress

    def _learn(
        self, batch: list[Lesson], number: int, pieces: set[int] | None, last: bool
    ) -> dict[str, float]:
        """Adds a batch's gradients. The processes exchange theirs only with the last batch of a step."""
        loss = self._loss
        with loss.no_sync() if isinstance(loss, DistributedDataParallel) and not last else nullcontext():
            total, named = loss(batch, self.progress.step, number, pieces)
            total.backward()
        return dict(named)

    def _update(self) -> None:
        recipe, step, parameters = self._recipe, self.progress.step, [*self._model.parameters()]
        if not torch.nn.utils.clip_grad_norm_(parameters, 1.0).isfinite():
            raise ModelError("diverged", f"Training diverged at step {step}; lower --learning-rate.")
        rates = (recipe.learning_rate, recipe.head_learning_rate)
        for group, rate in zip(self._optimiser.param_groups, rates, strict=True):
            group["lr"] = rate * recipe.rate_factor(step)
        self._optimiser.step()
        self._optimiser.zero_grad()

    def save(self, folder: Path) -> None:
        state = {
            "model": self._model.state_dict(),
            "optimiser": self._optimiser.state_dict(),
            "progress": vars(self.progress),
        }
        buffer = io.BytesIO()
        torch.save(state, buffer)
        write_whole(folder / CHECKPOINT, buffer.getvalue())

    def resume(self, folder: Path) -> bool:
        """Loads the folder's checkpoint, if it has one."""
        path = folder / CHECKPOINT
        if not path.is_file():
            return False
        try:
            state = torch.load(path, map_location=self._model.device, weights_only=True)
            self._model.load_state_dict(state["model"])
            self._optimiser.load_state_dict(state["optimiser"])
        except (OSError, RuntimeError, KeyError, ValueError, EOFError, pickle.UnpicklingError) as error:
            raise ModelError(
                "bad_checkpoint", f"Cannot resume from {path}; delete it to start again."
            ) from error
        self.progress = Progress(**state["progress"])
        return True


def _precision(model: TmLevT, recipe: Recipe) -> torch.dtype:
    on_cpu = model.device.type == "cpu"
    if recipe.precision == "int8" and (model.thawed or not on_cpu):
        raise ModelError("bad_request", "Only an adapter on a CPU can be trained in int8.")
    if recipe.precision != "auto":
        return _PRECISIONS[recipe.precision]
    if on_cpu and model.encoder.architecture.width < _NARROW:
        return torch.float32
    native = training_precision(model.device)
    return torch.int8 if native == torch.float32 and has_int8(model.device) and not model.thawed else native


class Snapshots:
    """Keeps the weights of the last few validations on disk, and takes their mean."""

    def __init__(self, folder: Path, most: int) -> None:
        self._folder, self._most = folder, most

    def take(self, model: nn.Module, step: int) -> None:
        """Saves the weights, and drops the oldest, with any that a killed run left from a later step."""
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


def save_model(model: TmLevT, config: ModelConfig, folder: Path) -> None:
    """Writes a trained model's folder. The config comes last, so a folder that has one is whole."""
    if is_blank(config.backbone):
        own = (folder / OWN_BACKBONE).resolve()
        for name in (CONFIG, PIECES):
            write_whole(own / name, (Path(config.backbone) / name).read_bytes())
        config = replace(config, backbone=str(own))
    save_weights(model, folder / ADAPTER)
    write_config(folder, config)
