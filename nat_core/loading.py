"""From a model folder, or from a bare backbone and the copy gate, to a runtime."""

from pathlib import Path

import torch

from nat_core.decoding.runtime import GatedRuntime, Runtime
from nat_core.devices import exclusive
from nat_core.engines.bucketed import BucketedEngine
from nat_core.engines.eager import EagerEngine
from nat_core.engines.engine import Engine
from nat_core.errors import ModelError
from nat_core.model.backbone.blank import is_blank
from nat_core.model.backbone.loading import load_backbone, outline_backbone
from nat_core.model.config import ADAPTER, FULL_RANK, GATE, ModelConfig
from nat_core.model.copy_gate import CopyGate
from nat_core.model.levt import TmLevT
from nat_core.model.vocabulary import Vocabulary
from nat_core.model.weights import load_weights


def load_model(config: ModelConfig, folder: Path | None, device: torch.device) -> TmLevT:
    """With no folder, the adapter is untrained and changes nothing."""
    if config.rank != FULL_RANK and is_blank(config.backbone):
        raise ModelError(
            "bad_backbone", f"{config.backbone} is part of a model, and has no weights of its own."
        )
    model = TmLevT(load_backbone(config.backbone), config.rank)
    if folder:
        load_weights(model, folder / ADAPTER)
    return model.to(device)


def load_runtime(config: ModelConfig, folder: Path, device: torch.device, tuned: bool = True) -> Runtime:
    """A config of rank 0 has no adapter, and its folder holds the copy gate.

    Tuned, a CPU runs int8 and CUDA replays graphs. Untuned, the torch module runs as it is.
    """
    with exclusive(device):
        if config.rank:
            return Runtime(_engine(config, folder, device, tuned), config)
        gate = CopyGate()
        load_weights(gate, folder / GATE)
        return GatedRuntime(_engine(config, None, device, tuned), config, gate.to(device))


def _engine(config: ModelConfig, folder: Path | None, device: torch.device, tuned: bool) -> Engine:
    def merged() -> TmLevT:
        model = load_model(config, folder, device)
        model.merge()
        return model

    if tuned and device.type == "cuda":
        return BucketedEngine(merged())
    adapters = [folder / ADAPTER] if folder else []
    # Loading the module is what reports a missing adapter.
    if tuned and device.type == "cpu" and all(map(Path.is_file, adapters)):
        from nat_core.engines.int8.cache import load_engine

        subwords, files = outline_backbone(config.backbone)
        return load_engine(adapters, files, Vocabulary(subwords), merged)
    return EagerEngine(merged(), frozen=True)
