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
from backend.models.catalogue import Catalogue, portable, task
from backend.models.scopes import Scope, existing_memories, identify, read_scope, write_scope
from backend.settings import Settings
from backend.training.config import TrainingConfig, starting_point
from backend.training.data import Corpus, Preparation, Teacher, TrainingData, in_memory, on_disk
from backend.training.examples import require_count, require_held_out
from backend.training.job_folder import MODEL, Comparison, Event, digest, main_scores
from backend.training.progress import Board, Display
from backend.training.run_directory import RunDirectory
from backend.training.validator import Validator, beats
from nat_core.decoding.runtime import GatedRuntime, Runtime
from nat_core.evaluation.scores import score_bands
from nat_core.files import write_json
from nat_core.loading import load_model
from nat_core.model.backbone.blank import is_blank
from nat_core.model.config import (
    ADAPTER,
    CONFIG,
    GATE,
    SCORES,
    ModelConfig,
    Tuning,
    read_config,
    write_config,
)
from nat_core.model.copy_gate import CopyGate
from nat_core.model.encoding import Formatter
from nat_core.model.levt import TmLevT
from nat_core.model.weights import load_weights, save_weights
from nat_core.training.calibration import calibrate, calibration_scores
from nat_core.training.copy_gate import fit_gate, observe
from nat_core.training.processes import Processes
from nat_core.training.recipe import Recipe
from nat_core.training.trainer import Snapshots, Trainer, save_model
from tm_store.text.languages import Pair

# `retouche train`: fits a model to memories, and installs it only if it beats the model in use.


_SAVE_SECONDS = 60
_SAVE_SHARE = 0.02  # of the time, at most: a whole model with Adam's moments is slow to write


