"""Transformer blocks with frozen weights, held as buffers, and a trainable low-rank update on each."""

from collections.abc import Sequence
from itertools import accumulate

import torch
from torch import Tensor, nn
from torch.nn import functional

from nat_core.errors import ModelError
from nat_core.model.backbone.architecture import Architecture, Checkpoint
from nat_core.model.backbone.folding import Folded, FoldedProduct, Matrix

_ACTIVATIONS = {
    "relu": functional.relu,
    "gelu": functional.gelu,
    "swish": functional.silu,
    "silu": functional.silu,
}


class Rows:
    """Sequences of unequal length, laid end to end so that matrix products spend nothing on padding.

    It moves between packed `[tokens, ...]` and padded `[rows, width, ...]`, which only attention needs.
    """

    def __init__(self, lengths: Sequence[int], device: torch.device) -> None:
        self.lengths = list(lengths)
        self.starts = [0, *accumulate(lengths)][:-1]
        self.width = max(lengths)
        limits = torch.tensor(self.lengths)[:, None]
        filled = torch.arange(self.width) < limits
        self.filled = filled.to(device)  # [rows, width]
        ragged = min(lengths) < self.width
        self._places = filled.flatten().nonzero()[:, 0].to(device) if ragged else None

    def pad(self, packed: Tensor) -> Tensor:
        if self._places is not None:
            room = packed.new_zeros(len(self.lengths) * self.width, *packed.shape[1:])
            packed = room.index_copy_(0, self._places, packed)
        return torch.unflatten(packed, 0, (len(self.lengths), self.width))

    def pack(self, padded: Tensor) -> Tensor:
        flat = padded.flatten(0, 1)
        return flat if self._places is None else flat.index_select(0, self._places)


def pack_ids(sequences: Sequence[Sequence[int]], device: torch.device) -> tuple[Tensor, Rows]:
    flat = [token for sequence in sequences for token in sequence]
    return torch.tensor(flat, device=device), Rows([len(sequence) for sequence in sequences], device)


