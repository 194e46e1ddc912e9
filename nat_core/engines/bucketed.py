"""The GPU engine. A lone segment's pass is all launches, so it is padded to a bucket and replayed whole.

A batch has work enough for each launch, and runs as the torch module does.
"""

import threading
import warnings
from collections.abc import Callable, Sequence
from copy import copy
from functools import cache, partial

import torch
from torch import Tensor
from torch.nn import functional

from nat_core.devices import training_precision
from nat_core.engines.eager import EagerEngine, EagerTargetCache
from nat_core.engines.engine import Ids
from nat_core.model.backbone.layers import Past, Projection, Rows
from nat_core.model.backbone.transformer import Encoded, padding_bias
from nat_core.model.encoding import Encoding
from nat_core.model.levt import TmLevT

Tensors = tuple[Tensor, ...]
_WARM_UPS = 2
_SMALLEST = 32  # of the buckets
_lock = threading.Lock()  # The recordings share their memory, so one runs at a time.


class Replayed:
    """Records a function of CUDA tensors once for each set of shapes, and then replays it as one launch.

    The function may not wait for the device, nor copy from the host. Off CUDA it is simply called.
    """

    def __init__(self, function: Callable[..., Tensors]) -> None:
        self._function, self._records = function, True
        self._graphs: dict[tuple[torch.Size, ...], tuple[torch.cuda.CUDAGraph, Tensors, Tensors]] = {}

    def __call__(self, *arguments: Tensor) -> Tensors:
        if not (self._records and arguments[0].is_cuda):
            return self._function(*arguments)
        shapes = tuple(argument.shape for argument in arguments)
        with _lock, torch.cuda.device(arguments[0].device):
            if shapes not in self._graphs:
                try:
                    self._graphs[shapes] = self._record(arguments)
                except RuntimeError as error:
                    self._records = False
                    warnings.warn(f"CUDA graphs are off, as one could not be recorded: {error}", stacklevel=1)
                    return self._function(*arguments)
            graph, inputs, outputs = self._graphs[shapes]
            for held, argument in zip(inputs, arguments, strict=True):
                held.copy_(argument)
            graph.replay()
            return tuple(output.clone() for output in outputs)

    def _record(self, arguments: Tensors) -> tuple[torch.cuda.CUDAGraph, Tensors, Tensors]:
        inputs = tuple(argument.clone() for argument in arguments)
        side = torch.cuda.Stream()  # type: ignore[no-untyped-call]
        side.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(side):
            for _ in range(_WARM_UPS):
                self._function(*inputs)
        torch.cuda.current_stream().wait_stream(side)
        graph = torch.cuda.CUDAGraph()
        pool = next((earlier.pool() for earlier, _, _ in self._graphs.values()), None)
        capture = torch.cuda.graph(graph, pool=pool, capture_error_mode="thread_local")
        # A capture that cannot begin or end leaves its own stream current. The outer context restores ours.
        with torch.cuda.stream(torch.cuda.current_stream()), capture:
            outputs = self._function(*inputs)
        return graph, inputs, outputs


class StackedTargetCache(EagerTargetCache):
    """A row that was alone from its first pass keeps all its layers in one tensor."""

    stacked: Tensor | None = None  # [layers, 2, 1, heads, room, head_width]
    began_in_batch = False


