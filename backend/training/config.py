"""What the user asks `retouche train` for, and the model and the recipe that follow from it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NamedTuple

from backend.models.catalogue import T5_SMALL, ModelInfo, portable, task
from backend.training.job_folder import JobLog
from nat_core.model.backbone.blank import Sizes, is_blank
from nat_core.model.config import FULL_RANK, OWN_BACKBONE, ModelConfig
from nat_core.training import recipe as presets
from nat_core.training.recipe import Preset, Recipe
from tm_store.text.languages import Pair


@dataclass(frozen=True)
class TrainingConfig:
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
    config: ModelConfig  # of the model to train
    origin: Path | None  # the folder of the model that it continues
    recipe: Recipe


def starting_point(
    order: TrainingConfig, current: ModelInfo | None, work: Path, earlier: Mapping[str, Any]
) -> Start:
    """`earlier` describes the unfinished run that is to be resumed, if there is one."""
    # A run that began a new adapter goes on with it, even if a later release ships one for its pair.
    if current and _continues(order, current.config) and (current.own or not earlier.get("fresh")):
        config, origin, preset = current.config, current.folder, presets.SYSTEMS[current.config.system.name]
    else:
        origin, preset = None, order.preset or presets.RETOUCHE
        config = _new_config(order, preset, current, work)
    if earlier and "early_gap_weight" not in earlier:
        config = replace(
            config, tuning=replace(config.tuning, shared_pass=False)
        )  # It began with no such loss.
    config = replace(config, back_translated=config.back_translated or bool(order.back_translated))
    return Start(config, origin, _recipe(order, preset, config, continues=origin is not None))


def _continues(order: TrainingConfig, config: ModelConfig) -> bool:
    return (
        not (order.fresh or order.preset or order.sizes)
        and (config.rank == FULL_RANK if order.full else config.rank != 0)
        and config.system.name in presets.SYSTEMS
        and portable(order.backbone or config.backbone) == portable(config.backbone)
        and config.source_diff == (order.source_diff and presets.SYSTEMS[config.system.name].source_diff)
    )


def _new_config(order: TrainingConfig, preset: Preset, current: ModelInfo | None, work: Path) -> ModelConfig:
    pair = order.pair.base
    if order.sizes:
        config = ModelConfig(pair.source, pair.target, str((work / OWN_BACKBONE).resolve()), "")
    else:
        usual = current.config.backbone if current and not is_blank(current.config.backbone) else T5_SMALL
        backbone = order.backbone or usual
        config = ModelConfig(pair.source, pair.target, backbone, task(pair, backbone))
    return replace(
        config,
        rank=FULL_RANK if order.full or order.sizes else config.rank,
        source_diff=order.source_diff and preset.source_diff,
        tuning=preset.tuning,
        system=preset.system,
    )


def _recipe(order: TrainingConfig, preset: Preset, config: ModelConfig, continues: bool) -> Recipe:
    """Later settings win. The steps are 0 where the examples must first be counted."""
    settings: dict[str, Any] = {"steps": 0}
    if continues:
        settings |= {"learning_rate": 6e-4, "head_learning_rate": 3e-4, "self_prediction_after": 0}
    if not (order.fresh or order.preset or order.sizes):
        settings["imperative_share"] = 0.0  # One client's memory has one style, and learning it is the point.
    if config.rank == FULL_RANK:
        settings |= presets.FROM_SCRATCH if order.sizes else presets.FULL
    settings |= preset.recipe
    if order.paper_settings:
        settings |= presets.paper_settings(preset.system)
    if order.data or order.back_translated or order.recipe.get("examples"):
        settings["prepared"] = True
    # From scratch everything has one rate, and a rate of 0 means that nothing is to be learnt.
    if "learning_rate" in order.recipe and (order.sizes or not order.recipe["learning_rate"]):
        settings["head_learning_rate"] = order.recipe["learning_rate"]
    return Recipe(**settings | order.recipe)
