"""Saves and loads the trained parameters of a module. Frozen weights are buffers, and are never saved."""

from pathlib import Path

from safetensors import SafetensorError
from safetensors.torch import load_file, save
from torch import Tensor, nn

from nat_core.errors import ModelError
from nat_core.files import write_whole


def save_weights(module: nn.Module, path: Path) -> None:
    write_whole(path, save({name: value.detach().half().cpu() for name, value in module.named_parameters()}))


def read_weights(path: Path) -> dict[str, Tensor]:
    try:
        return load_file(path)
    except (OSError, SafetensorError) as error:
        raise ModelError("bad_model", f"Cannot read {path}: {error}.") from error


def load_weights(module: nn.Module, path: Path) -> None:
    tensors = read_weights(path)
    try:
        module.load_state_dict(tensors)
    except RuntimeError as error:
        raise ModelError("bad_model", f"The weights in {path} were trained on another backbone.") from error
