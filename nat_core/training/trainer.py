"""The optimisation loop, with checkpoints that survive a kill."""

import io
import pickle
import time
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from random import Random

import torch

from nat_core.devices import training_precision
from nat_core.errors import ModelError
from nat_core.folder import write_whole
from nat_core.model import TmLevT
from nat_core.training.curriculum import Curriculum
from nat_core.training.losses import WEIGHTS, Objective
from nat_core.training.processes import Processes
from nat_core.training.recipe import Recipe

CHECKPOINT = "checkpoint.pt"


@dataclass(frozen=True)
class Progress:
    step: int
    examples: int
    seconds: float
    losses: dict[str, float]


class Trainer:
    def __init__(self, model: TmLevT, curriculum: Curriculum, recipe: Recipe, processes: Processes) -> None:
        self._model, self._curriculum, self._recipe, self._processes = model, curriculum, recipe, processes
        heads = [*model.delete_head.parameters(), *model.gap_head.parameters()]
        adapter = [parameter for parameter in model.parameters() if not any(parameter is p for p in heads)]
        self._optimiser = torch.optim.AdamW(
            [{"params": adapter}, {"params": heads}], betas=(0.9, 0.98), weight_decay=0.01, fused=True
        )
        self.progress = Progress(0, 0, 0.0, {})

    def steps(self) -> Iterator[Progress]:
        """Takes the steps that remain, and yields after each."""
        recipe, processes = self._recipe, self._processes
        pieces = self._curriculum.target_pieces()
        parameters = [*self._model.parameters()]
        rates = (recipe.learning_rate, recipe.head_learning_rate)
        for batches in islice(self._curriculum.groups(processes.count), self.progress.step, recipe.steps):
            began, step = time.monotonic(), self.progress.step
            random = Random(f"{recipe.seed} {step} {processes.rank}")
            with self._model.folded(training_precision(self._model.device)):
                objective = Objective(self._model, recipe, batches[processes.rank], pieces, random)
                losses = objective.losses(self_prediction=step >= recipe.self_prediction_after)
            torch.autograd.backward(
                torch.stack([WEIGHTS[name] * loss for name, loss in losses.items()]).sum()
            )
            processes.average_gradients(parameters)
            if not torch.nn.utils.clip_grad_norm_(parameters, 1.0).isfinite():
                raise ModelError("diverged", f"Training diverged at step {step}; lower --learning-rate.")
            for group, rate in zip(self._optimiser.param_groups, rates, strict=True):
                group["lr"] = rate * recipe.rate_factor(step)
            self._optimiser.step()
            self._optimiser.zero_grad()
            self.progress = Progress(
                step + 1,
                self.progress.examples + sum(map(len, batches)),
                self.progress.seconds + time.monotonic() - began,
                {name: loss.item() for name, loss in losses.items()},
            )
            yield self.progress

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