class AdapterRun:
    def __init__(
        self, order: TrainingConfig, settings: Settings, corpus: Corpus, processes: Processes
    ) -> None:
        self._order, self._corpus, self._processes = order, corpus, processes
        self._catalogue = Catalogue(settings, corpus.store)
        name = self._catalogue.own_folder(order.pair).name
        name += f".{order.preset.system.name}" if order.preset else ""  # so that systems train side by side
        path = order.job.folder.path if order.job else settings.home / "training" / name
        self._work = RunDirectory(path, order.restart, processes)
        self._snapshots = Snapshots(self._work.snapshots, order.average)
        board = Board(order.tensorboard) if order.tensorboard and processes.leads else None
        self._display = Display(processes.leads, order.job, board)
        self._named = named = [*order.memories, *order.back_translated]
        self._current = self._catalogue.find(order.pair, named)
        # A model that an administrator has given the whole pair would pass its memories on to this one.
        origin = self._catalogue.find(order.pair, named, shared=False)
        if self._current and not origin and not is_blank(backbone := self._current.config.backbone):
            order = replace(order, backbone=order.backbone or backbone)
        self._start = starting_point(order, origin, path, self._work.earlier)
        # Prepared examples may come from another machine, which has their memories.
        prepared = read_scope(order.data).memories if order.data else frozenset()
        existing = {**{memory.name: memory for memory in prepared}, **existing_memories(corpus.store)}
        self._learnt = identify(named, existing)
        if order.teacher:
            self._learnt |= read_scope(order.teacher, existing).memories

    def run(self) -> dict[str, Any]:
        """Returns what the model folder's `scores.json` holds, and where the model is."""
        self._learnt = self._work.claim(self._order, self._start, self._learnt)
        if self._processes.leads:
            _check_folders(self._order)
        model, material = self._load()
        recipe, judge = material.recipe, Validator(self._corpus, material.held_out, self._display)
        trainer, runtime = (
            Trainer(model, material.course, recipe, self._processes),
            Runtime(model, self._start.config),
        )
        if trainer.resume(self._work.path):
            self._display.say(f"Resuming at step {trainer.progress.step} of {recipe.steps}.")
        with closing(self._display):
            self._train(trainer, model, recipe, lambda: judge.quickly(runtime, trainer.progress.step))
        progress = trainer.progress
        training = {"steps": progress.step, "examples": progress.examples, "seconds": round(progress.seconds)}
        report: dict[str, Any] = {
            "training": training | {"processes": self._processes.count, "recipe": asdict(recipe)},
            "memories": material.units,
        }
        if self._order.back_translated:
            report["back_translated"] = sorted(set(self._order.back_translated))
        report = self._deliver(model, material, judge, report)
        self._work.clear()
        return report

    def _load(self) -> tuple[TmLevT, TrainingData]:
        order, corpus, start, work = self._order, self._corpus, self._start, self._work
        otherwise = "choose more memories" if order.job else "name an --output"
        trusted = bool(order.data or work.earlier)
        preparation = Preparation(
            corpus, order.back_translated, order.data or work.data, trusted, self._display
        )
        if order.sizes:
            preparation.write_backbone(Path(start.config.backbone), order.sizes)
        if order.output is None and not start.recipe.prepared:
            require_held_out(corpus.splits, otherwise)
        torch.manual_seed(start.recipe.seed)
        model = load_model(start.config, start.origin, self._processes.device)
        formatter = Formatter(model.vocabulary, start.config.task, start.config.source_diff)
        if start.recipe.prepared:
            distilled = order.preset.distilled if order.preset else None
            teacher = (
                Teacher(order.teacher, distilled, work.distilled) if order.teacher and distilled else None
            )
            material = on_disk(corpus, start, formatter, preparation, teacher, self._display)
            # Examples that were prepared earlier may be those of a memory that has been deleted since.
            self._learnt |= read_scope(preparation.folder).memories
            if order.output is None:
                require_count(len(material.held_out), otherwise)
        else:
            self._display.begin("Finding each unit's matches")
            material = in_memory(corpus, start, formatter)
        if (order.job or order.average) and not material.held_out:
            raise UserError(
                "too_few_units", "No held-out unit can judge a model: all are too long or have wrong codes."
            )
        return model, material

    def _train(self, trainer: Trainer, model: TmLevT, recipe: Recipe, validate: Callable[[], None]) -> None:
        job, first, every = self._order.job, trainer.progress.step, self._validation_steps(recipe)
        self._display.log(Event(activity="Training", step=first, steps=recipe.steps))
        # A job's curve begins before the first step, and a stop may have cut a later point short.
        if job and first % every == 0 and first < recipe.steps:
            validate()
        steps, saving = self._display.follow(trainer.steps(), first, recipe.steps), 0.0
        while (step := trainer.progress.step) < recipe.steps:
            with job.unsaved() if job else nullcontext():
                save_at = time.monotonic() + max(_SAVE_SECONDS, saving / _SAVE_SHARE)
                for step in (progress.step for progress in steps):
                    due = step % every == 0 or time.monotonic() > save_at
                    if step < recipe.steps and (due or (job and job.stop_asked())):
                        break
                if self._processes.leads:
                    began = time.monotonic()
                    if self._order.average and (step % every == 0 or step == recipe.steps):
                        self._snapshots.take(model, step)
                    trainer.save(self._work.path)
                    saving = time.monotonic() - began
            if step < recipe.steps and step % every == 0:
                validate()
        if job:
            validate()

    def _validation_steps(self, recipe: Recipe) -> int:
        order = self._order
        usual = max(5, recipe.steps // 10) if order.job else 500
        if order.average:  # What is averaged should lie in the last third of the run.
            usual = min(usual, max(1, recipe.steps // (3 * order.average)))
        return order.validate_every or usual

    def _deliver(
        self, model: TmLevT, material: TrainingData, judge: Validator, report: dict[str, Any]
    ) -> dict[str, Any]:
        order, job, origin = self._order, self._order.job, self._start.origin
        config, report["held_out"] = judge.calibrated(self._start.config, self._best(model, judge, report))
        # A folder that stands in for t5-small on this computer may not be there on the next.
        config = replace(
            config, backbone=read_config(origin).backbone if origin else portable(config.backbone)
        )
        # Hours may have passed.
        current = self._catalogue.find(order.pair, self._named) if job else self._current
        rival_digest, wins = digest(current.folder) if current else "", False
        if order.output is None and material.held_out:
            report["rival"] = judge.rival(current, main_scores(report))
            wins = beats(main_scores(report), report["rival"])
        folder = order.output or self._work.path / MODEL
        if self._processes.leads:
            write_scope(folder, Scope(self._learnt))
            material.record(folder)
            write_json(folder / SCORES, report)
            save_model(model, config, folder)
            if job:
                self._display.log(Event(comparison=Comparison.of(report, wins, folder, rival_digest)))
            elif wins:
                installed = self._catalogue.install(order.pair, folder)
                shutil.rmtree(folder)
                folder = installed
        report["serves"] = Scope(self._learnt).names
        return report | {"installed": wins and not job, "folder": str(folder)}

    def _best(self, model: TmLevT, judge: Validator, report: dict[str, Any]) -> Path:
        """The folder of the last weights or of the mean, whichever is better. `model` is left with those."""
        config, last, mean = self._start.config, self._work.candidate("last"), self._work.candidate("mean")
        save_model(model, config, last)
        self._processes.wait()
        if not self._order.average or len(steps := self._snapshots.steps()) < 2:
            return last
        self._display.begin(f"Scoring the last weights, and the mean of {len(steps)} validations")
        model.load_state_dict(self._snapshots.mean())
        save_model(model, config, mean)
        figures = {"last": judge.figures(config, last), "mean": judge.figures(config, mean)}
        better = beats(figures["mean"], figures["last"])
        report["averaging"] = {"steps": steps, **figures, "kept": "mean" if better else "last"}
        if not better:
            load_weights(model, last / ADAPTER)
        return mean if better else last


def _check_folders(order: TrainingConfig) -> None:
    """Before the hours of training, not after."""
    for folder in filter(None, (order.output, order.data, order.tensorboard)):
        try:
            folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise UserError("cannot_write", f"Cannot create {folder}: {error.strerror}.") from error
    if order.output and (order.output / CONFIG).exists():
        read_config(order.output)  # Refuses a backbone's folder, whose config would be overwritten.


# `retouche train --gate`: fits the copy gate and its confidence on memories.


_UNITS = 1400  # a few thousand parameters need no more
_HELD_OUT = 490


def train_gate(
    corpus: Corpus, pair: Pair, backbone: str, output: Path, seed: int, processes: Processes
) -> dict[str, Any]:
    display, pair = Display(processes.leads), pair.base
    scope = Scope(identify(corpus.memories, existing_memories(corpus.store)))
    config = ModelConfig(pair.source, pair.target, portable(backbone), task(pair, backbone), rank=0)
    config = replace(config, tuning=Tuning(keep_bias=0.0))  # The gate is itself a bias toward keeping.
    runtime = GatedRuntime(load_model(config, None, processes.device), config, CopyGate())
    memories = corpus.training(runtime.vocabulary, most=max(1, _UNITS // len(corpus.splits)))
    examples = [example for built in memories.values() for example in built if example.matches]
    if not examples:
        raise UserError("too_few_units", "No unit has a fuzzy match, so the gate has nothing to learn from.")
    display.say(f"Reading {len(examples)} examples with the backbone.")
    observations = processes.gather(observe(runtime, examples[processes.rank :: processes.count]))
    gate, loss = fit_gate(observations, seed)
    runtime.gate = gate.to(processes.device)
    held_out = corpus.held_out(runtime.vocabulary)[:_HELD_OUT]
    display.say(f"Loss {loss:.3f}. Scoring {len(held_out)} held-out units.")
    trials = corpus.trials(runtime, held_out, "sequential")
    calibration = calibrate(trials, None)
    scores = score_bands([trial.result for trial in trials]) | {
        "confidence": calibration_scores(trials, calibration)
    }
    report = {
        "training": {"examples": len(examples), "loss": round(loss, 3)},
        "held_out": {"sequential": scores},
    }
    if processes.leads:
        write_scope(output, scope)
        save_weights(gate, output / GATE)
        write_json(output / SCORES, report)
        write_config(output, replace(config, calibration={"sequential": calibration}))
    return report | {"serves": scope.names, "installed": False, "folder": str(output)}
