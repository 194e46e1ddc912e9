"""From a model folder, or from a bare backbone and the copy gate, to a runtime."""

from pathlib import Path

import torch

from nat_core.backbone.blank import is_blank
from nat_core.backbone.loading import load_backbone
from nat_core.decoding.gated import GatedRuntime
from nat_core.decoding.runtime import Runtime
from nat_core.errors import ModelError
from nat_core.folder import ADAPTER, FULL_RANK, GATE, ModelConfig
from nat_core.gate import CopyGate
from nat_core.model import TmLevT
from nat_core.weights import load_weights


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


def load_runtime(config: ModelConfig, folder: Path, device: torch.device) -> Runtime:
    """A config of rank 0 has no adapter, and its folder holds the copy gate."""
    if config.rank:
        model = load_model(config, folder, device)
        model.merge()
        return Runtime(model, config)
    gate = CopyGate()
    load_weights(gate, folder / GATE)
    return GatedRuntime(load_model(config, None, device), config, gate.to(device))
