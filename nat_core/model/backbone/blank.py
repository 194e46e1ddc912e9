"""A backbone that knows nothing yet: the original Transformer, with a vocabulary of its own.

Its folder holds only its sizes and its pieces. Every weight that matters is in the model that is trained.
"""

from __future__ import annotations

import io
import json
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import sentencepiece

from nat_core.errors import ModelError
from nat_core.files import write_json, write_whole
from nat_core.model.backbone.architecture import Architecture, Checkpoint, Subwords
from nat_core.model.backbone.pieces import PIECES, shared_subwords
from nat_core.model.config import CONFIG

if TYPE_CHECKING:
    from torch import Tensor

MODEL_TYPE = "retouche-blank"
HEAD_WIDTH = 64
_START, _END, _UNKNOWN = 0, 1, 2
_MOST_SENTENCES = 5_000_000  # SentencePiece holds its sample in memory


@dataclass(frozen=True)
class Sizes:
    vocabulary_size: int = 32_000  # at most; a small corpus gives fewer pieces
    width: int = 512
    layers: int = 6  # in the encoder, and as many in the decoder


def learn_pieces(sentences: Iterable[str], size: int) -> bytes:
    """One BPE model for both languages."""
    model = io.BytesIO()
    sentencepiece.set_random_generator_seed(1)
    try:
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=iter(sentences),
            model_writer=model,
            model_type="bpe",
            vocab_size=size,
            hard_vocab_limit=False,
            character_coverage=0.99999,
            normalization_rule_name="identity",
            input_sentence_size=_MOST_SENTENCES,
            pad_id=_START,
            eos_id=_END,
            unk_id=_UNKNOWN,
            bos_id=-1,
            minloglevel=2,
        )
    except RuntimeError as error:
        cause = "the text has more different characters" if "required_chars" in str(error) else error
        raise ModelError("bad_vocabulary", f"No vocabulary of {size} pieces can be made: {cause}.") from error
    return model.getvalue()


def write(folder: Path, sizes: Sizes, pieces: bytes) -> None:
    write_whole(folder / PIECES, pieces)
    write_json(folder / CONFIG, {"model_type": MODEL_TYPE, **asdict(sizes)})


def is_blank(backbone: str) -> bool:
    try:
        return bool(json.loads((Path(backbone) / CONFIG).read_bytes())["model_type"] == MODEL_TYPE)
    except (OSError, ValueError, KeyError, TypeError):
        return False


def read(folder: Path, config: dict[str, Any]) -> Checkpoint:
    width, layers = config["width"], config["layers"]
    architecture = Architecture(
        family="marian",
        width=width,
        heads=width // HEAD_WIDTH,
        head_width=HEAD_WIDTH,
        inner=4 * width,
        encoder_layers=layers,
        decoder_layers=layers,
        activation="relu",
        epsilon=1e-5,
        embedding_scale=width**0.5,
        attention_scale=HEAD_WIDTH**-0.5,
        logit_scale=1.0,
    )
    pieces = subwords(folder)
    return Checkpoint(architecture, pieces, _random_weights(architecture, pieces.size))


def subwords(folder: Path) -> Subwords:
    return shared_subwords(folder / PIECES, _START, _END)


def _random_weights(architecture: Architecture, pieces: int) -> dict[str, Tensor]:
    import torch

    width, inner = architecture.width, architecture.inner
    table = torch.randn(pieces, width)
    # Trained marks are in units of this spread, so it has to be the same at every loading.
    weights = {"embedding": table * (width**-0.5 / table.std())}
    blocks = {
        "self": {"qkv": (3 * width, width), "out": (width, width)},
        "cross": {"query": (width, width), "kv": (2 * width, width), "out": (width, width)},
        "feed": {"up": (inner, width), "down": (width, inner)},
    }
    for stack, depth in (("encoder", architecture.encoder_layers), ("decoder", architecture.decoder_layers)):
        for layer in range(depth):
            for block in blocks if stack == "decoder" else ("self", "feed"):
                name = f"{stack}.{layer}.{block}"
                weights |= {f"{name}.norm.weight": torch.ones(width), f"{name}.norm.bias": torch.zeros(width)}
                for part, shape in blocks[block].items():
                    weights[f"{name}.{part}.weight"] = torch.nn.init.xavier_uniform_(torch.empty(shape))
                    weights[f"{name}.{part}.bias"] = torch.zeros(shape[0])
    return weights
