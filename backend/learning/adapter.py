"""`retouche train`: fits an adapter to memories, and installs it only if it beats the model in use."""

import json
import shutil
import time
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import torch

from backend.catalogue import T5_SMALL, Catalogue, Listing, portable, task
from backend.errors import UserError
from backend.learning.corpus import Corpus
from backend.learning.examples import require_held_out
from backend.learning.job_folder import MODEL, Comparison, Event, digest
from backend.learning.job_log import JobLog
from backend.learning.progress import Display
from backend.settings import Settings
from nat_core.decoding.runtime import Runtime
from nat_core.evaluation.scores import score, score_bands
from nat_core.evaluation.trials import deletion_scores
from nat_core.example import Example
from nat_core.folder import ADAPTER, SCORES, ModelConfig, Tuning, read_config, write_config, write_json
from nat_core.loading import load_model, load_runtime
from nat_core.training.calibration import calibrate, calibration_scores
from nat_core.training.curriculum import Curriculum
from nat_core.training.processes import Processes
from nat_core.training.recipe import Recipe
from nat_core.training.trainer import CHECKPOINT, Trainer
from nat_core.weights import save_weights
from tm_store.languages import Pair

_QUICK_VALIDATION = 200
_SAVE_SECONDS = 60
_RUN = "run.json"


@dataclass(frozen=True)
class Order:
    memories: Sequence[str]
    pair: Pair
    recipe: dict[str, Any]  # the settings that the user chose
    backbone: str | None = None
    fresh: bool = False  # a new adapter, even if the pair has one
    source_diff: bool = True
    output: Path | None = None  # where the model goes instead of being installed
    restart: bool = False
    validate_every: int | None = None  # steps; by default 500, or a tenth of a job
    job: JobLog | None = None  # a job's model is judged, and left for the user to install


