"""`retouche train`: fits an adapter to memories, and installs it only if it beats the model in use."""

import json
import shutil
import time
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import torch

from backend.catalogue import T5_SMALL, Catalogue, Listing, portable, task
from backend.errors import UserError
from backend.learning.corpus import Corpus
from backend.learning.progress import Display
from backend.settings import Settings
from nat_core.decoding.runtime import Runtime
from nat_core.evaluation.scores import score, score_bands
from nat_core.evaluation.trials import deletion_scores
from nat_core.example import Example
from nat_core.folder import ADAPTER, SCORES, ModelConfig, read_config, write_config, write_json
from nat_core.loading import load_model, load_runtime
from nat_core.training.calibration import calibrate, calibration_scores
from nat_core.training.curriculum import Curriculum
from nat_core.training.processes import Processes
from nat_core.training.recipe import Recipe
from nat_core.training.trainer import CHECKPOINT, Trainer
from nat_core.weights import save_weights
from tm_store.languages import Pair

MIN_HELD_OUT = 20  # with fewer, a win would be luck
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
    validate_every: int = 500


class AdapterRun:
    def __init__(self, order: Order, settings: Settings, corpus: Corpus, processes: Processes) -> None:
        self._order, self._corpus, self._processes = order, corpus, processes
        self._catalogue = Catalogue(settings)
        self._work = settings.home / "training" / self._catalogue.own_folder(order.pair).name
        self._display = Display(processes.leads)
        self._current = self._catalogue.find(order.pair)
        self._config, self._origin = _starting_point(order, self._current)

    def run(self) -> dict[str, Any]:
        """Returns what the model folder's `scores.json` holds, and where the model is."""
        order, corpus = self._order, self._corpus
        self._check_size()
        recipe = self._recipe()
        self._claim(recipe)
        torch.manual_seed(recipe.seed)
        model = load_model(self._config, self._origin, self._processes.device)
        runtime = Runtime(model, self._config)
        self._display.say("Finding each unit's matches.")
        examples = {name: built for name, built in corpus.training(model.vocabulary).items() if built}
        if not examples:
            raise UserError(
                "too_few_units", "No unit can be trained on: all are too long or have wrong codes."
            )
        held_out = corpus.held_out(model.vocabulary)
        curriculum = Curriculum(examples, runtime.formatter, recipe, self._config.target)
        trainer = Trainer(model, curriculum, recipe, self._processes)
        if trainer.resume(self._work):
            self._display.say(f"Resuming at step {trainer.progress.step} of {recipe.steps}.")
        self._train(trainer, recipe, lambda: self._validate_quickly(runtime, held_out))

        model.merge()
        config, scores = self._calibrated(runtime, held_out)
        progress = trainer.progress
        training = {"steps": progress.step, "examples": progress.examples, "seconds": round(progress.seconds)}
        report: dict[str, Any] = {
            "training": training | {"processes": self._processes.count, "recipe": asdict(recipe)},
            "memories": {split.memory: len(split.training) for split in corpus.splits},
            "held_out": scores,
        }
        wins = order.output is None and self._wins(report, held_out)
        folder = order.output or self._work / "model"
        if self._processes.leads:
            save_weights(model, folder / ADAPTER)
            write_json(folder / SCORES, report)
            write_config(folder, config)
            if wins:
                self._catalogue.install(order.pair, folder)
                shutil.rmtree(folder)
                folder = self._catalogue.own_folder(order.pair)
            (self._work / CHECKPOINT).unlink(missing_ok=True)
        return report | {"installed": wins, "folder": str(folder)}

    def _check_size(self) -> None:
        held_out = sum(len(split.held_out) for split in self._corpus.splits)
        if held_out < MIN_HELD_OUT and self._order.output is None:
            raise UserError(
                "too_few_units",
                f"Only {held_out} units can be held out, and {MIN_HELD_OUT} are needed to judge a new model. "
                f"Train when the memory has about {12 * MIN_HELD_OUT} units, or name an --output.",
            )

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
        saved = time.monotonic()
        for progress in self._display.follow(trainer.steps(), trainer.progress.step, recipe.steps):
            due = progress.step % self._order.validate_every == 0
            if self._processes.leads and (
                due or progress.step == recipe.steps or time.monotonic() > saved + _SAVE_SECONDS
            ):
                trainer.save(self._work)
                saved = time.monotonic()
            if due and progress.step < recipe.steps:
                validate()

    def _validate_quickly(self, runtime: Runtime, held_out: Sequence[Example]) -> None:
        sample = [example for example in held_out if example.matches][:_QUICK_VALIDATION]
        if sample:
            figures = score([trial.result for trial in self._corpus.trials(runtime, sample, "sequential")])
            self._display.say(
                f"Held out: BLEU {figures['bleu']:.1f}; copying the match, {figures['copy_bleu']:.1f}."
            )

    def _calibrated(
        self, runtime: Runtime, held_out: Sequence[Example]
    ) -> tuple[ModelConfig, dict[str, Any]]:
        config, scores = self._config, {}
        for decoder in ("sequential", "parallel") if held_out else ():
            self._display.say(f"Scoring {decoder} on {len(held_out)} held-out units.")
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
            self._display.say(f"Scoring {current.name} on the same units.")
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
    return ModelConfig(
        pair.source, pair.target, backbone, task(pair, backbone), source_diff=order.source_diff
    ), None


def _check_output(folder: Path) -> None:
    """Before the hours of training, not after."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise UserError("cannot_write", f"Cannot create {folder}: {error.strerror}.") from error
    if (folder / "config.json").exists():
        read_config(folder)  # Refuses a backbone's folder, whose config would be overwritten.
