"""`retouche train`: fits a model to memories, and installs it only if it beats the model in use."""

import shutil
import time
from collections.abc import Callable
from contextlib import closing, nullcontext
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import torch

from backend.errors import UserError
from backend.evaluation.exposure import record_sources
from backend.models.catalogue import Catalogue, portable
from backend.models.scopes import Scope, existing_memories, identify, read_scope, write_scope
from backend.settings import Settings
from backend.training.config import TrainingConfig, starting_point
from backend.training.data import Corpus, Preparation, Teacher, TrainingData, training_data
from backend.training.examples import require_held_out
from backend.training.job_folder import MODEL, Comparison, Event, digest, main_scores
from backend.training.progress import Board, Display
from backend.training.run_directory import RunDirectory
from backend.training.validator import Validator, beats, write_scores
from nat_core.decoding.runtime import Runtime
from nat_core.engines.eager import EagerEngine
from nat_core.loading import load_model
from nat_core.model.backbone.blank import is_blank
from nat_core.model.config import (
    ADAPTER,
    CONFIG,
    read_config,
)
from nat_core.model.levt import TmLevT
from nat_core.model.weights import load_weights
from nat_core.training.processes import Processes
from nat_core.training.recipe import Recipe
from nat_core.training.trainer import Snapshots, Trainer, save_model
from tm_store.memory.store import Store

_SAVE_SECONDS = 60
_SAVE_SHARE = 0.02  # of the time, at most: a whole model with Adam's moments is slow to write


