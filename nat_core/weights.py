"""Saves and loads the trained parameters of a module. Backbone weights are buffers, and are never saved."""

from pathlib import Path

from safetensors import SafetensorError
from safetensors.torch import load_file, save
from torch import nn

from nat_core.errors import ModelError
from nat_core.folder import write_whole


def save_weights(module: nn.Module, path: Path) -> None:
    write_whole(path, save({name: value.detach().half().cpu() for name, value in module.named_parameters()}))


def load_weights(module: nn.Module, path: Path) -> None:
    try:
        tensors = load_file(path)
    except (OSError, SafetensorError) as error:
        raise ModelError("bad_model", f"Cannot read {path}: {error}.") from error
    try:
        module.load_state_dict(tensors)
    except RuntimeError as error:
        raise ModelError("bad_model", f"The weights in {path} were trained on another backbone.") from error
