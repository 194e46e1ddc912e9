"""ONNX Runtime, set up for many short passes."""

from functools import cache
from pathlib import Path

import numpy as np
import onnxruntime
import torch
from onnxruntime import InferenceSession

_MOST_THREADS = 8  # a pass is too small to share among more

onnxruntime.disable_telemetry_events()


def usable_threads() -> int:
    return min(torch.get_num_threads(), _MOST_THREADS)


def open_session(graph: Path | bytes, threads: int = 1) -> InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    options.enable_mem_pattern = False  # It plans for a shape that comes again, and few do.
    options.enable_cpu_mem_arena = False  # It would keep the memory of its largest pass for good.
    options.log_severity_level = 3
    # Each graph has its own threads, which would go on spinning while the next graph runs.
    options.add_session_config_entry("session.force_spinning_stop", "1")
    return InferenceSession(
        graph if isinstance(graph, bytes) else str(graph), options, ["CPUExecutionProvider"]
    )


@cache
def weight_levels() -> int:
    """x86 without VNNI adds pairs of int8 products in 16 bits. There, weights must give up a bit."""
    from nat_core.engines.int8.graph import Graph

    graph, ones = Graph(127), np.ones((8, 64), np.float32)
    product = graph.product(graph.quantise(graph.input("states", ones.shape)), torch.ones(64, 64))
    (sums,) = open_session(graph.serialise({"sums": product})).run(None, {"states": ones})
    return 127 if np.allclose(sums, 64, rtol=0.01) else 63
