"""Finds a backbone in a folder, in the Hugging Face cache or on the hub, in that order."""

from __future__ import annotations

import json
import pickle
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from google.protobuf.message import DecodeError
from safetensors import SafetensorError

from nat_core import hub
from nat_core.errors import ModelError
from nat_core.model.backbone import blank, marian, t5
from nat_core.model.backbone.architecture import Checkpoint, Subwords
from nat_core.model.backbone.pieces import PIECES

if TYPE_CHECKING:
    from torch import Tensor

_FAMILIES = {"t5": t5, "marian": marian}
_WEIGHTS = ("model.safetensors", "pytorch_model.bin")
_DOWNLOADS = 3

#: The config, and the files, all in one folder: the config's first, and the weights last if there are any.
Located = tuple[dict[str, Any], list[Path]]


def load_backbone(name: str) -> Checkpoint:
    """Reads a backbone, given its folder or hub name. A cached one loads without touching the network."""
    with _naming_faults(name):
        config, files = _locate(name)
        if config["model_type"] == blank.MODEL_TYPE:
            return blank.read(files[0].parent, config)
        read = _FAMILIES[config["model_type"]].read
        checkpoint: Checkpoint = read(files[0].parent, config, _read_tensors(files[-1]))
        return checkpoint


def outline_backbone(name: str) -> tuple[Subwords, list[Path]]:
    """A backbone's vocabulary and its files, without reading the weights."""
    with _naming_faults(name):
        config, files = _locate(name)
        if config["model_type"] == blank.MODEL_TYPE:
            return blank.subwords(files[0].parent), files
        return _FAMILIES[config["model_type"]].subwords(files[0].parent, config, config["vocab_size"]), files


def _locate(name: str) -> Located:
    if (folder := Path(name).expanduser()).is_dir():
        return _gather(name, partial(_in_folder, folder))
    if not hub.is_name(name):
        raise ModelError("bad_backbone", f"The backbone folder {name} does not exist.")
    # A new commit on the hub can spread one download over two snapshots. The next fills in the newer.
    for _ in range(_DOWNLOADS):
        if located := _whole_snapshot(name):
            return located
        located = _gather(name, hub.download)
        if len({file.parent for file in located[1]}) == 1:
            return located
    raise ModelError("model_unavailable", f"The backbone {name} kept changing on huggingface.co. Try again.")


def _gather(name: str, fetch: Callable[[str, Sequence[str]], Path]) -> Located:
    config_file = fetch(name, ["config.json"])
    config = json.loads(config_file.read_text(encoding="utf-8"))
    if (kind := config.get("model_type")) == blank.MODEL_TYPE:
        return config, [config_file, fetch(name, [PIECES])]
    if kind not in _FAMILIES:
        raise ModelError("bad_backbone", f"{name} is a {kind!r} model; a backbone is T5 or Marian.")
    pieces = [fetch(name, [file]) for file in _FAMILIES[kind].FILES]
    return config, [config_file, *pieces, fetch(name, _WEIGHTS)]


def _whole_snapshot(name: str) -> Located | None:
    """The first cached commit that has all of the backbone's files."""
    for folder in hub.snapshots(name):
        with suppress(ModelError):
            return _gather(name, partial(_in_folder, folder))
    return None


@contextmanager
def _naming_faults(name: str) -> Iterator[None]:
    try:
        yield
    except KeyError as error:
        raise ModelError("bad_backbone", f"The backbone {name} lacks {error}.") from error
    except (OSError, ValueError, RuntimeError, SafetensorError, DecodeError, pickle.PickleError) as error:
        raise ModelError("bad_backbone", f"The backbone {name} cannot be read: {error}") from error


def _in_folder(folder: Path, name: str, alternatives: Sequence[str]) -> Path:
    for file in alternatives:
        if (folder / file).is_file():
            return folder / file
    raise ModelError("bad_backbone", f"The backbone folder {name} has no {' or '.join(alternatives)}.")


def _read_tensors(path: Path) -> dict[str, Tensor]:
    import torch
    from safetensors.torch import load_file

    if path.suffix == ".safetensors":
        tensors = load_file(path)
    else:
        tensors = torch.load(path, map_location="cpu", weights_only=True)
    # Copies: one tensor that still mapped the file would keep all of it resident, beside the merged weights.
    return {name: tensor.to(torch.float32, copy=True) for name, tensor in tensors.items()}