class Projection(nn.Module):
    """A frozen linear map, or several fused ones, plus LoRA."""

    weight: Tensor
    bias: Tensor | None
    scale: Tensor

    def __init__(self, checkpoint: Checkpoint, name: str, rank: int, fused: int = 1) -> None:
        super().__init__()
        weight = checkpoint.weights[f"{name}.weight"]
        self.register_buffer("weight", weight, persistent=False)
        self.register_buffer("bias", checkpoint.weights.get(f"{name}.bias"), persistent=False)
        self.adapted = rank > 0
        self._folded: Folded | None = None
        self._rounded: Tensor | None = None
        if self.adapted:
            outputs, inputs = weight.shape
            rank = rank * (fused + 1) // 2
            # T5's matrices differ in size a hundredfold; in units of each one's spread, one rate fits all.
            spread = weight.view(fused, -1).std(dim=1).repeat_interleave(outputs // fused)
            self.register_buffer("scale", spread[:, None] * (inputs / rank) ** 0.5, persistent=False)
            self.down = nn.Parameter(torch.randn(rank, inputs) * inputs**-0.5)
            self.up = nn.Parameter(torch.zeros(outputs, rank))

    def forward(self, states: Tensor) -> Tensor:
        if self._folded:
            product: Tensor = FoldedProduct.apply(states.to(self._folded.down.dtype), *self._folded)  # type: ignore[no-untyped-call]
            return product if self.bias is None else product + self.bias
        output = functional.linear(states, self.weight, self.bias)
        if not self.adapted:
            return output
        return torch.addmm(output, functional.linear(states, self.down), (self.up * self.scale).T)

    def fold(self, dtype: torch.dtype) -> None:
        """Folds the update in until `unfold`, which must come before the parameters change."""
        if self.adapted:
            floats = dtype if dtype.is_floating_point else torch.float32
            if self._rounded is None or self._rounded.dtype != floats:
                self._rounded = self.weight.to(floats)
            down, up = self.down.to(floats), (self.up * self.scale).to(floats)
            weight = torch.addmm(self._rounded, up.detach(), down.detach())
            self._folded = Folded(Matrix(weight) if dtype == floats else Matrix.in_int8(weight), down, up)

    def unfold(self) -> None:
        self._folded = None

    def merge(self) -> None:
        """Folds the update into the weight, for decoding."""
        if self.adapted:
            self.weight = torch.addmm(self.weight, self.up.detach() * self.scale, self.down.detach())
            self.adapted, self._rounded = False, None


class Norm(nn.Module):
    """A frozen norm with a trainable gain."""

    weight: Tensor
    bias: Tensor | None

    def __init__(self, checkpoint: Checkpoint, name: str) -> None:
        super().__init__()
        self.register_buffer("weight", checkpoint.weights[f"{name}.weight"], persistent=False)
        self.register_buffer("bias", checkpoint.weights.get(f"{name}.bias"), persistent=False)
        self.gain = nn.Parameter(torch.zeros_like(self.weight))
        self.epsilon = checkpoint.architecture.epsilon

    def forward(self, states: Tensor) -> Tensor:
        weight = torch.addcmul(self.weight, self.weight, self.gain)
        if self.bias is None:
            return functional.rms_norm(states.float(), weight.shape, weight, self.epsilon)
        return functional.layer_norm(states.float(), weight.shape, weight, self.bias, self.epsilon)


class Block(nn.Module):
    """A residual block, with its norm before (T5) or after (Marian)."""

    def __init__(self, checkpoint: Checkpoint, name: str) -> None:
        super().__init__()
        self.architecture: Architecture = checkpoint.architecture
        self.norm = Norm(checkpoint, f"{name}.norm")
        self._norm_first = checkpoint.architecture.family == "t5"
        self.dropout = 0.0

    def enter(self, states: Tensor) -> Tensor:
        return self.norm.forward(states) if self._norm_first else states

    def leave(self, states: Tensor, update: Tensor) -> Tensor:
        if self.dropout:
            update = functional.dropout(update, self.dropout)
        return states + update if self._norm_first else self.norm.forward(states + update)

    def split_heads(self, packed: Tensor, rows: Rows) -> Tensor:
        """[tokens, parts * heads * head_width] -> [parts, rows, heads, width, head_width]"""
        shape = (-1, self.architecture.heads, self.architecture.head_width)
        return torch.unflatten(rows.pad(packed), 2, shape).permute(2, 0, 3, 1, 4)

    def attend(self, query: Tensor, keys: Tensor, values: Tensor, bias: Tensor, rows: Rows) -> Tensor:
        scale = self.architecture.attention_scale
        if query.requires_grad and query.is_cpu:
            # On a CPU the fused kernel's backward pass is many times slower than these products.
            # They are small and of every shape, so float32, which compiles nothing, beats bfloat16.
            with torch.autocast("cpu", enabled=False):
                weights = torch.add(bias, query.float() @ keys.float().mT, alpha=scale).softmax(-1)
                mixed = (weights @ values.float()).to(values.dtype)
        else:
            mixed = functional.scaled_dot_product_attention(
                query, keys, values, bias.to(query.dtype), scale=scale
            )
        return rows.pack(mixed.transpose(1, 2).flatten(2))


class Past:
    """The keys and values that one self-attention block has seen, for decoding left to right."""

    def __init__(self) -> None:
        self._held: Tensor | None = None  # [2, rows, heads, room, head_width]

    def extend(self, fresh: Tensor, positions: Tensor, length: int) -> Tensor:
        """Writes at `positions` [rows, width], over whatever a rejected run left there."""
        held = fresh[:, :, :, :0] if self._held is None else self._held
        if held.shape[3] < length:
            held = functional.pad(held, (0, 0, 0, length + 32 - held.shape[3]))
        self._held = held.scatter_(3, positions[None, :, None, :, None].expand_as(fresh), fresh)
        return held[:, :, :, :length]

    def keep(self, rows: Tensor) -> None:
        if self._held is not None:
            self._held = self._held.index_select(1, rows)


class SelfAttention(Block):
    def __init__(self, checkpoint: Checkpoint, name: str, rank: int) -> None:
        super().__init__(checkpoint, name)
        self.qkv = Projection(checkpoint, f"{name}.qkv", rank, fused=3)
        self.out = Projection(checkpoint, f"{name}.out", rank)

    def forward(
        self, states: Tensor, rows: Rows, bias: Tensor, past: tuple[Past, Tensor] | None = None
    ) -> Tensor:
        parts = self.split_heads(self.qkv(self.enter(states)), rows)
        query, keys, values = parts.unbind()
        if past is not None:
            held, positions = past
            keys, values = held.extend(parts[1:], positions, bias.shape[-1]).unbind()
        return self.leave(states, self.out(self.attend(query, keys, values, bias, rows)))


class CrossAttention(Block):
    def __init__(self, checkpoint: Checkpoint, name: str, rank: int) -> None:
        super().__init__(checkpoint, name)
        self.query = Projection(checkpoint, f"{name}.query", rank)
        self.kv = Projection(checkpoint, f"{name}.kv", rank, fused=2)
        self.out = Projection(checkpoint, f"{name}.out", rank)

    def project(self, encoded: Tensor, rows: Rows) -> Tensor:
        """Keys and values of the encoder's output, which every decoder pass shares."""
        return self.split_heads(self.kv(encoded), rows).contiguous()

    def forward(self, states: Tensor, rows: Rows, projected: Tensor, bias: Tensor) -> Tensor:
        query = self.split_heads(self.query(self.enter(states)), rows).squeeze(0)
        keys, values = projected.unbind()
        return self.leave(states, self.out(self.attend(query, keys, values, bias, rows)))


class FeedForward(Block):
    def __init__(self, checkpoint: Checkpoint, name: str, rank: int) -> None:
        super().__init__(checkpoint, name)
        if checkpoint.architecture.activation not in _ACTIVATIONS:
            raise ModelError("bad_backbone", f"Unknown activation {checkpoint.architecture.activation!r}.")
        self.up = Projection(checkpoint, f"{name}.up", rank)
        self.down = Projection(checkpoint, f"{name}.down", rank)

    def forward(self, states: Tensor) -> Tensor:
        inner = _ACTIVATIONS[self.architecture.activation](self.up(self.enter(states)))  # type: ignore[operator]
        return self.leave(states, self.down(inner))
