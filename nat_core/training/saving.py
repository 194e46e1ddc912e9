"""Writes a trained model's folder."""

from dataclasses import replace
from pathlib import Path

from nat_core.backbone.blank import is_blank
from nat_core.backbone.pieces import PIECES
from nat_core.folder import ADAPTER, CONFIG, OWN_BACKBONE, ModelConfig, write_config, write_whole
from nat_core.model import TmLevT
from nat_core.weights import save_weights


def save_model(model: TmLevT, config: ModelConfig, folder: Path) -> None:
    """The config comes last, so a folder that has one is whole."""
    if is_blank(config.backbone):
        own = (folder / OWN_BACKBONE).resolve()
        for name in (CONFIG, PIECES):
            write_whole(own / name, (Path(config.backbone) / name).read_bytes())
        config = replace(config, backbone=str(own))
    save_weights(model, folder / ADAPTER)
    write_config(folder, config)