class BucketedEngine(EagerEngine):
    """Replays a lone row's passes. The model must be merged."""

    def __init__(self, model: TmLevT) -> None:
        super().__init__(model.requires_grad_(False), frozen=True)
        if self.device.type == "cuda":
            precision = training_precision(self.device)
            model.embeddings.table = model.embeddings.table.to(precision)
            for module in model.modules():
                if isinstance(module, Projection):
                    module.weight = module.weight.to(precision)
        self._dense = cache(lambda width: Rows([width], self.device))
        self._encode, self._decode_bidirectional = (
            Replayed(self._encoder_pass),
            Replayed(partial(self._decoder_pass, False)),
        )
        self._decode_causal = Replayed(partial(self._decoder_pass, True))

    def encode(self, encodings: Sequence[Encoding]) -> Encoded:
        if len(encodings) > 1:
            return super().encode(encodings)
        ids, marks = encodings[0]
        projected, bias = self._encode(self._padded(ids, len(ids)), self._padded(marks, 0))
        return Encoded([*projected], bias)

    def decode_bidirectional(self, drafts: Ids, source: Encoded) -> Tensor:
        if not _is_bucketed(source):
            return super().decode_bidirectional(drafts, source)
        ids = [self.vocabulary.start, *drafts[0], self.vocabulary.end]
        (states,) = self._decode_bidirectional(
            self._padded(ids, len(ids)), torch.stack(source.projected), source.bias
        )
        return states[: len(ids)]

    def new_cache(self) -> StackedTargetCache:
        return StackedTargetCache(len(self._model.decoder.cross), self.device)

    def decode_causal(
        self, runs: Ids, source: Encoded, target: EagerTargetCache, offsets: Sequence[int]
    ) -> Tensor:
        assert isinstance(target, StackedTargetCache)
        target.began_in_batch |= not _is_bucketed(source)
        if target.began_in_batch:
            return super().decode_causal(runs, source, target, offsets)
        ids, projected = self._padded(runs[0], offsets[0]), torch.stack(source.projected)
        held = projected[..., :0, :] if target.stacked is None else target.stacked
        room = max(held.shape[4], _bucket(offsets[0] + len(ids) - 1))
        held = functional.pad(held, (0, 0, 0, room - held.shape[4]))
        states, target.stacked = self._decode_causal(ids, projected, source.bias, held)
        return states[: len(runs[0])]

    def _padded(self, ids: Sequence[int], last: int) -> Tensor:
        """The ids padded to a bucket, and `last` behind them, so that a pass needs one copy to the device."""
        return torch.tensor([*ids, *[0] * (_bucket(len(ids)) - len(ids)), last], device=self.device)

    def _rows(self, ids: Tensor, length: Tensor) -> Rows:
        rows = copy(self._dense(len(ids)))
        rows.filled = torch.arange(len(ids), device=self.device)[None] < length
        return rows

    def _encoder_pass(self, ids: Tensor, marks: Tensor) -> Tensors:
        model, rows = self._model, self._rows(ids[:-1], ids[-1])
        embedded = model.embeddings(ids[:-1]) + model.embeddings.spread * model.input_marks[marks[:-1]]
        states = model.encoder(embedded, rows) + model._output_spread * model.output_marks[marks[:-1]]
        encoded = model.decoder.read(states, rows)
        return torch.stack(encoded.projected), encoded.bias

    def _decoder_pass(
        self, causal: bool, ids: Tensor, sources: Tensor, hidden: Tensor, *held: Tensor
    ) -> Tensors:
        """The last of `ids` is the offset of a causal pass, or the length of the other kind."""
        model, decoder, rows = self._model, self._model.decoder, self._rows(ids[:-1], ids[-1])
        positions = torch.arange(rows.width, device=self.device)[None] + causal * ids[-1]
        keys = torch.arange(held[0].shape[4] if causal else rows.width, device=self.device)
        bias, embedded = (
            decoder._position_bias(keys - positions[:, :, None], causal),
            model.embeddings(ids[:-1]),
        )
        if not causal:
            bias, embedded = bias + padding_bias(rows), embedded + model.embeddings.spread * model.looks_ahead
        states = decoder.place(embedded, positions, rows)
        for layer, projected in enumerate(sources):
            past = Past()
            past._held = held[0][layer] if causal else None
            states = decoder.attention[layer](states, rows, bias, (past, positions) if causal else None)
            states = decoder.feed[layer](decoder.cross[layer](states, rows, projected, hidden))
        return decoder.norm.forward(states), *held


def _bucket(length: int) -> int:
    return max(_SMALLEST, 1 << (length - 1).bit_length())


def _is_bucketed(source: Encoded) -> bool:
    """Whether this is a lone, padded row. A batch's last row is not: each length would need a recording."""
    rows, _, _, length = source.bias.shape
    return rows == 1 and length == _bucket(length)