class AdapterRun:
    def __init__(self, order: Order, settings: Settings, corpus: Corpus, processes: Processes) -> None:
        self._order, self._corpus, self._processes = order, corpus, processes
        self._catalogue = Catalogue(settings)
        by_pair = settings.home / "training" / self._catalogue.own_folder(order.pair).name
        self._work = order.job.folder.path if order.job else by_pair
        self._display = Display(processes.leads, order.job)
        self._current = self._catalogue.find(order.pair)
        self._config, self._origin = _starting_point(order, self._current)

    def run(self) -> dict[str, Any]:
        """Returns what the model folder's `scores.json` holds, and where the model is."""
        order, corpus, job = self._order, self._corpus, self._order.job
        if order.output is None:
            require_held_out(corpus.splits, "choose more memories" if job else "name an --output")
        recipe = self._recipe()
        self._claim(recipe)
        torch.manual_seed(recipe.seed)
        model = load_model(self._config, self._origin, self._processes.device)
        runtime = Runtime(model, self._config)
        self._display.begin("Finding each unit's matches")
        examples = {name: built for name, built in corpus.training(model.vocabulary).items() if built}
        if not examples:
            raise UserError(
                "too_few_units", "No unit can be trained on: all are too long or have wrong codes."
            )
        held_out = corpus.held_out(model.vocabulary)
        if job and not held_out:
            raise UserError(
                "too_few_units", "No held-out unit can judge a model: all are too long or have wrong codes."
            )
        curriculum = Curriculum(examples, runtime.formatter, recipe, self._config.target)
        trainer = Trainer(model, curriculum, recipe, self._processes)
        if trainer.resume(self._work):
            self._display.say(f"Resuming at step {trainer.progress.step} of {recipe.steps}.")
        self._train(trainer, recipe, lambda: self._validate_quickly(runtime, held_out, trainer.progress.step))

        model.merge()
        config, scores = self._calibrated(runtime, held_out)
        progress = trainer.progress
        training = {"steps": progress.step, "examples": progress.examples, "seconds": round(progress.seconds)}
        report: dict[str, Any] = {
            "training": training | {"processes": self._processes.count, "recipe": asdict(recipe)},
            "memories": {split.memory: len(split.training) for split in corpus.splits},
            "held_out": scores,
        }
        if job:
            self._current = self._catalogue.find(order.pair)  # Hours may have passed.
        rival_digest = digest(self._current.folder) if self._current else ""
        wins = order.output is None and self._wins(report, held_out)
        folder = order.output or self._work / MODEL
        if self._processes.leads:
            save_weights(model, folder / ADAPTER)
            write_json(folder / SCORES, report)
            write_config(folder, config)
            if job:
                self._display.log(Event(comparison=Comparison.of(report, wins, folder, rival_digest)))
            elif wins:
                self._catalogue.install(order.pair, folder)
                shutil.rmtree(folder)
                folder = self._catalogue.own_folder(order.pair)
            (self._work / CHECKPOINT).unlink(missing_ok=True)
        return report | {"installed": wins and not job, "folder": str(folder)}

    def _recipe(self) -> Recipe:
        """About two passes over a small memory. An adapter that is trained already needs a gentler rate."""
        units = sum(len(split.training) for split in self._corpus.splits)
        recipe = Recipe(steps=max(20, min(2500, units // 7)) // self._processes.count)
        if self._origin:
            recipe = replace(recipe, learning_rate=6e-4, head_learning_rate=3e-4, self_prediction_after=0)
        if not self._order.fresh:
            # One client's memory has one style, and learning it is the point.
            recipe = replace(recipe, imperative_share=0.0)
        return replace(recipe, **self._order.recipe)

    def _claim(self, recipe: Recipe) -> None:
        """An unfinished run is resumed by the same command, and never overwritten by another."""
        config, path = self._config, self._work / _RUN
        identity = asdict(recipe) | {"memories": [split.memory for split in self._corpus.splits]}
        identity |= {
            "backbone": config.backbone,
            "source_diff": config.source_diff,
            "fresh": not self._origin,
        }
        del identity["steps"]
        if (self._work / CHECKPOINT).is_file() and path.is_file() and not self._order.restart:
            earlier = json.loads(path.read_text(encoding="utf-8"))
            if differences := [name for name, value in identity.items() if earlier.get(name) != value]:
                raise UserError(
                    "unfinished_run",
                    f"An unfinished run in {self._work} has other settings ({', '.join(differences)}). "
                    "Repeat its command to resume it, or add --restart to discard it.",
                )
        elif self._processes.leads:
            if self._order.restart:
                (self._work / CHECKPOINT).unlink(missing_ok=True)
            write_json(path, identity)
        if (output := self._order.output) and self._processes.leads:
            _check_output(output)

    def _train(self, trainer: Trainer, recipe: Recipe, validate: Callable[[], None]) -> None:
        job, first = self._order.job, trainer.progress.step
        every = self._order.validate_every or (max(5, recipe.steps // 10) if job else 500)
        self._display.log(Event(activity="Training", step=first, steps=recipe.steps))
        # A job's curve begins before the first step, and a stop may have cut a later point short.
        if job and first % every == 0 and first < recipe.steps:
            validate()
        steps = self._display.follow(trainer.steps(), first, recipe.steps)
        while trainer.progress.step < recipe.steps:
            with job.unsaved() if job else nullcontext():
                save_at = time.monotonic() + _SAVE_SECONDS
                for progress in steps:
                    due = progress.step % every == 0 or time.monotonic() > save_at
                    if progress.step < recipe.steps and (due or (job and job.stop_asked())):
                        break
                if self._processes.leads:
                    trainer.save(self._work)
            step = trainer.progress.step
            if step < recipe.steps and step % every == 0:
                validate()
        if job:
            validate()

    def _validate_quickly(self, runtime: Runtime, held_out: Sequence[Example], step: int) -> None:
        sample = [example for example in held_out if example.matches][:_QUICK_VALIDATION]
        if sample:
            self._display.log(Event(activity=f"Scoring {len(sample)} held-out units"))
            trials = self._corpus.trials(runtime, sample, "sequential")
            self._display.held_out(step, score([trial.result for trial in trials]))

    def _calibrated(
        self, runtime: Runtime, held_out: Sequence[Example]
    ) -> tuple[ModelConfig, dict[str, Any]]:
        config, scores = self._config, {}
        for decoder in ("sequential", "parallel") if held_out else ():
            self._display.begin(f"Scoring {decoder} on {len(held_out)} held-out units")
            trials = self._corpus.trials(runtime, held_out, decoder)
            calibration = calibrate(trials, config.calibration.get(decoder))
            config = replace(config, calibration=config.calibration | {decoder: calibration})
            scores[decoder] = score_bands([trial.result for trial in trials]) | {
                "deletion": deletion_scores([trial for trial in trials if trial.result.band == "close"]),
                "confidence": calibration_scores(trials, calibration),
            }
        # A folder that stands in for t5-small on this computer may not be there on the next.
        named = read_config(self._origin).backbone if self._origin else portable(config.backbone)
        return replace(config, backbone=named), scores

    def _wins(self, report: dict[str, Any], held_out: Sequence[Example]) -> bool:
        """In both BLEU and chrF, over the model in use; or over the raw match, if the pair has none."""
        if not held_out:
            return False
        new = report["held_out"]["sequential"]["all"]
        rival = {"name": "the raw match", "bleu": new["copy_bleu"], "chrf": new["copy_chrf"]}
        if current := self._current:
            self._display.begin(f"Scoring {current.name} on the same units")
            runtime = load_runtime(current.config, current.folder, self._processes.device)
            old = score([trial.result for trial in self._corpus.trials(runtime, held_out, "sequential")])
            rival = {"name": current.name, "bleu": old["bleu"], "chrf": old["chrf"]}
        report["rival"] = rival
        return bool(new["bleu"] > rival["bleu"] and new["chrf"] > rival["chrf"])


def _starting_point(order: Order, current: Listing | None) -> tuple[ModelConfig, Path | None]:
    """The config of the model to train, and the folder of the adapter that it continues, if any."""
    backbone = order.backbone or (current.config.backbone if current else T5_SMALL)
    if current and current.config.rank and not order.fresh:
        config = current.config
        if (portable(backbone), order.source_diff) == (portable(config.backbone), config.source_diff):
            return config, current.folder
    pair = order.pair.base
    config = ModelConfig(pair.source, pair.target, backbone, task(pair, backbone))
    return replace(config, source_diff=order.source_diff, tuning=Tuning(shared_pass=True)), None


def _check_output(folder: Path) -> None:
    """Before the hours of training, not after."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise UserError("cannot_write", f"Cannot create {folder}: {error.strerror}.") from error
    if (folder / "config.json").exists():
        read_config(folder)  # Refuses a backbone's folder, whose config would be overwritten.
