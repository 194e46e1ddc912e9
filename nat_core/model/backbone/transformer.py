"""The encoder and the decoder. The one decoder runs causally or looks both ways."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from nat_core.model.backbone.architecture import Checkpoint
from nat_core.model.backbone.layers import CrossAttention, FeedForward, Norm, Past, Rows, SelfAttention

_HIDDEN = -1e9
# Later tokens start out dim, so training begins from a decoder that is almost the pretrained, causal one.
_FUTURE_OFFSET = -4.0
_FUTURE_RATE = 20.0


def bucket(distance: Tensor, buckets: int, max_distance: int) -> Tensor:
    """T5's relative positions: near distances get a bucket each, and far ones share on a log scale."""
    exact = buckets // 2
    far = (
        torch.log(distance.clamp(min=1).float() / exact) / math.log(max_distance / exact) * (buckets - exact)
    )
    return torch.where(distance < exact, distance, (exact + far.long()).clamp(max=buckets - 1))


def sinusoids(positions: Tensor, width: int) -> Tensor:
    """Marian's positions: all the sines, then all the cosines. [tokens] -> [tokens, width]"""
    rates = 10_000.0 ** (-torch.arange(0, width, 2, device=positions.device) / width)
    angles = positions[:, None] * rates
    return torch.cat([angles.sin(), angles.cos()], dim=1)


@dataclass(frozen=True)
class Encoded:
    """The encoder's output as the decoder reads it."""

    projected: list[Tensor]  # per layer: [2, rows, heads, length, head_width]
    bias: Tensor  # [rows, 1, 1, length], hides padding

    def select(self, rows: Sequence[int]) -> "Encoded":
        if list(rows) == list(range(len(self.bias))):
            return self
        index = torch.tensor(rows, device=self.bias.device)
        return Encoded([layer.index_select(1, index) for layer in self.projected], self.bias[index])


class Stack(nn.Module):
    distances: Tensor | None

    def __init__(self, checkpoint: Checkpoint, name: str, depth: int, rank: int) -> None:
        super().__init__()
        self.architecture = checkpoint.architecture
        self.register_buffer("distances", checkpoint.weights.get(f"{name}.distances"), persistent=False)
        names = [f"{name}.{layer}" for layer in range(depth)]
        self.attention = nn.ModuleList(SelfAttention(checkpoint, f"{n}.self", rank) for n in names)
        self.feed = nn.ModuleList(FeedForward(checkpoint, f"{n}.feed", rank) for n in names)
        has_norm = f"{name}.norm.weight" in checkpoint.weights
        self.norm = Norm(checkpoint, f"{name}.norm") if has_norm else nn.Identity()

    def place(self, embedded: Tensor, positions: Tensor, rows: Rows) -> Tensor:
        embedded = embedded * self.architecture.embedding_scale
        if self.distances is not None:
            return embedded
        packed = rows.pack(positions.expand(len(rows.lengths), -1))
        return embedded + sinusoids(packed, self.architecture.width)


class Encoder(Stack):
    def __init__(self, checkpoint: Checkpoint, rank: int) -> None:
        super().__init__(checkpoint, "encoder", checkpoint.architecture.encoder_layers, rank)

    def forward(self, embedded: Tensor, rows: Rows) -> Tensor:
        positions = torch.arange(rows.width, device=embedded.device)[None]
        bias = padding_bias(rows)
        if self.distances is not None:
            ahead = positions - positions.T  # [query, key]
            half = self.architecture.buckets // 2
            buckets = bucket(ahead.abs(), half, self.architecture.max_distance) + half * (ahead > 0)
            bias = bias + _heads_first(self.distances[buckets][None])
        states = self.place(embedded, positions, rows)
        for attention, feed in zip(self.attention, self.feed, strict=True):
            states = feed(attention(states, rows, bias))
        return self.norm.forward(states)


class Decoder(Stack):
    def __init__(self, checkpoint: Checkpoint, rank: int) -> None:
        architecture = checkpoint.architecture
        super().__init__(checkpoint, "decoder", architecture.decoder_layers, rank)
        self.cross = nn.ModuleList(
            CrossAttention(checkpoint, f"decoder.{layer}.cross", rank)
            for layer in range(architecture.decoder_layers)
        )
        self.future = nn.Parameter(torch.zeros(architecture.buckets, architecture.heads))

    def read(self, encoded: Tensor, rows: Rows) -> Encoded:
        blocks = (block for block in self.cross if isinstance(block, CrossAttention))
        return Encoded([block.project(encoded, rows) for block in blocks], padding_bias(rows))

    def forward(
        self,
        embedded: Tensor,
        rows: Rows,
        encoded: Encoded,
        causal: bool,
        pasts: Sequence[Past] = (),
        offsets: Sequence[int] = (0,),
    ) -> Tensor:
        """With `pasts`, each row continues at its own offset. [tokens, width] -> [tokens, width]"""
        device = embedded.device
        positions = torch.tensor(offsets, device=device)[:, None] + torch.arange(rows.width, device=device)
        ahead = torch.arange(max(offsets) + rows.width, device=device) - positions[:, :, None]
        bias = self._position_bias(ahead, causal)
        if not causal:
            bias = bias + padding_bias(rows)
        states = self.place(embedded, positions, rows)
        for layer, projected in enumerate(encoded.projected):
            states = self.attention[layer](states, rows, bias, (pasts[layer], positions) if pasts else None)
            states = self.feed[layer](self.cross[layer](states, rows, projected, encoded.bias))
        return self.norm.forward(states)

    def _position_bias(self, ahead: Tensor, causal: bool) -> Tensor:
        """[rows, query, key] -> [rows, heads, query, key]"""
        buckets = bucket(ahead.abs(), self.architecture.buckets, self.architecture.max_distance)
        behind = torch.zeros_like(self.future) if self.distances is None else self.distances
        later = (
            torch.full_like(behind, _HIDDEN)
            if causal
            else behind + _FUTURE_OFFSET + _FUTURE_RATE * self.future
        )
        table = torch.cat([behind, later])
        return _heads_first(table[buckets + len(behind) * (ahead > 0)])


def _heads_first(bias: Tensor) -> Tensor:
    """[rows, query, key, heads] -> [rows, heads, query, key], laid out in that order.

    CUDA's fused attention takes a mask only if its keys are adjacent, and is otherwise silently not used.
    """
    return bias.permute(0, 3, 1, 2).clone(memory_format=torch.contiguous_format)


def padding_bias(rows: Rows) -> Tensor:
    return torch.where(rows.filled, 0.0, _HIDDEN)[:, None, None, :]
