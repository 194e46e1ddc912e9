"""Records a function of CUDA tensors once for each set of shapes, and then replays it as one launch."""

import threading
import warnings
from collections.abc import Callable

import torch
from torch import Tensor

Tensors = tuple[Tensor, ...]
_WARM_UPS = 2
_lock = threading.Lock()  # The recordings share their memory, so one runs at a time.


class Replayed:
    """The function may not wait for the device, nor copy from the host. Off CUDA it is simply called."""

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
        with torch.cuda.graph(graph, pool=pool, capture_error_mode="thread_local"):
            outputs = self._function(*inputs)
        return graph, inputs, outputs
