"""The shape of a backbone, and what a reader of one family of checkpoints returns."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from torch import Tensor

Side = Literal["source", "target"]


@dataclass(frozen=True)
class Architecture:
    """A backbone's sizes and family.

    T5 has RMS norms before each block and relative positions; Marian, layer norms after and sinusoids.
    """

    family: Literal["t5", "marian"]
    width: int
    heads: int
    head_width: int
    inner: int
    encoder_layers: int
    decoder_layers: int
    activation: str
    epsilon: float
    embedding_scale: float
    attention_scale: float
    logit_scale: float
    buckets: int = 32
    max_distance: int = 128


@dataclass(frozen=True)
class Subwords:
    """A backbone's own vocabulary."""

    ids: dict[str, int]  # pieces that spell text, so no control pieces
    size: int  # rows of the embedding table
    start: int
    end: int
    unknown: int
    split: Callable[[str, Side], list[str]]  # cuts text into pieces and changes no character
    languages: dict[str, int] = field(default_factory=dict)  # the `>>xx<<` tokens that name a target
    folded: dict[int, str] = field(default_factory=dict)  # characters that it knows as others: `，` as `,`


@dataclass(frozen=True)
class Checkpoint:
    architecture: Architecture
    subwords: Subwords
    weights: dict[str, "Tensor"]  # under the names that `Encoder` and `Decoder` read
