"""From a model folder, or from a bare backbone and the copy gate, to a runtime.

An adapter whose int8 graphs have been prepared loads without torch, so each use of that imports it itself.
"""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from nat_core.decoding.runtime import Runtime
from nat_core.engines.engine import Engine
from nat_core.errors import ModelError
from nat_core.model.backbone.blank import is_blank
from nat_core.model.backbone.loading import load_backbone, outline_backbone
from nat_core.model.config import ADAPTER, FULL_RANK, GATE, ModelConfig
from nat_core.model.shortlist import read_shortlist
from nat_core.model.vocabulary import Vocabulary

if TYPE_CHECKING:
    import torch

    from nat_core.model.levt import TmLevT


def load_model(config: ModelConfig, folder: Path | None, device: torch.device | str) -> TmLevT:
    """With no folder, the adapter is untrained and changes nothing."""
    from nat_core.model.levt import TmLevT
    from nat_core.model.weights import load_weights

    if config.rank != FULL_RANK and is_blank(config.backbone):
        raise ModelError(
            "bad_backbone", f"{config.backbone} is part of a model, and has no weights of its own."
        )
    model = TmLevT(load_backbone(config.backbone), config.rank)
    if folder:
        load_weights(model, folder / ADAPTER)
    return model.to(device)


def load_runtime(
    config: ModelConfig, folder: Path | None, device: torch.device | str, tuned: bool = True
) -> Runtime:
    """A config of rank 0 has no adapter, and its folder holds the copy gate. With no folder, it is bare.

    Tuned, a CPU runs int8 and CUDA replays graphs. Untuned, the torch module runs as it is.
    """
    adapter = folder if config.rank else None
    engine = _engine(config, adapter, str(device), tuned)
    if config.rank or folder is None:
        return Runtime(engine, config, bool(config.rank), read_shortlist(adapter, engine.vocabulary))
    from nat_core.decoding.gated import GatedRuntime
    from nat_core.model.copy_gate import CopyGate
    from nat_core.model.weights import load_weights

    load_weights(gate := CopyGate(), folder / GATE)
    with engine.exclusive():
        return GatedRuntime(engine, config, gate.to(device))


def _engine(config: ModelConfig, folder: Path | None, device: str, tuned: bool) -> Engine:
    def merged() -> TmLevT:
        model = load_model(config, folder, device)
        model.merge()
        return model

    adapters = [folder / ADAPTER] if folder else []
    # Loading the module is what reports a missing adapter.
    if tuned and device.startswith("cpu") and all(map(Path.is_file, adapters)):
        from nat_core.engines.int8.cache import load_engine

        subwords, files = outline_backbone(config.backbone)
        vocabulary = Vocabulary(subwords)
        return load_engine(adapters, files, vocabulary, read_shortlist(folder, vocabulary), merged)
    from nat_core.devices import exclusive
    from nat_core.engines.bucketed import BucketedEngine
    from nat_core.engines.eager import EagerEngine

    with exclusive(device):
        return (
            BucketedEngine(merged()) if tuned and device.startswith("cuda") else EagerEngine(merged(), True)
        )
