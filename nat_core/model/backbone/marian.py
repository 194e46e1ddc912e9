"""Reads a Marian (OPUS-MT) checkpoint in the Hugging Face layout."""

from __future__ import annotations

import json
import unicodedata
from pathlib import Path
from typing import TYPE_CHECKING, Any

from nat_core.errors import ModelError
from nat_core.model.backbone.architecture import Architecture, Checkpoint, Subwords
from nat_core.model.backbone.pieces import read_pieces
from nat_core.model.config import LANGUAGE_TOKEN

if TYPE_CHECKING:
    from torch import Tensor

FILES = ("source.spm", "target.spm", "vocab.json")
_CONTROLS = ("</s>", "<s>", "<unk>", "<pad>")
_WIDTH_FORMS = range(0xFF01, 0xFFEF)  # Unicode's block of full-width and half-width forms


def read(folder: Path, config: dict[str, Any], tensors: dict[str, Tensor]) -> Checkpoint:
    if not config.get("share_encoder_decoder_embeddings", True):
        # The encoder reads the match's target, so both languages must be in one table.
        raise ModelError("bad_backbone", "Marian models with separate vocabularies are not supported.")
    width, heads = config["d_model"], config["decoder_attention_heads"]
    architecture = Architecture(
        family="marian",
        width=width,
        heads=heads,
        head_width=width // heads,
        inner=config["decoder_ffn_dim"],
        encoder_layers=config["encoder_layers"],
        decoder_layers=config["decoder_layers"],
        activation=config["activation_function"],
        epsilon=1e-5,
        embedding_scale=width**0.5 if config.get("scale_embedding") else 1.0,
        attention_scale=(width // heads) ** -0.5,
        logit_scale=1.0,
    )
    weights = _renamed(architecture, tensors)
    return Checkpoint(architecture, subwords(folder, config, len(weights["embedding"])), weights)


def subwords(folder: Path, config: dict[str, Any], size: int) -> Subwords:
    ids: dict[str, int] = json.loads((folder / "vocab.json").read_text(encoding="utf-8"))
    pieces = {side: read_pieces(folder / f"{side}.spm") for side in ("source", "target")}
    languages = {piece: i for piece, i in ids.items() if LANGUAGE_TOKEN.fullmatch(piece)}
    # The normaliser gave the model these forms in their usual width. Its other changes, as of `…` to three
    # dots or of `²` to `2`, would lose what the translator wrote.
    usual = {form: unicodedata.normalize("NFKC", chr(form)) for form in _WIDTH_FORMS if chr(form) not in ids}
    return Subwords(
        ids={piece: i for piece, i in ids.items() if piece not in _CONTROLS and piece not in languages},
        size=size,
        start=config["decoder_start_token_id"],
        end=config["eos_token_id"],
        unknown=ids["<unk>"],
        split=lambda text, side: pieces[side].encode(text, out_type=str),
        languages=languages,
        folded={form: sign for form, sign in usual.items() if len(sign) == 1 and sign in ids},
    )


def _renamed(architecture: Architecture, tensors: dict[str, Tensor]) -> dict[str, Tensor]:
    import torch

    # Tied tables are saved under one of their names, and which one depends on the writer.
    tied = next((name for name in _TIED if name in tensors), _TIED[0])
    weights = {"embedding": tensors[tied]}
    if "final_logits_bias" in tensors:
        weights["logit_bias"] = tensors["final_logits_bias"].flatten()
    for stack, depth in (("encoder", architecture.encoder_layers), ("decoder", architecture.decoder_layers)):
        for layer in range(depth):
            for name, parts in _LAYER.items():
                if stack == "encoder" and name.startswith("cross"):
                    continue
                for kind in ("weight", "bias"):
                    weights[f"{stack}.{layer}.{name}.{kind}"] = torch.cat(
                        [tensors[f"model.{stack}.layers.{layer}.{part}.{kind}"] for part in parts]
                    )
    return weights


_TIED = (
    "model.shared.weight",
    "model.encoder.embed_tokens.weight",
    "model.decoder.embed_tokens.weight",
    "lm_head.weight",
)
_LAYER = {
    "self.qkv": ["self_attn.q_proj", "self_attn.k_proj", "self_attn.v_proj"],
    "self.out": ["self_attn.out_proj"],
    "self.norm": ["self_attn_layer_norm"],
    "cross.query": ["encoder_attn.q_proj"],
    "cross.kv": ["encoder_attn.k_proj", "encoder_attn.v_proj"],
    "cross.out": ["encoder_attn.out_proj"],
    "cross.norm": ["encoder_attn_layer_norm"],
    "feed.up": ["fc1"],
    "feed.down": ["fc2"],
    "feed.norm": ["final_layer_norm"],
}
