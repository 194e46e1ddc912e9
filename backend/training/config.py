"""What the user asks `retouche train` for, and the model and the recipe that follow from it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

from backend.errors import UserError
from backend.models.catalogue import T5_SMALL, ModelInfo, portable, task
from backend.training.job_folder import JobLog
from nat_core.model.backbone.blank import Sizes, is_blank
from nat_core.model.config import FULL_RANK, OWN_BACKBONE, ModelConfig
from nat_core.training import recipe as presets
from nat_core.training.recipe import Preset, Recipe
from tm_store.text.languages import Pair


@dataclass(frozen=True)
class TrainingConfig:
    """The options of `retouche train`."""

    memories: Sequence[str]
    pair: Pair
    recipe: dict[str, Any]  # the settings that the user chose
    backbone: str | None = None
    fresh: bool = False  # a new adapter, even if the pair has one
    source_diff: bool = True
    output: Path | None = None  # where the model goes instead of being installed
    restart: bool = False
    validate_every: int | None = None  # steps; by default 500, or a tenth of a job
    units_per_memory: int | None = None  # that are trained on, at most
    held_out_per_memory: int | None = None  # that are scored, at most
    job: JobLog | None = None  # a job's model is validated, and left for the user to install
    preset: Preset | None = None  # by default, that of the model which is continued
    paper_settings: bool = False
    full: bool = False  # every weight is trained
    sizes: Sizes | None = None  # of a model that is trained from scratch
    teacher: Path | None = None
    back_translated: Sequence[str] = ()  # more memories, whose sources a machine wrote
    data: Path | None = None  # where prepared examples are kept for other runs
    average: int = 0  # validations whose weights are averaged
    tensorboard: Path | None = None


class Start(NamedTuple):
    """What a run starts from."""

    model_config: ModelConfig  # of the model to train
    origin: Path | None  # the folder of the model that it continues
    recipe: Recipe


def starting_point(
    config: TrainingConfig, current: ModelInfo | None, directory: Path, unfinished: Mapping[str, Any]
) -> Start:
    """Chooses the model to continue or a new one. `unfinished` has the settings of a run to be resumed."""
    # A run that began a new adapter goes on with it, even if a later release ships one for its pair.
    if current and _continues(config, current.config) and (current.own or not unfinished.get("fresh")):
        model_config, origin = current.config, current.folder
        preset = presets.SYSTEMS[model_config.system.name]
    else:
        origin, preset = None, config.preset or presets.RETOUCHE
        model_config = _new_config(config, preset, current, directory)
    model_config = replace(
        model_config, back_translated=model_config.back_translated or bool(config.back_translated)
    )
    return Start(model_config, origin, _recipe(config, preset, model_config, continues=origin is not None))


def _continues(config: TrainingConfig, model_config: ModelConfig) -> bool:
    return (
        not (config.fresh or config.preset or config.sizes)
        and (model_config.rank == FULL_RANK if config.full else model_config.rank != 0)
        and model_config.system.name in presets.SYSTEMS
        and portable(config.backbone or model_config.backbone) == portable(model_config.backbone)
        and model_config.source_diff
        == (config.source_diff and presets.SYSTEMS[model_config.system.name].source_diff)
    )


def _new_config(
    config: TrainingConfig, preset: Preset, current: ModelInfo | None, directory: Path
) -> ModelConfig:
    pair = config.pair.base
    if config.sizes:
        model_config = ModelConfig(pair.source, pair.target, str((directory / OWN_BACKBONE).resolve()), "")
    else:
        usual = current.config.backbone if current and not is_blank(current.config.backbone) else T5_SMALL
        backbone = config.backbone or usual
        model_config = ModelConfig(pair.source, pair.target, backbone, task(pair, backbone))
    return replace(
        model_config,
        rank=FULL_RANK if config.full or config.sizes else model_config.rank,
        source_diff=config.source_diff and preset.source_diff,
        tuning=preset.tuning,
        system=preset.system,
    )


def _recipe(config: TrainingConfig, preset: Preset, model_config: ModelConfig, continues: bool) -> Recipe:
    """The recipe, in which later settings win. The steps are 0 where the examples must first be counted."""
    settings: dict[str, Any] = {"steps": 0}
    if continues:
        settings |= {"learning_rate": 6e-4, "head_learning_rate": 3e-4, "self_prediction_after": 0}
    if not (config.fresh or config.preset or config.sizes):
        settings["imperative_share"] = 0.0  # One client's memory has one style, and learning it is the point.
    if model_config.rank == FULL_RANK:
        settings |= presets.FROM_SCRATCH if config.sizes else presets.FULL
    settings |= preset.recipe
    if config.paper_settings:
        settings |= presets.paper_settings(preset.system)
    if config.data or config.back_translated or config.recipe.get("examples"):
        settings["prepared"] = True
    if settings.get("prepared") and config.recipe.get("weights"):
        raise UserError(
            "bad_request",
            "--weight cannot be used in a run that reads every unit equally often: with --data, "
            "--examples, --back-translated, --from-scratch or the paper's presets.",
        )
    # From scratch everything has one rate, and a rate of 0 means that nothing is to be learnt.
    if "learning_rate" in config.recipe and (config.sizes or not config.recipe["learning_rate"]):
        settings["head_learning_rate"] = config.recipe["learning_rate"]
    return Recipe(**settings | config.recipe)