class TrainingRun:
    """One run, from its memories to a model folder."""

    def __init__(
        self, config: TrainingConfig, settings: Settings, store: Store, processes: Processes
    ) -> None:
        self._config, self._store, self._processes = config, store, processes
        self._catalogue = Catalogue(settings, store)
        name = self._catalogue.own_folder(config.pair).name
        name += f".{config.preset.system.name}" if config.preset else ""  # so that systems train side by side
        path = config.job.folder.path if config.job else settings.home / "training" / name
        self._directory = RunDirectory(path, config.restart, processes)
        self._snapshots = Snapshots(self._directory.snapshots, config.average)
        board = Board(config.tensorboard) if config.tensorboard and processes.leads else None
        self._display = Display(processes.leads, config.job, board)
        self._named = named = [*config.memories, *config.back_translated]
        self._current = self._catalogue.find(config.pair, named)
        # A model that an administrator has given the whole pair would pass its memories on to this one.
        origin = self._catalogue.find(config.pair, named, shared=False)
        if self._current and not origin and not is_blank(backbone := self._current.config.backbone):
            config = replace(config, backbone=config.backbone or backbone)
        self._start = starting_point(config, origin, path, self._directory.unfinished)
        # Prepared examples may come from another machine, which has their memories.
        prepared = read_scope(config.data).memories if config.data else frozenset()
        existing = {**{memory.name: memory for memory in prepared}, **existing_memories(store)}
        self._learnt = identify(named, existing)
        if config.teacher:
            self._learnt |= read_scope(config.teacher, existing).memories

    def run(self) -> dict[str, Any]:
        """Trains, and returns what the model folder's `scores.json` holds, and where the model is."""
        self._learnt = self._directory.claim(self._config, self._start, self._learnt)
        if self._processes.leads:
            _check_folders(self._config)
        model, data = self._load()
        recipe, validator = data.recipe, Validator(data.held_out, self._processes, self._display)
        trainer = Trainer(model, data.sampler, recipe, self._processes)
        runtime = Runtime(EagerEngine(model), self._start.model_config)
        if trainer.resume(self._directory.path):
            self._display.say(f"Resuming at step {trainer.progress.step} of {recipe.steps}.")
        with closing(self._display):
            self._train(trainer, model, recipe, lambda: validator.validate(runtime, trainer.progress.step))
        progress = trainer.progress
        training = {"steps": progress.step, "examples": progress.examples, "seconds": round(progress.seconds)}
        report: dict[str, Any] = {
            "training": training | {"processes": self._processes.count, "recipe": asdict(recipe)},
            "memories": data.units,
        }
        if self._config.back_translated:
            report["back_translated"] = sorted(set(self._config.back_translated))
        report = self._deliver(model, data, validator, report)
        self._directory.clear()
        return report

    def _load(self) -> tuple[TmLevT, TrainingData]:
        """The model to train, and its examples."""
        config, start, preparation = self._config, self._start, self._preparation()
        if config.output is None:
            otherwise = "choose more memories" if config.job else "name an --output"
            require_held_out(preparation.held_out_units(), otherwise)
        if config.sizes:
            preparation.write_backbone(Path(start.model_config.backbone), config.sizes)
        torch.manual_seed(start.recipe.seed)
        model = load_model(start.model_config, start.origin, self._processes.device)
        teacher = None
        if config.teacher and config.preset and config.preset.distilled:
            teacher = Teacher(config.teacher, config.preset.distilled, self._directory.distilled)
        data = training_data(preparation, start, model.vocabulary, teacher, self._processes, self._display)
        # Examples that were prepared earlier may be those of a memory that has been deleted since.
        self._learnt |= read_scope(data.folder).memories
        if (config.job or config.average) and not data.held_out:
            raise UserError(
                "too_few_units", "No held-out unit can judge a model: all are too long or have wrong codes."
            )
        return model, data

    def _preparation(self) -> Preparation:
        config, directory, processes = self._config, self._directory, self._processes
        corpus = Corpus(
            self._store,
            config.memories,
            config.pair,
            config.back_translated,
            config.units_per_memory,
            config.held_out_per_memory,
        )
        if config.data or directory.is_shared():
            trusted = bool(config.data or directory.unfinished)
            return Preparation(corpus, config.data or directory.data, processes, self._display, trusted)
        return Preparation(corpus, directory.own("data"), processes.alone(), self._display)

    def _train(self, trainer: Trainer, model: TmLevT, recipe: Recipe, validate: Callable[[], None]) -> None:
        """Takes the steps, with pauses to save a checkpoint and to validate."""
        job, first, every = self._config.job, trainer.progress.step, self._validation_steps(recipe)
        self._display.log(Event(activity="Training", step=first, steps=recipe.steps))
        # A job's curve begins before the first step, and a stop may have cut a later point short.
        if job and first % every == 0 and first < recipe.steps:
            validate()
        saving = 0.0
        with closing(self._display.follow(trainer.steps(), first, recipe.steps)) as steps:
            while (step := trainer.progress.step) < recipe.steps:
                with job.unsaved() if job else nullcontext():
                    save_at = time.monotonic() + max(_SAVE_SECONDS, saving / _SAVE_SHARE)
                    for step in (progress.step for progress in steps):
                        due = step % every == 0 or time.monotonic() > save_at
                        if step < recipe.steps and (due or (job and job.stop_asked())):
                            break
                    if self._processes.leads:
                        began = time.monotonic()
                        if self._config.average and (step % every == 0 or step == recipe.steps):
                            self._snapshots.take(model, step)
                        trainer.save(self._directory.path)
                        saving = time.monotonic() - began
                if step < recipe.steps and step % every == 0:
                    validate()
        if job:
            validate()

    def _validation_steps(self, recipe: Recipe) -> int:
        config = self._config
        usual = max(5, recipe.steps // 10) if config.job else 500
        if config.average:  # What is averaged should lie in the last third of the run.
            usual = min(usual, max(1, recipe.steps // (3 * config.average)))
        return config.validate_every or usual

    def _deliver(
        self, model: TmLevT, data: TrainingData, validator: Validator, report: dict[str, Any]
    ) -> dict[str, Any]:
        """Scores the new model, writes its folder, and installs it if it wins."""
        config, job, origin = self._config, self._config.job, self._start.origin
        best = self._best(model, validator, report)
        model_config, report["held_out"] = validator.calibrated(self._start.model_config, best)
        # A folder that stands in for t5-small on this computer may not be there on the next.
        model_config = replace(
            model_config, backbone=read_config(origin).backbone if origin else portable(model_config.backbone)
        )
        # Hours may have passed.
        current = self._catalogue.find(config.pair, self._named) if job else self._current
        rival_digest, wins = digest(current.folder) if current else "", False
        if config.output is None and data.held_out:
            report["rival"] = validator.rival(current, main_scores(report))
            wins = beats(main_scores(report), report["rival"])
        folder = config.output or self._directory.path / MODEL
        if self._processes.leads:
            write_scope(folder, Scope(self._learnt))
            record_sources(folder, (), data.folder, origin)
            write_scores(folder, report)
            save_model(model, model_config, folder)
            if job:
                self._display.log(Event(comparison=Comparison.of(report, wins, folder, rival_digest)))
            elif wins:
                installed = self._catalogue.install(config.pair, folder)
                shutil.rmtree(folder)
                folder = installed
        report["serves"] = Scope(self._learnt).names
        return report | {"installed": wins and not job, "folder": str(folder)}

    def _best(self, model: TmLevT, validator: Validator, report: dict[str, Any]) -> Path:
        """The folder of the last weights or of the mean, whichever is better. `model` is left with those."""
        model_config = self._start.model_config
        last, mean = self._directory.own("last"), self._directory.own("mean")
        save_model(model, model_config, last)
        self._processes.wait()
        if not self._config.average or len(steps := self._snapshots.steps()) < 2:
            return last
        self._display.begin(f"Scoring the last weights, and the mean of {len(steps)} validations")
        model.load_state_dict(self._snapshots.mean())
        save_model(model, model_config, mean)
        figures = {
            "last": validator.figures(model_config, last),
            "mean": validator.figures(model_config, mean),
        }
        better = beats(figures["mean"], figures["last"])
        report["averaging"] = {"steps": steps, **figures, "kept": "mean" if better else "last"}
        if not better:
            load_weights(model, last / ADAPTER)
        return mean if better else last


def _check_folders(config: TrainingConfig) -> None:
    """Refuses folders that cannot be written, before the hours of training."""
    for folder in filter(None, (config.output, config.data, config.tensorboard)):
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise UserError("cannot_write", f"Cannot create {folder}: {error.strerror}.") from error
    if config.output and (config.output / CONFIG).exists():
        read_config(config.output)  # Refuses a backbone's folder, whose config would be overwritten.
