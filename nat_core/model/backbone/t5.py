"""Reads a T5 checkpoint in the Hugging Face layout."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Any

from nat_core.errors import ModelError
from nat_core.model.backbone.architecture import Architecture, Checkpoint, Subwords
from nat_core.model.backbone.pieces import PIECES, shared_subwords

if TYPE_CHECKING:
    from torch import Tensor

FILES = (PIECES,)


def read(folder: Path, config: dict[str, Any], tensors: dict[str, Tensor]) -> Checkpoint:
    if config.get("feed_forward_proj", "relu") != "relu" or not config.get("tie_word_embeddings", True):
        raise ModelError("bad_backbone", "T5 1.1 and Flan-T5 are not supported; use t5-small or t5-base.")
    architecture = Architecture(
        family="t5",
        width=config["d_model"],
        heads=config["num_heads"],
        head_width=config["d_kv"],
        inner=config["d_ff"],
        encoder_layers=config["num_layers"],
        decoder_layers=config.get("num_decoder_layers") or config["num_layers"],
        activation="relu",
        epsilon=config["layer_norm_epsilon"],
        embedding_scale=1.0,
        attention_scale=1.0,
        logit_scale=config["d_model"] ** -0.5,
        buckets=config["relative_attention_num_buckets"],
        max_distance=config.get("relative_attention_max_distance", 128),
    )
    weights = _renamed(architecture, tensors)
    return Checkpoint(architecture, subwords(folder, config, len(weights["embedding"])), weights)


def subwords(folder: Path, config: dict[str, Any], size: int) -> Subwords:
    start, end = config.get("decoder_start_token_id") or 0, config["eos_token_id"]
    return shared_subwords(folder / PIECES, start, end, size)


def _renamed(architecture: Architecture, tensors: dict[str, Tensor]) -> dict[str, Tensor]:
    import torch

    weights = {"embedding": tensors["shared.weight"]}
    for stack, depth in (("encoder", architecture.encoder_layers), ("decoder", architecture.decoder_layers)):
        weights[f"{stack}.norm.weight"] = tensors[f"{stack}.final_layer_norm.weight"]
        weights[f"{stack}.distances"] = tensors[
            f"{stack}.block.0.layer.0.SelfAttention.relative_attention_bias.weight"
        ]
        blocks = ("self", "feed") if stack == "encoder" else ("self", "cross", "feed")
        for layer in range(depth):
            for position, block in enumerate(blocks):
                old, new = f"{stack}.block.{layer}.layer.{position}", f"{stack}.{layer}.{block}"
                weights[f"{new}.norm.weight"] = tensors[f"{old}.layer_norm.weight"]
                module, fused = _BLOCKS[block]
                for name, parts in fused.items():
                    weights[f"{new}.{name}.weight"] = torch.cat(
                        [tensors[f"{old}.{module}.{part}.weight"] for part in parts]
                    )
    return weights


_BLOCKS = {
    "self": ("SelfAttention", {"qkv": ["q", "k", "v"], "out": ["o"]}),
    "cross": ("EncDecAttention", {"query": ["q"], "kv": ["k", "v"], "out": ["o"]}),
    "feed": ("DenseReluDense", {"up": ["wi"], "down": ["wo"]}),
}
